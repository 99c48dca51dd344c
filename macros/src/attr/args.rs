//! The arguments of one attribute, once they are parsed.

use proc_macro2::Span;
use syn::{Expr, Ident, LitInt, Path, Type, parse_quote};

/// The values of the arguments. A flag has no field: ask [`Args::has`].
#[derive(Default)]
pub struct Args {
    /// The arguments that were given, in order.
    pub(super) given: Vec<Ident>,
    /// From `group` or `parent`.
    pub parent: Option<Path>,
    pub before: Vec<Path>,
    pub after: Vec<Path>,
    /// Each entry of `with`, `without`, `added`, `changed` and `filter`, with that word.
    pub filters: Vec<(Ident, Type)>,
    pub run_if: Vec<Expr>,
    pub on_enter: Option<Expr>,
    pub on_exit: Option<Expr>,
    pub every: Option<Expr>,
    pub offset: Option<Expr>,
    pub repeat: Option<Expr>,
    pub on_create: Option<Expr>,
    pub on_destroy: Option<Expr>,
    pub tags: Vec<Type>,
    pub on_target_despawn: Option<Ident>,
    pub requires: Vec<Type>,
    pub on_add: Option<Expr>,
    pub on_remove: Option<Expr>,
    pub derived: Option<Expr>,
    pub name: Option<Ident>,
    /// The saved name of one of tickwork's own types, which has a path so that no game's type can have it.
    pub built_in_name: Option<syn::Expr>,
    pub(super) version: Option<LitInt>,
    /// From `from`: the types of the versions before this one, oldest first.
    pub older: Vec<Type>,
    pub(super) krate: Option<Path>,
}

impl Args {
    /// Where an argument was given, if it was.
    pub fn span_of(&self, argument: &str) -> Option<Span> {
        self.given.iter().find(|given| *given == argument).map(Ident::span)
    }

    /// The names of the arguments that were given, in order.
    pub fn given(&self) -> impl Iterator<Item = &Ident> {
        self.given.iter()
    }

    pub fn has(&self, argument: &str) -> bool {
        self.span_of(argument).is_some()
    }

    /// Whether they say when the item runs: in a group, or at a change of state.
    pub fn has_parent(&self) -> bool {
        ["group", "parent", "on_enter", "on_exit"].iter().any(|word| self.has(word))
    }

    /// Whether `before` or `after` names anything.
    pub fn has_constraints(&self) -> bool {
        !(self.before.is_empty() && self.after.is_empty())
    }

    pub fn version(&self) -> u32 {
        self.version.as_ref().and_then(|version| version.base10_parse().ok()).unwrap_or(1)
    }

    /// The version of the first type in `from`; `None` if that would be below 1.
    pub fn oldest_version(&self) -> Option<u32> {
        let count = u32::try_from(self.older.len()).ok()?;
        self.version().checked_sub(count).filter(|&oldest| oldest > 0)
    }

    /// The path of the runtime crate.
    pub fn krate(&self) -> Path {
        self.krate.clone().unwrap_or_else(|| parse_quote!(::tickwork))
    }
}
