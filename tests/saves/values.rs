//! serde's whole repertoire, in saves and in checksums.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt::Debug;
use std::net::{IpAddr, SocketAddr};
use std::panic::{AssertUnwindSafe, catch_unwind};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tickwork::SaveError;
use tickwork::prelude::*;

/// Knows of its field only that it is serializable, so that is how it feeds the checksum.
#[derive(Component, Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Holder<T: Serialize + DeserializeOwned>(pub T);

pub trait Value: Serialize + DeserializeOwned + Send + Sync + 'static {}

impl<T: Serialize + DeserializeOwned + Send + Sync + 'static> Value for T {}

pub fn holding<T: Value>(value: T) -> (App, Entity) {
    let mut app = App::builder().systems::<()>().build().unwrap();
    let entity = app.world_mut().spawn(Holder(value));
    (app, entity)
}

fn reloaded<T: Value>(value: T) -> T {
    let (mut app, entity) = holding(value);
    app.load(&app.save().unwrap()).unwrap();
    app.world_mut().remove::<Holder<T>>(entity).unwrap().unwrap().0
}

#[track_caller]
pub fn assert_survives<T: Value + Clone + Debug + PartialEq>(value: &T) {
    assert_eq!(reloaded(value.clone()), *value);
}

fn checksum(value: impl Value) -> u64 {
    holding(value).0.checksum().unwrap()
}

#[test]
fn numbers_come_back_to_the_bit() {
    assert_survives(&[0, 127, 128, u64::MAX.into(), u128::from(u64::MAX) + 1, u128::MAX]);
    assert_survives(&[i128::MIN, i128::from(i64::MIN) - 1, i64::MIN.into(), -1, i128::MAX]);
    assert_survives(&(i8::MIN, u8::MAX, i64::MAX, usize::MAX, char::MAX));
    for bits in [0x8000_0000, 1, 0x7f80_0000, 0xffc0_1234, 0x7f80_0001] {
        assert_eq!(reloaded(f32::from_bits(bits)).to_bits(), bits);
    }
    assert_eq!(reloaded(f64::from_bits(u64::MAX)).to_bits(), u64::MAX);
    assert_survives(&[None, Some(None), Some(Some(()))]);
}

#[test]
fn the_attributes_that_need_a_format_to_describe_itself_work() {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(untagged)]
    enum Untagged {
        Number(i32),
        Cargo(Vec<Plain>),
    }

    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    enum Plain {
        Unit,
        Pair(u8, f32),
        Named { x: bool },
    }

    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(tag = "kind")]
    enum Tagged {
        Some {
            #[serde(default, skip_serializing_if = "Option::is_none")]
            rare: Option<u8>,
            #[serde(flatten)]
            rest: BTreeMap<String, Untagged>,
        },
    }

    let cargo = Untagged::Cargo(vec![Plain::Unit, Plain::Pair(1, 0.1), Plain::Named { x: true }]);
    let rest = BTreeMap::from([("a".to_owned(), Untagged::Number(-5)), ("b".to_owned(), cargo)]);
    assert_survives(&[None, Some(3)].map(|rare| Tagged::Some { rare, rest: rest.clone() }));
}

#[test]
fn a_type_with_a_readable_form_comes_back_from_inside_serdes_buffer() {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct Host {
        address: SocketAddr,
    }

    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(untagged)]
    enum Peer {
        Known(IpAddr),
        Silent,
    }

    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(tag = "kind")]
    enum Route {
        Direct { to: IpAddr },
    }

    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct Lobby {
        unbuffered: IpAddr,
        #[serde(flatten)]
        host: Host,
    }

    let address: SocketAddr = "10.0.0.7:4000".parse().unwrap();
    assert_survives(&Lobby { unbuffered: "::1".parse().unwrap(), host: Host { address } });
    assert_survives(&[Peer::Silent, Peer::Known(address.ip())]);
    assert_survives(&Route::Direct { to: address.ip() });

    // The names of the compact form, which is given up, must not stay in the file's table of names.
    let (mut app, _) = holding(Peer::Known(address.ip()));
    let plain = app.world_mut().spawn(Holder(Some(address.ip())));
    let other = app.world_mut().spawn(Holder(address.ip()));
    let save = app.save().unwrap();
    app.load(&save).unwrap();
    assert_eq!(app.world().get::<Holder<IpAddr>>(other).unwrap().0, address.ip());
    assert_eq!(app.world().get::<Holder<Option<IpAddr>>>(plain).unwrap().0, Some(address.ip()));
    assert_eq!(save.windows(8).filter(|text| text == b"10.0.0.7").count(), 1);
}

