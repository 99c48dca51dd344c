//! bevy's half: it runs one frame of tickwork in each of its own, and keeps a mirror of each entity.

#![expect(clippy::needless_pass_by_value, reason = "bevy's systems take parameters by value")]

use std::collections::HashMap;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_time::{Real, Time};
use bevy_transform::prelude::*;
use tickwork::prelude::{Input, RenderTransform};

use crate::changes::Changes;
use crate::game::{Control, Model};

/// Drives the [`Simulation`], which must be inserted with `insert_non_send`.
pub struct TickworkPlugin;

impl Plugin for TickworkPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<Controls>()
            .add_message::<Checkpoint>()
            .add_systems(Update, (use_checkpoints, run_frame).chain())
            .add_systems(PostUpdate, update_mirrors.before(TransformSystems::Propagate));
    }
}

/// The game. tickwork's app is not `Sync`, so it cannot be an ordinary resource.
pub struct Simulation(pub tickwork::App);

/// What the player holds down. With a window, fill it from bevy's `ButtonInput` in `PreUpdate`.
#[derive(Resource, Default)]
pub struct Controls {
    pub drive: f32,
    pub fire: bool,
}

#[derive(Message)]
pub enum Checkpoint {
    Take,
    /// Goes back to the last one taken, if there is one.
    Restore,
}

/// On each bevy entity that stands for one of tickwork's. To draw it, give it the mesh of its model
/// in a system with the filter `Changed<Mirror>`.
#[derive(Component, PartialEq)]
pub struct Mirror {
    pub of: tickwork::Entity,
    pub model: Model,
}

fn use_checkpoints(
    mut requests: MessageReader<Checkpoint>,
    mut simulation: NonSendMut<Simulation>,
    // A snapshot is not `Sync`, which a `Local` allows and a resource does not.
    mut checkpoint: Local<Option<tickwork::Snapshot>>,
) -> Result {
    for request in requests.read() {
        match (request, &*checkpoint) {
            (Checkpoint::Take, _) => *checkpoint = Some(simulation.0.snapshot()?),
            (Checkpoint::Restore, Some(snapshot)) => {
                simulation.0.restore(snapshot)?;
                // What follows is new play, and not a replay of the ticks that were undone.
                simulation.0.forget_future();
            }
            (Checkpoint::Restore, None) => {}
        }
    }
    Ok(())
}

/// It uses real time, because tickwork has its own pause, time scale and cap on long frames.
fn run_frame(
    mut simulation: NonSendMut<Simulation>,
    controls: Res<Controls>,
    time: Res<Time<Real>>,
) {
    let input = simulation.0.world_mut().singleton_mut::<Input<Control>>();
    input.set_axis(Control::Drive, controls.drive);
    input.set_held(Control::Fire, controls.fire);
    simulation.0.tick_fixed(time.delta());
}

fn update_mirrors(
    mut simulation: NonSendMut<Simulation>,
    mut ids: Local<HashMap<tickwork::Entity, Entity>>,
    mut mirrors: Query<(&mut Mirror, &mut Transform)>,
    mut commands: Commands,
) {
    let changes = simulation.0.world_mut().singleton_mut::<Changes>();
    for id in changes.removed.drain(..).filter_map(|entity| ids.remove(&entity)) {
        commands.entity(id).try_despawn();
    }
    for (of, model, drawn) in changes.drawn.drain(..) {
        let (mirror, transform) = (Mirror { of, model }, to_bevy(&drawn));
        if let Some((mut old_mirror, mut old_transform)) =
            ids.get(&of).and_then(|&id| mirrors.get_mut(id).ok())
        {
            old_mirror.set_if_neq(mirror);
            *old_transform = transform;
        } else {
            ids.insert(of, commands.spawn((mirror, transform)).id());
        }
    }
}

/// bevy has another version of glam, so the values go through mint's types.
fn to_bevy(drawn: &RenderTransform) -> Transform {
    Transform {
        translation: mint::Vector3::from(drawn.position).into(),
        rotation: mint::Quaternion::from(drawn.rotation).into(),
        scale: Vec3::splat(drawn.scale),
    }
}
