//! Slow motion and a pause menu. A scripted player presses the keys; each row is a quarter second.
//!
//! The ball's physics knows of neither: it runs in ticks, which come more slowly or not at all.

use tickwork::TimeError;
use tickwork::glam::Vec3;
use tickwork::prelude::*;

const FPS: u64 = 120;

#[derive(Clone, Copy)]
enum Key {
    SlowMotion,
    Escape,
}

/// The key pressed in this frame.
#[singleton]
#[derive(Default)]
struct Keyboard(Option<Key>);

#[derive(Component)]
struct Velocity(Vec3);

#[singleton]
struct Menu {
    blink: Timer,
    lit: bool,
}

impl Default for Menu {
    fn default() -> Self {
        // Game time stands still behind the menu, so its cursor blinks on unscaled time.
        Self { blink: Timer::repeating(0.25).unscaled(), lit: false }
    }
}

/// `ReadInput` goes on in a pause, so this can resume as well.
#[system(group = ReadInput)]
fn handle_keys(keyboard: &mut Keyboard, time: &mut EcsTime) -> Result<(), TimeError> {
    match keyboard.0.take() {
        Some(Key::Escape) => time.set_paused(!time.is_paused()),
        Some(Key::SlowMotion) if time.time_scale() < 1.0 => time.set_time_scale(1.0)?,
        Some(Key::SlowMotion) => time.set_time_scale(0.2)?,
        None => {}
    }
    Ok(())
}

#[system(group = FixedStep)]
fn bounce(transform: &mut LocalTransform, velocity: &mut Velocity, time: &EcsTime) {
    velocity.0.y -= 9.81 * time.delta();
    transform.position += velocity.0 * time.delta();
    if transform.position.y < 0.0 {
        velocity.0.y = velocity.0.y.abs();
    }
}

#[system(group = Update)]
fn blink(menu: &mut Menu, time: &EcsTime) {
    if time.is_paused() && menu.blink.tick(time).fired() {
        menu.lit = !menu.lit;
    }
}

#[system(group = LateUpdate)]
#[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "a column of text")]
fn draw(ball: &RenderTransform, menu: &Menu, time: &EcsTime) {
    if !time.frame_count().is_multiple_of(FPS / 4) {
        return;
    }
    let lane = format!("{}o", " ".repeat((ball.position.y * 4.0) as usize));
    let status = match (time.is_paused(), menu.lit) {
        (true, true) => "paused  > Resume".into(),
        (true, false) => "paused    Resume".into(),
        (false, _) => format!("×{}", time.time_scale()),
    };
    let seconds = time.unscaled_total().as_secs_f32();
    println!("{seconds:4.2} s  tick {:3}  |{lane:32}|  {status}", time.tick());
}

fn main() -> Result<(), BuildError> {
    let mut app = App::new()?;
    app.world_mut().spawn((LocalTransform::IDENTITY, Velocity(Vec3::Y * 12.0)));

    for frame in 0..5 * FPS {
        app.world_mut().singleton_mut::<Keyboard>().0 = match frame {
            30 | 360 => Some(Key::SlowMotion),
            150 | 270 => Some(Key::Escape),
            _ => None,
        };
        app.tick_fixed(1.0 / 120.0);
    }
    Ok(())
}
