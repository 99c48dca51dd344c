//! A generic system, as a template for `instantiate!`. `runtime/src/ecs/system/generic.rs` explains it.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{GenericParam, Generics, Ident, ReturnType, Type};

use super::node::{self, Role};
use crate::ast::{MAX_PARAMETERS, System, may_be_saved, spelled};
use crate::attr::Args;

/// The arguments that a system and its instance cannot both give. Each row is one bit of `GIVEN`.
pub const SINGLE: [&[&str]; 6] = [
    &["group", "on_enter", "on_exit"],
    &["first", "last"],
    &["every"],
    &["offset"],
    &["on_create"],
    &["on_destroy"],
];

/// The system's type and `const` parameters, in each of the forms that the expansion needs.
pub struct Parameters {
    /// As in `impl<T, const N: usize>`, without bounds.
    declared: TokenStream,
    /// With defaults, so that the bare name stands for every instance.
    defaulted: TokenStream,
    /// As in `Marker<T, N>`.
    arguments: TokenStream,
    /// The predicates of a `where` clause.
    bounds: TokenStream,
    types: Vec<Ident>,
    count: usize,
}

impl Parameters {
    pub fn of(generics: &Generics, krate: &syn::Path) -> Self {
        let (mut declared, mut defaulted, mut names) = (Vec::new(), Vec::new(), Vec::new());
        let mut bounds = TokenStream::new();
        for parameter in &generics.params {
            match parameter {
                GenericParam::Type(parameter) => {
                    let name = &parameter.ident;
                    let own = parameter.bounds.iter().filter(|it| !spelled(it).starts_with('?'));
                    bounds.extend(quote!(#name: #(#own +)* 'static,));
                    declared.push(quote!(#name));
                    defaulted.push(quote!(#name = #krate::__private::AllInstances));
                    names.push(name);
                }
                GenericParam::Const(parameter) => {
                    let (name, ty) = (&parameter.ident, &parameter.ty);
                    let default = quote!({ <#ty as #krate::__private::AllValues>::DEFAULT });
                    declared.push(quote!(const #name: #ty));
                    defaulted.push(quote!(const #name: #ty = #default));
                    names.push(name);
                }
                GenericParam::Lifetime(_) => {}
            }
        }
        let predicates = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
        let predicates = predicates.filter(|it| !spelled(it).replace(' ', "").ends_with(":?Sized"));
        bounds.extend(quote!(#(#predicates,)*));
        Self {
            declared: quote!(<#(#declared),*>),
            defaulted: quote!(<#(#defaulted),*>),
            arguments: quote!(<#(#names),*>),
            bounds,
            types: generics.type_params().map(|parameter| parameter.ident.clone()).collect(),
            count: names.len(),
        }
    }

    /// The marker's declaration.
    pub fn marker(&self, marker: &Ident) -> TokenStream {
        let Self { defaulted, types, .. } = self;
        quote!(pub struct #marker #defaulted(::core::marker::PhantomData<fn() -> (#(#types,)*)>);)
    }

    /// The alias by which others name the marker, without its visibility.
    pub fn alias(&self, name: &Ident, marker: &Ident) -> TokenStream {
        let Self { defaulted, arguments, .. } = self;
        quote!(type #name #defaulted = #marker #arguments;)
    }

    /// What `instantiate!` asks of any generic system, even of one whose declaration is wrong.
    pub fn common_impls(&self, krate: &syn::Path, marker: &Ident, is_valid: bool) -> TokenStream {
        let Self { declared, arguments, count, .. } = self;
        let bounds = is_valid.then_some(&self.bounds);
        quote! {
            impl #declared #krate::__private::GenericSystem for #marker #arguments {
                const ARITY: ::core::primitive::usize = #count;
                const NODE: #krate::__private::NodeRef = <#marker as #krate::Ordered>::NODE;
            }

            // Naming this gives the compiler's own error for an argument that breaks a bound.
            impl #declared #marker #arguments {
                #[doc(hidden)]
                pub fn instantiate() where #bounds {}
            }
        }
    }
}

/// `fields` are those of its `Definition`, and `checks` what is left to check for each instance.
/// The filters that mention a generic parameter must come first.
pub fn template(
    system: &System,
    marker: &Ident,
    fields: &TokenStream,
    checks: &TokenStream,
) -> TokenStream {
    let (args, signature) = (&system.args, &system.function.sig);
    let Parameters { declared, arguments, bounds, .. } =
        Parameters::of(&signature.generics, &args.krate());
    let types: Vec<_> = system.parameter_types().collect();
    let output = match &signature.output {
        ReturnType::Default => quote!(()),
        ReturnType::Type(_, output) => output.to_token_stream(),
    };
    let saved = types.iter().map(|ty| if may_be_saved(ty) { quote!(#ty) } else { quote!(()) });
    let (parameters, saved) = (padded(types.iter()), padded(saved));
    let generic_filters: Vec<&Type> = system.generic_filters().collect();
    let (filters, filter_count) = (padded(generic_filters.iter()), generic_filters.len());
    let arity = types.iter().map(|_| quote!(()));
    let (function, given) = (&signature.ident, given(args));
    let definition = node::definition(args, fields, Role::System);
    let visibility = &system.function.vis;
    quote! {
        #visibility enum __TickworkVisibility {}

        impl #declared __tickwork::Template<fn(&'static ()) -> (__TickworkVisibility, #parameters, #filters, #output)>
            for #marker #arguments
        where #bounds
        {
            type Function = fn(#(#types),*) -> Self::Output;
            type Output = __tickwork::Static<fn(&'static ()) -> #output>;
            type Arity = (#(#arity,)*);
            type Parameters = __tickwork::Static<fn(&'static ()) -> #parameters>;
            type Saved = __tickwork::Static<fn(&'static ()) -> #saved>;
            type Filters = #filters;

            const FUNCTION: Self::Function = #function::#arguments;
            const DEFINITION: __tickwork::Definition = #definition;
            const GENERIC_FILTERS: ::core::primitive::usize = #filter_count;
            const GIVEN: ::core::primitive::u32 = #given;
            const CHECKS: () = { #checks };
        }
    }
}

fn padded(types: impl Iterator<Item = impl ToTokens>) -> TokenStream {
    let types = types.map(ToTokens::into_token_stream).chain(std::iter::repeat(quote!(())));
    let types = types.take(MAX_PARAMETERS);
    quote!((#(#types,)*))
}

fn given(args: &Args) -> u32 {
    let is_given = |(_, words): &(usize, &&[&str])| words.iter().any(|word| args.has(word));
    SINGLE.iter().enumerate().filter(is_given).map(|(bit, _)| 1 << bit).sum()
}
