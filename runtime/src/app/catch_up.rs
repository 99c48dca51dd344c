//! Runs ticks that the player has seen before, in another run of the game, and keeps their result.
//!
//! They count as [replays](crate::EcsTime::is_replay), and the frame phases get none of their events.
//! The display entities that they spawn are dropped, or a whole game's sparks and sounds would come
//! in one frame. Those that a change of state spawns stay, since they belong to that state.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use rustc_hash::FxHashSet;

use super::{App, Tool};
use crate::ecs::{Entity, FrameEvent, Realm, World};
use crate::game::input::TickInput;

/// While the app catches up: the display entities of ticks that stay.
#[derive(Default)]
struct Lasting(Option<FxHashSet<Entity>>);

impl Tool for Lasting {
    fn is_called(&self) -> bool {
        false
    }
}

/// The extension of a singleton that holds what has been loaded from files for the ticks to read.
pub(crate) struct Reload {
    /// Loads the files that have changed. It returns `None` if none has, and the message for a
    /// mistake, after which nothing has changed.
    pub(crate) load_changed: fn(&mut World) -> Result<Option<UndoReload>, String>,
    /// Says whether loading a file again takes what it held the last time, and not what the disk has.
    pub(crate) pin: fn(&mut World, bool),
}

/// Brings back what was loaded before. Until the files change again, a reload gives this message.
pub(crate) type UndoReload = Box<dyn FnOnce(&mut World, String)>;

impl App {
    /// Lets `work` load saves and call [`catch_up_tick`](Self::catch_up_tick).
    pub(crate) fn catch_up<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let (was_paused, scale) = (self.world.time().is_paused(), self.world.time().time_scale());
        let inboxes = self.world.set_frame_inboxes_aside();
        let unopened = self.world.subscribers.unopened.take();
        self.keep_display_entities();

        let outcome = catch_unwind(AssertUnwindSafe(|| work(self)));

        self.tools.get_or_default::<Lasting>().0 = None;
        self.world.put_slots_back(inboxes);
        self.world.subscribers.unopened = unopened;
        // A tick may have paused the game, and only a frame would have resumed it.
        self.world.time_mut().set_paused(was_paused);
        self.world.time_mut().set_time_scale(scale).expect("the clock had it");
        self.world.time_mut().forget_future();
        let result = outcome.unwrap_or_else(|panic| resume_unwind(panic));
        TickInput::carry_on(&mut self.world);
        self.guarded(|app| app.world.emit(FrameEvent::Replaced));
        result
    }

    pub(crate) fn catch_up_tick(&mut self, input: &TickInput) {
        self.world.time_mut().replay_next_tick();
        self.play_tick(input);
        self.drop_display_entities();
    }

    /// Runs the systems of a change of state, whose display entities outlast catching up.
    pub(super) fn with_lasting_display(&mut self, work: impl FnOnce(&mut Self)) {
        if self.tools.get::<Lasting>().is_none_or(|lasting| lasting.0.is_none()) {
            return work(self);
        }
        self.drop_display_entities();
        work(self);
        self.keep_display_entities();
    }

    fn keep_display_entities(&mut self) {
        self.tools.get_or_default::<Lasting>().0 =
            Some(self.world.display_entities_of_ticks().into_iter().collect());
    }

    fn drop_display_entities(&mut self) {
        let Some(Lasting(Some(lasting))) = self.tools.get() else { return };
        let mut brief = self.world.display_entities_of_ticks();
        brief.retain(|entity| !lasting.contains(entity));
        self.world.with_visible(Realm::Display, |world| {
            for entity in brief {
                // It may have gone with its parent already.
                _ = world.despawn(entity);
            }
        });
    }
}
