//! `Describe`, field by field, so that tools can show a value that has no `Debug`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{Fields, Member, Variant};

use super::fields::{self, is_packed};
use crate::ast::{Data, read_helpers};
use crate::attr::{Args, Target};

pub fn implement(data: &Data) -> TokenStream {
    let arms = match &data.input.data {
        syn::Data::Struct(item) if !is_packed(&data.input) => arm(data, None, &item.fields),
        syn::Data::Enum(item) => {
            item.variants.iter().map(|variant| arm(data, Some(variant), &variant.fields)).collect()
        }
        // No field of a union or of a packed struct can be borrowed, which leaves `Debug`.
        _ => {
            quote!(_ => __tickwork::Described::of(self, __tickwork::Probe::<__tickwork::Own<Self>>::SHOW_DEBUG),)
        }
    };
    let name = &data.input.ident;
    let (parameters, arguments, predicates) = data.input.generics.split_for_impl();
    quote! {
        impl #parameters __tickwork::Describe for #name #arguments #predicates {
            fn describe(&self) -> __tickwork::Described {
                match *self { #arms }
            }
        }
    }
}

fn arm(data: &Data, variant: Option<&Variant>, all: &Fields) -> TokenStream {
    let (mut pattern, mut values) = (TokenStream::new(), TokenStream::new());
    for (index, (field, member)) in all.iter().zip(all.members()).enumerate() {
        // The derive of `Checksum` reports a mistake in the attribute.
        let mut args = Args::default();
        _ = read_helpers(&mut args, &field.attrs, Target::ChecksumField);
        let unchecked = args.has("skip").then(|| quote!(.unchecked()));
        let value = fields::borrow(data, variant, (index, field, &member), &mut pattern);
        let name = match &member {
            Member::Named(name) => name.unraw().to_string(),
            Member::Unnamed(number) => number.index.to_string(),
        };
        let ty = &field.ty;
        values.extend(quote! {
            (#name, __tickwork::Described::of(#value, __tickwork::describe_fn!(__tickwork::Own<#ty>)) #unchecked),
        });
    }
    if let Some(Variant { ident, .. }) = variant {
        let name = ident.unraw().to_string();
        quote!(Self::#ident { #pattern .. } => __tickwork::Described::of_variant(#name, [#values]),)
    } else {
        let name = data.name();
        quote!(Self { #pattern .. } => __tickwork::Described::of_struct(#name, [#values]),)
    }
}
