//! Damaged and forged files are refused with their cause, and the world stays as it was.

use serde::{Deserialize, Serialize};
use tickwork::SaveError;
use tickwork::prelude::*;

use crate::fixture::FILE;
use crate::forge::{self, END, LIST, SOME, UNIT, entity, list, natural, numbers, record, seal};
use crate::{harbour, trial};

#[derive(Component, Serialize, Deserialize)]
struct Chain(Option<Box<Chain>>);

#[derive(Component, Serialize, Deserialize)]
struct Nothings(Vec<()>);

#[derive(Component, Serialize, Deserialize)]
struct Shelves(Vec<Option<[[u64; 32]; 32]>>);

#[track_caller]
fn refusal(file: &[u8]) -> SaveError {
    let mut app = harbour::builder().save_limit(1 << 22).discard_saved("Wreck").build().unwrap();
    app.step(5);
    let before = app.save().unwrap();
    let error = app.load(file).unwrap_err();
    assert_eq!(app.save().unwrap(), before);
    error
}

#[track_caller]
fn assert_refused(file: &[u8], message: &str) {
    assert_eq!(refusal(file).to_string(), message);
}

#[track_caller]
fn assert_corrupt(file: &[u8], cause: &str) {
    assert_eq!(refusal(file), SaveError::Corrupt(cause.to_owned()));
}

#[test]
fn a_file_cut_anywhere_is_truncated() {
    let mut app = harbour::app();
    for len in 0..FILE.len() {
        assert!(matches!(app.load(&FILE[..len]), Err(SaveError::Truncated { .. })), "{len}");
    }
    let message = format!("the save is cut short: it has 100 bytes, and needs {}", FILE.len());
    assert_refused(&FILE[..100], &message);
}

#[test]
fn a_body_cut_anywhere_is_refused_even_under_the_right_header() {
    let mut app = harbour::app();
    for len in 24..FILE.len() {
        assert!(matches!(app.load(&seal(&FILE[24..len])), Err(SaveError::Corrupt(_))), "{len}");
    }
}

#[test]
fn any_flipped_bit_is_noticed_or_makes_no_difference() {
    let (mut app, mut file) = (harbour::app(), FILE.to_vec());
    // These turn the format's number into that of an earlier one, which is read by the same rules.
    let harmless = [64, 65];
    for bit in harmless {
        let mut older = FILE.to_vec();
        older[bit / 8] ^= 1 << (bit % 8);
        app.load(&older).unwrap();
        assert_eq!(app.save().unwrap(), FILE);
    }
    for bit in (0..file.len() * 8).filter(|bit| !harmless.contains(bit)) {
        file[bit / 8] ^= 1 << (bit % 8);
        assert!(app.load(&file).is_err(), "{bit}");
        file[bit / 8] ^= 1 << (bit % 8);
    }
    file[500] ^= 1;
    assert_corrupt(&file, "its checksum does not match its contents");
}

#[test]
fn a_header_tells_another_file_a_newer_one_and_an_oversized_one() {
    assert_eq!(refusal(b"{}"), SaveError::NotASave);
    assert_eq!(refusal(&[&FILE[..8], &[4, 0, 0, 0]].concat()), SaveError::NewerFormat(4));
    assert_refused(
        &[&FILE[..12], &(1_u64 << 40).to_le_bytes(), &FILE[20..]].concat(),
        "the save is too large: it has 1099511627776 bytes, and the `save_limit` is 4194304",
    );
    let longer = [FILE, &[0]].concat();
    assert_corrupt(&longer, &format!("it goes on after its {} bytes", FILE.len()));
    assert_corrupt(&seal(&longer[24..]), "it goes on after its last value");
}

