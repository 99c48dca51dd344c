//! Rigid bodies in the game that every session plays, with the feature `physics`.

use serde::{Deserialize, Serialize};
use tickwork::glam::Vec2;
use tickwork::physics2d::{Body, Collider, ContactStarted, Impulse, Joint, JointKind};
use tickwork::prelude::*;

use super::Key;

#[singleton]
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Bumps(pub u32);

#[system(group = Startup)]
fn build_yard(commands: &mut Commands) {
    let walls = [(-3.0, 30.0), (-3.0, 0.0), (3.0, 0.0), (3.0, 30.0)].map(Vec2::from);
    commands.spawn(Collider::polyline(walls));
    let hook = commands.spawn((Transform2d::from_xy(0.0, 3.0), Body::Fixed));
    let rope = Joint::new(JointKind::Rope { length: 2.0 }).to(hook);
    commands.spawn((
        Transform2d::from_xy(2.0, 3.0),
        Body::Dynamic,
        Collider::ball(0.5),
        Impulse::default(),
        rope,
    ));
    for height in [0.5, 1.5] {
        commands.spawn((
            Transform2d::from_xy(0.0, height),
            Body::Dynamic,
            Collider::cuboid(0.5, 0.5),
            Impulse::default(),
        ));
    }
}

/// Each press of any player kicks every body.
#[system(group = FixedStep)]
fn kick(impulse: &mut Impulse, input: &Input<Key>) {
    for player in (0..8).filter(|&player| input.player(player).just_pressed(Key::Fire)) {
        impulse.add_at(Vec2::new(f32::from(player) / 4.0 - 0.9, 0.3), Vec2::Y * 0.2);
    }
}

#[system(group = Contacts)]
fn count_bumps(contacts: &mut EventReader<ContactStarted>, bumps: &mut Bumps) {
    contacts.read().for_each(|_| bumps.0 += 1);
}
