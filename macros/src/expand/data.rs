//! The types that a world keeps: components, singletons, events, states and actions.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::spanned::Spanned;
use syn::{Generics, parse_quote};

use super::{blame, checksum, register, saving, scoped, shown_at};
use crate::ast::{Data, text_hash};
use crate::compilation;

pub fn component(data: &Data) -> TokenStream {
    let (args, bounds) = (&data.args, quote!(::core::marker::Send + ::core::marker::Sync));
    let relation = args.has("relation").then(|| relation_impl(data, &bounds)).flatten();
    let mut extra = quote!(.interpolated(__tickwork::Probe::<Self>::INTERPOLATION).composed(__tickwork::Probe::<Self>::COMPOSITION));
    // As for saves, a probe would find a parser in spite of the bound `'de: 'static`.
    let parsed = quote!(.extended(__tickwork::Probe::<Self>::PARSER));
    extra.extend((!data.deserializes_only_from_static()).then_some(parsed));
    extra.extend(args.has("sparse").then(|| quote!(.sparse())));
    extra.extend(relation.is_some().then(|| quote!(.relation())));
    let krate = args.krate();
    for (method, hook) in [(quote!(on_add), &args.on_add), (quote!(on_remove), &args.on_remove)] {
        let hook = hook.iter().map(|hook| as_hook(hook, &quote!(, #krate::Entity)));
        extra.extend(quote!(#(.#method(#hook))*));
    }
    if let required @ [_, ..] = &args.requires[..] {
        let list = quote!([#(<#required as __tickwork::Requirable>::requirement()),*]);
        extra.extend(quote!(.requires(|| ::std::vec::Vec::from(#list))));
    }
    let mut items = data_impls(data, "Component", &bounds, &extra);
    items.extend(relation);
    let name = &data.input.ident;
    items.extend((!data.is_generic()).then(|| register_component(&quote!(#name))));
    scoped(&krate, &items)
}

/// `None` if the type has no target, which is reported elsewhere.
fn relation_impl(data: &Data, bounds: &TokenStream) -> Option<TokenStream> {
    let ((member, ty), krate, name) = (data.target_field()?, data.args.krate(), &data.input.ident);
    let generics = bounded(data, bounds);
    let (parameters, arguments, predicates) = generics.split_for_impl();
    let despawns = data.args.on_target_despawn.as_ref().is_some_and(|policy| policy == "despawn");
    let target = shown_at(ty.span(), quote!(__tickwork::RelationTarget::entity));
    let field = shown_at(ty.span(), quote!(&self.#member));
    let set = shown_at(ty.span(), quote!(__tickwork::RelationTarget::set));
    let field_mut = shown_at(ty.span(), quote!(&mut self.#member));
    Some(quote! {
        impl #parameters #krate::Relation for #name #arguments #predicates {
            const DESPAWNS_WITH_TARGET: ::core::primitive::bool = #despawns;

            #[inline]
            fn target(&self) -> #krate::Entity {
                #target(#field)
            }

            fn set_target(&mut self, __target: #krate::Entity) {
                #set(#field_mut, __target);
            }
        }
    })
}

pub fn event(data: &Data) -> TokenStream {
    let input = data.args.has("input").then(|| quote!(.input()));
    let confirmed = data.args.has("confirmed").then(|| quote!(.confirmed()));
    let extra = quote!(#input #confirmed);
    let items =
        data_impls(data, "Event", &quote!(::core::clone::Clone + ::core::marker::Send), &extra);
    scoped(&data.args.krate(), &items)
}

/// Coerces a function to a pointer that takes the world and `more`. If the runtime's method did that,
/// the error for a function of another type would quote the runtime's source.
fn as_hook(function: &syn::Expr, more: &TokenStream) -> TokenStream {
    quote!({ let __hook: fn(&mut __tickwork::World #more) = #function; __hook })
}

/// A singleton with a mistake in it keeps its traits, so that the systems that take it compile.
pub fn singleton(data: &Data, is_valid: bool) -> TokenStream {
    let has_default = is_valid && !data.args.has("manual");
    let default = has_default.then(|| quote!(.default(__tickwork::Probe::<Self>::DEFAULT)));
    let derived = data.args.derived.iter().map(|rebuild| as_hook(rebuild, &quote!()));
    let derived = quote!(#(.derived(#derived))*);
    let constant = data.args.has("constant").then(|| quote!(.constant()));
    let extra = quote!(.threads(&__tickwork::Probe::<Self>::SEND, &__tickwork::Probe::<Self>::SYNC) #default #derived #constant);
    if data.is_generic() {
        return generic_singleton(data, has_default, &extra);
    }
    let mut items = data_impls(data, "Singleton", &quote!(::core::marker::Sized), &extra);

    let name = &data.input.ident;
    if has_default {
        let message = format!(
            "the singleton `{}` has no `Default`; derive or implement it, or write `#[singleton(manual)]` and give the value to the builder",
            data.name()
        );
        let check = blame(
            name,
            quote!(__tickwork::require),
            &quote!(__tickwork::Probe::<#name>::HAS_DEFAULT, #message),
        );
        items.extend(quote!(const _: () = { #check };));
    }
    items.extend(is_valid.then(|| register_singleton(&quote!(#name))));
    scoped(&data.args.krate(), &items)
}

/// A probe in a generic impl sees only the bounds. A derived trait holds only for some arguments, so
/// the type is made a singleton for just those, and the probes then find all that it derives.
fn generic_singleton(data: &Data, has_default: bool, extra: &TokenStream) -> TokenStream {
    let is_kept = data.is_in_simulation();
    let traits = [
        (has_default, "`Default`", quote!(::core::default::Default)),
        (is_kept && data.derives("Clone"), "`Clone`", quote!(::core::clone::Clone)),
        (
            is_kept
                && data.derives("Serialize")
                && data.derives("Deserialize")
                && !data.deserializes_only_from_static(),
            "`Serialize`, `Deserialize`",
            quote!(__tickwork::Saveable),
        ),
    ];
    let (names, bounds): (Vec<_>, Vec<_>) = traits
        .into_iter()
        .filter(|(needed, ..)| *needed)
        .map(|(_, name, bound)| (name, bound))
        .unzip();
    let mut generics = bounded(data, &quote!(#(#bounds +)* ::core::marker::Sized));
    let types: Vec<_> = generics.type_params().map(|parameter| parameter.ident.clone()).collect();
    let predicates = &mut generics.make_where_clause().predicates;
    for name in types {
        predicates.push(parse_quote!(#name: ::core::marker::Send + ::core::marker::Sync + 'static));
    }
    let items = impls_with(data, &generics, "Singleton", extra);

    let mut advice =
        format!("`{}` is a singleton only if its arguments are `Send` and `Sync`", data.name());
    if !names.is_empty() {
        advice = format!("{advice}, and it is {} with them", names.join(", "));
    }
    let (name, (parameters, arguments, predicates)) =
        (&data.input.ident, data.input.generics.split_for_impl());
    let near_misses = [quote!(&), quote!(&mut)].map(|reference| {
        quote! {
            impl #parameters __tickwork::NearMiss for #reference #name #arguments #predicates {
                const ADVICE: &'static str = #advice;
            }
        }
    });
    scoped(&data.args.krate(), &quote!(#items #(#near_misses)*))
}

pub fn states(data: &Data) -> TokenStream {
    if data.is_generic() {
        return scoped(&data.args.krate(), &quote!());
    }
    let (krate, name, declaration) = (data.args.krate(), &data.input.ident, declaration(data));
    let (checksum, register) = (
        checksum::implement(data, &data.input.generics),
        register_singleton(&quote!(#krate::State<#name>)),
    );
    let (vtable, ends_with) =
        (saving::vtable(data), register_component(&quote!(#krate::EndsWith<#name>)));
    let transient = data.args.has("transient");
    let advice = format!(
        "take `&State<{0}>` to read the state, or `&mut State<{0}>` to change it",
        data.name()
    );
    let items = quote! {
        impl __tickwork::NearMiss for &#name {
            const ADVICE: &'static str = #advice;
        }
        impl __tickwork::NearMiss for &mut #name {
            const ADVICE: &'static str = #advice;
        }
        impl #krate::States for #name {
            const DECLARATION: __tickwork::Declaration = #declaration;
            const VTABLE: __tickwork::StateVTable<Self> = #vtable;
            const TRANSIENT: ::core::primitive::bool = #transient;
        }
        #ends_with
        #checksum
        #register
    };
    scoped(&krate, &items)
}

pub fn action(data: &Data) -> TokenStream {
    let (krate, name, declaration) = (data.args.krate(), &data.input.ident, declaration(data));
    let variants: Vec<_> = match &data.input.data {
        syn::Data::Enum(actions) if !data.is_generic() => {
            actions.variants.iter().map(|variant| &variant.ident).collect()
        }
        _ => return scoped(&krate, &quote!()),
    };
    let (count, indexes) = (variants.len(), 0..variants.len());
    let register = register_singleton(&quote!(#krate::Input<#name>));
    let items = quote! {
        impl #krate::Action for #name {
            const DECLARATION: __tickwork::Declaration = #declaration;
            const NAMES: &'static [&'static str] = &[#(::core::stringify!(#variants)),*];
            type Values = [f32; #count];
            const ZEROS: Self::Values = [0.0; #count];

            #[inline]
            fn index(self) -> usize {
                match self {
                    #(Self::#variants { .. } => #indexes,)*
                }
            }
        }
        #register
    };
    scoped(&krate, &items)
}

fn register_component(ty: &TokenStream) -> TokenStream {
    register(ty, &quote!(__tickwork::Registration::component::<#ty>(::core::module_path!())))
}

fn register_singleton(ty: &TokenStream) -> TokenStream {
    register(ty, &quote!(__tickwork::Registration::singleton::<#ty>(::core::module_path!())))
}

fn declaration(data: &Data) -> TokenStream {
    let (name, generic) = (data.name(), data.is_generic().then(|| quote!(.generic())));
    let renamed = saving::renamed(data);
    let (text, span) = (text_hash(&data.input), data.input.ident.span());
    // A library and its program may have one name, and so equal paths of modules.
    let file = span.unwrap().file();
    let file = file.rsplit(['/', '\\']).next().unwrap_or_default();
    let seed = text.wrapping_add(compilation::ordinal((text, file), span));
    quote!(__tickwork::Declaration::new(#name, ::core::module_path!(), #file, #seed) #generic #renamed)
}

/// The type's generics, which for a generic type also require that it has `bounds`.
fn bounded(data: &Data, bounds: &TokenStream) -> Generics {
    let mut generics = data.input.generics.clone();
    if data.is_generic() {
        generics.make_where_clause().predicates.push(parse_quote!(Self: #bounds + 'static));
    }
    generics
}

/// Implements `Data`, `Checksum` and the trait `kind`. A generic type gets them where it has `bounds`.
fn data_impls(data: &Data, kind: &str, bounds: &TokenStream, extra: &TokenStream) -> TokenStream {
    impls_with(data, &bounded(data, bounds), kind, extra)
}

fn impls_with(data: &Data, generics: &Generics, kind: &str, extra: &TokenStream) -> TokenStream {
    let (parameters, arguments, predicates) = generics.split_for_impl();
    let (krate, name, declaration) = (data.args.krate(), &data.input.ident, declaration(data));
    let (public_trait, seal) = (format_ident!("{kind}"), format_ident!("As{kind}"));
    let (constructor, vtable) = (format_ident!("{}", kind.to_lowercase()), saving::vtable(data));
    let (transient, checksum) =
        (data.args.has("transient"), checksum::implement(data, &data.input.generics));
    quote! {
        impl #parameters #krate::#public_trait for #name #arguments #predicates {}

        impl #parameters __tickwork::Data for #name #arguments #predicates {
            type DeclaredAs = __tickwork::#seal;
            const DESCRIPTOR: __tickwork::Descriptor<Self> =
                __tickwork::Descriptor::#constructor(#declaration, #vtable)
                    .declared_transient(#transient)
                    #extra;
        }

        #checksum
    }
}
