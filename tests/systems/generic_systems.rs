//! Instances of generic systems: what they run on, their order, and how the builder selects them.

use tickwork::instantiate;
use tickwork::prelude::*;
use tickwork_tests::library::{self, Effect, expire};

use crate::{app, run};

macro_rules! effects {
    ($($name:ident)*) => {$(
        #[derive(Component, Clone, Debug, PartialEq)]
        struct $name(u32);

        impl Effect for $name {
            fn ticks_left(&mut self) -> &mut u32 {
                &mut self.0
            }
        }
    )*};
}

effects!(Burning Frozen);

fn order(app: &App) -> Vec<&'static str> {
    app.schedule().systems_in::<FixedStep>()
}

mod from_a_library {
    use super::*;

    #[system(group = FixedStep, after = expire)]
    fn report() {}

    instantiate!(expire::<Frozen>, after = thaw);
    instantiate!(library::expire::<super::Burning>);

    #[system(group = FixedStep, after = expire::<Burning>)]
    fn thaw() {}

    #[system(group = FixedStep, before = expire)]
    fn prepare() {}

    #[test]
    fn a_constraint_names_all_instances_or_one_and_another_system_can_run_between_them() {
        let expected = ["prepare", "expire<Burning>", "thaw", "expire<Frozen>", "report"];
        assert_eq!(order(&app(module_path!())), expected);
    }

    #[test]
    fn each_instance_keeps_the_private_filter_and_condition_of_the_library() {
        let mut app = app(module_path!());
        let [mortal, preserved] = [(); 2].map(|()| app.world_mut().spawn((Burning(2), Frozen(5))));
        library::preserve(app.world_mut(), preserved);
        run(&mut app, 3);
        let effects = |entity| (app.world().get(entity), app.world().get(entity));
        assert_eq!(effects(mortal), (None, Some(&Frozen(3))));
        assert_eq!(effects(preserved), (Some(&Burning(2)), Some(&Frozen(5))));
    }

    #[test]
    fn the_builder_takes_the_generic_system_for_all_of_its_instances() {
        let builder = || App::builder().only(module_path!()).headless();
        let without = builder().exclude::<expire>().build().unwrap();
        assert_eq!(order(&without), ["prepare", "thaw", "report"]);

        let error = builder().order::<report, expire>().build().unwrap_err().to_string();
        assert!(error.contains("the builder puts `report` before `expire`"), "{error}");

        let late = |time: &EcsTime| time.tick() > 3;
        let mut app = builder().run_if::<expire, _>(late).build().unwrap();
        let entity = app.world_mut().spawn((Burning(9), Frozen(9)));
        run(&mut app, 5);
        assert_eq!(
            (app.world().get(entity), app.world().get(entity)),
            (Some(&Burning(7)), Some(&Frozen(7)))
        );
    }
}

mod added_arguments {
    use super::*;

    struct Client;
    struct Server;
    struct Editor;

    #[singleton]
    #[derive(Default)]
    struct Log(Vec<String>);

    /// `T` is not even known to be a component.
    #[system(without = NoInterpolation, changed = T, tag = Client, run_if = is_odd, on_create = greet::<T>)]
    fn watch<T: std::fmt::Debug>(value: &T, log: &mut Log) {
        log.0.push(format!("{value:?}"));
    }

    fn greet<T>(world: &mut World) {
        world.singleton_mut::<Log>().0.push(format!("{} bytes", size_of::<T>()));
    }

    fn is_odd(time: &EcsTime) -> bool {
        time.tick() % 2 == 1
    }

    instantiate!(
        watch::<Burning>,
        name = watch_burning,
        group = FixedStep,
        with = Frozen,
        tag = Server,
        run_if = |time: &EcsTime| time.tick() > 1,
    );

    #[test]
    fn an_instance_adds_filters_conditions_and_a_group() {
        let mut app = app(module_path!());
        let world = app.world_mut();
        world.spawn(Burning(1));
        world.spawn((Burning(2), Frozen(0), NoInterpolation));
        let seen = world.spawn((Burning(3), Frozen(0)));
        for value in [4, 5, 6, 7, 6, 8, 9] {
            app.world_mut().insert(seen, Burning(value)).unwrap();
            run(&mut app, 1);
        }
        assert_eq!(app.world().singleton::<Log>().0, ["4 bytes", "Burning(6)", "Burning(9)"]);
    }

    #[test]
    fn it_has_the_tags_of_both() {
        let count = |builder: AppBuilder| {
            order(&builder.only(module_path!()).headless().build().unwrap()).len()
        };
        let [client, server, editor] = [(); 3].map(|()| App::builder());
        assert_eq!(
            [client.tag::<Client>(), server.tag::<Server>(), editor.tag::<Editor>()].map(count),
            [1, 1, 0]
        );
    }

    #[test]
    fn a_named_instance_can_be_run_by_hand() {
        let mut world = World::new();
        world.spawn((Burning(3), Frozen(0)));
        world.run::<watch_burning>();
        assert_eq!(world.singleton::<Log>().0, ["Burning(3)"]);
    }
}

mod filters {
    use tickwork::Or;

    use super::*;

    #[system(group = FixedStep, filter = Or<(With<A>, With<B>)>, without = C, added = LocalTransform)]
    #[allow(clippy::extra_unused_type_parameters, reason = "the filters use them")]
    fn grow<A, B, C>(transform: &mut LocalTransform) {
        transform.scale += 1.0;
    }

    instantiate!(grow::<Burning, Frozen, NoInterpolation>);

    #[test]
    fn each_kind_of_filter_can_name_a_generic_parameter() {
        let (mut app, at) = (app(module_path!()), LocalTransform::IDENTITY);
        let world = app.world_mut();
        let entities = [
            world.spawn(at),
            world.spawn((at, Burning(0))),
            world.spawn((at, Frozen(0))),
            world.spawn((at, Frozen(0), NoInterpolation)),
        ];
        run(&mut app, 2);
        let grown = entities.map(|it| app.world().get::<LocalTransform>(it).unwrap().scale > 1.5);
        assert_eq!(grown, [false, true, true, false]);
    }
}

mod no_instance {
    use super::*;

    #[system(group = FixedStep, after = second, before = first)]
    fn idle<T: Component>(_: &T) {}

    #[system(group = FixedStep)]
    fn first() {}

    #[system(group = FixedStep)]
    fn second() {}

    #[test]
    fn it_runs_nothing_and_the_schedule_says_so() {
        let mut app = app(module_path!());
        run(&mut app, 1);
        assert_eq!(order(&app), ["second", "first"], "like any system that is left out");
        let printed = app.schedule().to_string();
        let line = printed.lines().find(|line| line.contains("idle")).unwrap();
        assert!(line.ends_with("no instance; make one with `instantiate!`"), "{printed}");
        assert!(!printed.contains("expire"));
    }
}

mod twice {
    use super::*;

    #[system]
    fn count<T>() {}

    mod here {
        tickwork::instantiate!(super::count::<u8>);
    }

    mod there {
        tickwork::instantiate!(super::count::<u8>);
        tickwork::instantiate!(super::count::<u8>, name = again);
    }

    #[test]
    fn one_instance_in_two_modules_is_refused_unless_it_has_another_name() {
        let error = App::builder().only(module_path!()).build().unwrap_err().to_string();
        assert!(error.starts_with("`count<u8>` is instantiated twice, at "), "{error}");
        let app = app(concat!(module_path!(), "::there"));
        assert_eq!(app.schedule().systems_in::<Update>(), ["count<u8>", "again"]);
    }
}
