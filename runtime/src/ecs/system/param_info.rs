//! What one parameter is and what it borrows, as data that `const` code can check.

use crate::ecs::access::Access;

/// The kind of a parameter, which decides the rules that it must keep.
#[derive(Clone, Copy, Debug)]
pub enum ParamKind {
    /// One entity's component, or its id. The function is called once for each row.
    Row,
    /// A slice of components or ids. The function is called once for each chunk.
    Chunk,
    Singleton,
    Query,
    /// An index over components, which the system only reads. It is updated before the system's rows
    /// are selected (see `Setup::before_each_run`), so its access counts against other systems, but
    /// aliases none of this system's own.
    Index,
    World,
    Commands,
    /// `ParallelCommands` or `EventWriter`: a buffer that is handed over after the run, so that
    /// each thread can fill one of its own.
    Buffered {
        commands: bool,
    },
    Local,
    EventReader,
    /// A struct of these parameters. The rules apply to them as if the system took each itself.
    Struct(&'static [Parameter]),
    /// A mistake: an event type, taken as if it were a singleton.
    Event,
    /// Any other mistake.
    Invalid,
}

#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct ParamInfo {
    pub(crate) kind: ParamKind,
    pub(crate) access: Access,
    /// What the function or the struct calls it. It is empty for a pattern such as `_`.
    pub(crate) name: &'static str,
}

impl ParamInfo {
    pub(crate) const fn new(kind: ParamKind, access: Access) -> Self {
        Self { kind, access, name: "" }
    }

    #[doc(hidden)]
    #[must_use]
    pub const fn named(self, name: &'static str) -> Self {
        Self { name, ..self }
    }

    /// For a parameter that borrows no component, singleton or event.
    pub(crate) const fn bare(kind: ParamKind) -> Self {
        Self::new(kind, Access::NONE)
    }

    #[doc(hidden)]
    pub const fn of_fields(fields: &'static [Parameter]) -> Self {
        Self::bare(ParamKind::Struct(fields))
    }

    /// Whether it, or a field of it if it is a struct, has a kind that passes the test.
    pub(super) fn has_kind(&self, test: fn(ParamKind) -> bool) -> bool {
        match self.kind {
            ParamKind::Struct(fields) => fields.iter().any(|field| field.info.has_kind(test)),
            kind => test(kind),
        }
    }

    /// How many parameters it stands for.
    pub(super) const fn width(&self) -> usize {
        let ParamKind::Struct(mut fields) = self.kind else { return 1 };
        let mut width = 0;
        while let [field, rest @ ..] = fields {
            (width, fields) = (width + field.info.width(), rest);
        }
        width
    }

    /// Where the parameter at `index` begins, once each struct is replaced by its fields.
    pub(super) const fn start_of(infos: &[Self], index: usize) -> usize {
        if index == 0 { 0 } else { Self::start_of(infos, index - 1) + infos[index - 1].width() }
    }

    /// Whether its access lasts while the system's function runs.
    pub(super) const fn borrows_during_run(&self) -> bool {
        !matches!(self.kind, ParamKind::Index)
    }

    pub(crate) const fn has_rows(&self) -> bool {
        matches!(self.kind, ParamKind::Row | ParamKind::Chunk)
    }

    /// The kind of the first parameter or field that has rows.
    pub(super) const fn rows_of(infos: &[Self]) -> Option<ParamKind> {
        let [info, rest @ ..] = infos else { return None };
        if info.has_rows() {
            return Some(info.kind);
        }
        let mut fields = if let ParamKind::Struct(fields) = info.kind { fields } else { &[] };
        while let [field, later @ ..] = fields {
            if let Some(kind) = Self::rows_of(&[field.info]) {
                return Some(kind);
            }
            fields = later;
        }
        Self::rows_of(rest)
    }
}

/// One parameter of a system, as `#[system]` describes it.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct Parameter {
    /// The type, as the user wrote it.
    pub spelled: &'static str,
    pub info: ParamInfo,
    /// For a type that is nearly a parameter, what to do instead.
    pub advice: Option<&'static str>,
}

impl Parameter {
    /// The parameters, with each struct replaced by its fields.
    pub(super) fn flatten(parameters: &[Self]) -> Vec<Self> {
        let mut flat = Vec::with_capacity(parameters.len());
        for parameter in parameters {
            match parameter.info.kind {
                ParamKind::Struct(fields) => flat.extend(Self::flatten(fields)),
                _ => flat.push(*parameter),
            }
        }
        flat
    }
}
