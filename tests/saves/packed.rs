//! Long lists of numbers, which a save holds in bulk.

use std::collections::{BTreeMap, VecDeque};

use serde::de::{Deserializer, IgnoredAny};
use serde::{Deserialize, Serialize, Serializer};
use tickwork::SaveError;
use tickwork::prelude::*;

use crate::forge;
use crate::values::{Holder, Value, assert_survives, holding};

/// The bytes that a value has in a save of this build.
fn bytes_of<N: Value>(value: N) -> Vec<u8> {
    const BEFORE: &str = "value:";
    const AFTER: &str = ":value";
    let save = holding((BEFORE.to_owned(), value, AFTER.to_owned())).0.save().unwrap();
    let find = |text: &str| save.windows(text.len()).position(|it| it == text.as_bytes()).unwrap();
    save[find(BEFORE) + BEFORE.len()..find(AFTER) - 2].to_vec()
}

/// Loads a value in a later build, which has given it another type.
fn retyped<New: Value>(old: impl Value) -> Result<New, SaveError> {
    let label = format!("Holder<{}>", short_name::<New>());
    let save = forge::with_component(&label, 1, &bytes_of(old));
    let mut app = App::builder().systems::<()>().loadable::<Holder<New>>().build().unwrap();
    app.load(&save)?;
    let entity = app.world().query::<Entity>().next().unwrap();
    Ok(app.world_mut().remove::<Holder<New>>(entity).unwrap().unwrap().0)
}

/// A type's name without its modules.
fn short_name<T>() -> String {
    let pieces = std::any::type_name::<T>().split_inclusive(['<', '>', '(', ')', '[', ']', ' ']);
    pieces.filter_map(|piece| piece.rsplit("::").next()).collect()
}

#[test]
fn a_map_of_bytes_takes_one_byte_for_each_tile_whatever_its_value() {
    #[derive(Clone, Serialize, Deserialize)]
    struct Tile(u8);

    for tile in [0, 127, 128, 255] {
        let expected = [&[0x10, 0xa0, 0x8d, 0x06][..], &vec![tile; 100_000]].concat();
        assert!(bytes_of(vec![tile; 100_000]) == expected, "{tile}");
        assert!(bytes_of(vec![Tile(tile); 100_000]) == expected, "{tile} in a newtype");
        assert!(bytes_of(VecDeque::from(vec![tile; 100_000])) == expected, "{tile} in a queue");
    }
}

#[test]
fn integers_are_packed_at_the_narrowest_width_that_holds_them() {
    let packed = |tag: u8, number: &[u8]| [vec![tag, 16], number.repeat(16)].concat();
    assert_eq!(bytes_of([255_u64; 16]), packed(0x10, &[255]));
    assert_eq!(bytes_of([256_u32; 16]), packed(0x11, &[0, 1]));
    assert_eq!(bytes_of([65_536_i64; 16]), packed(0x12, &[0, 0, 1, 0]));
    assert_eq!(bytes_of([u64::MAX; 16]), packed(0x13, &[255; 8]));
    assert_eq!(bytes_of([-128_i32; 16]), packed(0x14, &[0x80]));
    assert_eq!(bytes_of([-129_i32; 16]), packed(0x15, &[0x7f, 0xff]));
    assert_eq!(bytes_of([i32::MIN; 16]), packed(0x16, &[0, 0, 0, 0x80]));
    assert_eq!(bytes_of([i64::MIN; 16]), packed(0x17, &[0, 0, 0, 0, 0, 0, 0, 0x80]));
    assert_eq!(bytes_of([1.0_f32; 16]), packed(0x18, &[0, 0, 0x80, 0x3f]));
    assert_eq!(bytes_of([2.0_f64; 16]), packed(0x19, &[0, 0, 0, 0, 0, 0, 0, 0x40]));
}

#[test]
fn a_list_keeps_its_tags_if_it_is_short_or_if_packing_would_lengthen_it() {
    assert_eq!(bytes_of([200_u8; 15]), forge::list(&vec![forge::natural(200); 15]));
    let mut rare = vec![1_u64; 100];
    rare[40] = u64::MAX;
    let mut expected = vec![vec![0x81]; 100];
    expected[40] = forge::natural(u64::MAX);
    assert_eq!(bytes_of(rare), forge::list(&expected));
}

/// Anything that can be in a list, with no tag of serde's around it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
enum Item {
    Byte(u8),
    Natural(u64),
    Negative(i64),
    Float(f64),
    Flag(bool),
    List(Vec<Item>),
    Named(BTreeMap<String, Item>),
}

/// Lists that are mostly of one kind of item, so that they break off at any point or not at all.
fn random_list(random: &mut fastrand::Rng, depth: u32) -> Vec<Item> {
    let (usual, bits) = (random.u8(..5), random.u32(9..64));
    let item = |random: &mut fastrand::Rng| match if random.u8(..40) == 0 {
        random.u8(..7)
    } else {
        usual
    } {
        0 => Item::Byte(random.u8(..)),
        1 => Item::Natural(random.u64(256..=1 << bits)),
        2 => Item::Negative(-random.i64(1..=1 << (bits - 1))),
        3 => Item::Float(random.f64()),
        4 | 5 if depth > 0 => Item::List(random_list(random, depth - 1)),
        6 if depth > 0 => {
            Item::Named([("a".to_owned(), Item::List(random_list(random, depth - 1)))].into())
        }
        _ => Item::Flag(random.bool()),
    };
    (0..random.usize(..40)).map(|_| item(random)).collect()
}

