//! Arrows, sparks and smoke. They are display entities, so the simulation never sees them.

use tickwork::glam::Vec2;
use tickwork::prelude::*;

use crate::rules::combat::{Attack, Died, Struck};
use crate::rules::pieces::Kind;

#[derive(Clone, Copy)]
pub enum Look {
    Blow(Attack),
    Smoke {
        radius: f32,
    },
    /// Shows where an order was given.
    Marker,
}

#[derive(Component)]
pub struct Effect {
    pub look: Look,
    pub path: [Vec2; 2],
    /// From 0 to 1.
    pub progress: f32,
}

impl Effect {
    pub fn new(look: Look, path: [Vec2; 2]) -> Self {
        Self { look, path, progress: 0.0 }
    }
}

#[system(group = Update)]
fn show(struck: &mut EventReader<Struck>, died: &mut EventReader<Died>, commands: &mut Commands) {
    for Struck { attack, path, .. } in struck.read() {
        commands.spawn_display(Effect::new(Look::Blow(attack), path));
    }
    for Died { kind, at, .. } in died.read() {
        let radius = if Kind::BUILDINGS.contains(&kind) { 3.0 } else { 0.6 };
        commands.spawn_display(Effect::new(Look::Smoke { radius }, [at, at - Vec2::Y * radius]));
    }
}

#[system(group = Update, before = show)]
fn fade(entity: Entity, effect: &mut Effect, time: &EcsTime, commands: &mut Commands) {
    let seconds = match effect.look {
        Look::Blow(Attack::Sword) => 0.2,
        Look::Blow(_) | Look::Marker => 0.45,
        Look::Smoke { .. } => 0.9,
    };
    effect.progress += time.delta() / seconds;
    if effect.progress >= 1.0 {
        commands.despawn(entity);
    }
}
