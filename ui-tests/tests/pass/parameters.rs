//! Every way of spelling a parameter.

use tickwork::prelude::*;

#[derive(Component)]
struct Health(u32);

#[derive(Component)]
struct Armour {
    plates: u32,
}

#[derive(Component)]
struct Player;

#[derive(Component)]
struct Slot<const N: u32>(u32);

/// Runs a system on a player with 1 health and 2 plates, and returns the health.
fn health_after<S: tickwork::IsSystem>(others: impl Bundle) -> u32 {
    let mut world = World::new();
    let player = world.spawn((Player, Health(1), Armour { plates: 2 }));
    _ = world.spawn(others);
    world.run::<S>();
    world.get::<Health>(player).unwrap().0
}

#[system(group = Update)]
fn mend(Health(health): &mut Health, &Armour { plates }: &Armour, _: &Player, _id: Entity) {
    *health += plates;
}

#[test]
fn a_parameter_can_be_any_pattern() {
    assert_eq!(health_after::<mend>(()), 3);
}

type Mine<'a> = &'a mut Health;
type Worn<'a> = Option<&'a Armour>;
type Others<'w, 'a> = Query<'w, &'a Health, Without<Player>>;
type Count = Local<u32>;

#[system(group = Update, with = Player)]
fn drain(mine: Mine, worn: Worn<'_>, others: &Others, count: &mut Count, _: &mut Commands) {
    **count += 1;
    let taken: u32 = others.iter().map(|health| health.0).sum();
    mine.0 += taken + worn.map_or(0, |armour| armour.plates) + **count;
}

#[test]
fn aliases_can_elide_their_lifetimes() {
    assert_eq!(health_after::<drain>(Health(10)), 14);
}

#[system(group = Update)]
fn swap(
    players: &mut Query<&mut Health, With<Player>>,
    others: &mut Query<(Entity, &mut Health, Option<&Armour>, Option<&Slot<0>>), Without<Player>>,
) {
    std::mem::swap(players.single_mut().unwrap(), others.single_mut().unwrap().1);
}

#[test]
fn filters_keep_two_writers_apart() {
    assert_eq!(health_after::<swap>(Health(7)), 7);
}

#[system(group = Update)]
fn count(
    _: &Slot<0>,
    _: &mut Slot<1>,
    _: Option<&Slot<2>>,
    _: Option<&mut Slot<3>>,
    _: Option<&Slot<4>>,
    _: Option<&Slot<5>>,
    _: Option<&Slot<6>>,
    _: Option<&Slot<7>>,
    _: Entity,
    _: &mut Local<&'static str>,
    _: &mut Local<u8>,
    _: &mut Commands,
    _: &Query<&Armour>,
    _: Option<&EcsTime>,
    last: &Slot<8>,
    players: &mut Query<&mut Health>,
) {
    players.single_mut().unwrap().0 = last.0;
}

#[test]
fn a_system_takes_sixteen_parameters() {
    assert_eq!(health_after::<count>((Slot::<0>(0), Slot::<1>(0), Slot::<8>(16))), 16);
}

#[system(group = Update)]
fn double(health: &mut Health) {
    struct Twice(u32);

    impl Twice {
        fn of(value: u32) -> Self {
            Self(2 * value)
        }
    }

    health.0 = Twice::of(health.0).0;
}

#[test]
fn a_self_in_the_body_need_not_mean_a_method() {
    assert_eq!(health_after::<double>(()), 2);
}

mod plain_names_in_a_query {
    use tickwork::prelude::*;

    #[derive(Component)]
    struct Health(u32);

    type Id = Entity;
    type Wounded = (Entity, &'static mut Health);
    type Borrowed<'a> = &'a Health;

    mod own {
        #[derive(tickwork::Component)]
        pub(super) struct Query<T>(pub(super) T);
    }

    #[system(group = Update)]
    fn heal(all: &mut Query<(Id, Wounded)>) {
        all.iter_mut().for_each(|(_, (_, health))| health.0 += 1);
    }

    #[system(group = Update, after = heal)]
    fn copy(own: &mut own::Query<Health>, all: &Query<Borrowed>) {
        own.0.0 = all.iter().map(|health| health.0).sum();
    }

    #[test]
    fn aliases_and_a_games_own_query_type_are_left_alone() {
        let mut app = crate::app(module_path!());
        let entity = app.world_mut().spawn((Health(1), own::Query(Health(0))));
        _ = app.tick_fixed(0.0);
        assert_eq!(app.world().get::<own::Query<Health>>(entity).unwrap().0.0, 2);
    }
}
