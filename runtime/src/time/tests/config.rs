use std::time::Duration;

use crate::time::{FixedConfig, TimeError};

#[test]
fn the_default_is_60_hz_with_cap_3_and_no_lock() {
    let config = FixedConfig::default();
    assert_eq!((config.hz(), config.max_substeps(), config.rate_lock()), (60.0, 3, None));
    assert_eq!(config.fixed_delta(), 1.0 / 60.0);
}

#[test]
fn a_rate_is_clamped_and_otherwise_reads_back_exactly() {
    let not_finite = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY].map(|hz| (hz, 60.0));
    let finite = [(-5.0, 10.0), (0.0, 10.0), (9.9, 10.0), (59.94, 59.94), (1e9, 240.0)];
    for (given, kept) in not_finite.into_iter().chain(finite) {
        assert_eq!((FixedConfig::clamp_hz(given), FixedConfig::from_hz(given).hz()), (kept, kept));
    }
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..2_000 {
        let hz = 10.0 + 230.0 * random.f32();
        assert_eq!(FixedConfig::from_hz(hz).hz(), hz);
    }
}

#[test]
fn a_step_may_be_from_a_millisecond_to_an_hour() {
    let (shortest, longest) = (Duration::from_millis(1), Duration::from_hours(1));
    assert_eq!(FixedConfig::from_step(shortest).unwrap().hz(), 1000.0);
    assert_eq!(FixedConfig::from_step(longest).unwrap().fixed_delta(), 3600.0);

    let nanosecond = Duration::from_nanos(1);
    for step in [Duration::ZERO, Duration::from_nanos(999_999), longest + nanosecond, Duration::MAX]
    {
        assert_eq!(FixedConfig::from_step(step), Err(TimeError::StepOutOfRange(step)));
    }
}

#[test]
fn a_cap_that_was_set_is_clamped_and_hard() {
    for (given, kept) in [(0, 1), (3, 3), (64, 64), (u32::MAX, 64)] {
        let mut config = FixedConfig::default().with_max_substeps(given);
        config.set_hz(240.0);
        assert_eq!((config.max_substeps(), config.cap_at(4.0)), (kept, kept));
    }
}

#[test]
fn the_default_cap_follows_rate_and_scale() {
    for (hz, scale, cap) in [
        (10.0, 1.0, 3),
        (60.0, 0.0, 3),
        (60.0, 0.5, 3),
        (60.0, 1.1, 6),
        (60.0, 4.0, 12),
        (60.001, 1.0, 4),
        (80.0, 1.0, 4),
        (144.0, 1.0, 8),
        (240.0, 1.0, 12),
        (240.0, 6.0, 64),
        (60.0, f64::MAX, 64),
    ] {
        assert_eq!(FixedConfig::from_hz(hz).cap_at(scale), cap, "{hz} Hz at scale {scale}");
    }
    assert_eq!(FixedConfig::from_step(Duration::from_millis(1)).unwrap().max_substeps(), 50);
}

#[test]
fn a_rate_lock_is_limited_or_off() {
    let on = FixedConfig::default().with_rate_lock(5, 0.1);
    assert_eq!(on.rate_lock(), Some((5, 0.1)));
    assert_eq!(on.with_rate_lock(5, 3.0).rate_lock(), Some((5, 0.15)));
    for (frames, deviation) in [(0, 0.1), (5, 0.0), (5, -0.1), (5, f32::NAN), (5, f32::INFINITY)] {
        assert_eq!(on.with_rate_lock(frames, deviation), FixedConfig::default());
    }
}
