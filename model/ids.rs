//! Record ids, such as `Q-0001`. Each kind has a type of its own.

use std::cmp::Ordering;
use std::fmt;
use std::marker::PhantomData;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::{
    Answer, Claim, Confirmation, Cycle, Decision, Failure, Intent, Invalid, Question, Reopen, Requirement,
    Research, Withdrawal,
};

/// The one or two capital letters with which an id begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Prefix(u8, Option<u8>);

impl Prefix {
    /// None for anything but one or two letters of ASCII.
    pub const fn parse(letters: &str) -> Option<Self> {
        match *letters.as_bytes() {
            [only] if only.is_ascii_alphabetic() => Some(Self(only.to_ascii_uppercase(), None)),
            [first, second] if first.is_ascii_alphabetic() && second.is_ascii_alphabetic() => {
                Some(Self(first.to_ascii_uppercase(), Some(second.to_ascii_uppercase())))
            }
            _ => None,
        }
    }
}

/// What one kind of record holds. `kinds!` implements it.
pub trait Kind {
    const PREFIX: Prefix;
}

/// The id of a record of any kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RecordId {
    pub prefix: Prefix,
    pub number: u32,
}

/// The id of a record of the kind `K`, which counts the records of that kind from 1.
#[derive(Serialize, Deserialize)]
#[serde(into = "RecordId", try_from = "RecordId", bound = "K: Kind")]
pub struct Id<K> {
    pub number: u32,
    kind: PhantomData<fn() -> K>,
}

pub type QuestionId = Id<Question>;
pub type AnswerId = Id<Answer>;
pub type DecisionId = Id<Decision>;
pub type CycleId = Id<Cycle>;
pub type ResultId = Id<Research>;
pub type FailureId = Id<Failure>;
pub type ClaimId = Id<Claim>;
pub type RequirementId = Id<Requirement>;
pub type WithdrawalId = Id<Withdrawal>;
pub type ConfirmationId = Id<Confirmation>;
pub type ReopenId = Id<Reopen>;
pub type IntentId = Id<Intent>;

impl RecordId {
    pub fn is<K: Kind>(self) -> bool {
        self.prefix == K::PREFIX
    }
}

impl<K> Id<K> {
    pub fn new(number: u32) -> Self {
        Self { number, kind: PhantomData }
    }
}

// Deriving these would demand the same traits of `K`.
impl<K> Copy for Id<K> {}

impl<K> Clone for Id<K> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<K> Eq for Id<K> {}

impl<K> PartialEq for Id<K> {
    fn eq(&self, other: &Self) -> bool {
        self.number == other.number
    }
}

impl<K> Ord for Id<K> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.number.cmp(&other.number)
    }
}

impl<K> PartialOrd for Id<K> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<K> fmt::Debug for Id<K> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Id").field(&self.number).finish()
    }
}

impl FromStr for RecordId {
    type Err = Invalid;

    fn from_str(typed: &str) -> Result<Self, Invalid> {
        let parsed = typed.trim().split_once('-').and_then(|(prefix, number)| {
            let number = number.parse().ok().filter(|number| *number > 0)?;
            Some(Self { prefix: Prefix::parse(prefix)?, number })
        });
        parsed.ok_or_else(|| {
            Invalid::new("unknown-record", format!("{typed:?} is not a record id, such as Q-0001."))
        })
    }
}

impl<K: Kind> FromStr for Id<K> {
    type Err = Invalid;

    fn from_str(typed: &str) -> Result<Self, Invalid> {
        typed.parse::<RecordId>()?.try_into().map_err(|cause| Invalid::new("unknown-record", cause))
    }
}

impl<K: Kind> From<Id<K>> for RecordId {
    fn from(id: Id<K>) -> Self {
        Self { prefix: K::PREFIX, number: id.number }
    }
}

impl<K: Kind> TryFrom<RecordId> for Id<K> {
    type Error = String;

    fn try_from(id: RecordId) -> Result<Self, String> {
        if id.is::<K>() {
            Ok(Self::new(id.number))
        } else {
            Err(format!("{id} is of another kind; an id such as {}-0001 is needed here.", K::PREFIX))
        }
    }
}

impl fmt::Display for Prefix {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        [self.0].into_iter().chain(self.1).try_for_each(|letter| char::from(letter).fmt(formatter))
    }
}

impl fmt::Display for RecordId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}-{:04}", self.prefix, self.number)
    }
}

impl<K: Kind> fmt::Display for Id<K> {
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

    #[test]
    fn a_prefix_has_one_or_two_letters() {
        assert_eq!("pl-2".parse::<RecordId>().unwrap().to_string(), "PL-0002");
        assert!(["-1", "PLL-1", "P1-1"].iter().all(|typed| typed.parse::<RecordId>().is_err()));
    }
}
