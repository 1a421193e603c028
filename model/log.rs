//! One line of a log, and the same record as a read model shows it.

use std::ops::Deref;

use serde::{Deserialize, Deserializer, Serialize, de};

use super::{Id, Kind, Prefix, RecordId};

/// The format version of the files that are neither logs nor revisions.
pub const FORMAT: u32 = 1;
pub const NEWEST_RECORD_FORMAT: u32 = 2;

/// A record names the oldest format that holds it, so that an older okstra refuses only what it would misread.
pub trait HasFormat {
    fn format(&self) -> u32;
}

/// The kinds of record that one log holds.
pub trait Kinds: HasFormat + Serialize + Sized {
    const FILE: &str;
    fn kind(&self) -> &'static str;
    fn prefix(&self) -> Prefix;
    fn parse(kind: &str, line: &str) -> Option<serde_json::Result<Self>>;
}

macro_rules! kinds {
    ($name:ident in $file:literal { $($case:ident($body:ty) = $prefix:literal $kind:literal),+ $(,)? }) => {
        #[derive(Clone, Debug, serde::Serialize)]
        #[serde(untagged)]
        pub enum $name {
            $($case($body)),+
        }

        $(impl $crate::model::Kind for $body {
            const PREFIX: $crate::model::Prefix = $crate::model::Prefix::parse($prefix).unwrap();
        })+

        impl $name {
            pub const KINDS: &[&str] = &[$($kind),+];
        }

        #[cfg(test)]
        impl $crate::model::schema::KindSchemas for $name {
            const NAME: &str = stringify!($name);

            fn kinds(generator: &mut schemars::SchemaGenerator) -> Vec<schemars::Schema> {
                vec![$($crate::model::schema::kind::<$body>(generator, $kind)),+]
            }
        }

        impl $crate::model::Kinds for $name {
            const FILE: &str = $file;

            fn kind(&self) -> &'static str {
                match self { $(Self::$case(_) => $kind),+ }
            }

            fn prefix(&self) -> $crate::model::Prefix {
                match self { $(Self::$case(_) => <$body as $crate::model::Kind>::PREFIX),+ }
            }

            fn parse(kind: &str, line: &str) -> Option<serde_json::Result<Self>> {
                match kind {
                    $($kind => Some(serde_json::from_str(line).map(Self::$case)),)+
                    _ => None,
                }
            }
        }
    };
}

pub(crate) use kinds;

/// Who recorded something, when, and from which run.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, schemars(description = ""))]
pub struct Origin {
    pub author: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub author_name: Option<String>,
    pub at: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub run: Option<String>,
}

/// The keys that every line has. The keys of its kind stand beside them.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Header {
    pub format: u32,
    pub id: RecordId,
    pub kind: String,
    pub task: String,
    pub author: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub author_name: Option<String>,
    pub at: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run: Option<String>,
    pub seq: u32,
    /// This record's place in a batch that lands all or none, and the batch's size.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub batch: Option<(u32, u32)>,
}

/// A record as its log holds it.
#[derive(Clone, Debug, Serialize)]
pub struct StoredRecord<E> {
    #[serde(flatten)]
    pub header: Header,
    #[serde(flatten)]
    pub event: E,
}

impl<'de, E: Kinds> Deserialize<'de> for StoredRecord<E> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let line = serde_json::Value::deserialize(deserializer)?.to_string();
        let header: Header = serde_json::from_str(&line).map_err(de::Error::custom)?;
        let unknown = || de::Error::custom(format!("{:?} is not a kind of record", header.kind));
        let event = E::parse(&header.kind, &line).ok_or_else(unknown)?.map_err(de::Error::custom)?;
        Ok(Self { header, event })
    }
}

/// A record of one known kind, as drafts and revisions embed it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "{T}Entry"))]
pub struct Entry<T: Kind> {
    pub id: Id<T>,
    #[serde(flatten)]
    pub body: T,
    #[serde(flatten)]
    pub origin: Origin,
    #[serde(skip)]
    pub seq: u32,
}

impl<T: Kind> Deref for Entry<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.body
    }
}
