//! The `Local`s, inboxes and last seen values of systems that a later release has changed.

use serde::{Deserialize, Serialize};
use tickwork::prelude::*;
use tickwork::{AppBuilder, SaveError};

use crate::forge;

/// What the latest tick found in `wave` and in `cooldown`.
#[singleton(transient)]
#[derive(Default)]
struct Found([u32; 2]);

#[derive(Event, Clone, Serialize, Deserialize)]
struct Broken;

#[derive(Component, Clone, PartialEq, Serialize, Deserialize)]
struct Wall(u8);

#[system(group = FixedStep)]
fn waves(wave: &mut Local<u32>, cooldown: &mut Local<u32>) {
    (**wave, **cooldown) = (**wave + 1, **cooldown + 10);
}

#[system(group = FixedStep, every = 9)]
fn rubble(_broken: &mut EventReader<Broken>, _piles: &mut Local<u32>) {}

#[system(group = FixedStep, changed = Wall)]
fn crack(_: Entity) {}

#[system(group = FixedStep)]
fn spread<C: Component>(_: &Query<&C>, _reach: &mut Local<u32>) {}

tickwork::instantiate!(spread::<Wall>);

mod reordered {
    use tickwork::prelude::*;

    use super::Found;

    #[derive(tickwork::SystemParam)]
    pub struct Timers<'a> {
        cooldown: &'a mut Local<u32>,
    }

    #[system(group = FixedStep)]
    pub fn waves(_new: &mut Local<u32>, timers: Timers, wave: &mut Local<u32>, found: &mut Found) {
        let Timers { cooldown } = timers;
        found.0 = [**wave, **cooldown];
    }
}

mod renamed {
    use tickwork::prelude::*;

    use super::{Broken, Found, Wall};

    #[system(group = FixedStep)]
    pub fn waves(pause: &mut Local<u32>, wave: &mut Local<u32>, found: &mut Found) {
        found.0 = [**wave, **pause];
    }

    #[system(group = FixedStep, every = 9)]
    pub fn debris(_broken: &mut EventReader<Broken>, _piles: &mut Local<u32>) {}

    #[system(group = FixedStep, changed = Wall)]
    pub fn split(_: Entity) {}
}

mod reworked {
    use serde::{Deserialize, Serialize};
    use tickwork::prelude::*;

    #[derive(Clone, Hash, Serialize, Deserialize)]
    pub struct Piles(u32);

    impl Default for Piles {
        fn default() -> Self {
            Self(3)
        }
    }

    #[system(group = FixedStep)]
    pub fn waves() {}

    #[system(group = FixedStep)]
    pub fn debris(_piles: &mut Local<Piles>) {}
}

fn builder<L: tickwork::SystemList>() -> AppBuilder {
    App::builder().systems::<L>().loadable::<Wall>()
}

fn three_waves() -> Vec<u8> {
    let mut app = builder::<waves>().build().unwrap();
    app.step(3);
    app.save().unwrap()
}

fn found(builder: AppBuilder, save: &[u8]) -> Result<[u32; 2], SaveError> {
    let mut app = builder.build().unwrap();
    app.load(save)?;
    app.step(1);
    Ok(app.world_mut().singleton_mut::<Found>().0)
}

#[test]
fn each_local_gets_its_own_value_wherever_its_parameter_has_moved() {
    assert_eq!(found(builder::<reordered::waves>(), &three_waves()), Ok([3, 30]));
}

#[test]
fn a_local_that_has_gone_is_refused_until_it_is_renamed_or_discarded() {
    let (later, save) = (builder::<renamed::waves>, three_waves());
    assert_eq!(
        found(later(), &save).unwrap_err().to_string(),
        "the save holds the `Local` `cooldown` of `waves`, which takes none of that name; on the \
         builder, call `rename_saved(\"waves.cooldown\", \"waves.new_name\")` if it has another \
         name now, or `discard_saved(\"waves.cooldown\")` if the game has dropped it"
    );
    assert_eq!(found(later().rename_saved("waves.cooldown", "waves.pause"), &save), Ok([3, 30]));
    assert_eq!(found(later().discard_saved("waves.cooldown"), &save), Ok([3, 0]));
    assert!(found(later().discard_saved("rubble.cooldown"), &save).is_err());

    let without = || builder::<reworked::waves>().discard_saved("waves.cooldown");
    assert!(found(without(), &save).is_err());
    assert!(found(without().discard_saved("waves.wave"), &save).is_ok());
}

#[test]
fn the_locals_of_format_1_go_by_position() {
    let save = forge::with_slot(1, "waves", "Local", &forge::natural(7));
    assert_eq!(found(builder::<renamed::waves>(), &save), Ok([0, 7]));
}

#[test]
fn an_instance_of_a_generic_system_saves_the_names_of_its_locals() {
    let save = builder::<spread>().build().unwrap().save().unwrap();
    let names = [&[forge::LIST, 8, 5], &b"reach"[..], &[forge::END]].concat();
    assert!(save.windows(names.len()).any(|bytes| bytes == names));
}

#[test]
fn a_renamed_system_needs_a_migration_only_if_its_state_holds_something() {
    let save_after = |change: fn(&mut App)| {
        let mut app = builder::<(rubble, crack)>().build().unwrap();
        change(&mut app);
        app.save().unwrap()
    };
    let later = builder::<(renamed::debris, renamed::split)>;
    assert!(found(later(), &save_after(|app| app.step(20))).is_ok());

    let unread = save_after(|app| app.world_mut().send(Broken));
    let seen = save_after(|app| {
        app.world_mut().spawn(Wall(0));
        app.step(20);
    });
    for (save, state) in
        [(unread, "EventReader<Broken> of rubble"), (seen, "Changed<Wall> of crack")]
    {
        assert_eq!(found(later(), &save), Err(SaveError::Unknown(state.into())));
        let migrated = later().rename_saved("rubble", "debris").rename_saved("crack", "split");
        assert!(found(migrated, &save).is_ok());
    }
}

#[test]
fn a_local_of_zero_is_not_dropped_where_a_new_one_would_start_at_three() {
    let save = builder::<rubble>().build().unwrap().save().unwrap();
    let refusal = Err(SaveError::Unknown("Local of rubble".into()));
    assert_eq!(found(builder::<reworked::debris>(), &save), refusal);
}