#[test]
fn a_value_that_would_not_load_is_refused_before_a_good_file_is_replaced() {
    #[derive(Serialize, Deserialize)]
    #[serde(tag = "kind")]
    enum Seed {
        Wide { bits: u128 },
    }

    #[derive(Serialize, Deserialize)]
    struct Lopsided {
        #[serde(skip_serializing_if = "Vec::is_empty")]
        items: Vec<u8>,
    }

    let path = crate::files::folder("unloadable").join("slot.sav");
    holding(Lopsided { items: vec![1] }).0.save_to(&path).unwrap();
    let good = std::fs::read(&path).unwrap();
    for (app, expected) in [
        (holding(Seed::Wide { bits: u128::MAX }).0, "Holder<Seed>"),
        (holding(Lopsided { items: Vec::new() }).0, "Holder<Lopsided>"),
    ] {
        let error = app.save_to(&path).unwrap_err();
        assert!(
            matches!(&error, SaveError::Unwritable { name, .. } if name == expected),
            "{error}"
        );
        assert!(error.to_string().contains("would not load again"));
    }
    assert_eq!(std::fs::read(&path).unwrap(), good);
}

#[test]
fn a_save_whose_values_a_load_would_find_too_large_is_refused() {
    let mut app = App::builder().systems::<()>().save_limit(50_000).build().unwrap();
    app.world_mut().spawn(Holder(vec![0_u64; 10_000]));
    assert!(matches!(app.save(), Err(SaveError::TooLarge(_))));
}

#[test]
fn a_narrowed_float_is_rounded_but_never_becomes_infinite() {
    macro_rules! purses {
        ($module:ident, $float:ty) => {
            mod $module {
                #[derive(Debug, PartialEq, serde::Serialize, serde::Deserialize)]
                pub enum Purse {
                    Plain($float),
                    Buffered(Loose),
                }

                #[derive(Debug, PartialEq, serde::Serialize, serde::Deserialize)]
                #[serde(untagged)]
                pub enum Loose {
                    Coins($float, f64),
                }
            }
        };
    }
    purses!(wide, f64);
    purses!(narrow, f32);

    let narrowed = |purse: wide::Purse| {
        let (mut app, entity) = holding(narrow::Purse::Plain(0.0));
        app.load(&holding(purse).0.save().unwrap()).map_err(|error| error.to_string())?;
        Ok::<_, String>(app.world_mut().remove::<Holder<narrow::Purse>>(entity).unwrap().unwrap().0)
    };
    let buffered = |gold| wide::Purse::Buffered(wide::Loose::Coins(gold, f64::MAX));
    for (gold, rounded) in [(0.1, 0.1), (f32::MAX.into(), f32::MAX), (f64::INFINITY, f32::INFINITY)]
    {
        assert_eq!(narrowed(wide::Purse::Plain(gold)), Ok(narrow::Purse::Plain(rounded)));
        let expected = narrow::Purse::Buffered(narrow::Loose::Coins(rounded, f64::MAX));
        assert_eq!(narrowed(buffered(gold)), Ok(expected));
    }
    for purse in [wide::Purse::Plain(4e38), wide::Purse::Plain(-1e300), buffered(1e300)] {
        assert!(narrowed(purse).unwrap_err().contains("too large for an `f32`"));
    }
}

#[test]
fn a_visitor_gets_the_saved_kind_of_value_whatever_it_has_asked_for() {
    /// Once a number, and now a struct.
    #[derive(Debug, PartialEq, Serialize)]
    struct Purse {
        gold: u64,
    }

    struct Lenient;

    impl serde::de::Visitor<'_> for Lenient {
        type Value = Purse;

        fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str("a purse")
        }

        fn visit_u64<E>(self, gold: u64) -> Result<Purse, E> {
            Ok(Purse { gold })
        }
    }

    impl<'de> Deserialize<'de> for Purse {
        fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
            from.deserialize_struct("Purse", &["gold"], Lenient)
        }
    }

    let (mut app, _) = holding(Purse { gold: 0 });
    app.load(&crate::forge::with_component("Holder<Purse>", 1, &crate::forge::natural(300)))
        .unwrap();
    assert_eq!(app.world().query::<&Holder<Purse>>().next().unwrap().0, Purse { gold: 300 });
}

