//! An item together with its arguments.

use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{
    Attribute, DeriveInput, Field, FnArg, GenericArgument, GenericParam, Ident, Member, Path,
};
use syn::{PathArguments, Result, Signature, Type, Visibility};

pub use crate::attr::spelled;
use crate::attr::{Args, SINGLETON_HELPER, Target};

/// The most parameters of a system, and the most fields of a struct of parameters.
pub const MAX_PARAMETERS: usize = 16;
/// How many of a system's filters may mention its generic parameters.
pub const MAX_GENERIC_FILTERS: usize = 8;

/// A function whose body is not parsed. A syntax error in the body is then reported by the compiler,
/// and an editor can still complete code in it.
#[derive(Clone)]
pub struct Function {
    pub attrs: Vec<Attribute>,
    pub vis: Visibility,
    pub sig: Signature,
    pub body: Group,
}

impl Parse for Function {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let attrs = Attribute::parse_outer(input)?;
        Ok(Self { attrs, vis: input.parse()?, sig: input.parse()?, body: input.parse()? })
    }
}

impl ToTokens for Function {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self { attrs, vis, sig, body } = self;
        tokens.extend(quote!(#(#attrs)* #vis #sig #body));
    }
}

impl Function {
    /// The `self` or `Self` that shows it to be in an `impl` block, which a macro cannot otherwise
    /// tell. A `Self` in the body counts only if the body declares nothing that it could refer to.
    pub fn sign_of_method(&self) -> Option<Span> {
        let in_body = |word| find_word(&self.body, word);
        let has_own_self = ["impl", "trait", "struct", "enum", "union", "macro_rules"]
            .into_iter()
            .any(|word| in_body(word).is_some());
        let receiver = self.sig.receiver().map(|receiver| receiver.self_token.span);
        receiver.or(find_word(&self.sig, "Self")).or(in_body("Self").filter(|_| !has_own_self))
    }
}

pub struct System {
    pub args: Args,
    pub function: Function,
}

impl System {
    /// The name by which others order it.
    pub fn marker(&self) -> &Ident {
        self.args.name.as_ref().unwrap_or(&self.function.sig.ident)
    }

    pub fn parameter_types(&self) -> impl Iterator<Item = &Type> {
        self.function.sig.inputs.iter().filter_map(|input| match input {
            FnArg::Typed(parameter) => Some(&*parameter.ty),
            FnArg::Receiver(_) => None,
        })
    }

    /// The names of its type and `const` parameters.
    pub fn generic_names(&self) -> impl Iterator<Item = &Ident> {
        self.function.sig.generics.params.iter().filter_map(|parameter| match parameter {
            GenericParam::Type(parameter) => Some(&parameter.ident),
            GenericParam::Const(parameter) => Some(&parameter.ident),
            GenericParam::Lifetime(_) => None,
        })
    }

    pub fn is_generic(&self) -> bool {
        self.generic_names().next().is_some()
    }

    /// Where the tokens mention one of its generic parameters, if they do.
    pub fn find_generic(&self, tokens: &impl ToTokens) -> Option<Span> {
        self.generic_names().find_map(|name| find_word(tokens, &name.to_string()))
    }

    pub fn generic_filters(&self) -> impl Iterator<Item = &Type> {
        self.args.filters.iter().map(|(_, ty)| ty).filter(|ty| self.find_generic(ty).is_some())
    }
}

/// The input of `instantiate!`.
pub struct Instance {
    pub args: Args,
    /// The visibility of its `name`.
    pub visibility: Visibility,
    /// The generic system or type, with its arguments.
    pub path: Path,
}

impl Instance {
    pub fn arguments(&self) -> impl Iterator<Item = &GenericArgument> {
        let list = self.path.segments.last().and_then(|segment| match &segment.arguments {
            PathArguments::AngleBracketed(list) => Some(list),
            _ => None,
        });
        list.into_iter().flat_map(|list| &list.args)
    }

    /// The span of the generic system's name.
    pub fn span(&self) -> Span {
        self.path.segments.last().map_or_else(Span::call_site, |last| last.ident.span())
    }

    pub fn generic_name(&self) -> String {
        self.path.segments.last().map(|last| last.ident.unraw().to_string()).unwrap_or_default()
    }

