//! A system: its function, a marker type of the same name, and its definition.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::spanned::Spanned;
use syn::{Attribute, Expr, FnArg, Generics, Ident, ReturnType, Type, parse_quote};

use super::node::{self, Extras};
use super::{bare_terms, blame, lints, shown_at};
use crate::ast::{System, spelled};
use crate::valid::RETURN_TYPE;

/// An attribute macro sees a parameter's `#[cfg]` before it is evaluated. So this asks for the system again,
/// once with the first such parameter and once without, and the compiler keeps one of the two.
pub fn by_configuration(system: &System, arguments: &TokenStream) -> Option<TokenStream> {
    let mut with = system.function.clone();
    let (index, predicate) =
        with.sig.inputs.iter_mut().enumerate().find_map(|(index, input)| {
            let FnArg::Typed(parameter) = input else { return None };
            let is_cfg = |attribute: &Attribute| attribute.path().is_ident("cfg");
            let cfg = parameter.attrs.remove(parameter.attrs.iter().position(is_cfg)?);
            Some((index, cfg.meta.require_list().ok()?.tokens.clone()))
        })?;
    let mut without = with.clone();
    let inputs = without.sig.inputs.into_iter().enumerate();
    without.sig.inputs = inputs.filter(|(at, _)| *at != index).map(|(_, input)| input).collect();
    let krate = system.args.krate();
    Some(quote! {
        #[cfg(#predicate)] #[#krate::system(#arguments)] #with
        #[cfg(not(#predicate))] #[#krate::system(#arguments)] #without
    })
}

