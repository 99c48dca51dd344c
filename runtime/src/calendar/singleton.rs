//! Makes [`WorldTime`] a singleton that follows the ticks by itself.

use super::{
    Calendar, GameDate, GameDateTime, GameTimeDuration, HoursTime, TimeFormat, TimeUnits, WorldTime,
};
use crate::data::{
    AsSingleton, Data, Declaration, Descriptor, Saved, Singleton, StateVTable, checksum_by_hash,
};
use crate::data::{Value, describe_impls};
use crate::world::{FrameEvent, SlotId, World};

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
    const DESCRIPTOR: Descriptor<Self> = Descriptor::singleton(
        Declaration::built_in("WorldTime"),
        StateVTable::WHOLE.rewind(Self::rewind).saved(Self::CODEC).described(),
    )
    .shared()
    .default(Some(Self::default))
    .on_frame_event(advance);
}

describe_impls! {
    [] WorldTime: |time| Value::of_struct("WorldTime", [
        ("now", Value::by_debug(&time.now())),
        ("speed", Value::by_debug(&time.speed())),
    ]);
}

fn advance(world: &mut World, slot: SlotId, event: FrameEvent) {
    match event {
        FrameEvent::FrameBegan => {
            let duration = world.time().frame_duration();
            world.slot_mut::<WorldTime>(slot).advance_frame(duration);
        }
        FrameEvent::TickBegan => {
            let step = world.time().step();
            world.slot_mut::<WorldTime>(slot).advance_tick(step);
        }
        _ => {}
    }
}
