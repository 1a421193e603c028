//! Record ids, such as `Q-0001`. Each kind has a type of its own.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::Invalid;

/// The id of a record of any kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RecordId {
    pub prefix: char,
    pub number: u32,
}

/// The id of the `n`th record whose kind has this prefix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "RecordId", try_from = "RecordId")]
pub struct Id<const PREFIX: char>(pub u32);

pub type QuestionId = Id<'Q'>;
pub type AnswerId = Id<'A'>;
pub type DecisionId = Id<'D'>;
pub type CycleId = Id<'R'>;
pub type ResultId = Id<'W'>;
pub type FailureId = Id<'X'>;
pub type RequirementId = Id<'N'>;
pub type ConfirmationId = Id<'F'>;

impl FromStr for RecordId {
    type Err = Invalid;

    fn from_str(typed: &str) -> Result<Self, Invalid> {
        let parsed = typed.trim().split_once('-').and_then(|(prefix, number)| {
            let prefix = prefix.parse::<char>().ok().filter(char::is_ascii_alphabetic)?.to_ascii_uppercase();
            Some(Self { prefix, number: number.parse().ok().filter(|number| *number > 0)? })
        });
        parsed.ok_or_else(|| {
            Invalid::new("unknown-record", format!("{typed:?} is not a record id, such as Q-0001."))
        })
    }
}

impl<const PREFIX: char> FromStr for Id<PREFIX> {
    type Err = Invalid;

    fn from_str(typed: &str) -> Result<Self, Invalid> {
        typed.parse::<RecordId>()?.try_into().map_err(|cause| Invalid::new("unknown-record", cause))
    }
}

impl<const PREFIX: char> From<Id<PREFIX>> for RecordId {
    fn from(id: Id<PREFIX>) -> Self {
        Self { prefix: PREFIX, number: id.0 }
    }
}

impl<const PREFIX: char> TryFrom<RecordId> for Id<PREFIX> {
    type Error = String;

    fn try_from(id: RecordId) -> Result<Self, String> {
        if id.prefix == PREFIX {
            Ok(Self(id.number))
        } else {
            Err(format!("{id} is of another kind; an id such as {PREFIX}-0001 is needed here."))
        }
    }
}

impl fmt::Display for RecordId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}-{:04}", self.prefix, self.number)
    }
}

impl<const PREFIX: char> fmt::Display for Id<PREFIX> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        RecordId::from(*self).fmt(formatter)
    }
}

impl Serialize for RecordId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for RecordId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_is_accepted_in_any_case_but_only_of_its_own_kind() {
        assert_eq!("q-1".parse::<QuestionId>().unwrap().to_string(), "Q-0001");
        for typed in ["A-0001", "Q-0000", "Q-", "QQ-1", "é-1"] {
            assert_eq!(typed.parse::<QuestionId>().unwrap_err().code, "unknown-record");
        }
    }
}
