//! Names that could collide with the generated code, or with the language.

mod raw {
    use tickwork::prelude::*;

    use crate::{Trace, trace};

    #[system(group = Update, after = r#move)]
    fn r#loop(r#type: &mut Trace) {
        r#type.0.push("loop");
    }

    #[system(group = Update)]
    fn r#move(r#type: &mut Trace) {
        r#type.0.push("move");
    }

    #[derive(Component)]
    struct Door {
        r#type: u8,
    }

    #[test]
    fn raw_identifiers_name_systems_and_fields() {
        assert_eq!(trace(module_path!()), ["move", "loop"]);
        let mut world = World::new();
        let door = world.spawn(Door { r#type: 3 });
        assert_eq!(world.get::<Door>(door).unwrap().r#type, 3);
    }
}

mod own_prelude {
    use tickwork::prelude::*;

    use crate::Trace;

    type Result = std::result::Result<(), &'static str>;

    #[derive(Component, Clone, PartialEq)]
    struct Option;

    #[derive(Event, Clone)]
    struct Some;

    #[singleton]
    #[derive(Default)]
    struct None;

    #[group(parent = Update)]
    struct Ok;

    #[derive(Bundle)]
    struct Vec(Option);

    fn drop(_: &mut World) {}

    #[system(group = Ok, changed = Option, run_if = || true, on_create = drop, tag = Vec)]
    fn vec(_: &Option, _: &None, _: &mut EventWriter<Some>, trace: &mut Trace) -> Result {
        trace.0.push("ran");
        if trace.0.len() > 1 { Err("twice") } else { Result::Ok(()) }
    }

    #[test]
    fn a_games_own_result_and_option_are_left_alone() {
        let mut app = crate::app(module_path!());
        _ = app.world_mut().spawn(Vec(Option));
        _ = app.tick_fixed(0.0);
        assert_eq!(app.world().singleton::<Trace>().0, ["ran"]);
    }
}

mod another_name {
    use tickwork::prelude::*;

    use crate::{Trace, trace};

    mod physics {
        pub(super) const NAME: &str = "physics";
    }

    #[system(group = Update, after = Stepping)]
    fn draw(trace: &mut Trace) {
        trace.0.push("draw");
    }

    #[system(group = Update, name = Stepping)]
    fn physics(trace: &mut Trace) {
        trace.0.push(physics::NAME);
    }

    #[test]
    fn name_ends_a_clash_with_a_module() {
        assert_eq!(trace(module_path!()), ["physics", "draw"]);
    }
}

mod private {
    mod level {
        use tickwork::prelude::*;

        #[singleton]
        #[derive(Default)]
        struct Secret;

        #[derive(Component)]
        struct Hidden;

        #[system(group = Update)]
        fn guard(_: &Secret, _: &Query<&Hidden>, trace: &mut crate::Trace) {
            trace.0.push("guard");
        }

        #[system(group = Update, after = guard)]
        pub(in super::super) fn open(trace: &mut crate::Trace) {
            trace.0.push("open");
        }
    }

    use level::open as opening;

    #[tickwork::system(group = tickwork::phase::Update, after = opening)]
    fn enter(trace: &mut crate::Trace) {
        trace.0.push("enter");
    }

    #[test]
    fn private_systems_with_private_parameters_run() {
        assert_eq!(crate::trace(module_path!()), ["guard", "open", "enter"]);
    }
}

mod deprecated {
    use tickwork::prelude::*;

    #[deprecated]
    #[derive(Component)]
    struct Fuel;

    #[deprecated]
    #[group(parent = Update)]
    struct Legacy;

    #[system(group = Update)]
    #[deprecated]
    #[expect(deprecated, reason = "old code uses old code")]
    fn burn(_: &Query<&Fuel>, trace: &mut crate::Trace) {
        trace.0.push("burn");
    }

    #[test]
    fn a_deprecated_item_does_not_warn_of_itself() {
        assert_eq!(crate::trace(module_path!()), ["burn"]);
    }
}
