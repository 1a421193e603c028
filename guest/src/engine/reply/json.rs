//! JSON in which a key that is given twice keeps both values. `serde_json` would keep only the last.

use std::fmt;

use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};

/// Two values that contradict each other are kept under this key. No form takes that for a text, so the reply is
/// refused where the key matters, and not where it is unknown.
const GIVEN_TWICE: &str = "given twice";

pub fn is_given_twice(value: &Value) -> bool {
    value.get(GIVEN_TWICE).is_some()
}

/// The entries of a list, or the value itself where it stands for a list of one.
pub fn entries(value: &Value) -> &[Value] {
    match value {
        Value::Array(entries) => entries,
        Value::Null => &[],
        only => std::slice::from_ref(only),
    }
}

pub fn into_entries(value: Value) -> Vec<Value> {
    match value {
        Value::Array(entries) => entries,
        Value::Null => Vec::new(),
        only => vec![only],
    }
}

/// Adds a value to an object. Where the key is there already, lists and objects are joined into one list.
pub fn add(object: &mut Map<String, Value>, key: String, new: Value) {
    let slot = object.entry(key).or_insert(Value::Null);
    if new.is_null() || *slot == new || is_given_twice(slot) {
        return;
    }
    *slot = match slot.take() {
        Value::Null => new,
        old if [&old, &new].iter().any(|value| value.is_array() || value.is_object()) => {
            let mut joined = into_entries(old);
            joined.extend(into_entries(new));
            joined.into()
        }
        old => Value::from_iter([(GIVEN_TWICE, vec![old, new])]),
    };
}

pub struct Lossless(pub Value);

impl<'de> Deserialize<'de> for Lossless {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyValue).map(Self)
    }
}

struct AnyValue;

impl<'de> Visitor<'de> for AnyValue {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("JSON")
    }

    fn visit_unit<E: Error>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E: Error>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_str<E: Error>(self, value: &str) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        let mut list = Vec::new();
        while let Some(Lossless(item)) = items.next_element()? {
            list.push(item);
        }
        Ok(list.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut keys: A) -> Result<Value, A::Error> {
        let mut object = Map::new();
        while let Some((key, Lossless(value))) = keys.next_entry()? {
            add(&mut object, key, value);
        }
        Ok(object.into())
    }
}
