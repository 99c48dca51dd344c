//! The saved form is frozen. Postcard writes a struct as it does a tuple, so a tuple spells it out.

use std::fmt::Debug;
use std::hash::{Hash, Hasher};
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::time::{Delta, EcsTime, FixedConfig, FixedStepper, Simulated, Stopwatch, Timer};

pub(crate) fn load<T: DeserializeOwned>(parts: impl Serialize) -> Option<T> {
    postcard::from_bytes(&postcard::to_allocvec(&parts).unwrap()).ok()
}

/// The value is saved as these parts, comes back from them, and hashes alike on every platform.
#[track_caller]
pub(crate) fn assert_saved_as<T>(value: &T, parts: impl Serialize)
where
    T: Serialize + DeserializeOwned + PartialEq + Debug + Hash,
{
    assert_eq!(postcard::to_allocvec(value), postcard::to_allocvec(&parts));
    assert_eq!(load::<T>(parts).as_ref(), Some(value));
    value.hash(&mut FixedWidthOnly);
}

struct FixedWidthOnly;

impl Hasher for FixedWidthOnly {
    fn finish(&self) -> u64 {
        0
    }

    fn write(&mut self, _: &[u8]) {}

    // An `isize`, such as an enum's tag, comes here too.
    fn write_usize(&mut self, _: usize) {
        panic!("hashed an integer of the platform's width");
    }
}

pub(crate) const fn millis(count: u64) -> (u64, u64) {
    (count / 1_000, count % 1_000 * 1_000_000_000_000_000)
}

const UNSET: Option<u32> = None;
const NO_DRIFT: ((u64, u64), (u64, u64)) = (millis(0), millis(0));

#[test]
fn a_span_is_seconds_and_attoseconds() {
    assert_saved_as(&Delta::from(2.5), millis(2_500));
    assert_saved_as(&Delta::from(Duration::MAX), (u64::MAX, 999_999_999_000_000_000_u64));
    assert_saved_as(&Simulated { tick: 7, elapsed: 0.5.into() }, (7_u64, millis(500)));
    assert_eq!(load::<Delta>((0_u64, 1_000_000_000_000_000_000_u64)), None);
}

#[test]
fn a_config_is_clamped_or_refused_on_the_way_in() {
    let config = FixedConfig::from_hz(50.0);
    assert_saved_as(&config, (millis(20), UNSET, UNSET));
    let full = config.with_max_substeps(64).with_rate_lock(5, 0.15);
    assert_saved_as(&full, (millis(20), Some(64_u32), Some((5_u32, 0.15_f32))));

    assert_eq!(load((millis(20), Some(999_u32), Some((5_u32, 9.0_f32)))), Some(full));
    assert_eq!(load((millis(20), UNSET, Some((5_u32, f32::NAN)))), Some(config));
    for step in [0, 3_600_001] {
        assert_eq!(load::<FixedConfig>((millis(step), UNSET, UNSET)), None);
    }
}

#[test]
fn a_stepper_comes_back_whole_or_not_at_all() {
    let parts = |shortfall, locked| {
        let (config, simulated) = ((millis(20), UNSET, UNSET), (3_u64, millis(60)));
        let streak = (0_u32, 0_u32, locked);
        (config, simulated, millis(5), shortfall, streak, 1_u64, millis(40), NO_DRIFT, NO_DRIFT)
    };
    let mut stepper = FixedStepper::new(FixedConfig::from_hz(50.0));
    stepper.advance(Duration::from_millis(105));
    assert_saved_as(&stepper, parts(millis(0), false));
    assert_eq!(load::<FixedStepper>(parts(millis(1), false)), None);
    assert_eq!(load::<FixedStepper>(parts(millis(0), true)), None);
}

#[test]
fn a_timer_comes_back_whole_or_not_at_all() {
    let (mut timer, mut watch) = (Timer::repeating(2.0), Stopwatch::new().unscaled());
    timer.tick(&EcsTime::with_delta(0.5));
    watch.tick(&EcsTime::with_delta(0.5));
    assert_saved_as(&watch, (millis(500), true, false));

    let parts =
        |elapsed, finished| ((millis(elapsed), false, false), millis(2_000), true, finished);
    assert_saved_as(&timer, parts(500, false));
    assert_eq!(load::<Timer>(parts(2_001, false)), None);
    assert_eq!(load::<Timer>(parts(2_000, true)), None);
}
