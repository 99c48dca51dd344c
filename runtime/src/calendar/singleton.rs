//! Makes [`WorldTime`] a singleton that follows the ticks by itself.

use super::{
    Calendar, GameDate, GameDateTime, GameTimeDuration, HoursTime, TimeFormat, TimeUnits, WorldTime,
};
use crate::data::{
    About, AsSingleton, Data, Declaration, Keeping, Saved, Singleton, checksum_by_hash,
};
use crate::world::{Beat, Driver, SlotId, World};

checksum_by_hash!(
    Calendar,
    GameDate,
    GameDateTime,
    GameTimeDuration,
    HoursTime,
    TimeFormat,
    TimeUnits,
    WorldTime
);

impl Singleton for WorldTime {}

impl Data for WorldTime {
    type DeclaredAs = AsSingleton;
    const ABOUT: About<Self> = About::singleton(
        Declaration::built_in("WorldTime"),
        Keeping::WHOLE.rewind(Self::rewind).saved(Self::CODEC),
    )
    .shared()
    .default(Some(Self::default))
    .behaviour(&Driver::new(advance));
}

fn advance(world: &mut World, slot: SlotId, beat: Beat) {
    match beat {
        Beat::FrameBegan => {
            let duration = world.time().frame_duration();
            world.filled::<WorldTime>(slot).advance_frame(duration);
        }
        Beat::TickBegan => {
            let step = world.time().step();
            world.filled::<WorldTime>(slot).advance_tick(step);
        }
        _ => {}
    }
}
