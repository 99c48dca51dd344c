//! Orders as bytes: the types that a session carries, and the limits on them.
//!
//! An order is encoded as a value in a save is, so that it can be any type that a save can hold,
//! and so that decoding a stranger's bytes is bounded in depth and in memory.

use std::any::TypeId;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::base::hash::stable_hash;
use crate::base::message::debug_as_display;
use crate::ecs::codec::{Decoder, Encoder, Fault};
use crate::ecs::{self, Codec, Entity, Event, Inboxes, World};

/// The most data in one order: 16 KiB, and the three bytes that give the length of such a list.
const MAX_ORDER_SIZE: usize = 16 * 1024 + 3;
/// The most that one player's unconfirmed orders may cost.
pub(super) const MAX_UNCONFIRMED: usize = 256 * 1024;
/// What an order costs beyond its bytes, so that the number of tiny ones is bounded too.
const OVERHEAD: usize = 64;
/// The most memory that the values in one order may take once decoded.
const MAX_DECODED: usize = 16 << 20;

/// An encoded order.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Order {
    /// An index into the [`OrderTypes`].
    kind: usize,
    bytes: Vec<u8>,
}

impl Order {
    /// What it counts towards [`MAX_UNCONFIRMED`].
    pub(super) fn cost(&self) -> usize {
        self.bytes.len() + OVERHEAD
    }
}

#[derive(Clone, Debug)]
struct OrderType {
    id: TypeId,
    name: String,
    is_input: bool,
    deliver: fn(&mut World, &[u8], u8, Inboxes),
}

/// The types of order that a session carries, sorted by name so that all machines number them alike.
#[derive(Clone, Debug, Default)]
pub(super) struct OrderTypes(Vec<OrderType>);

impl OrderTypes {
    pub(super) fn add<E: Event + Serialize + DeserializeOwned>(&mut self) {
        let deliver = |world: &mut World, bytes: &[u8], player, inboxes| {
            // Only a dishonest sender's order can fail here, and then it fails on every machine.
            if let Ok(order) = decode::<E>(bytes) {
                world.put_in_inboxes(&[order], Some(player), inboxes);
            }
        };
        let (id, is_input) = (TypeId::of::<E>(), E::DESCRIPTOR.input);
        self.0.retain(|known| known.id != id);
        self.0.push(OrderType { id, name: name::<E>(), is_input, deliver });
        self.0.sort_by(|a, b| a.name.cmp(&b.name));
    }

    pub(super) fn check(&self) -> Result<(), String> {
        if let Some(OrderType { name, .. }) = self.0.iter().find(|known| !known.is_input) {
            return Err(format!("`{name}` is not an order; mark it `#[event(input)]`"));
        }
        match self.0.windows(2).find(|pair| pair[0].name == pair[1].name) {
            Some(pair) => Err(format!("two orders are called `{}`; rename one", pair[0].name)),
            None => Ok(()),
        }
    }

    pub(super) fn fingerprint(&self) -> u64 {
        self.0.iter().fold(0, |state, known| stable_hash(state, &[&known.name]))
    }

    /// The order as bytes, and the entities that it names.
    pub(super) fn encode<E: Event + Serialize + DeserializeOwned>(
        &self,
        order: &E,
    ) -> Result<(Order, Vec<Entity>), SendError> {
        let kind = self.0.iter().position(|known| known.id == TypeId::of::<E>());
        let kind = kind.ok_or_else(|| SendError::NotDeclared { name: name::<E>() })?;
        let unreadable =
            |fault: Fault| SendError::Unreadable { name: name::<E>(), cause: fault.to_string() };

        let mut writer = Encoder::new(Vec::new());
        let (written, entities) = ecs::serialized_during(|| writer.put(Codec::SERDE, order));
        written.map_err(unreadable)?;
        let encoded = Order { kind, bytes: writer.into_bytes() };
        // The limit is on the data. Our encoding adds a tag to each value, and postcard's does not.
        let untagged = postcard::to_allocvec(order).map_or(usize::MAX, |bytes| bytes.len());
        let fits_at_all = encoded.cost() <= MAX_UNCONFIRMED;
        let bytes =
            if fits_at_all { untagged.min(encoded.bytes.len()) } else { encoded.bytes.len() };
        if bytes > MAX_ORDER_SIZE {
            return Err(SendError::TooLarge { name: name::<E>(), bytes });
        }
        decode::<E>(&encoded.bytes).map_err(unreadable)?;
        Ok((encoded, entities.into_iter().filter_map(Entity::from_bits).collect()))
    }

    pub(super) fn deliver(&self, world: &mut World, order: &Order, player: u8, inboxes: Inboxes) {
        if let Some(known) = self.0.get(order.kind) {
            (known.deliver)(world, &order.bytes, player, inboxes);
        }
    }
}

pub(super) fn name<E: Event>() -> String {
    E::DESCRIPTOR.info.present_name()
}

fn decode<E: DeserializeOwned>(bytes: &[u8]) -> Result<E, Fault> {
    Decoder::new(bytes, MAX_DECODED).read()
}

/// Why [`Session::send`](super::Session::send) refused an order. The session goes on.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SendError {
    /// The builder was not told of this type, with [`orders`](super::SessionBuilder::orders).
    #[error(
        "this session does not carry `{name}`; declare it with `orders::<{name}>()` everywhere"
    )]
    #[non_exhaustive]
    NotDeclared {
        /// The order's type.
        name: String,
    },
    /// The player is not at this machine.
    #[error("player {player} is not at this machine; send orders as a local player")]
    #[non_exhaustive]
    NotLocal {
        /// Their number.
        player: u8,
    },
    /// The session has ended, or has no seat yet.
    #[error("the session has ended, or is still joining; send orders once it has started")]
    NotPlaying,
    /// The order has more than 16 KiB of data.
    #[error(
        "this `{name}` has {bytes} bytes, and the limit is 16 KiB; split it into several orders"
    )]
    #[non_exhaustive]
    TooLarge {
        /// The order's type.
        name: String,
        /// Its size.
        bytes: usize,
    },
    /// Too many of this player's orders are still on their way. A later frame can try again.
    #[error("256 KiB of this player's orders wait to be confirmed; send the rest in a later frame")]
    Flood,
    /// The order names a display entity, or one that was spawned after the confirmed tick. A
    /// rollback could give such an id to another entity.
    #[error("the order names entity {entity:?}, {}", unconfirmed(*.entity))]
    #[non_exhaustive]
    Unconfirmed {
        /// The id.
        entity: Entity,
    },
    /// The order's serde implementation fails, or cannot read what it writes.
    #[error("this `{name}` cannot be written and read back by serde: {cause}")]
    #[non_exhaustive]
    Unreadable {
        /// The order's type.
        name: String,
        /// What serde says.
        cause: String,
    },
}

fn unconfirmed(entity: Entity) -> &'static str {
    if entity.is_display() {
        "which only this machine has; name an entity of the simulation"
    } else {
        "which no confirmed tick has spawned, so a rollback could give its id to another; wait until \
         its tick is confirmed"
    }
}

debug_as_display!(SendError);
