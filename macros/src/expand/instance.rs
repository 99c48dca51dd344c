//! `instantiate!`: one instance of a generic system, or the registration of a generic type.
//!
//! A macro cannot tell which of the two a name is. So it emits forms, and probes choose.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::Ident;

use super::generic::SINGLE;
use super::node::{self, Extras, Role};
use super::{blame, scoped, shown_at, system};
use crate::ast::{Instance, MAX_GENERIC_FILTERS, MAX_PARAMETERS, spelled, text_hash};

pub fn expand(instance: &Instance) -> TokenStream {
    let Instance { args, path, .. } = instance;
    let marker = marker(instance);
    let extras = Extras {
        role: Role::Instance,
        text: text_hash(path),
        fields: fields(instance),
        checks: checks(instance),
        items: items(instance, &marker),
    };
    let node = node::declare(args, &instance.name(), &marker, &extras);
    if args.name.is_some() {
        return with_name(instance, &marker, &node);
    }
    // The same instance twice in one module declares this name twice.
    let words: String = instance.name().replace(|c: char| !c.is_alphanumeric(), "_");
    let once = format_ident!("instance_of_{words}_{:x}", text_hash(path) % 0x1_0000_0000);
    let once = shown_at(instance.span(), quote!(enum #once {}));
    quote!(#once const _: () = { pub enum #marker {} #node };)
}

/// What is left of an instance whose arguments are wrong.
pub fn stub(instance: &Instance) -> TokenStream {
    let (args, marker) = (&instance.args, marker(instance));
    let stub = node::stub(args, &marker, &syn::Generics::default());
    let is_system = node::is_system(&args.krate(), &marker);
    let items = quote!(#stub #is_system);
    if args.name.is_some() {
        with_name(instance, &marker, &items)
    } else {
        scoped(&args.krate(), &quote!(pub enum #marker {} #items))
    }
}

fn marker(instance: &Instance) -> Ident {
    instance.args.name.as_ref().map_or(format_ident!("__TickworkInstance"), system::marker_of)
}

fn with_name(instance: &Instance, marker: &Ident, rest: &TokenStream) -> TokenStream {
    let (visibility, name) = (&instance.visibility, &instance.args.name);
    let alias = shown_at(instance.span(), quote!(#visibility type #name = #marker;));
    quote!(#[doc(hidden)] pub enum #marker {} #[doc(hidden)] #alias #rest)
}

fn of_template(item: &TokenStream) -> TokenStream {
    quote!(<__TickworkTemplate as __tickwork::Template<_>>::#item)
}

fn nth(list: &TokenStream, index: usize) -> TokenStream {
    let list = of_template(list);
    quote!(__tickwork::Nth<#list, #index>)
}

/// What the rest of the expansion, and `node::declare`, refer to.
fn items(instance: &Instance, marker: &Ident) -> TokenStream {
    let (path, count) = (&instance.path, instance.arguments().count());
    let definition = of_template(&quote!(DEFINITION));
    let bounds = shown_at(instance.span(), quote!(__TickworkCounted::instantiate));
    quote! {
        type __TickworkNamed = #path;
        const __TICKWORK_HAS_ARITY: ::core::primitive::bool =
            __tickwork::Probe::<__TickworkNamed>::ARITY == #count;
        const __TICKWORK_FITS: ::core::primitive::bool =
            __TICKWORK_HAS_ARITY && __tickwork::HasTemplate::<__TickworkNamed, _>::ANSWER;
        type __TickworkTemplate =
            __tickwork::Select<{ __TICKWORK_FITS }, __TickworkNamed, __tickwork::NoTemplate>;
        const __TICKWORK_TEMPLATE: __tickwork::Definition = #definition;
        const __TICKWORK_GENERIC: __tickwork::NodeRef = if __TICKWORK_FITS {
            __tickwork::Probe::<__TickworkNamed>::GENERIC
        } else {
            __tickwork::NodeRef::unknown()
        };
        const __TICKWORK_TYPE: ::core::option::Option<__tickwork::Registration> = __tickwork::either(
            __tickwork::Probe::<__TickworkNamed>::AS_SINGLETON,
            __tickwork::Probe::<__TickworkNamed>::AS_COMPONENT,
        );

        // Lets `before` and `after` find this instance by its arguments.
        impl __tickwork::Numbered<#marker> for __TickworkNamed {}

        type __TickworkCounted =
            __tickwork::Select<{ __TICKWORK_HAS_ARITY }, __TickworkNamed, __tickwork::NoTemplate>;
        const _: fn() = #bounds;
    }
}

fn fields(instance: &Instance) -> TokenStream {
    let parameters =
        (0..MAX_PARAMETERS).map(|at| system::parameter(&nth(&quote!(Parameters), at), "", ""));
    let probed = (0..MAX_GENERIC_FILTERS).map(|at| {
        let ty = nth(&quote!(Filters), at);
        let forms = ["added", "changed", "filter"]
            .map(|word| system::filter(&format_ident!("{word}"), &ty, ""));
        quote!([#(#forms),*])
    });
    let (own, own_count) = (system::filters(&instance.args), instance.args.filters.len());
    let (generic, parallel) =
        (of_template(&quote!(GENERIC_FILTERS)), instance.args.has("parallel"));
    let (body, hooks) = (body(), system::hooks(&instance.args));
    quote! {
        signature: __tickwork::Signature {
            parameters: &__TICKWORK_TEMPLATE
                .instance_parameters::<{ __TICKWORK_TEMPLATE.signature.parameters.len() }>(&[#(#parameters),*]),
            filters: &__TICKWORK_TEMPLATE
                .instance_filters::<{ __TICKWORK_TEMPLATE.signature.filters.len() + #own_count }>(
                    #generic, &[#(#probed),*], &[#own],
                ),
            parallel: #parallel || __TICKWORK_TEMPLATE.signature.parallel,
        },
        body: ::core::option::Option::Some(#body),
        instance: ::core::option::Option::Some(::core::any::TypeId::of::<__TickworkNamed>()),
        #hooks
    }
}

fn body() -> TokenStream {
    let declared = (0..MAX_PARAMETERS)
        .map(|at| system::probed(&nth(&quote!(Parameters), at), &nth(&quote!(Saved), at), true));
    let [arity, function, output] =
        [quote!(Arity), quote!(FUNCTION), quote!(Output)].map(|item| of_template(&item));
    let [setup, items] = ["__setup", "__items"].map(|name| Ident::new(name, Span::mixed_site()));
    quote! {
        &__tickwork::MakeWith(|#setup| __tickwork::body(
            #setup,
            <#arity as __tickwork::Unpad<_>>::unpad((#(#declared,)*)),
            #[inline(always)]
            |#items| __tickwork::Returned::<#output>(__tickwork::Call::call_with(#function, #items)).outcome(),
        ))
    }
}

fn checks(instance: &Instance) -> TokenStream {
    let Instance { args, path, .. } = instance;
    let require = |at: &dyn quote::ToTokens, holds: TokenStream, message: &str| {
        blame(&at, quote!(__tickwork::require), &quote!(#holds, #message))
    };
    let (name, probe) = (instance.generic_name(), quote!(__tickwork::Probe::<__TickworkNamed>));
    let count = instance.arguments().count();
    let mut checks = require(
        path,
        quote!(#probe::ARITY > 0 || #probe::IS_SYSTEM || __TICKWORK_TYPE.is_some()),
        &format!(
            "`{}` is not a generic system, a singleton or a component; \
             put `#[system]`, `#[singleton]` or `#[derive(Component)]` on `{name}`, and check its bounds",
            spelled(path)
        ),
    );
    checks.extend(require(
        path,
        quote!(#probe::ARITY <= #count),
        &format!("`{name}` has more generic parameters than this; give an argument for each"),
    ));
    if let Some(argument) = args.given().find(|argument| *argument != "crate") {
        let message = format!("`{argument}` is for a system, and `{name}` is a type; remove it");
        checks.extend(require(argument, quote!(__TICKWORK_TYPE.is_none()), &message));
    }
    let given = of_template(&quote!(GIVEN));
    for (bit, words) in SINGLE.iter().enumerate() {
        if let Some(argument) = args.given().find(|argument| words.iter().any(|it| argument == it))
        {
            let message = format!(
                "`{name}` says `{}` itself, and an instance can only add to that; remove one of the two",
                words.join("` or `")
            );
            checks.extend(require(argument, quote!(#given & (1 << #bit) == 0), &message));
        }
    }
    let (own, template) = (system::value_checks(args), of_template(&quote!(CHECKS)));
    let signature = blame(
        path,
        quote!(__tickwork::Signature::check_whole),
        &quote!(&__TICKWORK_DEFINITION.signature, __tickwork_item),
    );
    let order = blame(path, quote!(__tickwork::check_instance), &quote!(__verdict));
    quote!(#checks #own if __TICKWORK_FITS { let () = #template; #order #signature })
}
