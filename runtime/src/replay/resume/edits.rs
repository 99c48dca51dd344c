//! Applies what the host did between two recorded ticks.
//!
//! A recording holds an order as the new contents of each inbox that got it. Today's readers may be
//! others, and may read at another pace. So once the game differs from the recorded one, only the
//! latest batch of a recorded inbox is taken, and is given to every reader of its type.

use std::collections::BTreeMap;

use crate::app::App;
use crate::ecs::{ReceiveOrders, Slot, SlotId, World};
use crate::game::input::TickInput;
use crate::replay::layout::Layout;
use crate::replay::player::{decode_input, load};
use crate::replay::recording::{Kind, Recording, ReplayError};
use crate::save::{self, Catalog, Lookup, PatchReader, Stored};

/// What the host has changed.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Edited {
    /// It loaded a save, or restored a snapshot of which the recording has no tick.
    Game,
    /// It added or removed entities or components, which is recorded as a whole save.
    Structure,
    /// Values of the type with this name.
    Value(String),
}

#[derive(Default)]
pub(super) struct Edits {
    /// Each with the ticks before which it was changed.
    pub(super) applied: BTreeMap<Edited, Vec<u64>>,
    patches: PatchReader,
    /// With the number of slots that the world had then.
    names: Option<(usize, Lookup)>,
}

/// The orders in one recorded inbox.
struct Orders {
    /// The inbox that it is today; `None` if its reader is gone.
    inbox: Option<SlotId>,
    recorded: Slot,
}

/// How closely today's game follows the recorded one.
#[derive(Clone, Copy)]
pub(super) struct Likeness<'a> {
    pub(super) layout: &'a Layout,
    /// Whether every tick so far has had the recorded checksum.
    pub(super) is_exact: bool,
}

impl Edits {
    pub(super) fn note(&mut self, edited: Edited, tick: u64) {
        let ticks = self.applied.entry(edited).or_default();
        ticks.extend((ticks.last() != Some(&tick)).then_some(tick));
    }

    /// Prepares a tick in an app that is at the one before, and returns its input.
    pub(super) fn apply(
        &mut self,
        app: &mut App,
        recording: &Recording,
        tick: u64,
        likeness: Likeness<'_>,
    ) -> Result<TickInput, ReplayError> {
        let mut input: &[u8] = &[];
        for entry in recording.run_of(tick)?.0 {
            match entry.kind {
                Kind::Replace => {
                    load(app, recording, entry.payload, tick - 1)?;
                    self.note(Edited::Structure, tick);
                }
                Kind::Patch => {
                    let (world, catalog) = app.world_and_catalog();
                    let patch = recording.unpack(entry.payload, catalog.limit)?;
                    let orders = self.read(&patch, world, catalog, tick)?;
                    let may_be_stale = recording.follows_rewind(tick);
                    let delivered = deliver(world, &orders, likeness, may_be_stale);
                    self.patches.apply(&patch, world, catalog)?;
                    world.put_slots_back(delivered);
                }
                Kind::Input => input = entry.payload,
                _ => {}
            }
        }
        decode_input(app.world(), recording, input)
    }

    /// Notes the values that a patch changes, and returns its orders.
    fn read(
        &mut self,
        patch: &[u8],
        world: &World,
        catalog: &Catalog,
        tick: u64,
    ) -> Result<Vec<Orders>, ReplayError> {
        let slots = world.slots().entries().len();
        self.names.take_if(|(known, _)| *known != slots);
        let (_, names) = self.names.get_or_insert_with(|| (slots, Lookup::of(world, catalog)));
        let (mut orders, mut edited) = (Vec::new(), Vec::new());
        save::visit_patch(patch, catalog.limit, &mut |stored, decoder| {
            let name = match stored {
                Stored::Component(name, _) => name.to_owned(),
                Stored::Slot(name) => {
                    let mut readers = names.of_slots.iter().filter(|it| it.0.kind == name.kind);
                    let inbox = names.slot(&name, catalog);
                    let reader = inbox.or_else(|| Some(readers.next()?.1));
                    if let Some(reader) = reader.filter(|&id| receiver(world, id).is_some()) {
                        let recorded = world.slots()[reader].decode(decoder)?;
                        orders.push(Orders { inbox, recorded });
                        return Ok(());
                    }
                    let Some(id) = inbox else { return decoder.skip() };
                    world.slots().entry(id).present_name()
                }
            };
            edited.extend((edited.last() != Some(&name)).then_some(name));
            decoder.skip()
        })?;
        for name in edited {
            self.note(Edited::Value(name), tick);
        }
        Ok(orders)
    }
}

/// `None` unless the slot is an inbox of orders.
fn receiver(world: &World, slot: SlotId) -> Option<&'static ReceiveOrders> {
    world.slots()[slot].data_type().callbacks.extension()
}

/// Returns the new content of each inbox that is not simply to be overwritten with the recorded one.
///
/// After a restore, the recording holds the inboxes even if no order has come: they `may_be_stale`.
fn deliver(
    world: &World,
    orders: &[Orders],
    Likeness { layout, is_exact }: Likeness<'_>,
    may_be_stale: bool,
) -> Vec<(SlotId, Slot)> {
    let inboxes = world.slots().ids().filter(|&id| world.slots().entry(id).is_simulated());
    let delivered = inboxes.filter_map(|id| {
        let (receive, inbox) = (receiver(world, id)?, &world.slots()[id]);
        let is_of_type =
            |it: &&Orders| it.recorded.data_type().info.id == inbox.data_type().info.id;
        let recorded = match orders.iter().find(|it| it.inbox == Some(id)) {
            Some(_) if is_exact => return None,
            Some(own) if may_be_stale && own.recorded.describe() == inbox.describe() => {
                return None;
            }
            Some(own) => own,
            None => orders.iter().find(is_of_type).filter(|_| layout.is_new(id))?,
        };
        let period = world.subscribers.period_of(id);
        Some((id, receive.0(inbox, &recorded.recorded, world.time().tick(), period)))
    });
    delivered.collect()
}
