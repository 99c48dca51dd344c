//! Mutable state that a clone shares with its original, and that a restore would leave changed.

use std::any::type_name;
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

#[test]
fn shared_state_is_found_in_the_second_of_two_types_with_one_name() {
    trait Names {
        type Part;
    }
    struct First;
    struct Second;
    #[derive(Component, Clone, Default)]
    struct Both(<First as Names>::Part, <Second as Names>::Part);
    {
        #[derive(Checksum, Clone, Default)]
        struct Part(Vec<u32>);
        impl Names for First {
            type Part = Part;
        }
    }
    {
        #[derive(Checksum, Clone, Default)]
        struct Part(Arc<Mutex<u32>>);
        impl Names for Second {
            type Part = Part;
        }
    }
    let names = [type_name::<<First as Names>::Part>(), type_name::<<Second as Names>::Part>()];
    assert_eq!(names[0], names[1]);
    assert!(refusal(Both::default()).is_some_and(|error| error.contains("`Arc<Mutex<u32>>`")));
}

#[test]
fn shared_state_is_found_in_a_type_that_a_skipped_field_has_too() {
    #[derive(Component, Clone, Default)]
    struct Shop {
        #[checksum(skip)]
        _window: Shelf,
        stock: Shelf,
    }
    assert!(refusal(Shop::default()).is_some_and(|error| error.contains("RwLock<u32>")));
}
