//! How a derived method borrows the fields of `self`.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{Attribute, DeriveInput, Field, Member, Type, Variant};

use crate::ast::{Data, find_word};

/// An expression that borrows one field, within a match on `*self` that has `pattern` in its braces.
pub fn borrow(
    data: &Data,
    variant: Option<&Variant>,
    (index, field, member): (usize, &Field, &Member),
    pattern: &mut TokenStream,
) -> TokenStream {
    let outer = data.input.attrs.iter().chain(variant.into_iter().flat_map(|it| &it.attrs));
    if outer.chain(&field.attrs).any(expects_dead_code) && find_word(&field.ty, "Self").is_none() {
        return borrow_unnoticed(data, variant, member, &field.ty);
    }
    let value = format_ident!("__{index}", span = Span::mixed_site());
    pattern.extend(quote!(#member: ref #value,));
    value.into_token_stream()
}

fn expects_dead_code(attribute: &Attribute) -> bool {
    attribute.path().is_ident("expect")
        && ["dead_code", "unused"].iter().any(|lint| find_word(attribute, lint).is_some())
}

/// Borrows a field of `self` without that counting as a read, which would leave the author's
/// `#[expect(dead_code)]` unfulfilled. The lint ignores what a derived `Clone` reads, so the borrow
/// is made in one.
fn borrow_unnoticed(
    data: &Data,
    variant: Option<&Variant>,
    member: &Member,
    ty: &Type,
) -> TokenStream {
    let (name, variant) = (&data.input.ident, variant.map(|it| &it.ident).into_iter());
    let (parameters, arguments, predicates) = data.input.generics.split_for_impl();
    quote!({
        struct __Field<'a, Owner, T: ?::core::marker::Sized>(&'a Owner, ::core::option::Option<&'a T>);

        #[automatically_derived]
        impl #parameters ::core::clone::Clone for __Field<'_, #name #arguments, #ty> #predicates {
            fn clone(&self) -> Self {
                let #name #(::#variant)* { #member: __field, .. } = self.0 else { ::core::unreachable!() };
                Self(self.0, ::core::option::Option::Some(__field))
            }
        }
        ::core::clone::Clone::clone(&__Field::<Self, #ty>(self, ::core::option::Option::None)).1.unwrap()
    })
}

pub fn is_packed(input: &DeriveInput) -> bool {
    let mut reprs = input.attrs.iter().filter(|attribute| attribute.path().is_ident("repr"));
    reprs.any(|repr| repr.meta.to_token_stream().to_string().contains("packed"))
}
