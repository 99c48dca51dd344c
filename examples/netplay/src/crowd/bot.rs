//! A player who walks and hops at random.

use std::mem;
use std::time::{Duration, Instant};

use tickwork::netplay::{Session, SessionEvent, Ticket};
use tickwork::prelude::*;

use super::game::{self, Step};
use crate::Result;

pub const TICKS_PER_SECOND: u32 = 60;
pub const FRAME: Duration = Duration::from_nanos(1_000_000_000 / TICKS_PER_SECOND as u64);

pub struct Bot {
    app: App,
    pub session: Session<Step>,
    pub has_started: bool,
    last_frame: Instant,
}

impl Bot {
    pub fn enter(server: &str, code: &str, players: u8, ticket: Ticket) -> Result<Self> {
        let mut app = game::new(players)?;
        let session = Session::builder().players(players).ticket(ticket);
        let session = session.open_room(&mut app, server, code)?;
        Ok(Self { app, session, has_started: false, last_frame: Instant::now() })
    }

    pub fn tick(&self) -> u64 {
        self.app.world().singleton::<EcsTime>().tick()
    }

    /// On average it hops twice a second, and moves its stick as often.
    pub fn run_frame(&mut self) -> Result<()> {
        let twice_a_second = || fastrand::u32(..TICKS_PER_SECOND) < 2;
        let input = self.app.world_mut().singleton_mut::<Input<Step>>();
        input.set_held(Step::Hop, twice_a_second());
        if twice_a_second() {
            input.set_axis(Step::Walk, 2.0 * fastrand::f32() - 1.0);
        }
        let now = Instant::now();
        self.session.tick_fixed(&mut self.app, now - mem::replace(&mut self.last_frame, now))?;
        for event in self.session.events() {
            match event {
                SessionEvent::Started => self.has_started = true,
                SessionEvent::Desync { .. } => return Err(format!("{event:?}").into()),
                _ => {}
            }
        }
        Ok(())
    }
}

/// Keeps a loop to a period, without making up for a long delay.
pub struct Pace {
    period: Duration,
    next: Instant,
}

impl Pace {
    pub fn new(period: Duration) -> Self {
        Self { period, next: Instant::now() }
    }

    pub fn wait(&mut self) {
        let now = Instant::now();
        self.next = (self.next + self.period).max(now.checked_sub(FRAME).unwrap_or(now));
        std::thread::sleep(self.next.saturating_duration_since(now));
    }
}
