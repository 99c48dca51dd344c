//! The derives that go through a struct's fields: `Bundle` and `Lerp`.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Fields, Generics, Ident, parse_quote};

use crate::ast::Data;

fn fields(data: &Data) -> &Fields {
    let syn::Data::Struct(item) = &data.input.data else { unreachable!("it was validated") };
    &item.fields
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
    let (krate, fields) = (data.args.krate(), fields(data));
    let header = header(data, &quote!(#krate::Bundle));
    let value = fields.members().fold(quote!(()), |rest, member| quote!((#rest, self.#member)));
    quote! {
        #header {
            #[inline]
            fn into_parts(self) -> impl #krate::__private::Parts {
                #krate::Bundle::into_parts(#value)
            }
        }
    }
}

pub fn lerp(data: &Data) -> TokenStream {
    let (krate, fields) = (data.args.krate(), fields(data));
    let header = header(data, &quote!(#krate::transform::Lerp));
    let [this, to, alpha] =
        ["__from", "__to", "__alpha"].map(|name| Ident::new(name, Span::mixed_site()));
    let fields = fields.iter().zip(fields.members()).map(|(field, member)| {
        let ty = &field.ty;
        quote_spanned!(ty.span()=> #member: <#ty as #krate::transform::Lerp>::interpolate(&#this.#member, &#to.#member, #alpha))
    });
    quote! {
        #header {
            #[inline]
            fn interpolate(&self, #to: &Self, #alpha: f32) -> Self {
                let #this = self;
                Self { #(#fields),* }
            }
        }
    }
}
