//! Mutable state that a clone shares with its original, and that a restore would leave changed.

use std::sync::atomic::AtomicU32;
use std::sync::{Arc, Mutex, RwLock};

use tickwork::prelude::*;

#[derive(Checksum, Clone, Default)]
struct Shelf(Vec<Arc<RwLock<u32>>>);

#[derive(Checksum, Default)]
struct Till(Mutex<u32>);

static VISITS: AtomicU32 = AtomicU32::new(0);

#[derive(Component, Clone, Default)]
struct Direct(Arc<Mutex<u32>>);

#[derive(Component, Clone, Default)]
struct Nested(Option<Box<Shelf>>);

#[derive(Component, Clone, Default)]
struct BehindADerivedType(Arc<Till>);

#[derive(Component, Clone)]
struct Borrowed(&'static AtomicU32);

#[derive(Component, Clone, Default)]
struct Harmless {
    mesh: Arc<Vec<f32>>,
    #[checksum(skip)]
    _statistics: Arc<Mutex<u32>>,
}

#[system(group = FixedStep)]
fn tally(_: &mut Local<Arc<AtomicU32>>) {}

fn refusal(component: impl Component) -> Option<String> {
    let mut app = App::builder().systems::<()>().build().unwrap();
    app.world_mut().spawn(component);
    assert_eq!(app.check_snapshot().err(), app.snapshot().err());
    app.snapshot().err().map(|error| error.to_string())
}

#[test]
fn a_snapshot_refuses_shared_mutable_state_at_any_depth_and_names_it() {
    for (error, part) in [
        (refusal(Direct::default()), "`Arc<Mutex<u32>>`"),
        (refusal(Nested::default()), "`Vec<Arc<RwLock<u32>>>`"),
        (refusal(BehindADerivedType::default()), "`Mutex<u32>`"),
        (refusal(Borrowed(&VISITS)), "`&Atomic"),
    ] {
        assert!(error.as_ref().is_some_and(|error| error.contains(part)), "{part}: {error:?}");
    }
    let app = App::builder().systems::<tally>().build().unwrap();
    assert!(app.snapshot().unwrap_err().to_string().contains("of tally"));
}

#[test]
fn shared_data_that_cannot_change_or_that_no_result_depends_on_is_allowed() {
    assert_eq!(refusal(Harmless::default()), None);
}
