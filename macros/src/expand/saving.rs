//! What saves need to know of a type: its name and its versions.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Ident, Type};

use crate::ast::Data;

/// The call that records `name = …`, if the type has that argument.
pub fn renamed(data: &Data) -> Option<TokenStream> {
    let name = data.args.name.as_ref()?.unraw().to_string();
    Some(quote!(.named(#name)))
}

/// The type's `StateVTable`, with a way to read each of its older versions.
pub fn vtable(data: &Data) -> TokenStream {
    // A probe is blind to the bound `'de: 'static`: it would find a codec, and then fail to compile.
    let unsaved = (data.args.has("transient") || data.deserializes_only_from_static())
        .then(|| quote!(, unsaved));
    let probed = quote!(__tickwork::vtable!(__tickwork::Own<Self> #unsaved));
    let older = &data.args.older;
    let version = data.args.version();
    let Some(oldest) = data.args.oldest_version().filter(|_| version > 1) else { return probed };

    let decoder = Ident::new("__decoder", Span::mixed_site());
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
