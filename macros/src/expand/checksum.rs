//! `Checksum`, field by field.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{Error, Fields, Generics, Ident, Result, Variant, parse_quote};

use super::fields::{borrow, is_packed};
use super::{describe, freeze, saving, scoped};
use crate::ast::{Data, read_helpers};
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
    let describe = describe::implement(data);
    let skipped_fields = saving::check_skipped_fields(data);
    quote! {
        #skipped_fields
        #freeze
        #describe

        impl #parameters #krate::Checksum for #name #arguments #predicates {
            #[cfg_attr(not(debug_assertions), inline)]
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
    let (mut bindings, mut feeds) = (TokenStream::new(), TokenStream::new());
    for (index, (field, member)) in fields.iter().zip(fields.members()).enumerate() {
        let mut args = Args::default();
        read_helpers(&mut args, &field.attrs, Target::ChecksumField)?;
        if !args.has("skip") {
            let (name, ty) = (format!("{owner}.{}", member.to_token_stream()), &field.ty);
            let value = borrow(data, variant, (index, field, &member), &mut bindings);
            feeds.extend(
                quote!(#sum.field(#value, __tickwork::checksum_fn!(__tickwork::Own<#ty>), #name);),
            );
        }
    }
    Ok((quote!({ #bindings .. }), feeds))
}
