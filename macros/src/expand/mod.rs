//! Emits the code. `docs/macros.md` explains a sample of it.
//!
//! After an error, the item is still emitted, with a stub of its marker type. Code that names the
//! item then compiles, so one mistake gives one error.
//!
//! The output avoids `#[allow]` where it can, because that is an error under a game's `#[forbid]`.
//! It relies instead on most lints ignoring tokens that a macro made.

mod bare_terms;
mod checksum;
mod data;
mod derives;
mod describe;
mod fields;
mod freeze;
mod generic;
mod instance;
mod node;
mod numbering;
mod param_struct;
mod saving;
mod std_maths;
mod system;

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, DeriveInput, Error, Item, Path, Result};

pub use self::numbering::if_state_lasts;
use crate::ast::{Data, Derive, Instance, System, find_word, read_helpers};
use crate::attr::{self, Args, Target};
use crate::valid;

pub fn system(tokens: &TokenStream, item: &TokenStream) -> TokenStream {
    let mut args = Args::default();
    let read = args.read(tokens.clone(), Target::System);
    let Ok(function) = syn::parse2(item.clone()) else {
        let message =
            "`#[system]` goes on a function, as in `fn fall(velocity: &mut Velocity) {…}`";
        return misplaced(args, item, message);
    };
    let system = System { args, function };
    if let Some(versions) = system::by_configuration(&system, tokens) {
        return versions;
    }
    match read.and_then(|()| valid::system(&system)) {
        Ok(()) => system::expand(system),
        Err(error) => with_error(&error, &system::stub(&system)),
    }
}

pub fn instantiate(tokens: TokenStream) -> TokenStream {
    let parser = |input: ParseStream<'_>| {
        let (visibility, path) = (input.parse()?, input.parse()?);
        if !input.is_empty() {
            input.parse::<syn::Token![,]>()?;
        }
        Ok((Instance { args: Args::default(), visibility, path }, input.parse()?))
    };
    let (mut instance, arguments) = match parser.parse2(tokens) {
        Ok(parsed) => parsed,
        Err(error) => {
            let message = "`instantiate!` takes one generic system with its arguments, and then any arguments of `#[system]`, \
                as in `instantiate!(expire::<Burning>, after = burn)`";
            return Error::new(error.span(), message).into_compile_error();
        }
    };
    match instance.args.read(arguments, Target::System).and_then(|()| valid::instance(&instance)) {
        Ok(()) => instance::expand(&instance),
        Err(error) => with_error(&error, &instance::stub(&instance)),
    }
}

