//! `DeepFreeze`: whether a type can change through `&`, judged by the types of its fields.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Field, Generics};

use crate::ast::Data;

pub fn implement(data: &Data, generics: &Generics) -> TokenStream {
    let fields: Vec<&Field> = match &data.input.data {
        syn::Data::Struct(item) => item.fields.iter().collect(),
        syn::Data::Enum(item) => item.variants.iter().flat_map(|variant| &variant.fields).collect(),
        syn::Data::Union(item) => item.fields.named.iter().collect(),
    };
    let (name, types) = (&data.input.ident, fields.iter().map(|field| &field.ty));
    let (parameters, arguments, predicates) = generics.split_for_impl();
    quote! {
        impl #parameters __tickwork::DeepFreeze for #name #arguments #predicates {
            #[inline]
            fn is_frozen(__visited: &mut __tickwork::Visited) -> ::core::primitive::bool {
                __visited.all_fields::<Self>(&[#(__tickwork::freeze_fn!(#types)),*])
            }
        }
    }
}
