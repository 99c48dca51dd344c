//! `Serialize` and `Deserialize` for a type whose loaded values must be validated.

/// Implements both traits through a private type that derives them.
///
/// - `Type, Parts, split, check`: `split` makes the `Parts` of a value, and `check` validates
///   loaded parts and builds the value.
/// - `Type, Fields, check`: `Fields` repeats the type's fields under `#[serde(remote)]`, and
///   `check` validates a loaded value.
macro_rules! checked_serde {
    ($type:ty, $parts:ty, $split:expr, $check:expr $(,)?) => {
        checked_serde!(@impl $type, $parts, |value, to| serde::Serialize::serialize(&$split(value), to), $check);
    };
    ($type:ty, $fields:ty, $check:expr $(,)?) => {
        checked_serde!(@impl $type, $fields, <$fields>::serialize, $check);
    };
    (@impl $type:ty, $read:ty, $write:expr, $check:expr) => {
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                $write(self, serializer)
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                $check(<$read>::deserialize(from)?).map_err(serde::de::Error::custom)
            }
        }
    };
}

pub(crate) use checked_serde;
