//! The rules that a signature must keep, as `const` code, with the error message for each.
//!
//! The check on aliasing passes what it cannot decide, such as two instances of one generic type.
//! [`Signature::validate`] then decides by `TypeId`.
#![expect(clippy::result_large_err, reason = "`const` code cannot box a message")]

use super::domains::suits_domains;
use super::{ParamKind, Parameter, RowFilter, Signature};
use crate::base::message::ErrorText;
use crate::ecs::access::{
    Access, AccessMode, DataKind, Domain, InterpolationRole, TypeAccess, TypeInfo,
};
use crate::order::{NodeRef, Phase};

type Checked = Result<(), ErrorText>;

pub(crate) const EVENT_ADVICE: &str =
    "take `&mut EventReader<_>` to read such events, or `&mut EventWriter<_>` to send them";

/// Returns an error whose message is the pieces joined. rustfmt leaves a call with braces alone.
macro_rules! refuse {
    ($($piece:expr),* $(,)?) => {
        return Err(ErrorText::of(&[$($piece),*]))
    };
}

/// `?`, which `const` code lacks.
macro_rules! require {
    ($checked:expr) => {
        if let Err(mistake) = $checked {
            return Err(mistake);
        }
    };
}

/// A `for` loop over the accesses of a parameter, which `const` code lacks too.
macro_rules! each_access {
    ($index:ident, $access:ident in $parameter:expr => $body:block) => {
        let (accesses, mut $index) = (&$parameter.info.access, 0);
        loop {
            // Most parameters have one access, which is found without a call.
            let $access = match accesses {
                Access::One(only) if $index == 0 => only,
                Access::One(_) | Access::AnyOf(_) => break,
                Access::All(_) => match accesses.nth($index) {
                    Ok(next) => next,
                    Err(_) => break,
                },
            };
            $body
            $index += 1;
        }
    };
}

