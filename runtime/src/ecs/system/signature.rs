//! A system's parameters and filters, as data.

use super::param_info::{ParamInfo, ParamKind, Parameter};
use super::watch::Watch;
use crate::ecs::access::{Access, AccessMode, SystemAccess, TypeAccess, TypeInfo};
use crate::ecs::query::Filter;
use crate::ecs::storage::{DataType, Storage, Table};

/// A query's [`Filter`], with its type erased.
#[derive(Clone, Copy, Debug)]
pub struct ErasedFilter {
    pub(super) access: Access,
    pub(super) names_disabled: bool,
    /// Registers its components, and answers whether any is sparse.
    pub(super) register: fn(&mut Storage) -> bool,
    pub(super) matches_table: fn(&Storage, &Table) -> bool,
    pub(super) matches_row: fn(&Storage, &Table, usize) -> bool,
}

impl ErasedFilter {
    pub(crate) const fn of<F: Filter>() -> Self {
        Self {
            access: F::ACCESS,
            names_disabled: F::NAMES_DISABLED,
            register: |storage| {
                F::register(storage);
                F::has_sparse(F::ids(storage))
            },
            matches_table: |storage, table| F::matches_table(F::ids(storage), table),
            matches_row: |storage, table, row| {
                F::pointers(F::ids(storage), storage, table, row).is_some()
            },
        }
    }
}

/// One entry of `with`, `without`, `added`, `changed` or `filter`.
#[derive(Clone, Copy, Debug)]
pub struct RowFilter {
    pub(crate) argument: &'static str,
    pub(crate) spelled: &'static str,
    /// `None` if the type is no component.
    pub(crate) component: Option<DataType>,
    pub(crate) mode: AccessMode,
    /// `Some(None)` if the type cannot be watched for changes.
    #[expect(clippy::option_option, reason = "the inner one is what the probe found")]
    pub(crate) watch: Option<Option<Watch>>,
    /// For `filter`, in place of a component. It is `Some(None)` if the type is no filter.
    #[expect(clippy::option_option, reason = "the inner one is what the probe found")]
    pub(crate) query: Option<Option<ErasedFilter>>,
}

#[doc(hidden)]
impl RowFilter {
    pub const fn with(spelled: &'static str, component: Option<DataType>) -> Self {
        Self {
            argument: "with",
            spelled,
            component,
            mode: AccessMode::With,
            watch: None,
            query: None,
        }
    }

    pub const fn filter(spelled: &'static str, filter: Option<ErasedFilter>) -> Self {
        Self { argument: "filter", query: Some(filter), ..Self::with(spelled, None) }
    }

    pub const fn without(spelled: &'static str, component: Option<DataType>) -> Self {
        Self { argument: "without", mode: AccessMode::Without, ..Self::with(spelled, component) }
    }

    pub const fn added(
        spelled: &'static str,
        component: Option<DataType>,
        watch: Option<Watch>,
    ) -> Self {
        Self { argument: "added", ..Self::changed(spelled, component, watch) }
    }

    pub const fn changed(
        spelled: &'static str,
        component: Option<DataType>,
        watch: Option<Watch>,
    ) -> Self {
        Self { argument: "changed", watch: Some(watch), ..Self::with(spelled, component) }
    }

    pub(crate) const fn claim(&self) -> Option<TypeAccess> {
        match &self.component {
            Some(component) => Some(TypeAccess { info: component.info, mode: self.mode }),
            None => None,
        }
    }

    /// Every component that it names.
    pub(super) const fn access(&self) -> Access {
        match (self.claim(), &self.query) {
            (Some(claim), _) => Access::One(claim),
            (None, Some(Some(filter))) => filter.access,
            (None, _) => Access::NONE,
        }
    }

    /// What `changed` reads. It does so before and after the system runs, so it aliases nothing.
    pub(crate) const fn compared(&self) -> Option<TypeInfo> {
        match (&self.component, &self.watch) {
            (Some(component), Some(Some(watch))) if watch.compares => Some(component.info),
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
        let issues =
            |kind| matches!(kind, ParamKind::Commands | ParamKind::Buffered { commands: true });
        self.parameters.iter().any(|parameter| parameter.info.has_kind(issues))
    }

    /// What the system reads and writes.
    pub(crate) fn access(&self) -> SystemAccess {
        self.access_of(|_| true)
    }

    /// What the system's function borrows while it runs.
    pub(super) fn borrows(&self) -> SystemAccess {
        self.access_of(ParamInfo::borrows_during_run)
    }

    fn access_of(&self, is_counted: fn(&ParamInfo) -> bool) -> SystemAccess {
        let mut access = SystemAccess::default();
        access.issues_commands = self.issues_commands();
        // Only what selects the rows may prove them apart from those of a query.
        let mut others = Vec::new();
        let mut own: Vec<TypeAccess> = self.filters.iter().filter_map(RowFilter::claim).collect();
        for Parameter { info, .. } in Parameter::flatten(self.parameters) {
            match info.kind {
                _ if !is_counted(&info) => {}
                ParamKind::World => access.add_world(),
                ParamKind::Query | ParamKind::Index => {
                    access.add_view(info.access.type_accesses().copied());
                }
                ParamKind::Row | ParamKind::Chunk => own.extend(info.access.type_accesses()),
                _ => others.extend(info.access.type_accesses()),
            }
        }
        access.add_view(own);
        access.add_view(others);
        access
    }
}
