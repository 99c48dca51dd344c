//! Gives one error for a component that a `Query` asks for without `&`, as in `Query<(Entity, Hp)>`.
//!
//! Left as it is, each use of such a query adds an error from the compiler, and those come first. So
//! the term is replaced by a type that is a reference where the mistake was made, and the term itself
//! otherwise, as for an alias. The function then compiles, and a `const` check reports the term.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{FnArg, GenericArgument, Path, PathArguments, Type, parse_quote};

use super::blame;
use crate::ast::{System, spelled};

/// Rewrites the system's parameters, and returns the checks.
pub fn replace(system: &mut System) -> TokenStream {
    let (krate, mut checks) = (system.args.krate(), TokenStream::new());
    for input in &mut system.function.sig.inputs {
        let FnArg::Typed(parameter) = input else { continue };
        let written = parameter.ty.clone();
        let (mutability, query) = match &mut *parameter.ty {
            Type::Reference(reference) => (reference.mutability, &mut *reference.elem),
            by_value => (None, by_value),
        };
        let reference = if mutability.is_some() { quote!(Mutable) } else { quote!(Shared) };
        let Some(fetch) = first_argument(query, "Query") else { continue };
        for_each_bare_term(fetch, &mut |term| {
            let name = spelled(term);
            let message = format!(
                "a query borrows each component, so write `&{name}` to read it, or `&mut {name}` to write it"
            );
            let is_wrong = is_wrong(&krate, &written, term);
            checks.extend(blame(term, quote!(__tickwork::require), &quote!(!#is_wrong, #message)));
            *term = parse_quote! {
                <#krate::__private::If<#is_wrong> as #krate::__private::Borrow<#term>>::#reference
            };
        });
    }
    checks
}

/// A block that says whether `term` is a component, in a parameter that no system can take.
fn is_wrong(krate: &Path, parameter: &Type, term: &Type) -> TokenStream {
    quote!({
        use #krate::__private::{self as __tickwork, fallback::*};
        __tickwork::Probe::<#term>::COMPONENT.is_some() && !__tickwork::Probe::<#parameter>::IS_PARAM
    })
}

/// Visits each term that is a plain name other than `Entity`.
fn for_each_bare_term(fetch: &mut Type, visit: &mut impl FnMut(&mut Type)) {
    if let Some(inner) = first_argument(fetch, "Option") {
        return for_each_bare_term(inner, visit);
    }
    match fetch {
        Type::Tuple(tuple) => tuple.elems.iter_mut().for_each(|it| for_each_bare_term(it, visit)),
        Type::Path(path) => {
            let is_entity = path.path.segments.last().is_some_and(|last| last.ident == "Entity");
            // A term with a lifetime is an alias of references.
            if !is_entity && !spelled(path).contains(['\'', '&']) {
                visit(fetch);
            }
        }
        _ => {}
    }
}

/// The `T` of `name<T, …>`.
fn first_argument<'a>(ty: &'a mut Type, name: &str) -> Option<&'a mut Type> {
    let Type::Path(path) = ty else { return None };
    let last = path.path.segments.last_mut().filter(|last| last.ident == name)?;
    let PathArguments::AngleBracketed(arguments) = &mut last.arguments else { return None };
    arguments.args.iter_mut().find_map(|argument| match argument {
        GenericArgument::Type(ty) => Some(ty),
        _ => None,
    })
}
