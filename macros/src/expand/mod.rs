//! Emits the code. After a mistake the item and its marker are still emitted, so nothing cascades.

mod checksum;
mod data;
mod derives;
mod node;
mod system;

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{Error, Item, Path, Result};

pub use self::node::check_order;
use crate::ast::{Data, Derive, System, read_helpers};
use crate::attr::{self, Args};
use crate::valid;

pub fn system(tokens: TokenStream, item: &TokenStream) -> TokenStream {
    let Ok(Item::Fn(function)) = syn::parse2(item.clone()) else {
        return misplaced(item, "`#[system]` goes on a function");
    };
    let mut system = System { args: Args::default(), function };
    match system.args.read(tokens, &attr::SYSTEM).and_then(|()| valid::system(&system)) {
        Ok(()) => system::expand(system),
        Err(error) => with_error(&error, &system::stub(&system)),
    }
}

pub fn group(tokens: TokenStream, item: &TokenStream) -> TokenStream {
    let Ok(Item::Struct(group)) = syn::parse2(item.clone()) else {
        return misplaced(item, "`#[group]` goes on a unit struct, as in `struct Combat;`");
    };
    let mut args = Args::default();
    match args.read(tokens, &attr::GROUP).and_then(|()| valid::group(&args, &group)) {
        Ok(()) => node::group(&args, &group),
        Err(error) => {
            let stub = node::stub(&args, &group.ident, &group.generics);
            with_error(&error, &quote!(#[allow(dead_code)] #item #stub))
        }
    }
}

pub fn singleton(tokens: TokenStream, item: &TokenStream) -> TokenStream {
    let Ok(input) = syn::parse2(item.clone()) else {
        return misplaced(item, "`#[singleton]` goes on a struct or an enum");
    };
    let mut data = Data { args: Args::default(), input };
    let checked = data.args.read(tokens, &attr::SINGLETON).and_then(|()| valid::singleton(&data));
    let expanded = data::singleton(data, checked.is_ok());
    with_any_error(checked, expanded)
}

pub fn derive(item: TokenStream, derive: Derive) -> TokenStream {
    let mut data = match syn::parse2(item) {
        Ok(input) => Data { args: Args::default(), input },
        Err(error) => return error.into_compile_error(),
    };
    let read = read_helpers(&mut data.args, &data.input.attrs, &derive.vocabulary());
    if let Err(error) = valid::derive(&data, derive) {
        return error.into_compile_error();
    }
    let expanded = match derive {
        Derive::Component => data::component(&data),
        Derive::Event => data::event(&data),
        Derive::States => data::states(&data),
        Derive::Action => data::action(&data),
        Derive::Bundle => derives::bundle(&data),
        Derive::Lerp => derives::lerp(&data),
        Derive::Checksum => checksum::derive(&data),
    };
    with_any_error(read, expanded)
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

fn misplaced(item: &TokenStream, message: &str) -> TokenStream {
    with_error(&Error::new(Span::call_site(), message), item)
}

/// Items in a scope of their own, where `__tickwork` is the runtime's hidden module.
fn scoped(krate: &Path, items: &TokenStream) -> TokenStream {
    quote! {
        #[allow(unused_imports, deprecated)]
        const _: () = {
            use #krate::__private::{self as __tickwork, fallback::*};
            #items
        };
    }
}

/// A statement whose `const` panic is shown on the user's `tokens`, from the first to the last.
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
