//! What one parameter is and what it borrows, as data that `const` code can check.

use crate::access::Access;

/// The kind of a parameter, which decides the rules that it must keep.
#[derive(Clone, Copy, Debug)]
pub enum ParamKind {
    /// One entity's component, or its id. The function is called once for each row.
    Row,
    /// A slice of components or ids. The function is called once for each chunk.
    Chunk,
    Singleton,
    Query,
    World,
    Commands,
    /// `ParallelCommands` or `EventWriter`: a buffer that is handed over after the run, so that
    /// each thread can fill one of its own.
    Buffered {
        commands: bool,
    },
    Local,
    EventReader,
    /// A mistake: an event type, taken as if it were a singleton.
    Event,
    /// Any other mistake.
    Invalid,
}

#[derive(Clone, Copy, Debug)]
pub struct ParamInfo {
    pub(crate) kind: ParamKind,
    pub(crate) access: Access,
}

impl ParamInfo {
    /// For a parameter that borrows no component, singleton or event.
    pub(crate) const fn bare(kind: ParamKind) -> Self {
        Self { kind, access: Access::NONE }
    }

    pub(crate) const fn has_rows(&self) -> bool {
        matches!(self.kind, ParamKind::Row | ParamKind::Chunk)
    }

    /// The kind of the first parameter that has rows.
    pub(super) const fn rows_of(infos: &[Self]) -> Option<ParamKind> {
        match infos {
            [] => None,
            [info, ..] if info.has_rows() => Some(info.kind),
            [_, rest @ ..] => Self::rows_of(rest),
        }
    }
}
