//! Refuses the mistakes that can be seen from tokens alone.

use quote::ToTokens;
use syn::{Error, Fields, GenericArgument, GenericParam, ItemStruct, Lifetime, PathArguments};
use syn::{Result, ReturnType, Safety, Type};

use crate::ast::{Data, Derive, Instance, MAX_GENERIC_FILTERS, MAX_PARAMETERS, System};
use crate::ast::{find_word, spelled};
use crate::attr::{Args, SINGLETON_HELPER};

const MAX_ACTIONS: usize = 64;

fn refuse(tokens: impl ToTokens, message: &str) -> Result<()> {
    Err(Error::new_spanned(tokens, message))
}

pub fn system(system: &System) -> Result<()> {
    let signature = &system.function.sig;
    if let Some(span) = system.function.sign_of_method() {
        let message = "a function in an `impl` block cannot be a system; \
            write a free `#[system]` function that calls this one";
        return Err(Error::new(span, message));
    }
    if let Some(keyword) = &signature.asyncness {
        return refuse(
            keyword,
            "a system cannot be `async`, because it must finish within its phase; remove `async`, and poll long work from a singleton",
        );
    }
    if let Safety::Unsafe(keyword) = &signature.safety {
        return refuse(
            keyword,
            "a system cannot be `unsafe`, because the app that calls it can promise nothing; put an `unsafe` block inside it",
        );
    }
    if let Some(lifetime) = signature.generics.lifetimes().next() {
        return refuse(lifetime, "a system cannot name lifetimes; leave them out");
    }
    if let Some(span) = system.parameter_types().find_map(|ty| find_word(ty, "impl")) {
        let message = "`instantiate!` cannot give a type for `impl Trait`; \
            name a type parameter, as in `fn expire<T: Effect>(effect: &mut T)`";
        return Err(Error::new(span, message));
    }
    generic(system)?;
    if let Some(lifetime) = system.parameter_types().find_map(static_borrow) {
        return refuse(
            lifetime,
            "a system borrows its parameters for one call only; remove `'static`",
        );
    }
    if let ReturnType::Type(_, returned) = &signature.output
        && (matches!(**returned, Type::Never(_)) || find_word(returned, "impl").is_some())
    {
        return refuse(returned, RETURN_TYPE);
    }
    if let Some(extra) = signature.inputs.iter().nth(MAX_PARAMETERS) {
        return refuse(
            extra,
            "a system takes at most 16 parameters; split it in two, or gather some of them in a struct with `#[derive(SystemParam)]`",
        );
    }
    placement(&system.args)
}

fn placement(args: &Args) -> Result<()> {
    exclusive(args, "on_enter", "on_exit", "write two systems that call one function")?;
    exclusive(args, "parallel", "serial", "remove one of the two")?;
    for transition in ["on_enter", "on_exit"] {
        let fix = "the system runs when the state changes, so remove `group`";
        exclusive(args, "group", transition, fix)?;
    }
    position(args)
}