pub fn group(tokens: TokenStream, item: &TokenStream) -> TokenStream {
    let mut args = Args::default();
    let read = args.read(tokens, Target::Group);
    let Ok(Item::Struct(group)) = syn::parse2(item.clone()) else {
        return misplaced(args, item, "`#[group]` goes on a unit struct, as in `struct Combat;`");
    };
    match read.and_then(|()| valid::group(&args, &group)) {
        Ok(()) => node::group(&args, &group),
        Err(error) => {
            let stub = node::stub(&args, &group.ident, &group.generics);
            with_error(&error, &quote!(#item #stub))
        }
    }
}

pub fn singleton(tokens: &TokenStream, item: &TokenStream) -> TokenStream {
    if syn::parse2::<DeriveInput>(item.clone()).is_err() {
        let message = "`#[singleton]` goes on a struct or an enum, as in `struct Score(u32);`";
        return with_error(&Error::new(Span::call_site(), message), item);
    }
    // The derive reads the arguments again, and reports their mistakes.
    let mut args = Args::default();
    _ = args.read(tokens.clone(), Target::Singleton);
    let (krate, helper) = (args.krate(), format_ident!("{}", attr::SINGLETON_HELPER));
    quote!(#[derive(#krate::__private::Singleton)] #[#helper(#tokens)] #item)
}

pub fn derive(item: TokenStream, derive: Derive) -> TokenStream {
    let mut data = match syn::parse2(item) {
        Ok(input) => Data { args: Args::default(), input },
        Err(error) => return error.into_compile_error(),
    };
    let read = read_helpers(&mut data.args, &data.input.attrs, derive.target());
    if let Err(error) = valid::one_kind(&data, derive) {
        return error.into_compile_error();
    }
    let checked = read.and(valid::derive(&data, derive));
    let expanded = match derive {
        Derive::Singleton => data::singleton(&data, checked.is_ok()),
        Derive::Component => data::component(&data),
        Derive::Event => data::event(&data),
        Derive::States => data::states(&data),
        Derive::Action => data::action(&data),
        Derive::Bundle => derives::bundle(&data),
        Derive::Lerp => derives::lerp(&data),
        Derive::Checksum => checksum::derive(&data),
        Derive::SystemParam => param_struct::derive(&data, checked.is_ok()),
    };
    let lints = lints(&data.input.attrs, &data.input);
    with_any_error(checked, quote!(#lints #expanded))
}

fn with_error(error: &Error, rest: &TokenStream) -> TokenStream {
    let error = error.to_compile_error();
    quote!(#error #rest)
}

fn with_any_error(checked: Result<()>, rest: TokenStream) -> TokenStream {
    match checked {
        Ok(()) => rest,
        Err(error) => with_error(&error, &rest),
    }
}

/// The error for an attribute on the wrong kind of item, with a stub so that others can name it.
fn misplaced(args: Args, item: &TokenStream, message: &str) -> TokenStream {
    let rest = if let Ok(function) = syn::parse2(item.clone()) {
        system::stub(&System { args, function })
    } else {
        let named = syn::parse2::<DeriveInput>(item.clone()).ok();
        let stub = named.map(|named| node::stub(&args, &named.ident, &named.generics));
        quote!(#item #stub)
    };
    with_error(&Error::new(Span::call_site(), message), &rest)
}

/// Copies an item's `#[allow]`s for the generated code, which repeats parts of its `declaration`.
/// If the item is deprecated, that code may use it without a warning.
fn lints(attributes: &[Attribute], declaration: &impl ToTokens) -> TokenStream {
    let allowed = attributes.iter().filter(|attribute| attribute.path().is_ident("allow"));
    let deprecated = find_word(&quote!(#(#attributes)* #declaration), "deprecated");
    let deprecated = deprecated.map(|_| quote!(#[allow(deprecated)]));
    quote!(#(#allowed)* #deprecated)
}

/// Items in a scope of their own, where `__tickwork` is the runtime's hidden module.
fn scoped(krate: &Path, items: &TokenStream) -> TokenStream {
    quote! {
        const _: () = {
            use #krate::__private::{self as __tickwork, fallback::*};
            #items
        };
    }
}

/// Submits a declaration to the registry.
///
/// The wasm linker skips a dependency's object file, constructors and all, unless something in it
/// is used; an export counts. The file in the export's name tells two versions of a crate apart.
fn register(declared: &impl ToTokens, registration: &TokenStream) -> TokenStream {
    let name: String = declared.to_token_stream().to_string().split_whitespace().collect();
    quote! {
        __tickwork::submit!(#registration);

        #[cfg(all(target_family = "wasm", not(target_os = "emscripten")))]
        const _: () = {
            #[unsafe(export_name = ::core::concat!(
                "__tickwork:", ::core::module_path!(), "::", #name,
                "@", ::core::file!(), ":", ::core::line!(), ":", ::core::column!(),
            ))]
            static __TICKWORK_ANCHOR: ::core::primitive::u8 = 0;
        };
    }
}

/// Makes errors about `tokens` point at `span`. Lints still treat the tokens as a macro's.
fn shown_at(span: Span, tokens: TokenStream) -> TokenStream {
    let moved = tokens.into_iter().map(|mut token| {
        token.set_span(Span::call_site().located_at(span));
        token
    });
    moved.collect()
}

/// The statement `function(arguments);`, spanned so that a `const` panic in the function, which must
/// be `#[track_caller]`, underlines the user's `tokens`.
///
/// Stable Rust cannot join two spans. But a call's span runs from its first token to its last, so
/// the function gets the span of the user's first token, and the parentheses that of the last.
fn blame(tokens: &impl ToTokens, function: TokenStream, arguments: &TokenStream) -> TokenStream {
    let spans: Vec<_> = tokens.to_token_stream().into_iter().map(|token| token.span()).collect();
    let (first, last) = match spans[..] {
        [] => (Span::call_site(), Span::call_site()),
        [first, .., last] | [first @ last] => (first, last),
    };
    let function = function.into_iter().map(|mut token| {
        token.set_span(first);
        token
    });
    let mut arguments = TokenTree::from(proc_macro2::Group::new(
        proc_macro2::Delimiter::Parenthesis,
        arguments.clone(),
    ));
    arguments.set_span(last);
    quote!(#(#function)* #arguments;)
}
