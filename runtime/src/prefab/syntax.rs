//! The outline of a file. Names and values stay pieces of its text, which tells where each one is.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use ron::Options;
use ron::extensions::Extensions;
use ron::value::RawValue;
use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};

use super::error::PrefabError;
use super::source::{Offset, Source};

/// The newest version of the format.
const VERSION: u32 = 1;

#[derive(Deserialize)]
#[serde(rename = "Prefabs", deny_unknown_fields)]
pub(super) struct File<'a> {
    #[serde(rename = "version")]
    _version: u32,
    #[serde(borrow)]
    pub(super) prefabs: Entries<'a, Entry<'a>>,
}

/// A prefab, or a child of one.
#[derive(Default, Deserialize)]
#[serde(rename = "Prefab", default, deny_unknown_fields)]
pub(super) struct Entry<'a> {
    #[serde(borrow)]
    pub(super) extends: Option<&'a RawValue>,
    #[serde(borrow)]
    pub(super) without: Vec<&'a RawValue>,
    #[serde(borrow)]
    pub(super) components: Entries<'a, &'a RawValue>,
    #[serde(borrow)]
    pub(super) children: Vec<Entry<'a>>,
}

/// A map in the order written, with any key that is repeated.
pub(super) struct Entries<'a, V>(pub(super) Vec<(&'a RawValue, V)>);

impl<V> Default for Entries<'_, V> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de: 'a, 'a, V: Deserialize<'de>> Deserialize<'de> for Entries<'a, V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct EntriesVisitor<'a, V>(PhantomData<Entries<'a, V>>);

        impl<'de: 'a, 'a, V: Deserialize<'de>> Visitor<'de> for EntriesVisitor<'a, V> {
            type Value = Entries<'a, V>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a map from names")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
                let entries = std::iter::from_fn(|| map.next_entry().transpose());
                entries.collect::<Result<_, _>>().map(Entries)
            }
        }

        deserializer.deserialize_map(EntriesVisitor(PhantomData))
    }
}

/// Reads the outline, and gives the options for the values in it, which the file may extend.
pub(super) fn read(source: &Arc<Source>) -> Result<(File<'_>, Options), PrefabError> {
    /// What every version has. A newer one may have fields that this release does not know.
    #[derive(Deserialize)]
    #[serde(rename = "Prefabs")]
    struct Header<'a> {
        #[serde(borrow)]
        version: &'a RawValue,
    }

    let options = Options::default().with_default_extension(Extensions::IMPLICIT_SOME);
    let (text, start) = (&source.text, source.offset_of(&source.text));
    if let Ok(Header { version }) = options.from_str(text)
        && version.into_rust() != Ok(VERSION)
    {
        let version = version.trim().get_ron();
        return Err(source.offset_of(version).error(format!(
            "this release reads prefab files of version {VERSION}; write `version: {VERSION}`, \
             or update tickwork if the file is newer"
        )));
    }
    let parse = || {
        let extensions = ron::Deserializer::from_str(text)?.extensions();
        Ok((options.from_str(text)?, options.clone().with_default_extension(extensions)))
    };
    parse().map_err(|error| start.ron_error("", &error))
}

/// A name in a file.
#[derive(Clone)]
pub(super) struct Name {
    pub(super) text: String,
    pub(super) at: Offset,
}

impl Name {
    /// Reads a string, or a bare word.
    pub(super) fn read(raw: &RawValue, source: &Arc<Source>) -> Result<Self, PrefabError> {
        let written = raw.trim().get_ron();
        let at = source.offset_of(written);
        match raw.into_rust() {
            Ok(text) => Ok(Self { text, at }),
            Err(_) if written.chars().all(|c| c.is_alphanumeric() || c == '_') => {
                Ok(Self { text: written.to_owned(), at })
            }
            Err(_) => Err(at.error("expected one name in quotes")),
        }
    }
}