fn generic(system: &System) -> Result<()> {
    let Args { parent, before, after, every, offset, .. } = &system.args;
    if let Some(span) =
        system.find_generic(&quote::quote!(#parent #(#before)* #(#after)* #every #offset))
    {
        let message = "the order is the same for every instance, so it cannot use a generic parameter; \
            give this argument to `instantiate!` instead";
        return Err(Error::new(span, message));
    }
    if let Some(extra) = system.generic_filters().nth(MAX_GENERIC_FILTERS) {
        return refuse(
            extra,
            "at most 8 filters can use a generic parameter; give the rest to `instantiate!`",
        );
    }
    // The bare name has `true` for each, and would be taken for that instance.
    let generics = &system.function.sig.generics;
    let is_bool =
        |it: &GenericParam| matches!(it, GenericParam::Const(it) if spelled(&it.ty) == "bool");
    if system.is_generic() && generics.params.iter().all(is_bool) {
        return refuse(
            generics,
            "a system cannot be generic over `bool`s alone; use a type or a number",
        );
    }
    Ok(())
}

pub fn instance(instance: &Instance) -> Result<()> {
    if instance.arguments().next().is_none() {
        let name = instance.generic_name();
        let message = format!(
            "`instantiate!` needs the generic arguments, as in `{name}::<Burning>`; a system that is not generic runs without it"
        );
        return refuse(&instance.path, &message);
    }
    if let Some(span) = find_word(&instance.path, "_") {
        return Err(Error::new(span, "an instance cannot infer its arguments; write the type"));
    }
    if !matches!(instance.visibility, syn::Visibility::Inherited) && instance.args.name.is_none() {
        return refuse(
            &instance.visibility,
            "only an instance's `name = …` has a visibility; give it a name, or remove this",
        );
    }
    placement(&instance.args)
}

fn system_param(data: &Data) -> Result<()> {
    let syn::Data::Struct(item) = &data.input.data else {
        return refuse(
            &data.input.ident,
            "`SystemParam` can be derived only for a struct, whose fields are the parameters",
        );
    };
    if let Some(extra) = item.fields.iter().nth(MAX_PARAMETERS) {
        return refuse(
            extra,
            "a struct of parameters has at most 16 fields; gather some of them in another such struct",
        );
    }
    let mut types = item.fields.iter().map(|field| &field.ty);
    if let Some(lifetime) = types.clone().find_map(static_borrow) {
        return refuse(
            lifetime,
            "a system borrows its parameters for one call only; use a lifetime of the struct",
        );
    }
    let borrows = |terms: &GenericArgument| {
        data.input
            .generics
            .lifetimes()
            .any(|it| spelled(terms).contains(&format!("&{} ", it.lifetime)))
    };
    match types.find_map(|ty| query_terms(ty).filter(|terms| borrows(terms))) {
        Some(terms) => refuse(
            terms,
            "a query's terms only name types, so write `'static` in them, as in `Query<'a, &'static Health>`",
        ),
        None => Ok(()),
    }
}

/// The `Q` of `&'a Query<'a, Q>`.
fn query_terms(ty: &Type) -> Option<&GenericArgument> {
    let Type::Reference(reference) = ty else { return None };
    let Type::Path(path) = &*reference.elem else { return None };
    let last = path.path.segments.last().filter(|last| last.ident == "Query")?;
    let PathArguments::AngleBracketed(arguments) = &last.arguments else { return None };
    arguments.args.iter().nth(1)
}

/// Finds a `'static` on a parameter that borrows from the world. One behind a type alias is not
/// visible here, and the borrow checker refuses it.
fn static_borrow(ty: &Type) -> Option<&Lifetime> {
    let lifetime = match ty {
        Type::Group(group) => static_borrow(&group.elem),
        Type::Reference(reference) => {
            reference.lifetime.as_ref().or_else(|| static_borrow(&reference.elem))
        }
        Type::Path(path) => {
            let last = path.path.segments.last()?;
            let PathArguments::AngleBracketed(arguments) = &last.arguments else { return None };
            match (last.ident.to_string().as_str(), arguments.args.first()?) {
                ("Option", GenericArgument::Type(inner)) => static_borrow(inner),
                ("Query" | "Commands", GenericArgument::Lifetime(lifetime)) => Some(lifetime),
                _ => None,
            }
        }
        _ => None,
    };
    lifetime.filter(|lifetime| lifetime.ident == "static")
}

pub const RETURN_TYPE: &str = "a system returns `()`, or a `Result<(), E>` whose error is `Debug`; \
    to pass a value on, write it to a singleton or send an event";

pub fn group(args: &Args, item: &ItemStruct) -> Result<()> {
    if !item.generics.params.is_empty() {
        return refuse(&item.generics, "a group cannot be generic; declare one group for each use");
    }
    if !item.fields.is_empty() {
        return refuse(
            &item.fields,
            "a group is only a name, and holds no data; write `struct Name;`, and keep the data in a `#[singleton]`",
        );
    }
    position(args)?;
    if args.has_parent() {
        return Ok(());
    }
    let message = format!(
        "the group `{}` must say when it runs\n  \
         write `parent = FixedStep` for rules of the game, as a system says `group = FixedStep`\n  \
         or `parent = Update` for sounds, menus and display entities, as a system says `group = Update`",
        item.ident
    );
    refuse(&item.ident, &message)
}

fn position(args: &Args) -> Result<()> {
    exclusive(args, "first", "last", "remove one")
}

fn exclusive(args: &Args, one: &str, other: &str, fix: &str) -> Result<()> {
    match args.span_of(other) {
        Some(span) if args.has(one) => {
            Err(Error::new(span, format!("`{one}` and `{other}` cannot both be given; {fix}")))
        }
        _ => Ok(()),
    }
}

/// Refuses `Component` or `Event` beside `#[singleton]`, whichever of them is expanded first.
pub fn one_kind(data: &Data, derive: Derive) -> Result<()> {
    let paths = data.input.attrs.iter().filter_map(|attribute| attribute.path().segments.last());
    let mut names = paths.map(|segment| &segment.ident);
    if matches!(derive, Derive::Component | Derive::Event)
        && names.any(|name| name == "singleton" || name == SINGLETON_HELPER)
    {
        let message = format!(
            "`{}` cannot both be a singleton and derive `{derive:?}`; remove one of the two, or declare two types",
            data.name()
        );
        return Err(Error::new(proc_macro2::Span::call_site(), message));
    }
    Ok(())
}

fn versions(args: &Args) -> Result<()> {
    let (Some(span), None) = (args.span_of("from"), args.oldest_version()) else { return Ok(()) };
    let message = format!(
        "`from` lists the versions before this one, which count from 1; write `version = {}`",
        args.older.len() + 1
    );
    Err(Error::new(span, message))
}

fn relation(data: &Data) -> Result<()> {
    match (&data.args.on_target_despawn, data.args.has("relation")) {
        (Some(policy), false) => {
            refuse(policy, "`on_target_despawn` applies to a relation; write `relation` before it")
        }
        (Some(policy), _) if policy != "remove" && policy != "despawn" => refuse(
            policy,
            "`on_target_despawn` takes `remove`, which takes the component from the source, or `despawn`",
        ),
        (_, true) if data.target_field().is_none() => refuse(
            &data.input.ident,
            "a relation is a struct with exactly one field of type `Entity`, its target, as in \
            `struct OwnedBy(Entity);`; for several targets, declare a relation or an entity for each",
        ),
        _ => Ok(()),
    }
}

pub fn derive(data: &Data, derive: Derive) -> Result<()> {
    if derive == Derive::SystemParam {
        return system_param(data);
    }
    relation(data)?;
    let fix = "its function rebuilds it from the default, so remove `manual`";
    exclusive(&data.args, "derived", "manual", fix)?;
    for other in ["transient", "derived"] {
        exclusive(&data.args, "constant", other, "remove one")?;
    }
    versions(&data.args)?;
    let fix = "a rollback must bring back the orders that were waiting, so remove `transient`";
    exclusive(&data.args, "input", "transient", fix)?;
    let fix = "the ticks would then get it late too, so remove `transient`";
    exclusive(&data.args, "confirmed", "transient", fix)?;
    let (name, generics) = (&data.input.ident, &data.input.generics);
    if let Some(lifetime) =
        generics.lifetimes().next().filter(|_| !matches!(derive, Derive::Checksum | Derive::Lerp))
    {
        return refuse(
            lifetime,
            "the world keeps this type, so it cannot borrow; make it own its data",
        );
    }
    match (derive, &data.input.data) {
        (Derive::States | Derive::Action, _) if data.is_generic() => refuse(
            generics,
            &format!(
                "`{derive:?}` cannot be derived for a generic type; declare one type for each use"
            ),
        ),
        (Derive::Action, syn::Data::Enum(actions)) => {
            if let Some(variant) =
                actions.variants.iter().find(|variant| !matches!(variant.fields, Fields::Unit))
            {
                return refuse(
                    &variant.fields,
                    "an action has no fields; give each case a variant of its own",
                );
            }
            let extra = actions.variants.iter().nth(MAX_ACTIONS);
            extra.map_or(Ok(()), |extra| {
                refuse(extra, "one enum holds at most 64 actions; move some to a second enum")
            })
        }
        (Derive::Action, _) => refuse(
            name,
            "`Action` can be derived only for an enum; declare one, with a variant for each action",
        ),
        (Derive::Bundle, syn::Data::Enum(_) | syn::Data::Union(_)) => refuse(
            name,
            "`Bundle` can be derived only for a struct of components; to keep this type on an entity, derive `Component`",
        ),
        (Derive::Lerp, syn::Data::Enum(_) | syn::Data::Union(_)) => refuse(
            name,
            "`Lerp` can be derived only for a struct; write `impl Lerp`, and say there what lies between two values",
        ),
        _ => Ok(()),
    }
}
