//! What systems and groups have in common: a node in the order, its checks, and its registration.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{Expr, Generics, Ident, ItemStruct, Path, parse_quote};

use super::{blame, lints, numbering, register, scoped};
use crate::ast::spelled;
use crate::attr::{Args, BUILT_IN};

/// What kind of item a node is.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Group,
    System,
    /// A generic system, which stands for its instances.
    Generic,
    /// What `instantiate!` declares. `instance.rs` emits the constants that its expansion refers to.
    Instance,
}

/// What a system adds to the common parts.
#[derive(Default)]
pub struct Extras {
    pub role: Role,
    /// A hash of the function's tokens, for `Site::text`.
    pub text: u64,
    /// Fields of its `Definition`.
    pub fields: TokenStream,
    /// More statements for its `const` check.
    pub checks: TokenStream,
    /// More items for its scope.
    pub items: TokenStream,
}

pub fn group(args: &Args, group: &ItemStruct) -> TokenStream {
    let (name, lints) = (&group.ident, lints(&group.attrs, &group.ident));
    // Construct the struct once, or a group that nothing names would be reported as dead code.
    let extras = Extras { checks: quote!(let _ = #name {};), ..Extras::default() };
    let node = declare(args, &name.unraw().to_string(), name, &extras);
    quote!(#group #lints #node)
}

/// Emits the item's statics, trait impls, `const` check and registration. `marker` is the type by
/// which other items name it.
pub fn declare(args: &Args, name: &str, marker: &Ident, extras: &Extras) -> TokenStream {
    let (krate, Extras { role, text, fields, checks: more_checks, items: more_items }) =
        (args.krate(), extras);
    let (definition, node) = (definition(args, fields, *role), node(args, *role));
    let item = quote!(__tickwork::NodeRef::new(&__TICKWORK_NODE));
    let registration = if *role == Role::Instance {
        let either = quote!(__tickwork::Registration::instance(#item, __TICKWORK_TYPE, ::core::module_path!()));
        register(&format_ident!("instance_{text:x}"), &either)
    } else {
        register(marker, &quote!(__tickwork::Registration::Item(#item)))
    };
    let is_system =
        matches!(role, Role::System | Role::Instance).then(|| is_system(&krate, marker));
    // An instance has its generic system's constraints, so it always takes part in the check.
    let is_ordered = args.has_constraints() || *role == Role::Instance;
    let items = numbering::with_compilation(|mut compilation| {
        let identity = compilation.as_mut().map(|compilation| {
            let (key, id) = (compilation.key, compilation.next_id(name));
            quote!(.in_crate(#key, #id))
        });
        let entry = compilation.filter(|_| is_ordered).map(|compilation| {
            numbering::entry(compilation, &krate, (*role != Role::Group).then_some(marker))
        });
        let checks = checks(args, is_ordered, entry.is_some());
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
    scoped(&krate, &quote!(#more_items #items))
}

pub fn is_system(krate: &Path, marker: &Ident) -> TokenStream {
    quote! {
        #[diagnostic::do_not_recommend]
        impl #krate::IsSystem for #marker {
            type Seal = ();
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

pub fn definition(args: &Args, fields: &TokenStream, role: Role) -> TokenStream {
    let base = match role {
        Role::Generic => return quote!(__tickwork::Definition::EMPTY),
        Role::Instance => quote!(__TICKWORK_TEMPLATE),
        Role::Group | Role::System => quote!(__tickwork::Definition::EMPTY),
    };
    let (krate, tags) = (args.krate(), &args.tags);
    let entering =
        args.on_enter.iter().map(|state| quote!(__tickwork::Argument(#state).on_enter().0));
    let leaving = args.on_exit.iter().map(|state| quote!(__tickwork::Argument(#state).on_exit().0));
    let tests = args.run_if.iter().map(|test| quote!(#krate::RunIf::into_condition(#test)));
    let conditions: Vec<_> = entering.chain(leaving).chain(tests).collect();
    let conditions = (!conditions.is_empty()).then(|| {
        let own = quote!(::std::vec![#(#conditions),*]);
        let all =
            if role == Role::Instance { quote!(#base.instance_conditions(#own)) } else { own };
        quote!(conditions: || #all,)
    });
    let tags = (!tags.is_empty()).then(|| {
        let (count, own) = (tags.len(), quote!(&[#(::core::any::TypeId::of::<#tags>()),*]));
        let filler = quote!(::core::any::TypeId::of::<()>());
        let all = quote!(&__tickwork::join::<_, { #base.tags.len() + #count }>(#base.tags, #own, #filler));
        let all = if role == Role::Instance { all } else { own };
        quote!(tags: #all,)
    });
    let discard = args.has("discard_events").then(|| quote!(discard_events: true,));
    let serial = args.has("serial").then(|| quote!(serial: true,));
    quote!(__tickwork::Definition { #fields #conditions #tags #discard #serial ..#base })
}

fn node_of(path: &Path) -> TokenStream {
    // The tuple forces the path to be parsed as a type. As a bare generic argument, the name of a
    // plain function would be taken for a constant, which gives a more confusing error.
    let node = quote!(__tickwork::Probe::<(#path,)>::NODE);
    if path.segments.last().is_some_and(|last| last.arguments.is_none()) {
        return node;
    }
    // With generic arguments it is probably an instance, which no trait of the marker can lead to.
    let instance = quote!(__tickwork::Lookup::<__tickwork::NodeRef, #path, _>::FOUND);
    quote!(__tickwork::either(#instance, ::core::option::Option::Some(#node)).unwrap())
}

fn node(args: &Args, role: Role) -> TokenStream {
    let krate = args.krate();
    let parent = node_of(&match &args.parent {
        Some(parent) => parent.clone(),
        None if args.on_enter.is_some() || args.on_exit.is_some() => {
            parse_quote!(__tickwork::Transition)
        }
        None => parse_quote!(#krate::phase::Update),
    });
    let has_parent = args.has_parent();
    let mut node = match role {
        Role::Group => quote!(__tickwork::Node::group(&__TICKWORK_SITE, #parent)),
        Role::System => quote!(__tickwork::Node::system(&__TICKWORK_SITE, #parent)),
        Role::Generic => quote!(__tickwork::Node::generic(&__TICKWORK_SITE, #parent, #has_parent)),
        Role::Instance => {
            quote!(__tickwork::Node::instance(&__TICKWORK_SITE, #parent, __TICKWORK_GENERIC))
        }
    };
    node.extend((!has_parent).then(|| quote!(.without_group())));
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
    node.extend(args.offset.iter().map(|ticks| quote!(.offset(#ticks))));
    node.extend(args.repeat.iter().map(|times| quote!(.repeat(#times))));
    node
}

fn checks(args: &Args, is_ordered: bool, is_numbered: bool) -> TokenStream {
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
    checks.extend(
        args.offset.iter().map(|ticks| blame(ticks, quote!(__tickwork::check_offset), &item)),
    );
    if is_ordered {
        let report = numbering::report(is_numbered);
        checks.extend(quote!(let __verdict = &__tickwork::Verdict::of(#item, #report);));
    }
    for (index, path) in args.before.iter().chain(&args.after).enumerate() {
        let spelled = spelled(path);
        let arguments = quote!(__verdict, #index, #spelled);
        checks.extend(blame(path, quote!(__tickwork::check_constraint), &arguments));
    }
    checks
}
