//! Texts and lists, in the shapes in which models write them.

use std::fmt;
use std::marker::PhantomData;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::{excerpt, json};
use crate::base::{secrets, text};

/// What a model writes in place of an empty list.
const NOTHING: [&str; 5] = ["", "none", "n/a", "null", "-"];

/// A text. A model may also write a bare number, as in `"options": [60, 100]`, a list of texts, or `{"text": …}`.
pub struct Words(pub(super) String);

impl Words {
    pub(super) fn read(value: &Value) -> Result<Self, String> {
        let mut words = String::new();
        append(&mut words, value)?;
        if words.len() > text::LIMIT {
            return Err("a text is over the limit of 1 MiB".into());
        }
        Ok(Self(words))
    }
}

impl From<String> for Words {
    fn from(text: String) -> Self {
        Self(text)
    }
}

fn append(words: &mut String, value: &Value) -> Result<(), String> {
    let mut add = |more: &str| {
        if !words.is_empty() && !more.is_empty() {
            words.push_str(if words.ends_with(['.', '!', '?', ';', ':', '。', ' ']) { " " } else { "; " });
        }
        words.push_str(more);
    };
    match value {
        Value::String(text) => add(text),
        Value::Number(number) => add(&number.to_string()),
        Value::Array(items) => {
            items.iter().filter(|item| !item.is_null()).try_for_each(|item| append(words, item))?
        }
        Value::Object(keys) if keys.len() == 1 && keys.contains_key("text") => append(words, &keys["text"])?,
        _ if json::is_given_twice(value) => {
            return Err("this key is given twice, with different values".into());
        }
        _ => return Err(format!("{} is not text", excerpt(&value.to_string(), 60))),
    }
    Ok(())
}

impl<'de> Deserialize<'de> for Words {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::read(&Value::deserialize(deserializer)?).map_err(Error::custom)
    }
}

/// A text as it is committed: without secrets, and without the project's place on this machine. None where it is blank.
pub fn stored_text(words: Option<Words>, root: &str) -> Option<String> {
    let stored = words.map(|words| secrets::mask(&text::without_folder(&words.0, root)).into_owned());
    stored.filter(|text| !text.trim().is_empty())
}

pub fn stored_texts(list: impl Into<List<Words>>, root: &str) -> Vec<String> {
    list.into().into_iter().filter_map(|words| stored_text(Some(words), root)).collect()
}

/// A list, or its only entry without the brackets. It is empty where it is missing, null or a word such as "none".
///
/// Where `T` is a struct, an entry that is a plain text is read as the struct's first field.
pub struct List<T>(pub Vec<T>);

impl<T> Default for List<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> From<Option<Vec<T>>> for List<T> {
    fn from(entries: Option<Vec<T>>) -> Self {
        Self(entries.unwrap_or_default())
    }
}

impl<T> IntoIterator for List<T> {
    type Item = T;
    type IntoIter = std::vec::IntoIter<T>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // Asking for an option lets the key be missing.
        deserializer.deserialize_option(Entries { is_the_list: true, entry: PhantomData }).map(Self)
    }
}

/// Reads a list, or one place in a list, which holds one entry or null.
struct Entries<T> {
    is_the_list: bool,
    entry: PhantomData<T>,
}

impl<'de, T: Deserialize<'de>> de::DeserializeSeed<'de> for Entries<T> {
    type Value = Vec<T>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Vec<T>, D::Error> {
        deserializer.deserialize_any(self)
    }
}

fn only<'de, T: Deserialize<'de>, E: Error>(entry: impl Deserializer<'de>) -> Result<Vec<T>, E> {
    T::deserialize(entry).map(|entry| vec![entry]).map_err(E::custom)
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for Entries<T> {
    type Value = Vec<T>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(if self.is_the_list { "a list" } else { "a text or an object" })
    }

    fn visit_none<E: Error>(self) -> Result<Vec<T>, E> {
        Ok(Vec::new())
    }

    fn visit_unit<E: Error>(self) -> Result<Vec<T>, E> {
        Ok(Vec::new())
    }

    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<Vec<T>, D::Error> {
        deserializer.deserialize_any(self)
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Vec<T>, E> {
        only(Value::from(number))
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<Vec<T>, E> {
        only(Value::from(number))
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Vec<T>, E> {
        only(Value::from(number))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Vec<T>, E> {
        let is_nothing =
            NOTHING.iter().any(|word| word.eq_ignore_ascii_case(text.trim().trim_end_matches('.')));
        if self.is_the_list && is_nothing { Ok(Vec::new()) } else { only(PlainText(text)) }
    }

    fn visit_map<A: MapAccess<'de>>(self, keys: A) -> Result<Vec<T>, A::Error> {
        T::deserialize(MapAccessDeserializer::new(keys)).map(|entry| vec![entry])
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Vec<T>, A::Error> {
        if !self.is_the_list {
            return T::deserialize(SeqAccessDeserializer::new(items)).map(|entry| vec![entry]);
        }
        let mut entries = Vec::new();
        while let Some(entry) = items.next_element_seed(Self { is_the_list: false, entry: PhantomData })? {
            entries.extend(entry);
        }
        Ok(entries)
    }
}

/// A text that a struct takes as its first field.
struct PlainText<'a>(&'a str);

impl<'de> Deserializer<'de> for PlainText<'_> {
    type Error = serde_json::Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Self::Error> {
        visitor.visit_str(self.0)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Self::Error> {
        Value::from_iter(fields.first().map(|first| (*first, self.0))).deserialize_any(visitor)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct
        newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}