#[test]
fn lists_come_back_wherever_their_numbers_give_way_to_something_else() {
    let mut random = fastrand::Rng::with_seed(26);
    let lists: Vec<_> = (0..300).map(|_| random_list(&mut random, 2)).collect();
    assert_survives(&lists);
}

#[test]
fn every_type_of_number_comes_back_from_every_kind_of_list() {
    /// Does not know its length when it begins.
    #[derive(Clone, Debug, PartialEq, Deserialize)]
    struct Filtered(Vec<i16>);

    impl Serialize for Filtered {
        fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
            let mut numbers = self.0.iter();
            to.collect_seq(std::iter::from_fn(|| numbers.next()))
        }
    }

    macro_rules! extremes {
        ($($number:ty)*) => {$(
            assert_survives(&[<$number>::MIN, <$number>::MAX, <$number>::default(), "100".parse().unwrap()].repeat(5));
        )*};
    }
    extremes!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 f32 f64);
    assert_survives(&[[200_u8; 32]; 32]);
    assert_survives(&vec![Some(200_u8); 20]);
    assert_survives(&[0, 1, 15, 16, 17].map(|len| Filtered(vec![-300; len])));
}

#[test]
fn a_packed_list_loads_as_any_type_that_its_numbers_suit() {
    #[derive(Debug, PartialEq, Serialize)]
    struct Unread;

    impl<'de> Deserialize<'de> for Unread {
        fn deserialize<D: Deserializer<'de>>(_: D) -> Result<Self, D::Error> {
            Ok(Self)
        }
    }

    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    #[serde(from = "IgnoredAny")]
    struct Skipped;

    impl From<IgnoredAny> for Skipped {
        fn from(_: IgnoredAny) -> Self {
            Self
        }
    }

    // 12 and 0 are also the tags that open and close a list.
    let tiles = [0_u8, 12, 200, 14].repeat(4);
    assert_eq!(retyped(tiles.clone()), Ok([0_i64, 12, 200, 14].repeat(4)));
    assert_eq!(retyped(tiles.clone()), Ok([0_f32, 12.0, 200.0, 14.0].repeat(4)));
    assert_eq!(retyped(vec![0.5_f64; 16]), Ok([0.5_f32; 16]));
    assert_eq!(retyped::<(Vec<Unread>, u8)>((tiles.clone(), 7)).unwrap().1, 7);
    assert_eq!(retyped::<(Vec<Skipped>, u8)>((tiles.clone(), 7)).unwrap().0.len(), 16);
    assert_eq!(retyped((tiles.clone(), 7)), Ok((Skipped, 7_u8)));

    let refusal = |error: Option<SaveError>| error.unwrap().to_string();
    assert!(refusal(retyped::<Vec<i8>>(tiles.clone()).err()).contains("200"));
    assert!(refusal(retyped::<[u8; 15]>(tiles.clone()).err()).contains("more parts"));
    assert!(refusal(retyped::<[u8; 17]>(tiles).err()).contains("length 16"));
    assert!(refusal(retyped::<Vec<f32>>(vec![1e300; 16]).err()).contains("too large"));
}

/// The sea's depths, the heights of the tide, and a bearing that is too short to be packed.
#[derive(Component, Debug, PartialEq, Serialize, Deserialize)]
struct Chart(Vec<u8>, Vec<i32>, Vec<f32>, [u16; 2]);

#[test]
fn a_packed_list_that_announces_more_than_the_file_holds_is_refused() {
    let mut app = App::builder().systems::<()>().loadable::<Chart>().build().unwrap();
    for count in [9, 1 << 61, u64::MAX] {
        let value = [vec![forge::LIST, 0x13], forge::numbers(&[count]), vec![1; 64]].concat();
        let error = app.load(&forge::with_component("Chart", 1, &value)).unwrap_err();
        assert!(matches!(error, SaveError::Corrupt(_)), "{error}");
    }
}

/// `chart-v3.sav` was put together from the manual's description of format 3. Never write it again.
#[test]
fn a_file_of_format_3_loads_and_its_lists_are_written_alike_today() {
    const FILE: &[u8] = include_bytes!("chart-v3.sav");
    let chart = Chart(
        (120..140).collect(),
        (-8..8).map(|it| it * 100).collect(),
        vec![0.25; 16],
        [90, 270],
    );
    let mut app = App::builder().systems::<()>().loadable::<Chart>().build().unwrap();
    app.load(FILE).unwrap();
    assert_eq!(app.world().query::<&Chart>().collect::<Vec<_>>(), [&chart]);
    assert!(FILE[..FILE.len() - 1].ends_with(&bytes_of(chart)));
}

#[test]
fn a_long_list_of_an_older_format_loads_although_it_is_not_packed() {
    let depths = forge::list(&vec![forge::natural(200); 20]);
    let bearing = forge::list(&[forge::natural(0), forge::natural(300)]);
    let value = forge::list(&[depths, forge::list(&[]), forge::list(&[]), bearing]);
    let mut app = App::builder().systems::<()>().loadable::<Chart>().build().unwrap();
    app.load(&forge::with_component("Chart", 1, &value)).unwrap();
    let expected = Chart(vec![200; 20], vec![], vec![], [0, 300]);
    assert_eq!(app.world().query::<&Chart>().collect::<Vec<_>>(), [&expected]);
}
