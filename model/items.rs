//! Requirements and scope entries before they are recorded, and where their words come from.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::{EndStateKind, Invalid, Name, RecordId, ScopeKind, data, words};

// The aliases are the spellings that the first release wrote into bookmarks.
words!(ItemKind, "a kind of item" {
    #[serde(alias = "Requirement")]
    Requirement = "requirement",
    #[serde(alias = "InScope")]
    InScope = "in-scope",
    #[serde(alias = "Excluded")]
    Excluded = "excluded",
});

impl ItemKind {
    pub const ALL: [Self; 3] = [Self::Requirement, Self::InScope, Self::Excluded];

    pub fn scope_kind(self) -> Option<ScopeKind> {
        match self {
            Self::Requirement => None,
            Self::InScope => Some(ScopeKind::InScope),
            Self::Excluded => Some(ScopeKind::Excluded),
        }
    }
}

impl From<ScopeKind> for ItemKind {
    fn from(kind: ScopeKind) -> Self {
        match kind {
            ScopeKind::InScope => Self::InScope,
            ScopeKind::Excluded => Self::Excluded,
        }
    }
}

data! {
    /// All that a requirement or a scope entry says.
    #[derive(PartialEq)]
    #[cfg_attr(test, schemars(description = ""))]
    pub struct Wording {
        pub kind: ItemKind,
        pub text: String,
        /// Only a requirement has this, or an end state.
        pub verify: Option<String>,
        pub end_state: Option<EndStateKind>,
        /// None for every follow-up.
        pub applies_to: Option<Name>,
    }

    /// Whose words an item is, and what it was made from.
    #[derive(Default, PartialEq)]
    #[cfg_attr(test, schemars(description = ""))]
    pub struct Provenance {
        /// `user`, or the id of the worker that wrote the words.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub worded_by: Option<String>,
        /// The analysers whose proposals it comes from.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub proposed_by: Vec<String>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub from: Vec<Reference>,
    }
}

impl Wording {
    /// A text for every follow-up, with nothing more said about it.
    pub fn bare(kind: ItemKind, text: impl Into<String>) -> Self {
        Self { kind, text: text.into(), verify: None, end_state: None, applies_to: None }
    }
}

/// What the editor says that an item comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reference {
    /// `P7`: the seventh of the analysers' proposals.
    Proposal(u32),
    /// Most often an answer, such as `A-0001`.
    Record(RecordId),
}

impl Reference {
    pub fn record(self) -> Option<RecordId> {
        if let Self::Record(id) = self { Some(id) } else { None }
    }
}

impl FromStr for Reference {
    type Err = Invalid;

    fn from_str(typed: &str) -> Result<Self, Invalid> {
        let digits = typed.trim().strip_prefix(['P', 'p']).map(|number| number.trim_start_matches('-'));
        match digits.and_then(|digits| digits.parse().ok()) {
            Some(number) => Ok(Self::Proposal(number)),
            None => typed.parse().map(Self::Record),
        }
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Proposal(number) => write!(formatter, "P{number}"),
            Self::Record(id) => id.fmt(formatter),
        }
    }
}

impl Serialize for Reference {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Reference {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}