impl Signature<'_> {
    /// Checks every rule again, and aliasing exactly. The `unsafe` code relies on this alone.
    ///
    /// Here and below, each struct of parameters must have been replaced by its fields.
    pub(crate) fn validate(&self, system: NodeRef) -> Result<(), String> {
        let parameters = (0..self.parameters.len()).map(|at| self.validate_parameter(system, at));
        let filters = (0..self.filters.len()).map(|at| self.validate_filter(system, at));
        parameters.chain(filters).collect::<Checked>().map_err(|mistake| mistake.to_string())?;
        if let Some(event) = self.event_written_twice() {
            return Err(two_writers(system, &event.present_name()).to_string());
        }
        match self.borrows().aliased() {
            Some(info) => Err(format!(
                "`{}` takes `{}` as `&mut` and again, and both could be the same value; take it once",
                system.name(),
                info.present_name()
            )),
            None => Ok(()),
        }
    }

    /// Two writers' events would arrive in an order that depends on how the rows were split.
    fn event_written_twice(&self) -> Option<TypeInfo> {
        let infos = self.parameters.iter().map(|parameter| &parameter.info);
        let writers = infos.filter(|info| matches!(info.kind, ParamKind::Buffered { .. }));
        let mut events =
            writers.flat_map(|info| info.access.type_accesses()).map(|access| access.info);
        while let Some(event) = events.next() {
            if events.clone().any(|later| later.id == event.id) {
                return Some(event);
            }
        }
        None
    }

    /// The compiler interprets this for every parameter, and there a call that returns a message is
    /// slow. So most rules are called only where a cheap test shows that they could apply.
    pub(super) const fn validate_parameter(&self, system: NodeRef, index: usize) -> Checked {
        let parameter = &self.parameters[index];
        if let ParamKind::Invalid | ParamKind::Event = parameter.info.kind {
            return is_a_parameter(parameter);
        }
        if self.parallel {
            require!(threads_can_share(system, parameter));
        }
        let mut earlier = 0;
        while earlier < index {
            require!(are_compatible(system, &self.parameters[earlier], parameter));
            earlier += 1;
        }
        each_access!(nth, access in parameter => {
            if access.info.is_relation {
                require!(parameter.info.access.spares_relations());
            }
            if !matches!(access.info.role, InterpolationRole::Plain) {
                require!(suits_phase(system, access, parameter.spelled));
            }
            // Compare it with every access that is written before it.
            let mut other = 0;
            while other < index || (other == index && nth > 0) {
                each_access!(at, earlier in self.parameters[other] => {
                    if (other < index || at < nth) && access.info.key.surely_is(earlier.info.key) {
                        require!(self.can_share(system, (other, earlier), (index, access)));
                    }
                });
                other += 1;
            }
        });
        match &parameter.info.access {
            Access::One(only)
                if matches!(only.info.domain, Domain::Simulation | Domain::Shared) =>
            {
                Ok(())
            }
            access => suits_domains(system, access, parameter.spelled),
        }
    }

    /// Checks two accesses to one type, each given with the index of its parameter.
    const fn can_share(
        &self,
        system: NodeRef,
        a: (usize, &TypeAccess),
        b: (usize, &TypeAccess),
    ) -> Checked {
        let (name, kind) = (a.1.info.name, a.1.info.kind);
        let (one, other) = (&self.parameters[a.0].info, &self.parameters[b.0].info);
        if !(one.borrows_during_run() && other.borrows_during_run()) {
            return Ok(());
        }
        if a.0 == b.0 && a.1.mode.contradicts(b.1.mode) {
            refuse! {
                "no entity can match this query, which both needs `", name,
                "` and excludes it; remove one of the two",
            };
        }
        let (first, second) = (self.view(a.0), self.view(b.0));
        let two_views = a.0 != b.0 && (first.is_some() || second.is_some());
        let filters_can_help = two_views && matches!(kind, DataKind::Component);
        match kind {
            _ if !a.1.mode.clashes(b.1.mode) => Ok(()),
            DataKind::Event if a.1.mode.writes() && b.1.mode.writes() => {
                Err(two_writers(system, name))
            }
            DataKind::Event => Ok(()),
            _ if filters_can_help && self.may_be_disjoint(first, second) => Ok(()),
            _ if a.0 == b.0 => {
                refuse!("this query asks for `", name, "` as `&mut` and again; ask for it once")
            }
            _ => Err(self.aliasing(system, [a.0, b.0], name, filters_can_help)),
        }
    }

    #[rustfmt::skip]
    const fn aliasing(&self, system: NodeRef, [a, b]: [usize; 2], name: &str, filters_can_help: bool) -> ErrorText {
        let (a, b) = (self.parameters[a].spelled, self.parameters[b].spelled);
        let mut text = ErrorText::of(&[
            "`", system.name(), "` takes `", a, "` and `", b, "`, which could be the same `", name,
            "`, and a `&mut` must be the only borrow\n  take it once",
        ]);
        if filters_can_help {
            text.push(&[
                "\n  or keep the two sets of entities apart: `with = C` or `With<C>` on one, and `Without<C>` on the other",
                "\n  if they are one set, as in a flock, take one `&mut Query` and call `get_pair_mut` or `for_each_pair_mut`,",
                "\n  or read a copy of the values, kept in a singleton or another component",
            ]);
        }
        text
    }

    /// The query that a parameter is, or `None` for the system's own rows.
    const fn view(&self, index: usize) -> Option<usize> {
        if matches!(self.parameters[index].info.kind, ParamKind::Query) {
            Some(index)
        } else {
            None
        }
    }

    /// The `nth` access of a view: of that query, or of the row parameters and then the filters.
    const fn access_in(&self, view: Option<usize>, mut nth: usize) -> Option<TypeAccess> {
        let mut index = 0;
        while index < self.parameters.len() {
            let info = &self.parameters[index].info;
            if matches!(view, Some(query) if query == index) || (view.is_none() && info.has_rows())
            {
                match info.access.nth(nth) {
                    Ok(access) => return Some(*access),
                    Err(count) => nth -= count,
                }
            }
            index += 1;
        }
        if view.is_none() && nth < self.filters.len() { self.filters[nth].claim() } else { None }
    }

    /// Whether one view may require a component that the other excludes, so that no entity is in both.
    const fn may_be_disjoint(&self, first: Option<usize>, second: Option<usize>) -> bool {
        let mut i = 0;
        while let Some(a) = self.access_in(first, i) {
            let mut j = 0;
            while let Some(b) = self.access_in(second, j) {
                if a.info.key.may_be(b.info.key) && a.mode.contradicts(b.mode) {
                    return true;
                }
                j += 1;
            }
            i += 1;
        }
        false
    }

    pub(super) const fn validate_filter(&self, system: NodeRef, index: usize) -> Checked {
        let filter @ &RowFilter { argument, spelled, .. } = &self.filters[index];
        require!(suits_domains(system, &filter.access(), spelled));
        match filter.query {
            Some(Some(_)) => return self.has_rows_for(system, argument),
            Some(None) => refuse! {
                "`filter` takes `With<C>`, `Without<C>`, `Or<(A, B)>` of those, or a tuple, and `",
                spelled, "` is none of them; write it as in `Or<(With<Burning>, With<Frozen>)>`",
            },
            None => {}
        }
        let Some(access) = filter.claim() else {
            refuse! {
                "`", argument, "` takes components, and `", spelled,
                "` is not one; put `#[derive(Component)]` on its declaration or, if it is a ",
                "singleton, test it with `run_if`",
            };
        };
        require!(self.has_rows_for(system, argument));
        if matches!(filter.watch, Some(None)) {
            refuse! {
                "`changed` compares each `", spelled,
                "` with its last value, so it needs `#[derive(Clone, PartialEq)]`",
            };
        }
        if let Some(info) = filter.compared() {
            require!(suits_phase(system, &TypeAccess { info, mode: AccessMode::Read }, spelled));
        }
        let mut nth = 0;
        while let (AccessMode::Without, Some(other)) = (access.mode, self.access_in(None, nth)) {
            if other.info.key.surely_is(access.info.key) && other.mode.requires() {
                refuse! {
                    "no entity can match `", system.name(), "`, which both needs `", spelled,
                    "` and says `without = ", spelled, "`; remove one of the two",
                };
            }
            nth += 1;
        }
        Ok(())
    }

    pub(super) const fn has_rows_for(&self, system: NodeRef, argument: &str) -> Checked {
        let mut parameters = self.parameters;
        while let [parameter, rest @ ..] = parameters {
            if parameter.info.has_rows() {
                return Ok(());
            }
            parameters = rest;
        }
        refuse! {
            "`", argument, "` applies to a system's rows, and `", system.name(),
            "` has none; give it a component or an `Entity` as a parameter, or remove `",
            argument, "`",
        };
    }
}

