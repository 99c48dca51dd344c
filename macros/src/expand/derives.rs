//! The derives that go through a struct's fields: `Bundle` and `Lerp`.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{Fields, Generics, Ident, parse_quote};

use super::{blame, scoped};
use crate::ast::{Data, find_word, read_helpers, spelled};
use crate::attr::{Args, Target};

/// `None` if the type is no struct. That is already an error, and the impl is then only a stub.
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
    let (mut value, mut checks) = (quote!(()), TokenStream::new());
    for (field, member) in fields.iter().zip(fields.members()) {
        let ty = &field.ty;
        // A free constant can name neither a type parameter nor `Self`.
        if data.is_generic() || find_word(ty, "Self").is_some() {
            value = quote!((#value, #krate::Bundle::into_parts(self.#member)));
            continue;
        }
        value = quote!((#value, __tickwork::Probe::<#ty>::into_parts(self.#member)));
        let message = format!(
            "each field of a bundle is a component or a bundle, and `{}` is neither; put `#[derive(Component)]` on it, or on a struct that wraps it",
            spelled(ty)
        );
        let found = quote!(__tickwork::Probe::<#ty>::IS_BUNDLE, #message);
        checks.extend(blame(ty, quote!(__tickwork::require), &found));
    }
    let items = quote! {
        #header {
            #[inline]
            fn into_parts(self) -> impl __tickwork::Parts {
                #value
            }
        }
        const _: () = { #checks };
    };
    scoped(&krate, &items)
}

pub fn lerp(data: &Data) -> TokenStream {
    let (krate, fields) = (data.args.krate(), fields(data));
    let header = header(data, &quote!(#krate::transform::Lerp));
    let [to, alpha] = ["__to", "__alpha"].map(|name| Ident::new(name, Span::mixed_site()));
    let mut interpolated = Vec::new();
    let value = fields.map_or(quote!(::core::unreachable!()), |fields| {
        let fields = fields.iter().zip(fields.members()).map(|(field, member)| {
            let (ty, mut args) = (&field.ty, Args::default());
            let value = match read_helpers(&mut args, &field.attrs, Target::LerpField) {
                Err(error) => error.into_compile_error(),
                Ok(()) if args.has("skip") => quote!(::core::clone::Clone::clone(&#to.#member)),
                Ok(()) => {
                    interpolated.push(ty);
                    quote!(<#ty as #krate::transform::Lerp>::interpolate(&self.#member, &#to.#member, #alpha))
                }
            };
            quote!(#member: #value)
        });
        quote!(Self { #(#fields),* })
    });
    quote! {
        #header {
            const STILL_AT_REST: ::core::primitive::bool =
                true #(&& <#interpolated as #krate::transform::Lerp>::STILL_AT_REST)*;

            #[inline]
            fn interpolate(&self, #to: &Self, #alpha: f32) -> Self {
                #value
            }
        }
    }
}