#[test]
fn ids_must_each_be_alive_or_unused_exactly_once() {
    // No types; then the places, the free ids, the retired places, the tables; and no slots.
    let file = |world: &[u64]| seal(&[vec![0], numbers(world), vec![0]].concat());
    harbour::app().load(&file(&[2, 1, 0, 2, 0, 1, 1, 1, 1, 0])).unwrap();
    for (world, cause) in [
        (&[2, 0, 0, 1, 2, 1, 1, 1, 2, 0][..], "the id 1 is used twice"),
        (&[2, 1, 1, 2, 0, 1, 1, 1, 1, 0], "the id 1 is used twice"),
        (&[2, 2, 0, 2, 0, 3, 0, 0], "the id 0 is used twice"),
        (&[1, 0, 1, 0, 1, 1, 0, 1, 0], "the id 0 is used twice"),
        (&[2, 0, 0, 1, 1, 1, 1, 0], "the id 0 is neither alive nor unused"),
        (&[1, 0, 0, 1, 1, 1 << 31, 1, 0], "the id 2147483648 was never given out"),
        (&[1, 0, 0, 1, 1, 1 << 32, 1, 0], "a number is out of range"),
        (&[1, 0, 0, 1, 1, 0, 0, 0], "the id 0 has generation 0"),
        (&[1 << 25, 0, 0, 1, 1, (1 << 25) - 1, 1, 0], "it announces more than it holds"),
        (&[1, 0, 0, 1, 1 << 30, 0, 1, 0], "it announces more than it holds"),
        (&[0, 0, 0, 1, 0, 0], "a table has no rows"),
    ] {
        assert_corrupt(&file(world), cause);
    }
}

#[test]
fn a_retired_place_stays_retired() {
    let mut app = harbour::app();
    app.load(&seal(&numbers(&[0, 1, 1, 0, u32::MAX.into(), 0, 0, 0]))).unwrap();
    let last = app.world_mut().spawn(NoInterpolation);
    app.world_mut().despawn(last).unwrap();
    app.load(&app.save().unwrap()).unwrap();
    assert_eq!(app.world_mut().spawn(NoInterpolation).to_bits(), 1 << 32 | 1);
}

#[test]
fn a_type_cannot_come_twice() {
    let barrel = [forge::name("Barrel"), vec![1]].concat();
    let listed_twice = [vec![2], barrel.clone(), barrel.clone(), vec![0; 5]].concat();
    assert_corrupt(&seal(&listed_twice), "it holds `Barrel` twice");

    let two_columns = [vec![1], barrel, vec![1, 0, 0, 1, 1, 0, 1, 2, 0, 129, 0, 129, 0]].concat();
    let cause = "a table's types are repeated, out of order or not in the list";
    assert_corrupt(&seal(&two_columns), cause);

    let local = [forge::name("jettison"), forge::name("Local"), vec![0, 1, 129]].concat();
    let two_slots = [vec![0, 0, 0, 0, 0, 2], local.clone(), local].concat();
    assert_corrupt(&seal(&two_slots), "it holds `Local of jettison` twice");
}

#[test]
fn a_hierarchy_must_be_a_forest_of_living_entities() {
    let file = |links: &[(u64, u64)]| {
        let links =
            links.iter().map(|&(child, parent)| list(&[entity(child, 1), entity(parent, 1)]));
        forge::with_slot(4, "", "Hierarchy", &list(&links.collect::<Vec<_>>()))
    };
    harbour::app().load(&file(&[(0, 1), (1, 2), (3, 2)])).unwrap();
    for (links, cause) in [
        (&[(0, 0)][..], "an entity is its own ancestor"),
        (&[(0, 1), (1, 2), (2, 1)], "an entity is its own ancestor"),
        (&[(0, 1), (0, 2)], "entity 0v1 has two parents"),
        (&[(0, 4)], "it names entity 4v1, which is not alive"),
        (&[(1 << 31, 0)], "it names entity display 0v1, which is not alive"),
    ] {
        assert_corrupt(&file(links), &format!("at `Hierarchy`, {cause}"));
    }
}

#[test]
fn a_system_s_memories_and_inboxes_must_make_sense() {
    let seen = |values: &[Vec<u8>]| forge::with_slot(2, "spot", "Added<Barrel>", &list(values));
    assert_corrupt(
        &seen(&[entity(1 << 30, 1), vec![UNIT]]),
        "at `Added<Barrel> of spot`, it names entity 1073741824v1, which is not alive",
    );
    assert_corrupt(
        &seen(&[entity(1, 1), vec![UNIT], entity(1, 1), vec![UNIT]]),
        "at `Added<Barrel> of spot`, its entities are out of order",
    );
    assert_corrupt(
        &forge::with_slot(1, "keep_log", "EventReader<Splash>", &list(&[natural(0), list(&[])])),
        "at `EventReader<Splash> of keep_log`, a batch has no events",
    );
    assert_corrupt(
        &forge::with_slot(1, "", "Input<Helm>", &list(&[])),
        "at `Input<Helm>`, an input has from 1 to 256 players",
    );
}

