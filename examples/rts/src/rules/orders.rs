//! What a player can ask for. Every order is checked here, since it may come from a stranger.

use serde::{Deserialize, Serialize};
use tickwork::glam::Vec2;
use tickwork::prelude::*;
use tickwork::transform::Transform2d;

use super::Command;
use super::combat::{Attacks, Weapon};
use super::economy::{Trainer, Worker};
use super::land::{self, Deposit, Land};
use super::pieces::{Body, Kind, Legs, Site, Task};
use super::players::{Owner, Players};

pub const MAX_QUEUE: usize = 10;
/// The distance between neighbours in a formation.
const SPACING: f32 = 0.85;

#[derive(Event, Clone, Debug, Serialize, Deserialize)]
#[event(input)]
pub enum Order {
    March {
        units: Vec<Entity>,
        to: Vec2,
    },
    Attack {
        units: Vec<Entity>,
        target: Entity,
    },
    /// Gather from a deposit, or help at a building site.
    Work {
        units: Vec<Entity>,
        on: Entity,
    },
    Build {
        units: Vec<Entity>,
        kind: Kind,
        at: Vec2,
    },
    Train {
        building: Entity,
        kind: Kind,
    },
}

#[system(group = Command)]
pub(super) fn obey(orders: &mut EventReader<Order>, commands: &mut Commands) {
    for (player, order) in orders.read_with_player() {
        let Some(sender) = player.map(Owner) else { continue };
        commands.queue(move |world: &mut World| _ = carry_out(world, sender, order));
    }
}

/// Does as much of an order as its sender may ask for. `None` if that is nothing.
pub(super) fn carry_out(world: &mut World, sender: Owner, order: Order) -> Option<()> {
    match order {
        Order::March { units, to } => {
            let units = owned::<Legs>(world, sender, units);
            march(world, units, to.is_finite().then_some(to)?);
        }
        Order::Attack { units, target } => {
            let place = world.get::<Transform2d>(target)?.position;
            world.get::<Owner>(target).filter(|&&owner| owner != sender)?;
            for unit in owned::<Weapon>(world, sender, owned::<Legs>(world, sender, units)) {
                _ = world.insert(unit, (Task::March(place), Attacks(target)));
            }
        }
        Order::Work { units, on } => {
            let is_our_site = world.get::<Site>(on).is_some() && world.get(on) == Some(&sender);
            let gather = world.get::<Deposit>(on).map(|_| Task::Gather(on));
            assign(world, sender, units, gather.or(is_our_site.then_some(Task::Build(on)))?);
        }
        Order::Build { units, kind, at } => {
            let units = owned::<Worker>(world, sender, units);
            (!units.is_empty() && has_room(world, kind, at)).then_some(())?;
            pay(world, sender, kind)?;
            let building = kind.spawn(world, sender, at);
            _ = world.insert(building, Site(kind.cost(world).ticks));
            assign(world, sender, units, Task::Build(building));
        }
        Order::Train { building, kind } => {
            let trainer = world.get::<Trainer>(building)?;
            let can_train = trainer.kinds.contains(&kind) && trainer.queue.len() < MAX_QUEUE;
            (can_train && world.get(building) == Some(&sender)).then_some(())?;
            pay(world, sender, kind)?;
            world.get_mut::<Trainer>(building)?.queue.push(kind);
        }
    }
    Some(())
}

/// Those of `units` that are alive, belong to `owner` and have a `C`.
fn owned<C: Component>(world: &World, owner: Owner, mut units: Vec<Entity>) -> Vec<Entity> {
    units.retain(|&unit| world.get(unit) == Some(&owner) && world.get::<C>(unit).is_some());
    units
}

fn assign(world: &mut World, owner: Owner, units: Vec<Entity>, task: Task) {
    for worker in owned::<Worker>(world, owner, units) {
        _ = world.insert(worker, task);
    }
}

/// Gives each unit its own place in a square, so that few of their paths cross.
fn march(world: &mut World, mut units: Vec<Entity>, to: Vec2) {
    let place = |unit: &Entity| world.get::<Transform2d>(*unit).map_or(to, |at| at.position);
    let count = units.len();
    units.sort_by(|a, b| place(a).y.total_cmp(&place(b).y));
    for row in units.chunks_mut(side_of_square(count)) {
        row.sort_by(|a, b| place(a).x.total_cmp(&place(b).x));
    }
    for (unit, goal) in units.into_iter().zip(formation(to, count)) {
        _ = world.insert(unit, Task::March(goal));
        _ = world.remove::<Attacks>(unit);
    }
}

fn side_of_square(count: usize) -> usize {
    count.saturating_sub(1).isqrt() + 1
}

/// The places of a square formation, row by row.
pub(super) fn formation(centre: Vec2, count: usize) -> impl Iterator<Item = Vec2> {
    let side = side_of_square(count);
    (0..count).map(move |n| {
        let cell = Vec2::new((n % side) as f32, (n / side) as f32) - (side - 1) as f32 / 2.0;
        land::clamp(centre + cell * SPACING)
    })
}

/// Whether `kind` is a building, and one at this place would touch no other, and no tree or rock.
pub fn has_room(world: &World, kind: Kind, at: Vec2) -> bool {
    if !Kind::BUILDINGS.contains(&kind) || !at.is_finite() || land::clamp(at) != at {
        return false;
    }
    let radius = kind.radius(world);
    let mut deposits = world.singleton::<Land>().around(at, radius);
    let mut buildings = world.query_filtered::<(&Transform2d, &Body), Without<Legs>>();
    deposits.all(|deposit| world.get::<Deposit>(deposit).is_none_or(|it| it.left == 0))
        && buildings.all(|(other, body)| other.position.distance(at) > radius + body.radius + 0.5)
}

pub fn can_afford(world: &World, owner: Owner, kind: Kind) -> bool {
    let (player, cost) = (world.singleton::<Players>().get(owner), kind.cost(world));
    player.wood >= cost.wood && player.stone >= cost.stone
}

fn pay(world: &mut World, owner: Owner, kind: Kind) -> Option<()> {
    can_afford(world, owner, kind).then(|| {
        let cost = kind.cost(world);
        let player = world.singleton_mut::<Players>().get_mut(owner);
        player.wood -= cost.wood;
        player.stone -= cost.stone;
    })
}