const fn two_writers(system: NodeRef, event: &str) -> ErrorText {
    ErrorText::of(&["`", system.name(), "` takes two writers of `", event, "`; take one"])
}

pub(super) const fn is_a_parameter(parameter: &Parameter) -> Checked {
    let spelled = parameter.spelled;
    match (parameter.info.kind, parameter.advice) {
        (ParamKind::Invalid, Some(advice)) => {
            refuse!("a system cannot take `", spelled, "`; ", advice)
        }
        (ParamKind::Invalid, None) => refuse! {
            "a system cannot take `", spelled, "`, which is neither a component nor a singleton\n",
            "  if entities have one each, put `#[derive(Component)]` on the type\n",
            "  if the app has just one, put `#[singleton]` on the type",
        },
        (ParamKind::Event, _) => {
            refuse!("a system cannot take `", spelled, "`, which is an event; ", EVENT_ADVICE)
        }
        _ => Ok(()),
    }
}

const fn are_compatible(system: NodeRef, earlier: &Parameter, later: &Parameter) -> Checked {
    match (earlier.info.kind, later.info.kind) {
        (ParamKind::World, _) | (_, ParamKind::World) => refuse! {
            "`", system.name(), "` takes `&mut World`, which holds everything, so it can take nothing ",
            "else; reach the rest through the world, or take `&mut Commands` in its place",
        },
        (ParamKind::Row, ParamKind::Chunk) | (ParamKind::Chunk, ParamKind::Row) => refuse! {
            "`", system.name(), "` takes `", earlier.spelled, "` and `", later.spelled,
            "`, but a system runs either once per entity or once per chunk; ",
            "make all of them slices, or none",
        },
        (ParamKind::Row | ParamKind::Chunk, ParamKind::EventReader)
        | (ParamKind::EventReader, ParamKind::Row | ParamKind::Chunk) => {
            refuse! {
                "`", system.name(), "` runs once for each entity or chunk, so the first would read every ",
                "event and the rest none; take the components through a `Query`",
            }
        }
        (ParamKind::Buffered { commands: true }, ParamKind::Buffered { commands: true }) => {
            refuse!("`", system.name(), "` takes `&mut ParallelCommands` twice; take it once")
        }
        (ParamKind::Commands, ParamKind::Commands) => {
            refuse!("`", system.name(), "` takes `&mut Commands` twice; take it once")
        }
        _ => Ok(()),
    }
}

