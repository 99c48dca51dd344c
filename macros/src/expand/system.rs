//! A system: its function, a marker type of the same name, and its definition.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Attribute, Expr, FnArg, Generics, Ident, ReturnType, Type, parse_quote};

use super::generic::{self, Parameters};
use super::node::{self, Extras, Role};
use super::{bare_terms, blame, lints, shown_at, std_maths};
use crate::ast::{System, find_word, may_be_saved, spelled, text_hash};
use crate::attr::Args;
use crate::compilation;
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
    let marker = marker_of(system.marker());
    let extras =
        if system.is_generic() { template(&mut system, &marker) } else { plain(&mut system) };
    let node = node::declare(&system.args, &system.marker().unraw().to_string(), &marker, &extras);
    let lints = lints(&system.function.attrs, &system.function.sig);
    let companions = companions(&system, &marker, &quote!(#lints #node));

    std_maths::guard(&mut system);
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

fn plain(system: &mut System) -> Extras {
    let text = text_hash(&system.function);
    let spellings: Vec<_> = system.parameter_types().map(spelled).collect();
    let mut checks = bare_terms::replace(system);
    checks.extend([signature_checks(system), value_checks(&system.args), return_check(system)]);
    checks.extend((!system.args.has_parent()).then(|| group_checks(system)));
    let (signature, body, hooks) =
        (signature(system, &spellings), body(system), hooks(&system.args));
    let code = text_hash(&system.function.body);
    let fields = quote!(signature: #signature, body: ::core::option::Option::Some(#body), code: #code, #hooks);
    Extras { role: Role::System, text, fields, checks, ..Extras::default() }
}

/// A generic system's node only stands for its instances. The rest goes into their template.
fn template(system: &mut System, marker: &Ident) -> Extras {
    let mut filters = std::mem::take(&mut system.args.filters);
    filters.sort_by_key(|(_, ty)| system.find_generic(ty).is_none());
    system.args.filters = filters;

    let spellings: Vec<_> = system.parameter_types().map(spelled).collect();
    let (signature, hooks) = (signature(system, &spellings), hooks(&system.args));
    let checks = [value_checks(&system.args), return_check(system)].into_iter().collect();
    let code = text_hash(&system.function.body);
    let fields = quote!(signature: #signature, code: #code, #hooks);
    let mut items = generic::template(system, marker, &fields, &checks);
    let krate = system.args.krate();
    items.extend(
        Parameters::of(&system.function.sig.generics, &krate).common_impls(&krate, marker, true),
    );
    // Construct the marker once, or a system without an instance would be reported as dead code.
    let checks = quote!(let _: #marker = #marker(::core::marker::PhantomData););
    let text = text_hash(&system.function);
    Extras { role: Role::Generic, text, items, checks, ..Extras::default() }
}

/// What is left of a system whose declaration is wrong.
pub fn stub(system: &System) -> TokenStream {
    let function = &system.function;
    // No other item may stand beside a method.
    if function.sign_of_method().is_some() {
        return quote!(#function);
    }
    let (krate, marker) = (system.args.krate(), marker_of(system.marker()));
    let node = node::stub(&system.args, &marker, &Generics::default());
    let mut impls = node::is_system(&krate, &marker);
    if system.is_generic() {
        impls.extend(
            Parameters::of(&function.sig.generics, &krate).common_impls(&krate, &marker, false),
        );
    }
    let companions = companions(system, &marker, &quote!(#node #impls));
    quote!(#function #companions)
}

/// The type that stands for the system. Only an alias has the system's own name, so that a clash
/// with a module breaks nothing but the alias. The alias has the function's visibility, while the type
/// is `pub` for the check of the whole crate. Each call gives another name.
pub fn marker_of(name: &Ident) -> Ident {
    let ordinal = compilation::ordinal(("marker", name.to_string()), name.span());
    format_ident!("system_{}_number_{ordinal}", name, span = Span::call_site())
}

/// The items beside the function. Types and functions have separate namespaces, so one `use` brings
/// in both it and its marker.
///
/// They are emitted as the argument of `unpack`, on one dummy item. If `#[system]` is misused inside
/// an `impl` block, the compiler then reports one error, not one for each item.
fn companions(system: &System, marker: &Ident, rest: &TokenStream) -> TokenStream {
    let (krate, visibility, name) = (system.args.krate(), &system.function.vis, system.marker());
    let (declaration, alias) = if system.is_generic() {
        let parameters = Parameters::of(&system.function.sig.generics, &krate);
        (parameters.marker(marker), parameters.alias(name, marker))
    } else {
        (quote!(pub enum #marker {}), quote!(type #name = #marker;))
    };
    let declaration = shown_at(name.span(), declaration);
    let alias = shown_at(name.span(), quote!(#visibility #alias));
    let carrier = shown_at(name.span(), quote! { impl () {} });
    quote! {
        #[#krate::__private::unpack(#[doc(hidden)] #declaration #[doc(hidden)] #alias #rest)]
        #carrier
    }
}

fn signature(system: &System, spellings: &[String]) -> TokenStream {
    let parameters = (system.parameter_types().zip(spellings).zip(parameter_names(system)))
        .map(|((ty, text), name)| parameter(ty, text, &name));
    let (filters, parallel) = (filters(&system.args), system.args.has("parallel"));
    quote!(__tickwork::Signature { parameters: &[#(#parameters),*], filters: &[#filters], parallel: #parallel })
}

/// A parameter whose pattern is not a plain name gets an empty one.
fn parameter_names(system: &System) -> impl Iterator<Item = String> {
    system.function.sig.inputs.iter().filter_map(|input| match input {
        FnArg::Typed(parameter) => Some(match &*parameter.pat {
            syn::Pat::Ident(pattern) => pattern.ident.unraw().to_string(),
            _ => String::new(),
        }),
        FnArg::Receiver(_) => None,
    })
}

pub fn parameter(ty: &impl ToTokens, spelled: &str, name: &str) -> TokenStream {
    quote! {
        __tickwork::Parameter {
            spelled: #spelled,
            info: __tickwork::Probe::<#ty>::INFO.named(#name),
            advice: __tickwork::Probe::<#ty>::ADVICE,
        }
    }
}

/// A `RowFilter` for each entry of `with` and its relatives, with commas between them.
pub fn filters(args: &Args) -> TokenStream {
    let filters = args.filters.iter().map(|(argument, ty)| filter(argument, ty, &spelled(ty)));
    quote!(#(#filters),*)
}

pub fn filter(argument: &Ident, ty: &impl ToTokens, spelled: &str) -> TokenStream {
    let watch = match argument.to_string().as_str() {
        "filter" => {
            return quote!(__tickwork::RowFilter::filter(#spelled, __tickwork::Probe::<#ty>::FILTER));
        }
        "added" => quote!(__tickwork::Probe::<#ty>::ADDITIONS),
        "changed" => quote!(__tickwork::Probe::<#ty>::CHANGES),
        _ => quote!(),
    };
    quote!(__tickwork::RowFilter::#argument(#spelled, __tickwork::Probe::<#ty>::COMPONENT, #watch))
}

/// Gives the runtime the parameters' types and a way to call the function.
fn body(system: &System) -> TokenStream {
    let function = &system.function.sig.ident;
    let types: Vec<_> = system.parameter_types().collect();
    let value = |(at, ty): (usize, &&Type)| {
        format_ident!("__{at}", span = Span::mixed_site().located_at(ty.span()))
    };
    let values: Vec<_> = types.iter().enumerate().map(value).collect();
    let arguments = shown_at(function.span(), quote!((#(#values),*)));
    let declared = types.iter().copied().map(declared);
    quote! {
        &__tickwork::make_body(
            (#(#declared,)*),
            #[inline(always)]
            |(#(#values,)*)| __tickwork::Returned(#function #arguments).outcome(),
        )
    }
}

/// A parameter's declaration, with a `StateVTable` if it could be a `Local`.
pub fn declared(ty: &Type) -> TokenStream {
    let is_local = find_word(ty, "Local").is_some();
    match ty {
        Type::Reference(shared) if shared.mutability.is_none() => {
            quote!(__tickwork::Probe::<#ty>::PARAM)
        }
        _ if may_be_saved(ty) => probed(ty, ty, is_local),
        _ => probed(ty, &quote!(()), is_local),
    }
}

/// The declaration of what could be a `Local`. `saved` is the same type, or `()` if it gets no codec.
pub fn probed(ty: &impl ToTokens, saved: &impl ToTokens, is_likely: bool) -> TokenStream {
    let probe = quote!(__tickwork::Probe::<#ty>);
    // These only let snapshots skip an unchanged value, so an alias of a `Local` can do without them.
    let frozen = is_likely.then(|| quote!(.frozen_if([#probe::HOLDS_COPIES, #probe::DEEP_FREEZE])));
    quote! {
        #probe::PARAM.probed(
            #probe::CLONE,
            [#probe::CHECKSUM, #probe::HASH, #probe::SERIALIZE],
            __tickwork::Probe::<#saved>::CODEC,
        )
        #frozen
    }
}

fn hooks_by_name(args: &Args) -> impl Iterator<Item = (Ident, &Expr)> {
    let hooks = [("on_create", &args.on_create), ("on_destroy", &args.on_destroy)];
    hooks.into_iter().filter_map(|(name, hook)| Some((format_ident!("{name}"), hook.as_ref()?)))
}

/// Calls the hook on `__world` if it fits. The call's type says whether it does.
fn hook_call(hook: &Expr) -> TokenStream {
    let closure = matches!(hook, Expr::Closure(_)).then(|| quote!(::closure));
    quote!(__tickwork::Argument #closure(#hook).run_as_hook(__world))
}

pub fn hooks(args: &Args) -> TokenStream {
    let fields = hooks_by_name(args).map(|(field, hook)| {
        let call = hook_call(hook);
        quote!(#field: ::core::option::Option::Some(|__world| _ = #call),)
    });
    fields.collect()
}

fn signature_checks(system: &System) -> TokenStream {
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
    checks
}

/// Checks that a system without `group` cannot change the simulation.
fn group_checks(system: &System) -> TokenStream {
    let checks = system.parameter_types().enumerate().map(|(index, ty)| {
        let arguments = quote!(&__TICKWORK_DEFINITION.signature, __tickwork_item, #index);
        blame(ty, quote!(__tickwork::Signature::check_needs_no_group), &arguments)
    });
    checks.collect()
}

/// Checks the hooks and the states.
pub fn value_checks(args: &Args) -> TokenStream {
    let mut checks = TokenStream::new();
    for (argument, hook) in hooks_by_name(args) {
        let (call, name) = (hook_call(hook), spelled(hook));
        let message = format!(
            "`{name}` does not fit `{argument}`; a hook takes only `&mut World` and returns nothing, as in `fn load(world: &mut World)`"
        );
        let found = quote!(__tickwork::fits(|__world| #call), #message);
        checks.extend(blame(hook, quote!(__tickwork::require), &found));
    }
    for state in args.on_enter.iter().chain(&args.on_exit) {
        let message = format!(
            "`{}` is not a state; name a variant of an enum that has `#[derive(States, Clone, PartialEq, Default)]`",
            spelled(state)
        );
        let found = quote!(__tickwork::fits(|_| __tickwork::Argument(#state).on_enter()), #message);
        checks.extend(blame(state, quote!(__tickwork::require), &found));
    }
    checks
}

fn return_check(system: &System) -> TokenStream {
    let ReturnType::Type(_, ty) = &system.function.sig.output else { return TokenStream::new() };
    let found = quote!(__tickwork::Probe::<#ty>::IS_RETURNABLE, #RETURN_TYPE);
    blame(ty, quote!(__tickwork::require), &found)
}
