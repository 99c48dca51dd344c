//! Makes [`WorldTime`] a singleton that follows the ticks by itself.

use super::unreported::{Reader, keep_for};
use super::{
    Calendar, GameDate, GameDateTime, GameTimeDuration, HoursTime, TimeFormat, TimeUnits, WorldTime,
};
use crate::ecs::{
    AsSingleton, Data, Declaration, Descriptor, FrameEvent, RunKind, Saved, Singleton, SlotId,
    StateVTable, Value, World, checksum_by_hash, describe_impls,
};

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
    .on_frame_event(advance)
    .set_run(|world, slot, run| world.slot_mut::<Self>(slot).unreported.reader = Reader::Tick(run));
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
            let this: &mut WorldTime = world.slot_mut(slot);
            this.advance_frame(duration);
            (this.unreported.reader, this.simulated) = (Reader::Frame, None);
        }
        FrameEvent::TickBegan => begin_tick(world, slot),
        FrameEvent::TickEnded => {
            let tick = world.time().tick();
            let this: &mut WorldTime = world.slot_mut(slot);
            this.unreported.slow.retain(|(rhythm, _)| !rhythm.is_due(tick));
            (this.unreported.reader, this.simulated) = (Reader::Host, None);
        }
        FrameEvent::TicksEnded => {
            let unreported = &mut world.slot_mut::<WorldTime>(slot).unreported;
            unreported.end_frames_ticks();
            unreported.reader = Reader::Frame;
        }
        FrameEvent::FrameEnded => {
            world.slot_mut::<WorldTime>(slot).unreported.reader = Reader::Host;
        }
        FrameEvent::StateChangeBegan => {
            world.slot_mut::<WorldTime>(slot).simulated = Some(world.time().elapsed());
        }
        FrameEvent::StateChangeEnded => world.slot_mut::<WorldTime>(slot).simulated = None,
        _ => {}
    }
}

fn begin_tick(world: &mut World, slot: SlotId) {
    let time = world.time();
    let (step, elapsed, is_replay) = (time.step(), time.elapsed(), time.is_replay());
    let this: &mut WorldTime = world.slot_mut(slot);
    this.advance_tick(step);
    (this.unreported.reader, this.simulated) = (Reader::Tick(RunKind::EachTick), Some(elapsed));
    let Some(span) = this.span_with_new_hour() else { return };
    if !is_replay {
        this.unreported.keep_for_frames(span);
    }
    let mut waiting = std::mem::take(&mut this.unreported.slow);
    world.paced.rhythms::<WorldTime>().for_each(|rhythm| keep_for(&mut waiting, rhythm, span));
    world.slot_mut::<WorldTime>(slot).unreported.slow = waiting;
}
