//! What saves need to know of a type: its name, its versions, and that it exists.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Error, Ident, Type};

use super::register;
use crate::ast::Data;

pub fn kept_name(data: &Data) -> Option<TokenStream> {
    let name = data.args.name.as_ref()?.unraw().to_string();
    Some(quote!(.named(#name)))
}

pub fn register_component(ty: &impl ToTokens) -> TokenStream {
    let declared = quote!(__tickwork::DeclaredComponent::new::<#ty>(::core::module_path!()));
    let registration = register(ty, &declared);
    quote!(__tickwork::if_saves!({ #registration } else {});)
}

/// The type's `Keeping`, with a way to read each of its older versions.
pub fn keeping(data: &Data) -> TokenStream {
    let (probed, older) = (quote!(__tickwork::keeping!(__tickwork::Own<Self>)), &data.args.older);
    let given = data.args.version.as_ref().and_then(|version| version.base10_parse().ok());
    let version: u32 = given.unwrap_or(1);
    if version == 1 && older.is_empty() {
        return probed;
    }
    let count = u32::try_from(older.len()).unwrap_or(u32::MAX);
    if count >= version {
        let message = format!(
            "`from` lists the versions before this one, which count from 1; write `version = {}`",
            older.len() + 1
        );
        let span = data.args.span_of("from").unwrap_or_else(Span::call_site);
        return Error::new(span, message).into_compile_error();
    }

    let (oldest, decoder) = (version - count, Ident::new("__decoder", Span::mixed_site()));
    let arms = (oldest..).zip(0..older.len()).map(|(number, at)| {
        let read = migration(&older[at..], &decoder);
        quote!(#number => #read,)
    });
    let read_older = quote! {
        |#decoder| match #decoder.version() {
            #(#arms)*
            _ => ::core::unreachable!("other versions are refused before they are read"),
        }
    };
    quote!(
        __tickwork::if_saves!({ #probed.versioned(#oldest, #version, #read_older) } else { #probed })
    )
}

/// Reads the first of `types`, and converts it through the others to `Self`.
fn migration(types: &[Type], decoder: &Ident) -> TokenStream {
    let targets = types[1..].iter().map(ToTokens::to_token_stream).chain([quote!(Self)]);
    let steps = types.iter().zip(targets).map(|(from, to)| {
        let convert = quote_spanned!(from.span()=> <#from as ::core::convert::Into<#to>>::into);
        quote!(.map(|__old| #convert(__old)))
    });
    let first = &types[0];
    quote!(#decoder.read::<#first>() #(#steps)*)
}
