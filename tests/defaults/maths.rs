//! `tickwork::math`, against the standard library and exact values.

use tickwork::math;
use tickwork_tests::scratch::Scratch;

/// Each function of the module, with the method that it replaces.
macro_rules! pairs {
    ($float:ty: $($name:ident($($argument:ident),*))*) => {
        [$((
            stringify!($name),
            (|x, _y| { $(let $argument = _y;)* math::$name(x $(, $argument)*) }) as fn($float, $float) -> $float,
            (|x, _y| { $(let $argument = _y;)* x.$name($($argument),*) }) as fn($float, $float) -> $float,
        )),*]
    };
    ($float:ty) => {
        pairs!($float: sin() cos() tan() asin() acos() atan() atan2(y) sinh() cosh() tanh() asinh()
            acosh() atanh() exp() exp2() exp_m1() ln() ln_1p() log(y) log2() log10() powf(y) cbrt() hypot(y))
    };
}

#[test]
fn each_function_agrees_with_the_standard_librarys_but_for_the_last_bits() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        let (x, y) = (rng.f32() * 3.0 - 0.9, rng.f32() + 1.5);
        let narrow =
            pairs!(f32).map(|(name, ours, std)| (name, ours(x, y).into(), std(x, y).into(), 1e-5));
        let wide = pairs!(f64).map(|(name, ours, std)| {
            (name, ours(x.into(), y.into()), std(x.into(), y.into()), 1e-13)
        });
        for (name, ours, std, tolerance) in narrow.into_iter().chain(wide) {
            let is_close = (ours - std).abs() <= tolerance * f64::abs(std).max(1.0);
            assert!(
                is_close || (ours.is_nan() && std.is_nan()),
                "{name}({x}, {y}): {ours} and {std}"
            );
        }
    }
}

#[test]
fn whole_powers_and_the_pair_of_sine_and_cosine_are_exact_where_they_can_be() {
    assert_eq!([0, 1, 5, -2].map(|n| math::powi(2.0_f32, n)), [1.0, 2.0, 32.0, 0.25]);
    assert_eq!((math::powi(-3.0_f64, 3), math::powi(1.0_f64, i32::MIN)), (-27.0, 1.0));
    assert_eq!(math::sin_cos(0.0_f32), (0.0, 1.0));
}

#[test]
fn the_manuals_settings_for_clippy_name_each_method_that_has_a_replacement() {
    let settings = include_str!("../../docs/clippy.toml");
    for name in pairs!(f32).map(|(name, ..)| name).into_iter().chain(["powi", "sin_cos"]) {
        for float in ["f32", "f64"] {
            let line =
                format!(r#"path = "{float}::{name}", replacement = "tickwork::math::{name}""#);
            assert!(settings.contains(&line), "{line}");
        }
    }
}

#[test]
fn a_game_with_no_sessions_and_no_recordings_may_call_the_standard_sine_in_a_tick() {
    let scratch = Scratch::new("plain_maths", &[]).unwrap();
    let game =
        "#[tickwork::system(group = tickwork::phase::FixedStep)] fn bob() { _ = 1.0_f32.sin(); }";
    scratch.write("lib.rs", game).unwrap();
    let output = scratch.check().unwrap();
    assert_eq!(
        (output.status.success(), String::from_utf8_lossy(&output.stderr)),
        (true, "".into())
    );
}