#[test]
fn a_failing_serialize_is_named() {
    let lock = std::sync::Mutex::new(1);
    _ = catch_unwind(|| {
        let _guard = lock.lock();
        panic!("poisons the lock");
    });
    let (app, _) = holding(lock);
    assert!(
        matches!(app.save(), Err(SaveError::Unwritable { name, .. }) if name == "Holder<Mutex<i32>>")
    );
    assert!(app.checksum().is_err());
}

#[test]
fn a_panic_in_deserialize_or_in_drop_leaves_one_whole_world() {
    #[derive(Serialize, Deserialize)]
    #[serde(from = "u8")]
    struct Touchy(u8);

    impl From<u8> for Touchy {
        fn from(number: u8) -> Self {
            assert_ne!(number, 1, "cannot be read");
            Self(number)
        }
    }

    impl Drop for Touchy {
        fn drop(&mut self) {
            assert_ne!(self.0, 2, "cannot be dropped");
        }
    }

    /// A save reads each value back, so the file comes from a type of the same name that allows it.
    mod sturdy {
        #[derive(serde::Serialize, serde::Deserialize)]
        pub struct Touchy(pub u8);
    }

    let (mut app, entity) = holding(Touchy(2));
    for (saved, afterwards) in [(1, 2), (3, 3)] {
        let bytes = holding(sturdy::Touchy(saved)).0.save().unwrap();
        assert!(catch_unwind(AssertUnwindSafe(|| app.load(&bytes))).is_err());
        assert_eq!(app.world().get::<Holder<Touchy>>(entity).unwrap().0.0, afterwards);
    }
}

#[test]
fn a_checksum_through_serialize_tells_values_apart() {
    assert_ne!(checksum((vec![1.0], Vec::<f32>::new())), checksum((Vec::<f32>::new(), vec![1.0])));
    assert_ne!(checksum(vec![1.0, 2.0]), checksum(vec![2.0, 1.0]));
    assert_ne!(checksum(0.0), checksum(-0.0));
    assert_ne!(checksum(Some(None::<u8>)), checksum(None::<Option<u8>>));
    assert_ne!(checksum(Ok::<u8, u8>(1)), checksum(Err::<u8, u8>(1)));
    assert_ne!(
        checksum(HashMap::from([(1, 2), (3, 4)])),
        checksum(HashMap::from([(1, 4), (3, 2)]))
    );
    assert_ne!(checksum(HashSet::from([1, 2])), checksum(HashSet::from([1, 3])));
}

#[test]
fn a_checksum_through_serialize_ignores_hash_order_and_the_bits_of_a_nan() {
    let tables = || {
        let set: HashSet<u32> = (0..100).collect();
        let map: HashMap<_, _> = set.iter().map(|&key| (key, key * 3)).collect();
        vec![(set, map)]
    };
    assert_eq!(checksum(tables()), checksum(tables()));
    assert_eq!(checksum(f32::NAN), checksum(-f32::NAN));
}

#[test]
fn a_checksum_ignores_hash_order_through_any_adapter_and_keeps_every_other_order() {
    #[derive(Deserialize)]
    struct Adapted(u8, HashMap<u32, u32>, Vec<HashSet<u32>>);

    impl Serialize for Adapted {
        fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
            let Self(way, map, sets) = self;
            match way {
                0 => to.collect_seq(map),
                1 => to.collect_seq(map.values()),
                2 => to.collect_seq(map.iter().filter(|(key, _)| **key > 0).map(|(a, b)| [a, b])),
                3 => to.collect_seq([1, 2].iter().chain(map.keys()).copied()),
                4 => to.collect_seq(sets.iter().flatten()),
                5 => to.collect_seq(sets.iter().flat_map(|set| set.iter().map(|item| item + 1))),
                _ => to.collect_seq(sets.iter().map(HashSet::len)),
            }
        }
    }

    let adapted = |way, sizes: [u32; 2]| {
        let map = (0..sizes[0]).map(|key| (key, key * 3)).collect();
        checksum(Adapted(way, map, sizes.map(|size| (0..size).collect()).into()))
    };
    for way in 0..=6 {
        assert_eq!(adapted(way, [90, 40]), adapted(way, [90, 40]), "way {way}");
        assert_ne!(adapted(way, [90, 40]), adapted(way, [91, 40]), "way {way}");
    }
    assert_ne!(adapted(6, [90, 40]), adapted(6, [40, 90]));
}
