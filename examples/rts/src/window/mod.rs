//! The loop: it reads the mouse and the keys, runs a frame, and draws what it then finds in the world.

mod art;
mod camera;
mod controls;
mod hud;
mod paint;
mod scene;

use std::time::Duration;

use macroquad::prelude::{Conf, get_frame_time, next_frame};
use rts::game::Game;
use tickwork::netplay::{Session, SessionEvent};

use self::art::{Art, TEAM_NAMES};
use self::camera::Camera;
use self::controls::Controls;

pub fn open(game: Game, follows_prefabs: bool) {
    let window_title = "Timberline".to_owned();
    let conf = Conf { window_title, window_width: 1280, window_height: 720, ..Conf::default() };
    macroquad::Window::from_config(conf, play(game, follows_prefabs));
}

async fn play(mut game: Game, follows_prefabs: bool) {
    let art = Art::new(game.world());
    let mut camera = Camera::new(game.player());
    let mut controls = Controls::default();
    let name = |player: &u8| TEAM_NAMES[usize::from(*player)];
    loop {
        match follows_prefabs.then(|| game.app_mut().reload_prefabs()) {
            Some(Ok(Some(resumed))) => println!("{resumed}"),
            Some(Err(error)) => controls.tell(error.to_string()),
            Some(Ok(None)) | None => {}
        }
        camera.steer();
        controls.read(&mut game, &mut camera);
        if let Err(error) = game.run_frame(Duration::from_secs_f32(get_frame_time())) {
            controls.tell(error.to_string());
        }
        for event in game.session().into_iter().flat_map(Session::events) {
            controls.tell(match event {
                SessionEvent::Started => "The match is on".to_owned(),
                SessionEvent::Interrupted { player, .. } => format!("{} is silent", name(player)),
                SessionEvent::Left { player, .. } => format!("{} has left", name(player)),
                SessionEvent::Joined { player, .. } => format!("{} is back", name(player)),
                SessionEvent::Desync { .. } => "The machines no longer agree".to_owned(),
                SessionEvent::DesyncExplained => {
                    match game.session().and_then(Session::desync_report) {
                        Some(report) => report.to_string(),
                        None => continue,
                    }
                }
                _ => continue,
            });
        }
        scene::draw(game.world(), &art, &camera, &controls);
        hud::draw(&game, &art, &camera, &controls);
        next_frame().await;
    }
}