#[test]
fn deep_nesting_is_refused_whether_it_is_read_or_skipped() {
    for (name, opener) in [("Chain", SOME), ("Wreck", SOME), ("Wreck", LIST)] {
        assert_refused(
            &forge::with_component(name, 1, &vec![opener; 100_000]),
            &format!("the save is too large: at `{name}`, it has more than 128 levels of nesting"),
        );
    }
}

#[test]
fn what_is_too_deep_to_load_is_not_saved() {
    let mut app = App::builder().systems::<()>().build().unwrap();
    let chain = |links| (0..links).fold(Chain(None), |rest, _| Chain(Some(Box::new(rest))));
    // A link is two levels, and the end is one.
    app.world_mut().spawn(chain(63));
    app.load(&app.save().unwrap()).unwrap();
    app.world_mut().spawn(chain(64));
    assert!(matches!(app.save(), Err(SaveError::TooLarge(_))));
}

#[test]
fn each_value_of_no_size_costs_a_byte_so_that_no_count_can_lie() {
    let size = |count| {
        let mut app = App::builder().systems::<()>().build().unwrap();
        app.world_mut().spawn(Nothings(vec![(); count]));
        app.save().unwrap().len()
    };
    assert_eq!(size(1000), size(0) + 1000);
}

#[test]
fn a_small_file_cannot_take_more_memory_than_the_limit() {
    let shelves = [vec![LIST], vec![10; 1000], vec![END]].concat();
    assert_refused(
        &forge::with_component("Shelves", 1, &shelves),
        "the save is too large: at `Shelves`, it has more than 4194304 bytes of values, which is \
         the `save_limit`",
    );
}

#[test]
fn what_is_too_long_to_load_is_not_saved() {
    let app = harbour::builder().save_limit(100).build().unwrap();
    assert!(matches!(app.save(), Err(SaveError::TooLarge(_))));
}

#[test]
fn too_many_tables_and_too_long_names_are_refused() {
    let tables = [numbers(&[0, 0, 0, 0, 65_537]), vec![0; 70_000]].concat();
    assert_refused(&seal(&tables), "the save is too large: it has more than 65536 tables");
    assert_refused(
        &forge::with_component(&"x".repeat(1025), 1, &[UNIT]),
        "the save is too large: it has more than 1024 bytes in one name",
    );
}

#[test]
fn a_message_quotes_only_the_start_of_a_long_value() {
    let text = [numbers(&[8, 90_000]), "€".repeat(30_000).into()].concat();
    let error = refusal(&forge::with_component("Barrel", 1, &text));
    assert!(matches!(error, SaveError::Unreadable { cause, .. } if cause.len() < 410));
}

#[test]
fn a_clock_at_the_end_of_its_range_can_be_played() {
    let elapsed = record(&[("secs", natural(u64::MAX)), ("attos", natural(0))]);
    let clock = record(&[("tick", natural(u64::MAX)), ("elapsed", elapsed)]);
    assert!(trial::load_and_play(&forge::with_slot(1, "", "EcsTime", &clock)));
}

#[test]
fn random_damage_under_the_right_header_is_refused_or_harmless() {
    let mut random = fastrand::Rng::with_seed(7);
    let outcomes = (0..200).map(|_| {
        let mut body = FILE[24..].to_vec();
        let at = random.usize(..body.len());
        body[at] = if random.bool() { random.u8(..) } else { body[at].wrapping_add(1) };
        trial::load_and_play(&seal(&body))
    });
    let accepted = outcomes.filter(|&accepted| accepted).count();
    assert!((1..200).contains(&accepted), "{accepted}");
}

/// A fuzzer seldom stumbles on these, since each takes several right bytes in a row.
#[test]
fn any_integer_at_the_end_of_its_range_is_refused_or_harmless() {
    let (body, mut sieve, mut accepted) = (&FILE[24..], trial::app(), 0);
    let signed = i64::MAX.cast_unsigned();
    let extremes = [[4, 0], [4, u32::MAX.into()], [4, signed], [5, signed], [4, u64::MAX]];
    for at in 0..body.len() {
        let end = match body[at] {
            4 => at + 2 + body[at + 1..].iter().take_while(|&&byte| byte > 127).count(),
            128.. => at + 1,
            _ => continue,
        };
        for extreme in extremes {
            let file = seal(&[&body[..at], &numbers(&extreme), &body[end..]].concat());
            accepted += u32::from(sieve.load(&file).is_ok() && trial::load_and_play(&file));
        }
    }
    assert!(accepted > 50, "{accepted}");
}
