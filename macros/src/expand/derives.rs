//! The derives that go through a struct's fields: `Bundle` and `Lerp`.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::spanned::Spanned;
use syn::{Fields, Generics, Ident, parse_quote};

use super::shown_at;
use crate::ast::Data;

/// `None` after a mistake, where any body will do for the trait to exist.
fn fields(data: &Data) -> Option<&Fields> {
    let syn::Data::Struct(item) = &data.input.data else { return None };
    Some(&item.fields)
}

/// The header of an impl that asks each type parameter for the same trait.
fn header(data: &Data, implemented: &TokenStream) -> TokenStream {
    let mut generics: Generics = data.input.generics.clone();
    generics
        .type_params_mut()
        .for_each(|parameter| parameter.bounds.push(parse_quote!(#implemented)));
    let (name, (parameters, arguments, predicates)) =
        (&data.input.ident, generics.split_for_impl());
    quote!(impl #parameters #implemented for #name #arguments #predicates)
}

/// The fields become nested pairs, so there can be any number of them.
pub fn bundle(data: &Data) -> TokenStream {
    let (krate, fields) = (data.args.krate(), fields(data).unwrap_or(&Fields::Unit));
    let header = header(data, &quote!(#krate::Bundle));
    let value = fields.iter().zip(fields.members()).fold(quote!(()), |rest, (field, member)| {
        let parts = shown_at(field.ty.span(), quote!(#krate::Bundle::into_parts));
        let value = shown_at(field.ty.span(), quote!(self.#member));
        let value = shown_at(field.ty.span(), quote!((#value)));
        quote!((#rest, #parts #value))
    });
    quote! {
        #header {
            #[inline]
            fn into_parts(self) -> impl #krate::__private::Parts {
                #value
            }
        }
    }
}

pub fn lerp(data: &Data) -> TokenStream {
    let (krate, fields) = (data.args.krate(), fields(data));
    let header = header(data, &quote!(#krate::transform::Lerp));
    let [to, alpha] = ["__to", "__alpha"].map(|name| Ident::new(name, Span::mixed_site()));
    let value = fields.map_or(quote!(::core::unreachable!()), |fields| {
        let fields = fields.iter().zip(fields.members()).map(|(field, member)| {
            let ty = &field.ty;
            quote!(#member: <#ty as #krate::transform::Lerp>::interpolate(&self.#member, &#to.#member, #alpha))
        });
        quote!(Self { #(#fields),* })
    });
    quote! {
        #header {
            #[inline]
            fn interpolate(&self, #to: &Self, #alpha: f32) -> Self {
                #value
            }
        }
    }
}
