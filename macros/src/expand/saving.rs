//! What saves need to know of a type: its name and its versions, and that they lose no field of it.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Field, Ident, Type};

use super::blame;
use crate::ast::{Data, find_word, skips_checksum};

/// The call that records `name = …`, if the type has that argument.
pub fn renamed(data: &Data) -> Option<TokenStream> {
    let given = data.args.name.as_ref().map(|name| name.unraw().to_string().into_token_stream());
    let name = given.or(data.args.built_in_name.as_ref().map(ToTokens::to_token_stream))?;
    Some(quote!(.named(#name)))
}

/// The type's `StateVTable`, with a way to read each of its older versions.
pub fn vtable(data: &Data) -> TokenStream {
    // A probe is blind to the bound `'de: 'static`: it would find a codec, and then fail to compile.
    let unsaved = (!data.is_in_simulation() || data.deserializes_only_from_static())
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

/// Refuses each field that is in the checksum and that serde leaves out, if the type can be saved.
pub fn check_skipped_fields(data: &Data) -> TokenStream {
    let counts =
        |field: &&Field| !skips_checksum(field) && find_word(&field.ty, "PhantomData").is_none();
    let fields = data.fields().into_iter().filter(counts).filter(|_| data.is_in_simulation());
    let checks = fields.filter_map(serde_skip).map(|skip| {
        let message = format!(
            "`{skip}` leaves this field of `{}` out of saves, so a loaded game would go on differently\n  \
             remove `{skip}`, to save the field\n  \
             or, if it is only a cache that no result depends on, add `#[checksum(skip)]`",
            data.name()
        );
        // No probe can tell for which arguments a generic type is saved.
        let name = &data.input.ident;
        let is_unsaved = if data.is_generic() {
            quote!(false)
        } else {
            quote!(!__tickwork::Probe::<#name>::IS_SAVEABLE)
        };
        let check = blame(&skip, quote!(__tickwork::require), &quote!(#is_unsaved, #message));
        quote!(const _: () = __tickwork::if_saves!({ { #check } } else { () });)
    });
    checks.collect()
}

/// The word in a field's `#[serde(…)]` by which a save does not write it, or a load does not read it.
fn serde_skip(field: &Field) -> Option<Ident> {
    let serde = field.attrs.iter().filter(|attribute| attribute.path().is_ident("serde"));
    serde
        .flat_map(|attribute| {
            ["skip", "skip_serializing", "skip_deserializing"]
                .map(|word| Some(Ident::new(word, find_word(attribute, word)?)))
        })
        .flatten()
        .next()
}
