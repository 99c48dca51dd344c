//! `#[derive(SystemParam)]`: a struct that a system takes in place of its fields.
//!
//! The impl passes each step on to the runtime's impl for a tuple of the fields. Its associated types
//! are wrappers, since those of a public struct cannot mention the private types of its fields.

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{Fields, GenericParam, Ident, Lifetime, Type, parse_quote};

use super::{blame, scoped, system};
use crate::ast::{Data, spelled};

/// After a mistake the struct is still a parameter, one that takes nothing.
pub fn derive(data: &Data, is_valid: bool) -> TokenStream {
    let (name, mut generics) = (&data.input.ident, data.input.generics.clone());
    let fields = match &data.input.data {
        syn::Data::Struct(item) if is_valid => &item.fields,
        _ => &Fields::Unit,
    };
    let lifetimes: Vec<_> = generics.lifetimes().map(|it| it.lifetime.ident.clone()).collect();
    let others = generics.params.into_iter().filter(|it| !matches!(it, GenericParam::Lifetime(_)));
    generics.params = others.collect();
    generics.type_params_mut().for_each(|parameter| parameter.bounds.push(parse_quote!('static)));
    let (declared, arguments, bounds) = generics.split_for_impl();
    let bounds = with_static(bounds.to_token_stream(), &lifetimes);
    let mut borrowing = generics.clone();
    borrowing.params.insert(0, parse_quote!('__a));
    let (borrowing, borrowing_arguments, _) = borrowing.split_for_impl();
    let names = generics.params.iter().map(|parameter| match parameter {
        GenericParam::Const(parameter) => parameter.ident.to_token_stream(),
        GenericParam::Type(parameter) => parameter.ident.to_token_stream(),
        GenericParam::Lifetime(parameter) => parameter.lifetime.to_token_stream(),
    });
    let with_lifetime = |lifetime: Lifetime| {
        let (lifetimes, names) = (lifetimes.iter().map(|_| &lifetime), names.clone());
        quote!(#name<#(#lifetimes,)* #(#names),*>)
    };
    let (subject, item) = (with_lifetime(parse_quote!('static)), with_lifetime(parse_quote!('__a)));

    let (mut tuple, mut values, mut infos, mut checks) =
        (Vec::new(), Vec::new(), Vec::new(), TokenStream::new());
    for (index, field) in fields.iter().enumerate() {
        let ty = with_static(field.ty.to_token_stream(), &lifetimes);
        let ty: Type = parse_quote!(#ty);
        let member =
            field.ident.as_ref().map_or_else(|| index.to_string(), |it| it.unraw().to_string());
        let info = system::parameter(&ty, &spelled(&field.ty), &member);
        // A constant's argument cannot name a generic parameter, so there the compiler reports it.
        let parameter = if generics.params.is_empty() {
            checks.extend(blame(&field.ty, quote!(__tickwork::check_field), &quote!(&#info)));
            quote!(__tickwork::Select<{ __tickwork::Probe::<#ty>::IS_PARAM }, #ty, __tickwork::Invalid<#ty>>)
        } else {
            quote!(#ty)
        };
        tuple.push(quote!(__tickwork::Declared<#parameter>));
        values.push(system::declared(&ty));
        infos.push(info);
    }
    let tuple = quote!(<(#(#tuple,)*) as __tickwork::Params>);
    let (members, indexes) = (fields.members(), (0..fields.len()).map(syn::Index::from));
    let value = if is_valid {
        quote!(#name { #(#members: __items.#indexes),* })
    } else {
        quote!(::core::unreachable!())
    };
    let unused = quote!(::core::marker::PhantomData<fn(&'__a ()) -> #subject>);
    let advice = format!("a struct of parameters borrows what it needs, so take `{name}` by value");
    let items = quote! {
        pub struct __TickworkState #declared(#tuple::States, ::core::marker::PhantomData<fn() -> #subject>) #bounds;
        pub struct __TickworkChunk #borrowing(#tuple::Chunks<'__a>, #unused) #bounds;

        impl #borrowing __TickworkChunk #borrowing_arguments #bounds {
            #[inline(always)]
            fn assemble(__items: #tuple::Items<'__a>) -> #item {
                #value
            }
        }

        // SAFETY: `INFO` lists the fields, and each step is that of the fields.
        unsafe impl #declared __tickwork::Param for #subject #bounds {
            const INFO: __tickwork::ParamInfo = __tickwork::ParamInfo::of_fields(&[#(#infos),*]);
            type State = __TickworkState #arguments;
            type Stored = ();
            type Chunk<'__a> = __TickworkChunk #borrowing_arguments;
            type Item<'__a> = #item;

            fn state(__setup: &mut __tickwork::Setup<'_>, _: __tickwork::StateVTable<()>) -> Self::State {
                __TickworkState(#tuple::states((#(#values,)*), __setup), ::core::marker::PhantomData)
            }

            #[inline]
            unsafe fn prepare(__state: &mut Self::State, __cx: __tickwork::ParamContext)
                -> ::core::result::Result<(), __tickwork::MissingSingleton>
            {
                unsafe { #tuple::prepare(&mut __state.0, __cx) }
            }

            #[inline(always)]
            unsafe fn chunk(__state: &mut Self::State, __rows: __tickwork::RowRange, __index: ::core::primitive::usize)
                -> Self::Chunk<'_>
            {
                __TickworkChunk(unsafe { #tuple::chunks(&mut __state.0, __rows, __index) }, ::core::marker::PhantomData)
            }

            #[inline(always)]
            unsafe fn item<'__a>(__chunk: &'__a mut Self::Chunk<'_>, __row: ::core::primitive::usize) -> Self::Item<'__a> {
                __TickworkChunk::assemble(unsafe { #tuple::items(&mut __chunk.0, __row) })
            }

            #[inline]
            fn finish(__state: &mut Self::State, __world: &mut __tickwork::World, __queue: &mut __tickwork::Queue) {
                #tuple::finish(&mut __state.0, __world, __queue);
            }
        }

        impl #declared __tickwork::NearMiss for &#subject #bounds {
            const ADVICE: &'static ::core::primitive::str = #advice;
        }
        impl #declared __tickwork::NearMiss for &mut #subject #bounds {
            const ADVICE: &'static ::core::primitive::str = #advice;
        }
        const _: () = { #checks };
    };
    scoped(&data.args.krate(), &items)
}

/// Puts `'static` in place of each of the `lifetimes`.
fn with_static(tokens: TokenStream, lifetimes: &[Ident]) -> TokenStream {
    let mut follows_quote = false;
    let replaced = tokens.into_iter().map(|token| {
        let is_quote = matches!(&token, TokenTree::Punct(punct) if punct.as_char() == '\'');
        match (token, std::mem::replace(&mut follows_quote, is_quote)) {
            (TokenTree::Ident(name), true) if lifetimes.contains(&name) => {
                Ident::new("static", name.span()).into()
            }
            (TokenTree::Group(old), _) => {
                let mut new = Group::new(old.delimiter(), with_static(old.stream(), lifetimes));
                new.set_span(old.span());
                new.into()
            }
            (token, _) => token,
        }
    });
    replaced.collect()
}
