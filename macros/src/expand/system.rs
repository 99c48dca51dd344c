//! A system: its function, a marker type of the same name, and its definition.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Generics, Ident, ReturnType, parse_quote};

use super::blame;
use super::node::{self, Extras};
use crate::ast::{System, spelled};
use crate::valid::RETURN_TYPE;

pub fn expand(mut system: System) -> TokenStream {
    let (signature, body, hooks) = (signature(&system), body(&system), hooks(&system));
    let extras = Extras {
        is_system: true,
        fields: quote!(signature: #signature, body: ::core::option::Option::Some(#body), #hooks),
        checks: checks(&system),
    };
    let (marker, node) = (marker(&system), node::declare(&system.args, system.marker(), &extras));

    // It must be inlined into both of its loops, and its signature is not the author's to choose.
    let attributes = &mut system.function.attrs;
    if !attributes.iter().any(|attribute| attribute.path().is_ident("inline")) {
        attributes.push(parse_quote!(#[inline(always)]));
    }
    attributes.push(parse_quote! {
        #[allow(
            clippy::inline_always, clippy::trivially_copy_pass_by_ref, clippy::too_many_arguments,
            clippy::type_complexity,
        )]
    });
    let function = &system.function;
    quote!(#function #marker #node)
}

/// What is left of a system whose declaration is wrong.
pub fn stub(system: &System) -> TokenStream {
    let function = &system.function;
    // No other item may stand beside a method.
    if function.sig.receiver().is_some() {
        return quote!(#[allow(dead_code)] #function);
    }
    let (krate, name) = (system.args.krate(), system.marker());
    let (marker, node) = (marker(system), node::stub(&system.args, name, &Generics::default()));
    quote!(#[allow(dead_code)] #function #marker #node impl #krate::IsSystem for #name {})
}

/// Types and functions have separate namespaces, so one `use` brings in both.
fn marker(system: &System) -> TokenStream {
    let (visibility, name) = (&system.function.vis, system.marker());
    quote! {
        #[doc(hidden)]
        #[derive(::core::fmt::Debug)]
        #[allow(non_camel_case_types, dead_code)]
        #visibility enum #name {}
    }
}

fn signature(system: &System) -> TokenStream {
    let parameters = system.parameter_types().map(|ty| {
        let spelled = spelled(ty);
        quote! {
            __tickwork::Parameter {
                spelled: #spelled,
                shape: __tickwork::Probe::<#ty>::SHAPE,
                advice: __tickwork::Probe::<#ty>::ADVICE,
            }
        }
    });
    let filters = system.args.filters.iter().map(|(argument, ty)| {
        let (spelled, watch) = (spelled(ty), (argument == "changed").then(|| quote!(__tickwork::Probe::<#ty>::CHANGES)));
        quote!(__tickwork::RowFilter::#argument(#spelled, __tickwork::Probe::<#ty>::COMPONENT, #watch))
    });
    let parallel = system.args.has("parallel");
    quote!(__tickwork::Signature { parameters: &[#(#parameters),*], filters: &[#(#filters),*], parallel: #parallel })
}

/// The closure that gives the runtime the parameters' types and a way to call the function.
fn body(system: &System) -> TokenStream {
    let function = &system.function.sig.ident;
    let types: Vec<_> = system.parameter_types().collect();
    let values: Vec<_> =
        (0..types.len()).map(|at| format_ident!("__{at}", span = Span::mixed_site())).collect();
    let setup = Ident::new("__setup", Span::mixed_site());
    quote! {
        |#setup| __tickwork::body(
            #setup,
            (#(__tickwork::Probe::<#types>::PARAM.keeping(__tickwork::keeping!(#types)),)*),
            #[inline(always)]
            |(#(#values,)*)| __tickwork::Returned(#function(#(#values),*)).outcome(),
        )
    }
}

fn hooks(system: &System) -> TokenStream {
    let krate = system.args.krate();
    let hooks = [
        (quote!(on_create), &system.args.on_create),
        (quote!(on_destroy), &system.args.on_destroy),
    ];
    let fields = hooks.into_iter().filter_map(|(field, hook)| {
        let hook = hook.as_ref()?;
        let world = quote!(#krate::World);
        let typed = quote_spanned!(hook.span()=> { let __hook: fn(&mut #world) = #hook; __hook });
        Some(quote!(#field: ::core::option::Option::Some(#typed),))
    });
    fields.collect()
}

fn checks(system: &System) -> TokenStream {
    let subject = quote!(&__TICKWORK_DEFINITION.signature, __TICKWORK_ITEM);
    let mut checks = TokenStream::new();
    for (index, ty) in system.parameter_types().enumerate() {
        checks.extend(blame(
            ty,
            quote!(__tickwork::Signature::check_parameter),
            &quote!(#subject, #index),
        ));
    }
    for (index, (_, ty)) in system.args.filters.iter().enumerate() {
        checks.extend(blame(
            ty,
            quote!(__tickwork::Signature::check_filter),
            &quote!(#subject, #index),
        ));
    }
    if let Some(span) = system.args.span_of("parallel") {
        checks.extend(blame(
            &Ident::new("parallel", span),
            quote!(__tickwork::Signature::check_parallel),
            &subject,
        ));
    }
    if let ReturnType::Type(_, ty) = &system.function.sig.output {
        let found = quote!(__tickwork::Probe::<#ty>::IS_RETURNABLE, #RETURN_TYPE);
        checks.extend(blame(ty, quote!(__tickwork::require), &found));
    }
    checks
}
