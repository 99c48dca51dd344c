//! What systems and groups have in common: a node in the order, its checks, and its registration.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Expr, Generics, Ident, ItemStruct, Path, Token, parse_quote};

use super::{blame, lints, numbering, register, scoped};
use crate::ast::spelled;
use crate::attr::{Args, BUILT_IN};

/// What a system adds to the common parts.
#[derive(Default)]
pub struct Extras {
    pub is_system: bool,
    /// A hash of the function's tokens, for `Site::text`.
    pub text: u64,
    /// Fields of its `Definition`.
    pub fields: TokenStream,
    /// More statements for its `const` check.
    pub checks: TokenStream,
}

pub fn group(args: &Args, group: &ItemStruct) -> TokenStream {
    let (name, lints) = (&group.ident, lints(&group.attrs, &group.ident));
    // Construct the struct once, or a group that nothing names would be reported as dead code.
    let extras = Extras { checks: quote!(let _ = #name {};), ..Extras::default() };
    let node = declare(args, name, name, &extras);
    quote!(#group #lints #node)
}

/// Emits the item's statics, trait impls, `const` check and registration. `marker` is the type by
/// which other items name it.
pub fn declare(args: &Args, name: &Ident, marker: &Ident, extras: &Extras) -> TokenStream {
    let krate = args.krate();
    let (definition, node) = (definition(args, &extras.fields), node(args, extras.is_system));
    let (name, Extras { text, checks: more_checks, .. }) = (name.unraw().to_string(), extras);
    let item = quote!(__tickwork::NodeRef::new(&__TICKWORK_NODE));
    let registration = register(marker, &quote!(__tickwork::Registration::Item(#item)));
    let is_system = extras.is_system.then(|| is_system(&krate, marker));
    let items = numbering::with_compilation(|mut compilation| {
        let identity = compilation.as_mut().map(|compilation| {
            let (key, id) = (compilation.key, compilation.next_id(&name));
            quote!(.in_crate(#key, #id))
        });
        let entry = compilation.filter(|_| args.has_constraints()).map(|compilation| {
            numbering::entry(compilation, &krate, extras.is_system.then_some(marker))
        });
        let checks = checks(args, entry.is_some());
        quote! {
            static __TICKWORK_SITE: __tickwork::Site = __tickwork::Site::new(
                #name, ::core::module_path!(), ::core::file!(), ::core::line!(), ::core::column!(), #text,
            );
            static __TICKWORK_DEFINITION: __tickwork::Definition = #definition;
            static __TICKWORK_NODE: __tickwork::Node = #node #identity.payload(&__TICKWORK_DEFINITION);

            #[diagnostic::do_not_recommend]
            impl #krate::Ordered for #marker {
                const NODE: __tickwork::NodeRef = #item;
            }
            #is_system
            #entry

            // All checks share one constant, so the first that panics gives the only error.
            const _: () = { let __tickwork_item = #item; #checks #more_checks };
            #registration
        }
    });
    scoped(&krate, &items)
}

pub fn is_system(krate: &Path, marker: &Ident) -> TokenStream {
    quote! {
        #[diagnostic::do_not_recommend]
        impl #krate::IsSystem for #marker {
            const SEAL: () = ();
        }
    }
}

/// Lets others go on naming an item whose own declaration is wrong.
pub fn stub(args: &Args, marker: &Ident, generics: &Generics) -> TokenStream {
    let (krate, (generics, arguments, bounds)) = (args.krate(), generics.split_for_impl());
    // Mention all that the arguments name, or its import would be reported as unused.
    let paths = args.parent.iter().chain(&args.before).chain(&args.after);
    let types = args.filters.iter().map(|(_, ty)| ty).chain(&args.tags);
    let values = [&args.on_enter, &args.on_exit, &args.on_create, &args.on_destroy];
    let values = values.into_iter().flatten().chain(&args.run_if);
    let values = values.filter(|value| !matches!(value, Expr::Closure(_)));
    quote! {
        impl #generics #krate::Ordered for #marker #arguments #bounds {
            const NODE: #krate::__private::NodeRef = {
                let _ = || { #(let _: #paths;)* #(let _: #types;)* #(let _ = #values;)* };
                #krate::__private::NodeRef::unknown()
            };
        }
    }
}

fn definition(args: &Args, fields: &TokenStream) -> TokenStream {
    let (krate, tags) = (args.krate(), &args.tags);
    let entering = args.on_enter.iter().map(|state| quote!(__tickwork::Value(#state).on_enter().0));
    let leaving = args.on_exit.iter().map(|state| quote!(__tickwork::Value(#state).on_exit().0));
    let tests = args.run_if.iter().map(|test| quote!(#krate::RunIf::into_condition(#test)));
    let conditions: Vec<_> = entering.chain(leaving).chain(tests).collect();
    let conditions =
        (!conditions.is_empty()).then(|| quote!(conditions: || ::std::vec![#(#conditions),*],));
    let tags =
        (!tags.is_empty()).then(|| quote!(tags: &[#(::core::any::TypeId::of::<#tags>()),*],));
    let discard = args.has("discard_events").then(|| quote!(discard_events: true,));
    quote!(__tickwork::Definition { #fields #conditions #tags #discard ..__tickwork::Definition::EMPTY })
}

fn node_of(path: &Path) -> TokenStream {
    // The tuple forces the path to be parsed as a type. As a bare generic argument, the name of a
    // plain function would be taken for a constant, which gives a more confusing error.
    quote!(__tickwork::Probe::<(#path,)>::NODE)
}

fn node(args: &Args, is_system: bool) -> TokenStream {
    let krate = args.krate();
    let parent = node_of(&match &args.parent {
        Some(parent) => parent.clone(),
        None if args.on_enter.is_some() || args.on_exit.is_some() => {
            parse_quote!(__tickwork::Transition)
        }
        None => parse_quote!(#krate::phase::Update),
    });
    let kind = if is_system { quote!(system) } else { quote!(group) };
    let mut node = quote!(__tickwork::Node::#kind(&__TICKWORK_SITE, #parent));
    for (method, paths) in [(quote!(before), &args.before), (quote!(after), &args.after)] {
        let nodes = paths.iter().map(node_of);
        node.extend((!paths.is_empty()).then(|| quote!(.#method(&[#(#nodes),*]))));
    }
    for (flag, method) in
        [("first", quote!(first)), ("last", quote!(last)), (BUILT_IN, quote!(built_in))]
    {
        node.extend(args.has(flag).then(|| quote!(.#method())));
    }
    node.extend(args.every.iter().map(|ticks| quote!(.every(#ticks))));
    node.extend(args.repeat.iter().map(|times| quote!(.repeat(#times))));
    node
}

fn checks(args: &Args, is_numbered: bool) -> TokenStream {
    let (mut checks, item) = (TokenStream::new(), quote!(__tickwork_item));
    if let Some(parent) = &args.parent {
        let spelled = spelled(parent);
        checks.extend(blame(parent, quote!(__tickwork::check_parent), &quote!(#item, #spelled)));
    }
    checks.extend(
        args.every.iter().map(|ticks| blame(ticks, quote!(__tickwork::check_every), &item)),
    );
    checks.extend(
        args.repeat.iter().map(|times| blame(times, quote!(__tickwork::check_repeat), &item)),
    );
    if args.has_constraints() {
        let (report, node) = (
            numbering::report(is_numbered),
            quote!(::core::option::Option::Some(__tickwork::NodeRef::new(&__TICKWORK_NODE))),
        );
        checks.extend(is_numbered.then(|| numbering::warning(&node)));
        checks.extend(quote!(let __verdict = &__tickwork::Verdict::of(#item, #report);));
    }
    for (index, path) in args.before.iter().chain(&args.after).enumerate() {
        let spelled = spelled(path);
        let arguments = quote!(__verdict, #index, #spelled);
        checks.extend(blame(path, quote!(__tickwork::check_constraint), &arguments));
    }
    checks
}

fn must_be_ordered(path: &Path) -> TokenStream {
    let (node, spelled) = (node_of(path), spelled(path));
    blame(path, quote!(__tickwork::check_named), &quote!(#node, #spelled))
}

/// A list is an entry of its crate, so that the crate's check covers its items and knows its error.
fn check_list(krate: &Path, paths: &Punctuated<Path, Token![,]>) -> TokenStream {
    numbering::with_compilation(|compilation| {
        let entry = compilation.map(|compilation| numbering::entry(compilation, krate, None));
        let (named, nodes) = (paths.iter().map(must_be_ordered), paths.iter().map(node_of));
        let report = numbering::report(entry.is_some());
        let arguments = quote!(__tickwork::NodeRef::new(&__TICKWORK_NODE), #report);
        let check = blame(paths, quote!(__tickwork::check_all), &arguments);
        quote! {
            static __TICKWORK_NODE: __tickwork::Node = __tickwork::Node::list(&[#(#nodes),*]);
            #entry
            #(#named)* #check
        }
    })
}

/// `check_order![a, b]`, or `check_order![crate = path, a, b]`.
pub fn check_order(tokens: TokenStream) -> TokenStream {
    let parser = |input: ParseStream<'_>| {
        let mut krate: Path = parse_quote!(::tickwork);
        if input.peek(Token![crate]) && input.peek2(Token![=]) {
            input.parse::<Token![crate]>().and_then(|_| input.parse::<Token![=]>())?;
            krate = input.parse()?;
            input.parse::<Option<Token![,]>>()?;
        }
        Ok((krate, input.parse_terminated(<Path as syn::parse::Parse>::parse, Token![,])?))
    };
    match parser.parse2(tokens) {
        Ok((krate, paths)) => scoped(&krate, &check_list(&krate, &paths)),
        Err(error) => {
            let message = "`check_order!` takes the names of systems and groups, as in `check_order![steer, Combat]`";
            syn::Error::new(error.span(), message).into_compile_error()
        }
    }
}
