//! serde's whole repertoire, in saves and in checksums.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt::Debug;
use std::panic::{AssertUnwindSafe, catch_unwind};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tickwork::SaveError;
use tickwork::prelude::*;

/// Knows of its field only that it is serializable, so that is how it feeds the checksum.
#[derive(Component, Serialize, Deserialize)]
#[serde(bound = "")]
struct Holder<T: Serialize + DeserializeOwned>(T);

trait Value: Serialize + DeserializeOwned + Send + Sync + 'static {}

impl<T: Serialize + DeserializeOwned + Send + Sync + 'static> Value for T {}

fn holding<T: Value>(value: T) -> (App, Entity) {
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
fn assert_survives<T: Value + Clone + Debug + PartialEq>(value: &T) {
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

    let (mut app, entity) = holding(Touchy(2));
    for (saved, afterwards) in [(1, 2), (3, 3)] {
        let bytes = holding(Touchy(saved)).0.save().unwrap();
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
