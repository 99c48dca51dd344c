//! The game, which knows nothing of bevy: a tank drives along x, and fires shells along z.

use tickwork::glam::{Quat, Vec3};
use tickwork::prelude::*;

/// So few ticks in a second that the picture would jerk without interpolation.
const TICK_RATE: f32 = 16.0;
const TANK_SPEED: f32 = 16.0;
const SHELL_SPEED: f32 = 64.0;
const SHELL_RANGE: f32 = 32.0;

#[derive(Action, Clone, Copy)]
pub enum Control {
    Drive,
    Fire,
}

/// What to draw for an entity. It names a mesh, and holds no handle, so it can be saved.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Model {
    Tank,
    Turret,
    Shell,
    Rock,
}

#[derive(Component, Clone)]
struct Tank;

#[derive(Component, Clone)]
struct Shell;

pub fn builder() -> tickwork::AppBuilder {
    App::builder().singleton(FixedConfig::from_hz(TICK_RATE))
}

#[system(group = Startup)]
fn set_up(commands: &mut Commands) {
    let tank = commands.spawn((Tank, Model::Tank, LocalTransform::IDENTITY));
    commands.spawn_child(tank, (Model::Turret, LocalTransform::from_xyz(0.0, 1.0, 0.0)));
    let rock = LocalTransform::new(Vec3::new(5.0, 0.0, -5.0), Quat::from_rotation_y(0.5), 3.0);
    commands.spawn((Model::Rock, rock));
}

#[system(group = FixedStep, with = Tank)]
fn drive(at: &mut LocalTransform, input: &Input<Control>, time: &EcsTime, commands: &mut Commands) {
    at.position.x += input.axis(Control::Drive) * TANK_SPEED * time.delta();
    if input.just_pressed(Control::Fire) {
        commands.spawn((Shell, Model::Shell, *at));
    }
}

#[system(group = FixedStep, with = Shell, before = drive)]
fn fly(shell: Entity, at: &mut LocalTransform, time: &EcsTime, commands: &mut Commands) {
    at.position.z += SHELL_SPEED * time.delta();
    if at.position.z > SHELL_RANGE {
        commands.despawn(shell);
    }
}
