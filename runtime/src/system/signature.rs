//! A system's parameters and filters, as data.

use super::Watch;
use crate::access::{Access, Claim, Facts, Footprint, Mode};
use crate::storage::ComponentType;

/// What kind of parameter a type makes.
#[derive(Clone, Copy, Debug)]
pub enum Form {
    /// One entity's component, or its id.
    Row,
    /// A slice of components or ids.
    Chunk,
    Singleton,
    Query,
    World,
    Commands,
    /// `ParallelCommands` and `EventWriter`: each thread can fill one of its own.
    Outbox {
        commands: bool,
    },
    Local,
    /// `EventReader`.
    Inbox,
    /// An event type, taken as if it were a singleton.
    Event,
    Invalid,
}

#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub(crate) form: Form,
    pub(crate) access: Access,
}

impl Shape {
    pub(crate) const fn bare(form: Form) -> Self {
        Self { form, access: Access::NONE }
    }

    pub(crate) const fn has_rows(&self) -> bool {
        matches!(self.form, Form::Row | Form::Chunk)
    }

    /// The form of the first parameter that has rows.
    pub(super) const fn rows_of(shapes: &[Self]) -> Option<Form> {
        match shapes {
            [] => None,
            [shape, ..] if shape.has_rows() => Some(shape.form),
            [_, rest @ ..] => Self::rows_of(rest),
        }
    }

    /// Whether it is a `&mut` to each row's mirrored component.
    pub(super) const fn carries(&self) -> bool {
        let Access::One(Claim { facts, mode }) = &self.access else { return false };
        matches!((self.form, mode), (Form::Row, Mode::Write)) && facts.mirrored
    }

    pub(super) const fn any_carries(shapes: &[Self]) -> bool {
        matches!(shapes, [shape, rest @ ..] if shape.carries() || Self::any_carries(rest))
    }
}

#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct Parameter {
    /// The type, as the user wrote it.
    pub spelled: &'static str,
    pub shape: Shape,
    /// For a type that is nearly a parameter, what to do instead.
    pub advice: Option<&'static str>,
}

/// One entry of `with`, `without`, `added` or `changed`.
#[derive(Clone, Copy, Debug)]
pub struct RowFilter {
    pub(crate) argument: &'static str,
    pub(crate) spelled: &'static str,
    /// `None` if the type is no component.
    pub(crate) component: Option<ComponentType>,
    pub(crate) mode: Mode,
    /// `Some(None)` if the type cannot be watched for changes.
    #[expect(clippy::option_option, reason = "the inner one is what the probe found")]
    pub(crate) watch: Option<Option<Watch>>,
}

#[doc(hidden)]
impl RowFilter {
    pub const fn with(spelled: &'static str, component: Option<ComponentType>) -> Self {
        Self { argument: "with", spelled, component, mode: Mode::With, watch: None }
    }

    pub const fn without(spelled: &'static str, component: Option<ComponentType>) -> Self {
        Self { argument: "without", mode: Mode::Without, ..Self::with(spelled, component) }
    }

    pub const fn added(spelled: &'static str, component: Option<ComponentType>) -> Self {
        Self {
            argument: "added",
            watch: Some(Some(Watch::ADDED)),
            ..Self::with(spelled, component)
        }
    }

    pub const fn changed(
        spelled: &'static str,
        component: Option<ComponentType>,
        watch: Option<Watch>,
    ) -> Self {
        Self { argument: "changed", watch: Some(watch), ..Self::with(spelled, component) }
    }

    pub(crate) const fn claim(&self) -> Option<Claim> {
        match &self.component {
            Some(component) => Some(Claim { facts: component.facts, mode: self.mode }),
            None => None,
        }
    }

    /// What `changed` reads. It does so before and after the system runs, so it aliases nothing.
    pub(crate) const fn compared(&self) -> Option<Facts> {
        match (&self.component, &self.watch) {
            (Some(component), Some(Some(watch))) if watch.compares => Some(component.facts),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct Signature<'a> {
    pub parameters: &'a [Parameter],
    pub filters: &'a [RowFilter],
    pub parallel: bool,
}

impl Signature<'_> {
    pub(crate) fn issues_commands(&self) -> bool {
        let mut forms = self.parameters.iter().map(|parameter| parameter.shape.form);
        forms.any(|form| matches!(form, Form::Commands | Form::Outbox { commands: true }))
    }

    /// What the system borrows while it runs.
    pub(crate) fn footprint(&self) -> Footprint {
        let mut footprint = Footprint::default();
        // Only what selects the rows may prove them apart from those of a query.
        let mut others = Vec::new();
        let mut own: Vec<Claim> = self.filters.iter().filter_map(RowFilter::claim).collect();
        for Parameter { shape, .. } in self.parameters {
            match shape.form {
                Form::World => footprint.add_world(),
                Form::Query => footprint.add_view(shape.access.claims().copied()),
                Form::Row | Form::Chunk => own.extend(shape.access.claims()),
                _ => others.extend(shape.access.claims()),
            }
        }
        footprint.add_view(own);
        footprint.add_view(others);
        footprint
    }
}
