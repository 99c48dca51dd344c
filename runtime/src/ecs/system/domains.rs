//! The rules that keep a game from depending on the frame rate through what its systems take. They
//! go by each type's [`Domain`].
#![expect(clippy::result_large_err, reason = "`const` code cannot box a message")]

use super::condition::Condition;
use super::param_info::{ParamKind, Parameter};
use super::signature::{RowFilter, Signature};
use crate::base::message::ErrorText;
use crate::ecs::access::{Access, DataKind, Domain, InterpolationRole, TypeAccess, TypeInfo};
use crate::order::{NodeRef, Phase};

/// Refuses a tick that reads a transient type, and a write to a constant after Startup.
pub(super) const fn suits_domains(
    system: NodeRef,
    accesses: &Access,
    spelled: &str,
) -> Result<(), ErrorText> {
    let mut at = 0;
    while let Ok(access @ TypeAccess { info, mode }) = accesses.mentioned(at) {
        match info.domain {
            Domain::Frames if is_read_by_a_tick(system, access) => {
                return Err(tick_reads_transient(system, spelled, info.name));
            }
            Domain::Constant
                if mode.writes() && !matches!(system.phase(), None | Some(Phase::Startup)) =>
            {
                return Err(constant_is_written(system, info.name));
            }
            _ => at += 1,
        }
    }
    Ok(())
}

/// A tick may write a transient value, as a counter or a log. Events have rules of their own.
const fn is_read_by_a_tick(item: NodeRef, access: &TypeAccess) -> bool {
    !access.mode.writes()
        && !matches!(access.info.kind, DataKind::Event)
        && !item.is_built_in()
        && matches!(item.phase(), Some(phase) if phase.is_tick())
}

#[rustfmt::skip]
const fn tick_reads_transient(item: NodeRef, spelled: &str, name: &str) -> ErrorText {
    ErrorText::of(&[
        "`", item.name(), "` runs in the ticks, so it cannot depend on `", spelled, "`: `", name,
        "` is `transient`, so frames may change it, and no rollback or replay brings it back\n",
        "  if the game's rules need it, remove `transient`, and change it only in the ticks\n",
        "  if it is a table that never changes, declare it `#[singleton(constant)]`\n",
        "  if the tick only adds to it, as to a counter or a log, take it by `&mut`",
    ])
}

#[rustfmt::skip]
const fn constant_is_written(system: NodeRef, name: &str) -> ErrorText {
    ErrorText::of(&[
        "`", system.name(), "` takes the constant `", name, "` by `&mut`, which only Startup may\n",
        "  take it by `&`, or write `group = Startup`\n",
        "  if it changes while the game runs, remove `constant`",
    ])
}

impl Parameter {
    /// Whether a system can change the simulation through it.
    const fn can_write_simulation(&self) -> bool {
        match self.info.kind {
            ParamKind::World | ParamKind::Commands | ParamKind::Buffered { commands: true } => true,
            ParamKind::Struct(mut fields) => {
                while let [field, rest @ ..] = fields {
                    if field.can_write_simulation() {
                        return true;
                    }
                    fields = rest;
                }
                false
            }
            ParamKind::Row | ParamKind::Chunk | ParamKind::Singleton | ParamKind::Query => {
                let mut at = 0;
                while let Ok(TypeAccess { info, mode }) = self.info.access.nth(at) {
                    let is_drawn_copy = matches!(info.role, InterpolationRole::Copy);
                    if mode.writes() && matches!(info.domain, Domain::Simulation) && !is_drawn_copy
                    {
                        return true;
                    }
                    at += 1;
                }
                false
            }
            _ => false,
        }
    }

    /// Refuses a parameter that can change the simulation, unless the system names its group.
    #[rustfmt::skip]
    pub(super) const fn needs_no_group(&self, system: NodeRef) -> Result<(), ErrorText> {
        if system.names_its_group() || !self.can_write_simulation() {
            return Ok(());
        }
        Err(ErrorText::of(&[
            "`", system.name(), "` can change the simulation through `", self.spelled,
            "`, so it must say when it runs\n",
            "  write `group = FixedStep` for a rule of the game, which runs in every tick\n",
            "  or `group = Update` for sounds, menus and display entities, once a frame",
        ]))
    }
}

impl Signature<'_> {
    /// Refuses what the compiler cannot see: a tick that reads a type which the builder has made
    /// transient, and a tick's condition that reads any transient type.
    pub(crate) fn check_transient_reads(
        &self,
        item: NodeRef,
        conditions: &[Condition],
        is_made_transient: impl Fn(&TypeInfo) -> bool,
    ) -> Result<(), String> {
        let parameters = Parameter::flatten(self.parameters).into_iter().map(|it| it.info.access);
        let filters = self.filters.iter().map(RowFilter::access);
        for accesses in parameters.chain(filters).chain(conditions.iter().map(|it| it.access)) {
            let mut mentioned = (0..).map_while(|at| accesses.mentioned(at).ok());
            let is_transient =
                |info: &TypeInfo| info.domain == Domain::Frames || is_made_transient(info);
            if let Some(read) =
                mentioned.find(|it| is_transient(&it.info) && is_read_by_a_tick(item, it))
            {
                let name = read.info.present_name();
                return Err(tick_reads_transient(item, &name, &name).to_string());
            }
        }
        Ok(())
    }
}
