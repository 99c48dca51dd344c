//! The one table of arguments: which attributes take each, and how its value is parsed.

use syn::Result;

use super::args::Args;
use super::value::Value;
use Syntax::{Flag, List, One};
use Target::{Action, Bundle, Checksum, ChecksumField, Component, Event, Group};
use Target::{Lerp, LerpField, Singleton, States, System, SystemParam};

/// An attribute that takes arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    System,
    Group,
    Singleton,
    Component,
    Event,
    States,
    Action,
    Bundle,
    Lerp,
    Checksum,
    SystemParam,
    /// `#[lerp(…)]` on a field.
    LerpField,
    /// `#[checksum(…)]` on a field.
    ChecksumField,
}

/// Parses a value, and stores it in its field of `Args`.
pub(super) type Store = fn(&mut Args, Value<'_>) -> Result<()>;

/// What follows an argument's name. The text says what the value is, for errors.
#[derive(Clone, Copy)]
pub(super) enum Syntax {
    /// Nothing.
    Flag,
    /// `= value`.
    One(&'static str, Store),
    /// `= value` or `= [a, b]`.
    List(&'static str, Store),
}

/// An argument's name, the attributes that take it, and its syntax.
type Row = (&'static str, &'static [Target], Syntax);

/// Marks tickwork's own systems. No error lists or suggests an argument that begins with `__`.
pub const BUILT_IN: &str = "__built_in";

const ORDERED: &[Target] = &[System, Group];
const STORED: &[Target] = &[Singleton, Component, Event, States];
const NAMED: &[Target] = &[System, Singleton, Component, Event, States, Action];
const ITEMS: &[Target] = &[
    System,
    Group,
    Singleton,
    Component,
    Event,
    States,
    Action,
    Bundle,
    Lerp,
    Checksum,
    SystemParam,
];

const PARENT: Syntax = One("the name of a phase or a group", |a, v| set(&mut a.parent, v.one()));
const FILTER: Syntax = List("a component, or a `[list]` of them", |a, v| {
    v.list().map(|types| a.filters.extend(types.into_iter().map(|ty| (v.key.clone(), ty))))
});
const ITEM_NAMES: &str = "the name of a system or a group, or a `[list]` of them";
const STATE: &str = "a state, such as `Screen::Menu`";
const COUNT: &str = "a whole number from 1 up";

/// Errors list an attribute's arguments in this order.
#[rustfmt::skip]
const ARGUMENTS: &[Row] = &[
    ("group",      &[System],    PARENT),
    ("parent",     &[Group],     PARENT),
    ("before",     ORDERED,      List(ITEM_NAMES, |a, v| add(&mut a.before, v.list()))),
    ("after",      ORDERED,      List(ITEM_NAMES, |a, v| add(&mut a.after, v.list()))),
    ("first",      ORDERED,      Flag),
    ("last",       ORDERED,      Flag),
    ("with",       &[System],    FILTER),
    ("without",    &[System],    FILTER),
    ("added",      &[System],    FILTER),
    ("changed",    &[System],    FILTER),
    ("filter",     &[System],    One("a query's filter, such as `Or<(With<A>, With<B>)>`", |a, v| v.one().map(|ty| a.filters.push((v.key.clone(), ty))))),
    ("run_if",     ORDERED,      List("a function, or a `[list]` of them", |a, v| add(&mut a.run_if, v.list()))),
    ("discard_events", ORDERED,  Flag),
    ("on_enter",   &[System],    One(STATE, |a, v| set(&mut a.on_enter, v.one()))),
    ("on_exit",    &[System],    One(STATE, |a, v| set(&mut a.on_exit, v.one()))),
    ("every",      ORDERED,      One(COUNT, |a, v| set(&mut a.every, v.count_or_constant()))),
    ("offset",     ORDERED,      One("a whole number below `every`", |a, v| set(&mut a.offset, v.number_or_constant()))),
    ("repeat",     &[Group],     One(COUNT, |a, v| set(&mut a.repeat, v.count_or_constant()))),
    ("parallel",   &[System],    Flag),
    ("serial",     ORDERED,      Flag),
    ("on_create",  &[System],    One("a function", |a, v| set(&mut a.on_create, v.one()))),
    ("on_destroy", &[System],    One("a function", |a, v| set(&mut a.on_destroy, v.one()))),
    ("tag",        ORDERED,      List("a type, or a `[list]` of them", |a, v| add(&mut a.tags, v.list()))),
    ("manual",     &[Singleton], Flag),
    ("constant",   &[Singleton], Flag),
    ("derived",    &[Singleton], One("a function", |a, v| set(&mut a.derived, v.one()))),
    ("sparse",     &[Component], Flag),
    ("relation",   &[Component], Flag),
    ("on_target_despawn", &[Component], One("`remove` or `despawn`", |a, v| set(&mut a.on_target_despawn, v.one()))),
    ("requires",   &[Component], List("a component, or a `[list]` of them", |a, v| add(&mut a.requires, v.list()))),
    ("on_add",     &[Component], One("a function", |a, v| set(&mut a.on_add, v.one()))),
    ("on_remove",  &[Component], One("a function", |a, v| set(&mut a.on_remove, v.one()))),
    ("input",      &[Event],     Flag),
    ("confirmed",  &[Event],     Flag),
    ("transient",  STORED,       Flag),
    ("name",       NAMED,        One("a name", |a, v| set(&mut a.name, v.one()))),
    ("version",    STORED,       One(COUNT, |a, v| set(&mut a.version, v.count()))),
    ("from",       STORED,       List("the type of an older version, or a `[list]` of them", |a, v| add(&mut a.older, v.list()))),
    ("skip",       &[LerpField, ChecksumField], Flag),
    ("crate",      ITEMS,        One("the path of the tickwork crate", |a, v| set(&mut a.krate, v.one()))),
    (BUILT_IN,     ORDERED,      Flag),
    ("__name",     STORED,       One("a constant string", |a, v| set(&mut a.built_in_name, v.one()))),
];

fn set<T>(field: &mut Option<T>, parsed: Result<T>) -> Result<()> {
    parsed.map(|value| *field = Some(value))
}

fn add<T>(field: &mut Vec<T>, parsed: Result<Vec<T>>) -> Result<()> {
    parsed.map(|values| field.extend(values))
}

impl Target {
    /// The attribute's name, as a game writes it.
    pub fn name(self) -> String {
        format!("{self:?}").trim_end_matches("Field").replace("Param", "_param").to_lowercase()
    }

    /// The syntax of an argument, if this attribute takes it.
    pub(super) fn syntax(self, argument: &str) -> Option<Syntax> {
        self.rows().find(|(name, ..)| *name == argument).map(|&(.., syntax)| syntax)
    }

    /// The names of the arguments that a game may give it.
    pub(super) fn arguments(self) -> impl Iterator<Item = &'static str> {
        self.rows().map(|&(name, ..)| name).filter(|name| !name.starts_with("__"))
    }

    fn rows(self) -> impl Iterator<Item = &'static Row> {
        ARGUMENTS.iter().filter(move |(_, targets, _)| targets.contains(&self))
    }
}
