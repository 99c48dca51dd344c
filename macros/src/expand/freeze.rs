//! `DeepFreeze`: whether a type can change through `&`, judged by the types of its fields.

use proc_macro2::TokenStream;
use quote::quote;
use syn::Generics;

use crate::ast::{Data, skips_checksum};

pub fn implement(data: &Data, generics: &Generics) -> TokenStream {
    let fields = data.fields().into_iter().map(|field| {
        let (ty, counts) = (&field.ty, !skips_checksum(field));
        quote!(__tickwork::FieldType::of::<#ty>(__tickwork::freeze_fn!(#ty), #counts))
    });
    let name = &data.input.ident;
    let (parameters, arguments, predicates) = generics.split_for_impl();
    quote! {
        impl #parameters __tickwork::DeepFreeze for #name #arguments #predicates {
            fn is_frozen(__visited: &mut __tickwork::Visited) -> ::core::primitive::bool {
                __visited.all_fields::<Self>(&[#(#fields),*])
            }
        }
    }
}