pub fn expand(mut system: System) -> TokenStream {
    let text = hash(&system.function);
    let spellings: Vec<_> = system.parameter_types().map(spelled).collect();
    let mut all_checks = bare_terms::replace(&mut system);
    all_checks.extend(checks(&system));
    let (signature, body, hooks) = (signature(&system, &spellings), body(&system), hooks(&system));
    let extras = Extras {
        is_system: true,
        text,
        fields: quote!(signature: #signature, body: ::core::option::Option::Some(#body), #hooks),
        checks: all_checks,
    };
    let marker = marker(&system);
    let node = node::declare(&system.args, system.marker(), &marker, &extras);
    let lints = lints(&system.function.attrs, &system.function.sig);
    let companions = companions(&system, &marker, &quote!(#lints #node));

    // It must be inlined into each of its loops, and its signature is not the author's to choose.
    let attributes = &mut system.function.attrs;
    if !attributes.iter().any(|attribute| attribute.path().is_ident("inline")) {
        attributes.push(parse_quote!(#[inline(always)]));
    }
    // First, so that the author's own `#[expect]` of one of these lints overrides it.
    attributes.insert(0, parse_quote! {
        #[allow(
            clippy::inline_always, clippy::trivially_copy_pass_by_ref, clippy::too_many_arguments,
            clippy::type_complexity,
        )]
    });
    let function = &system.function;
    quote!(#function #companions)
}

/// What is left of a system whose declaration is wrong.
pub fn stub(system: &System) -> TokenStream {
    let function = &system.function;
    // No other item may stand beside a method.
    if function.sign_of_method().is_some() {
        return quote!(#function);
    }
    let (krate, marker) = (system.args.krate(), marker(system));
    let node = node::stub(&system.args, &marker, &Generics::default());
    let is_system = node::is_system(&krate, &marker);
    let companions = companions(system, &marker, &quote!(#node #is_system));
    quote!(#function #companions)
}

/// The type that stands for the system. Only an alias has the system's own name, so that a clash
/// with a module breaks nothing but the alias. The alias has the function's visibility, while the type
/// is `pub` for the check of the whole crate.
fn marker(system: &System) -> Ident {
    let name = system.marker();
    let line = name.span().unwrap().line();
    format_ident!("system_{}_at_line_{line}", name, span = Span::call_site())
}

/// The items beside the function. Types and functions have separate namespaces, so one `use` brings
/// in both it and its marker.
///
/// They are emitted as the argument of `unpack`, on one dummy item. If `#[system]` is misused inside
/// an `impl` block, the compiler then reports one error, not one for each item.
fn companions(system: &System, marker: &Ident, rest: &TokenStream) -> TokenStream {
    let (krate, visibility, name) = (system.args.krate(), &system.function.vis, system.marker());
    let declaration = shown_at(name.span(), quote!(pub enum #marker {}));
    let alias = shown_at(name.span(), quote!(#visibility type #name = #marker;));
    let carrier = shown_at(name.span(), quote! { impl () {} });
    quote! {
        #[#krate::__private::unpack(#[doc(hidden)] #declaration #[doc(hidden)] #alias #rest)]
        #carrier
    }
}

fn signature(system: &System, spellings: &[String]) -> TokenStream {
    let parameters = system.parameter_types().zip(spellings).map(|(ty, spelled)| {
        quote! {
            __tickwork::Parameter {
                spelled: #spelled,
                info: __tickwork::Probe::<#ty>::INFO,
                advice: __tickwork::Probe::<#ty>::ADVICE,
            }
        }
    });
    let filters = system.args.filters.iter().map(|(argument, ty)| {
        let spelled = spelled(ty);
        let watch = match argument.to_string().as_str() {
            "filter" => {
                return quote!(__tickwork::RowFilter::filter(#spelled, __tickwork::Probe::<#ty>::FILTER));
            }
            "added" => quote!(__tickwork::Probe::<#ty>::ADDITIONS),
            "changed" => quote!(__tickwork::Probe::<#ty>::CHANGES),
            _ => quote!(),
        };
        quote!(__tickwork::RowFilter::#argument(#spelled, __tickwork::Probe::<#ty>::COMPONENT, #watch))
    });
    let parallel = system.args.has("parallel");
    quote!(__tickwork::Signature { parameters: &[#(#parameters),*], filters: &[#(#filters),*], parallel: #parallel })
}

/// The closure that gives the runtime the parameters' types and a way to call the function.
fn body(system: &System) -> TokenStream {
    let function = &system.function.sig.ident;
    let types: Vec<_> = system.parameter_types().collect();
    let value = |(at, ty): (usize, &&Type)| {
        format_ident!("__{at}", span = Span::mixed_site().located_at(ty.span()))
    };
    let values: Vec<_> = types.iter().enumerate().map(value).collect();
    let arguments = shown_at(function.span(), quote!((#(#values),*)));
    let declared = types.iter().copied().map(declared);
    let setup = Ident::new("__setup", Span::mixed_site());
    quote! {
        |#setup| __tickwork::body(
            #setup,
            (#(#declared,)*),
            #[inline(always)]
            |(#(#values,)*)| __tickwork::Returned(#function #arguments).outcome(),
        )
    }
}

/// A parameter's declaration, with a `StateVTable` if it could be a `Local`.
fn declared(ty: &Type) -> TokenStream {
    let parameter = quote!(__tickwork::Probe::<#ty>::PARAM);
    match ty {
        Type::Reference(shared) if shared.mutability.is_none() => parameter,
        // No save can hold a reference. A type that is written with one gets no codec.
        Type::Reference(local) if spelled(&local.elem).contains('&') => {
            quote!(#parameter.vtable(__tickwork::vtable!(#ty, unsaved)))
        }
        _ => quote!(#parameter.vtable(__tickwork::vtable!(#ty))),
    }
}

fn hooks_by_name(system: &System) -> impl Iterator<Item = (Ident, &Expr)> {
    let hooks = [("on_create", &system.args.on_create), ("on_destroy", &system.args.on_destroy)];
    hooks.into_iter().filter_map(|(name, hook)| Some((format_ident!("{name}"), hook.as_ref()?)))
}

/// Calls the hook on `__world` if it fits. The call's type says whether it does.
fn hook_call(hook: &Expr) -> TokenStream {
    let closure = matches!(hook, Expr::Closure(_)).then(|| quote!(::closure));
    quote!(__tickwork::Value #closure(#hook).run_as_hook(__world))
}

fn hooks(system: &System) -> TokenStream {
    let fields = hooks_by_name(system).map(|(field, hook)| {
        let call = hook_call(hook);
        quote!(#field: ::core::option::Option::Some(|__world| _ = #call),)
    });
    fields.collect()
}

fn checks(system: &System) -> TokenStream {
    let subject = quote!(&__TICKWORK_DEFINITION.signature, __tickwork_item);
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
    for (argument, hook) in hooks_by_name(system) {
        let (call, name) = (hook_call(hook), spelled(hook));
        let message = format!(
            "`{name}` does not fit `{argument}`; a hook takes only `&mut World` and returns nothing, as in `fn load(world: &mut World)`"
        );
        let found = quote!(__tickwork::fits(|__world| #call), #message);
        checks.extend(blame(hook, quote!(__tickwork::require), &found));
    }
    for state in system.args.on_enter.iter().chain(&system.args.on_exit) {
        let message = format!(
            "`{}` is not a state; name a variant of an enum that has `#[derive(States, Clone, PartialEq, Default)]`",
            spelled(state)
        );
        let found = quote!(__tickwork::fits(|_| __tickwork::Value(#state).on_enter()), #message);
        checks.extend(blame(state, quote!(__tickwork::require), &found));
    }
    if let ReturnType::Type(_, ty) = &system.function.sig.output {
        let found = quote!(__tickwork::Probe::<#ty>::IS_RETURNABLE, #RETURN_TYPE);
        checks.extend(blame(ty, quote!(__tickwork::require), &found));
    }
    checks
}

/// Hashes the function's text, leaving out white space, which compilers print differently.
fn hash(tokens: &impl quote::ToTokens) -> u64 {
    let text = tokens.to_token_stream().to_string();
    let bytes = text.bytes().filter(|byte| !byte.is_ascii_whitespace());
    bytes.fold(0, |hash, byte| hash.wrapping_mul(131).wrapping_add(byte.into()))
}
