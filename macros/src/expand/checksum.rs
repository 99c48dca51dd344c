//! `Checksum`, field by field.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{
    Attribute, DeriveInput, Error, Fields, Generics, Ident, Member, Result, Type, Variant,
    parse_quote,
};

use super::{freeze, scoped};
use crate::ast::{Data, find_word, read_helpers};
use crate::attr::{Args, Target};

pub fn derive(data: &Data) -> TokenStream {
    let (krate, mut generics) = (data.args.krate(), data.input.generics.clone());
    generics
        .type_params_mut()
        .for_each(|parameter| parameter.bounds.push(parse_quote!(#krate::Checksum)));
    scoped(&krate, &implement(data, &generics))
}

/// A field whose type offers no checksum compiles. It is reported when a checksum is taken.
pub fn implement(data: &Data, generics: &Generics) -> TokenStream {
    let (krate, name) = (data.args.krate(), &data.input.ident);
    let (parameters, arguments, predicates) = generics.split_for_impl();
    let sum = Ident::new("__sum", Span::mixed_site());
    let body = body(data, &sum).unwrap_or_else(Error::into_compile_error);
    let freeze = freeze::implement(data, &data.input.generics);
    quote! {
        #freeze

        impl #parameters #krate::Checksum for #name #arguments #predicates {
            #[inline]
            fn checksum(&self, #sum: &mut #krate::Checksummer) {
                #body
            }
        }
    }
}

fn body(data: &Data, sum: &Ident) -> Result<TokenStream> {
    let name = data.name();
    let arms = match &data.input.data {
        syn::Data::Struct(item) if !is_packed(&data.input) => {
            let (pattern, feeds) = fields(data, None, &item.fields, sum)?;
            quote!(Self #pattern => { #feeds })
        }
        syn::Data::Enum(item) => {
            let arms = item.variants.iter().enumerate().map(|(index, variant)| {
                let ident = &variant.ident;
                let (pattern, feeds) = fields(data, Some(variant), &variant.fields, sum)?;
                Ok(quote!(Self::#ident #pattern => { ::core::hash::Hasher::write_usize(#sum, #index); #feeds }))
            });
            arms.collect::<Result<_>>()?
        }
        // No field of a union or of a packed struct can be borrowed, which leaves `Hash`.
        _ => quote!(_ => #sum.field(self, __tickwork::Probe::<__tickwork::Own<Self>>::HASH, #name)),
    };
    Ok(quote!(match *self { #arms }))
}

/// A pattern that binds the fields, and the statements that feed them.
fn fields(
    data: &Data,
    variant: Option<&Variant>,
    fields: &Fields,
    sum: &Ident,
) -> Result<(TokenStream, TokenStream)> {
    let owner = variant.map_or_else(|| data.name(), |it| format!("{}::{}", data.name(), it.ident));
    let outer = data.input.attrs.iter().chain(variant.into_iter().flat_map(|it| &it.attrs));
    let (mut bindings, mut feeds) = (TokenStream::new(), TokenStream::new());
    for (index, (field, member)) in fields.iter().zip(fields.members()).enumerate() {
        let mut args = Args::default();
        read_helpers(&mut args, &field.attrs, Target::ChecksumField)?;
        if !args.has("skip") {
            let (value, ty) = (format_ident!("__{index}", span = Span::mixed_site()), &field.ty);
            let name = format!("{owner}.{}", member.to_token_stream());
            if outer.clone().chain(&field.attrs).any(expects_dead_code)
                && find_word(ty, "Self").is_none()
            {
                let borrow = borrow_unnoticed(data, variant, &member, ty);
                feeds.extend(quote!(let #value = #borrow;));
            } else {
                bindings.extend(quote!(#member: ref #value,));
            }
            feeds.extend(
                quote!(#sum.field(#value, __tickwork::checksum_fn!(__tickwork::Own<#ty>), #name);),
            );
        }
    }
    Ok((quote!({ #bindings .. }), feeds))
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

fn is_packed(input: &DeriveInput) -> bool {
    let mut reprs = input.attrs.iter().filter(|attribute| attribute.path().is_ident("repr"));
    reprs.any(|repr| repr.meta.to_token_stream().to_string().contains("packed"))
}
