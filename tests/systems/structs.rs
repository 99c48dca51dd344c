//! A struct of parameters acts as its fields would.

use serde::{Deserialize, Serialize};
use tickwork::glam::Vec3;
use tickwork::prelude::*;
use tickwork::{SystemParam, instantiate};

use crate::{app, run};

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Health(u32);

#[derive(Component, Clone, Serialize, Deserialize)]
struct Armour(u32);

#[derive(Component, Clone, Serialize, Deserialize)]
struct Poison(u32);

mod rows {
    use super::*;

    #[derive(SystemParam)]
    struct Defence<'a>(Option<&'a Armour>, &'a EcsTime);

    #[derive(SystemParam)]
    struct Victim<'a> {
        defence: Defence<'a>,
        health: &'a mut Health,
        transform: &'a mut LocalTransform,
    }

    /// A parameter on each side of the struct, whose columns must not be mixed up with its fields'.
    #[system(group = FixedStep, parallel)]
    fn sting(entity: Entity, victim: Victim, poison: &Poison, commands: &mut ParallelCommands) {
        let Victim { defence: Defence(armour, time), health, transform } = victim;
        health.0 -= poison.0 - armour.map_or(0, |armour| armour.0);
        transform.position.x = f32::from(u8::try_from(time.tick()).unwrap());
        if health.0 == 0 {
            commands.despawn(entity);
        }
    }

    #[test]
    fn nested_structs_of_components_run_once_for_each_entity_on_threads_too() {
        let mut app = App::builder().only(module_path!()).build().unwrap();
        let (world, at) = (app.world_mut(), LocalTransform::IDENTITY);
        let bare: Vec<_> =
            (0..5000).map(|n| world.spawn((Health(10 + n), Poison(5), at))).collect();
        let armoured = world.spawn((Health(10), Poison(5), Armour(3), at));
        run(&mut app, 2);
        let world = app.world();
        for (n, entity) in (0..).zip(bare) {
            assert_eq!(world.get::<Health>(entity).map(|it| it.0), (n > 0).then_some(n));
        }
        assert_eq!(world.get(armoured), Some(&Health(6)));
        assert_eq!(world.get::<PrevTransform>(armoured).unwrap().position, Vec3::X);
        assert!(app.schedule().to_string().contains("writes Health, LocalTransform"));
    }
}

mod shared {
    use super::*;

    mod library {
        use super::*;

        #[derive(Event, Clone, Serialize, Deserialize)]
        pub struct Spawned(pub u32);

        #[derive(Default, Clone, Hash, Serialize, Deserialize)]
        struct Serial(u32);

        /// Its state is of a type that its users cannot name.
        #[derive(SystemParam)]
        pub struct Spawner<'a> {
            serial: &'a mut Local<Serial>,
            commands: &'a mut Commands<'a>,
            spawned: &'a mut EventWriter<Spawned>,
        }

        impl Spawner<'_> {
            pub fn spawn(&mut self) {
                self.serial.0 += 1;
                self.commands.spawn(Health(self.serial.0));
                self.spawned.send(Spawned(self.serial.0));
            }
        }
    }

    #[derive(SystemParam)]
    struct Census<'a, T: Component> {
        all: &'a Query<'a, &'static T>,
        spawned: &'a mut EventReader<library::Spawned>,
    }

    #[singleton]
    #[derive(Default, Clone, Serialize, Deserialize)]
    struct Seen(Vec<(usize, u32)>);

    #[system(group = FixedStep)]
    fn breed(mut spawner: library::Spawner) {
        spawner.spawn();
    }

    #[system(group = FixedStep, after = breed)]
    #[allow(clippy::needless_pass_by_value, reason = "a struct of parameters is taken by value")]
    fn count<T: Component>(census: Census<T>, seen: &mut Seen) {
        seen.0.extend(census.spawned.read().map(|it| (census.all.iter().count(), it.0)));
    }

    instantiate!(count::<Health>);

    #[test]
    fn its_commands_events_and_locals_work_and_are_saved() {
        let (mut saved, mut loaded) = (app(module_path!()), app(module_path!()));
        run(&mut saved, 2);
        loaded.load(&saved.save().unwrap()).unwrap();
        run(&mut loaded, 1);
        assert_eq!(loaded.world().singleton::<Seen>().0, [(1, 1), (2, 2), (3, 3)]);
    }
}

mod aliasing {
    use super::*;

    #[derive(Component)]
    struct Pool<T>(T);

    #[derive(SystemParam)]
    struct Writer<'a>(&'a mut Pool<u8>);

    #[system(group = Update)]
    #[allow(clippy::needless_pass_by_value, reason = "a struct of parameters is taken by value")]
    fn copy(to: Writer, from: &Pool<u8>) {
        to.0.0 = from.0;
    }

    #[test]
    fn an_alias_that_the_compiler_cannot_see_is_refused_inside_a_struct_too() {
        let error = App::builder().only(module_path!()).build().unwrap_err().to_string();
        assert!(error.contains("takes `Pool<u8>` as `&mut` and again"), "{error}");
    }
}