    /// What schedules, checksums and saves call it: its `name`, or else as in `expire<Burning>`.
    pub fn name(&self) -> String {
        if let Some(name) = &self.args.name {
            return name.unraw().to_string();
        }
        let (arguments, mut name) = (self.arguments(), self.generic_name());
        push_without_modules(&mut name, quote!(<#(#arguments),*>));
        name
    }
}

/// Prints the tokens itself, since compilers differ in the white space that they print.
fn push_without_modules(text: &mut String, tokens: TokenStream) {
    let is_letter = |c: char| c.is_alphanumeric() || c == '_';
    for token in tokens {
        match token {
            TokenTree::Group(group) => {
                let [open, close] = match group.delimiter() {
                    Delimiter::Parenthesis => ["(", ")"],
                    Delimiter::Bracket => ["[", "]"],
                    Delimiter::Brace => ["{", "}"],
                    Delimiter::None => ["", ""],
                };
                text.push_str(open);
                push_without_modules(text, group.stream());
                text.push_str(close);
            }
            TokenTree::Punct(punct) => match punct.as_char() {
                ':' => text.truncate(text.trim_end_matches(is_letter).len()),
                separator @ (',' | ';') => text.extend([separator, ' ']),
                other => text.push(other),
            },
            word => {
                text.extend(text.ends_with(is_letter).then_some(' '));
                text.push_str(word.to_string().trim_start_matches('$'));
            }
        }
    }
}

/// Whether a parameter could be a `Local` that a save can hold. No save can hold a reference.
pub fn may_be_saved(parameter: &Type) -> bool {
    !matches!(parameter, Type::Reference(local) if spelled(&local.elem).contains('&'))
}

/// Hashes the tokens' text, leaving out white space, which compilers print differently.
pub fn text_hash(tokens: &impl ToTokens) -> u64 {
    let text = tokens.to_token_stream().to_string();
    let bytes = text.bytes().filter(|byte| !byte.is_ascii_whitespace());
    bytes.fold(0, |hash, byte| hash.wrapping_mul(131).wrapping_add(byte.into()))
}

/// A struct or an enum that one of the derives, or `#[singleton]`, is on.
pub struct Data {
    pub args: Args,
    pub input: DeriveInput,
}

impl Data {
    pub fn name(&self) -> String {
        self.input.ident.unraw().to_string()
    }

    pub fn is_generic(&self) -> bool {
        !self.input.generics.params.is_empty()
    }

    /// Whether snapshots and saves hold it, as far as its declaration says.
    pub fn is_in_simulation(&self) -> bool {
        !["transient", "derived", "constant"].iter().any(|word| self.args.has(word))
    }

    /// The fields of the struct or the union, or of all the variants.
    pub fn fields(&self) -> Vec<&Field> {
        match &self.input.data {
            syn::Data::Struct(item) => item.fields.iter().collect(),
            syn::Data::Enum(item) => item.variants.iter().flat_map(|it| &it.fields).collect(),
            syn::Data::Union(item) => item.fields.named.iter().collect(),
        }
    }

    /// The field that holds a relation's target: the only one, or the only one of type `Entity`.
    pub fn target_field(&self) -> Option<(Member, &Type)> {
        let syn::Data::Struct(item) = &self.input.data else { return None };
        let fields = item.fields.members().zip(item.fields.iter().map(|field| &field.ty));
        let is_entity = |ty: &Type| spelled(ty).rsplit("::").next() == Some("Entity");
        let mut targets = fields.filter(|(_, ty)| item.fields.len() == 1 || is_entity(ty));
        targets.next().filter(|_| targets.next().is_none())
    }

    /// Whether a `#[derive]` that is still to be expanded names this trait.
    pub fn derives(&self, name: &str) -> bool {
        let mut derives = self.input.attrs.iter().filter(|it| it.path().is_ident("derive"));
        derives.any(|derive| find_word(derive, name).is_some())
    }

    /// Whether it, a variant or a field has `#[serde(bound = "'de: 'static")]` or the like.
    pub fn deserializes_only_from_static(&self) -> bool {
        let mut attributes: Vec<_> = self.input.attrs.iter().collect();
        if let syn::Data::Enum(item) = &self.input.data {
            attributes.extend(item.variants.iter().flat_map(|variant| &variant.attrs));
        }
        attributes.extend(self.fields().into_iter().flat_map(|field| &field.attrs));
        let serde = attributes.into_iter().filter(|attribute| attribute.path().is_ident("serde"));
        serde.map(spelled).any(|text| text.replace(' ', "").contains("'de:'static"))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Derive {
    Component,
    Event,
    States,
    Action,
    Bundle,
    Lerp,
    Checksum,
    SystemParam,
    /// What `#[singleton]` becomes, since only a derive sees the fields after `#[cfg]` is applied.
    Singleton,
}

impl Derive {
    /// The attribute that holds its arguments.
    pub fn target(self) -> Target {
        match self {
            Self::Component => Target::Component,
            Self::Event => Target::Event,
            Self::States => Target::States,
            Self::Action => Target::Action,
            Self::Bundle => Target::Bundle,
            Self::Lerp => Target::Lerp,
            Self::Checksum => Target::Checksum,
            Self::SystemParam => Target::SystemParam,
            Self::Singleton => Target::Singleton,
        }
    }
}

/// Reads every helper attribute of one name into `args`.
pub fn read_helpers(args: &mut Args, attributes: &[Attribute], target: Target) -> Result<()> {
    let name =
        if target == Target::Singleton { SINGLETON_HELPER.to_owned() } else { target.name() };
    let mut helpers = attributes.iter().filter(|attribute| attribute.path().is_ident(&name));
    helpers.try_for_each(|helper| args.read(helper.meta.require_list()?.tokens.clone(), target))
}

/// Whether a field says `#[checksum(skip)]`. A mistake in that attribute is reported with the checksum.
pub fn skips_checksum(field: &Field) -> bool {
    let mut args = Args::default();
    read_helpers(&mut args, &field.attrs, Target::ChecksumField).is_err() || args.has("skip")
}

/// Where a word first stands in the tokens, at any depth.
pub fn find_word(tokens: &impl ToTokens, word: &str) -> Option<Span> {
    tokens.to_token_stream().into_iter().find_map(|token| match token {
        TokenTree::Ident(ident) if ident == word => Some(ident.span()),
        TokenTree::Group(group) => find_word(&group.stream(), word),
        _ => None,
    })
}
