use std::time::Duration;

use crate::time::Delta;

#[test]
fn floats_convert_to_the_nearest_attosecond() {
    // The exact values are 0.100000001490116119384…, 0.100000000000000005551… and 2⁻⁶⁰ = 0.867e-18.
    assert_eq!(Delta::from(0.1_f32).attos(), 100_000_001_490_116_119);
    assert_eq!(Delta::from(0.1_f64).attos(), 100_000_000_000_000_006);
    assert_eq!(Delta::from(0.5_f64.powi(60)).attos(), 1);
    assert_eq!(Delta::from(0.5_f64.powi(61)).attos(), 0);
    assert_eq!(Delta::from(2_f64.powi(60)), Duration::from_secs(1 << 60).into());
}

#[test]
fn floats_convert_as_their_decimal_expansion_says() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2_000 {
        let seconds = random.f64() * 10_f64.powi(random.i32(-20..19));
        let tenths: u128 = format!("{seconds:.19}").replace('.', "").parse().unwrap();
        assert!((Delta::from(seconds).attos() * 10).abs_diff(tenths) <= 5, "{seconds}");
    }
}

#[test]
fn nonsense_counts_as_zero_and_excess_saturates() {
    for seconds in [-1.0, -0.0, f64::NAN, f64::NEG_INFINITY, 5e-324, 1e-300] {
        assert_eq!(Delta::from(seconds), Delta::ZERO, "{seconds}");
    }
    let most = Delta::from(Duration::MAX);
    for huge in [
        f64::INFINITY.into(),
        f64::MAX.into(),
        f32::MAX.into(),
        most.plus(most),
        most.times(u32::MAX),
    ] {
        assert_eq!(Duration::from(huge), Duration::MAX);
    }
    for factor in [1.0, 1.5, 1e9, 1e300] {
        assert_eq!(most.scaled(factor), most);
    }
    assert_eq!(most.scaled(0.5).attos(), most.attos() / 2);
}

#[test]
fn a_step_is_rounded_up() {
    assert_eq!(Delta::period_of(60.0).attos(), 16_666_666_666_666_667);
    assert_eq!(Delta::period_of(30.0).attos(), 33_333_333_333_333_334);
    assert_eq!(Delta::period_of(12.5).attos(), 80_000_000_000_000_000);
}

#[test]
fn rescaling_between_the_longest_steps_is_exact() {
    let minutes = |count| Delta::from(Duration::from_mins(count));
    assert_eq!(minutes(45).rescaled(minutes(60), minutes(40)), minutes(30));
    assert_eq!(minutes(130).rescaled(minutes(40), minutes(60)), minutes(195));
    assert_eq!(Delta::from_attos(1).rescaled(minutes(60), minutes(1)).attos(), 1);
}

#[test]
fn debug_shows_exact_seconds() {
    assert_eq!(format!("{:?}", [0.0, 0.25, 100.0].map(Delta::from)), "[0s, 0.25s, 100s]");
}
