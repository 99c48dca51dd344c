//! Which part of the map is on the screen, and where on the screen the minimap is.

use macroquad::prelude::{
    KeyCode, get_frame_time, is_key_down, mouse_position, mouse_wheel, screen_height, screen_width,
};
use rts::rules::land;
use rts::rules::players::Owner;
use tickwork::glam::Vec2;

/// In pixels a second.
const SCROLL_SPEED: f32 = 900.0;
pub const MINIMAP_SIDE: f32 = 160.0;

pub struct Camera {
    pub centre: Vec2,
    /// Pixels in a tile.
    pub zoom: f32,
}

pub fn screen() -> Vec2 {
    Vec2::new(screen_width(), screen_height())
}

pub fn pointer() -> Vec2 {
    mouse_position().into()
}

/// The pixel at which the minimap shows a place.
pub fn on_minimap(at: Vec2) -> Vec2 {
    Vec2::new(14.0, screen_height() - MINIMAP_SIDE - 14.0) + at / land::SIZE as f32 * MINIMAP_SIDE
}

/// The place that a pixel stands for, if it is on the minimap.
pub fn from_minimap(pixel: Vec2) -> Option<Vec2> {
    let share = (pixel - on_minimap(Vec2::ZERO)) / MINIMAP_SIDE;
    (share.saturate() == share).then_some(share * land::SIZE as f32)
}

impl Camera {
    pub fn new(player: Option<Owner>) -> Self {
        Self { centre: player.map_or(land::CENTRE, |me| land::camp(me.0)), zoom: 24.0 }
    }

    pub fn to_pixel(&self, at: Vec2) -> Vec2 {
        (at - self.centre) * self.zoom + screen() / 2.0
    }

    pub fn to_map(&self, pixel: Vec2) -> Vec2 {
        (pixel - screen() / 2.0) / self.zoom + self.centre
    }

    /// Scrolls by the keys, and zooms by the wheel towards the pointer.
    pub fn steer(&mut self) {
        use KeyCode::{A, D, Down, Left, Right, S, Up, W};
        let held = |keys: [KeyCode; 2]| f32::from(keys.into_iter().any(is_key_down));
        let way = Vec2::new(held([Right, D]) - held([Left, A]), held([Down, S]) - held([Up, W]));
        let (anchor, (_, wheel)) = (self.to_map(pointer()), mouse_wheel());
        self.zoom = (self.zoom * 1.15_f32.powf(wheel.clamp(-1.0, 1.0))).clamp(10.0, 56.0);
        let scroll = way * SCROLL_SPEED * get_frame_time().min(0.1) / self.zoom;
        self.centre = land::clamp(self.centre + anchor - self.to_map(pointer()) + scroll);
    }
}