const fn threads_can_share(system: NodeRef, parameter: &Parameter) -> Checked {
    let (mut writes, mut sync) = (false, true);
    each_access!(at, access in parameter => {
        writes |= access.mode.writes();
        sync &= access.info.sync;
    });
    let fix = match parameter.info.kind {
        ParamKind::Commands => "take `&mut ParallelCommands`",
        ParamKind::Singleton if writes => {
            "take it by `&`, and send events to a system that writes it"
        }
        ParamKind::Singleton if !sync => "make the singleton `Sync`",
        ParamKind::Query if writes => "take it by `&`",
        ParamKind::World | ParamKind::Local | ParamKind::EventReader => {
            "move that part to another system"
        }
        ParamKind::Row
        | ParamKind::Chunk
        | ParamKind::Singleton
        | ParamKind::Query
        | ParamKind::Index
        | ParamKind::Buffered { .. }
        | ParamKind::Struct(_)
        | ParamKind::Event
        | ParamKind::Invalid => return Ok(()),
    };
    refuse! {
        "`", system.name(), "` is `parallel`, and threads cannot share `", parameter.spelled, "`; ",
        fix, ", or remove `parallel`",
    };
}

const fn suits_phase(system: NodeRef, access: &TypeAccess, spelled: &str) -> Checked {
    let TypeInfo { name, role, .. } = access.info;
    if matches!(role, InterpolationRole::Plain) || system.is_built_in() {
        return Ok(());
    }
    match (role, system.phase()) {
        (InterpolationRole::Copy, Some(phase))
            if access.mode.borrows() && phase.is_simulation() =>
        {
            let [open, when, close] = match phase {
                Phase::Transition => ["", "when a state changes", ""],
                _ => ["in `", phase.name(), "`"],
            };
            let [article, subject, quote] = match access.info.kind {
                DataKind::Event => ["that component", "", ""],
                _ => ["a `", name, "`"],
            };
            refuse! {
                "`", system.name(), "` runs ", open, when, close, ", so it cannot use `", spelled,
                "`: ", article, subject, quote, " is for drawing, and depends on the frame rate\n",
                "  use the simulated value, such as `LocalTransform`, ",
                "and `commands.teleport` for a jump\n",
                "  or move the system to `Presentation` or `LateUpdate`",
            }
        }
        (InterpolationRole::Source, Some(phase @ (Phase::Presentation | Phase::LateUpdate)))
            if access.mode.writes() =>
        {
            refuse! {
                "`", system.name(), "` writes `", name, "` in `", phase.name(),
                "`, which only draws: the simulation would depend on the frame rate\n",
                "  write its drawn copy, a `RenderTransform` or a `Render<_>`\n",
                "  or move the system to `FixedStep`",
            }
        }
        _ => Ok(()),
    }
}
