//! Reads the agents' JSON without ever failing.
//!
//! An agent's stream changes from version to version. If one odd field made a whole line unreadable, okstra could
//! miss the line that ends the run, and lose a good reply over a token count.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

/// A field that takes its default value when it is missing, null or of another type than expected.
#[derive(Default)]
pub struct Lenient<T>(pub T);

impl<'de, T: DeserializeOwned + Default> Deserialize<'de> for Lenient<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // Asking for an `Option` makes serde accept a missing field.
        Ok(Self(read(&Option::deserialize(deserializer)?.unwrap_or_default())))
    }
}

/// Reads anything but a list, for which there is [`read_list`].
pub fn read<T: DeserializeOwned + Default>(value: &Value) -> T {
    // serde would fill a struct's fields from a list by their position.
    if value.is_array() { T::default() } else { T::deserialize(value).unwrap_or_default() }
}

/// Reads each item by itself, so that one odd item does not hide the others.
pub fn read_list<T: DeserializeOwned + Default>(value: &Value) -> impl Iterator<Item = T> {
    value.as_array().into_iter().flatten().map(read)
}
