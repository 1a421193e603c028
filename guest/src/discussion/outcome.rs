//! What a rule decides when it does not refuse: a new record, or that an earlier one says the same.

use crate::model::{Event, RecordId};

#[derive(Debug)]
#[allow(clippy::large_enum_variant, reason = "a call makes only one, so its size costs nothing")]
pub enum Outcome {
    Append {
        author: String,
        event: Event,
    },
    /// A resend is no error, because a resumed run repeats its last step.
    Resent(RecordId),
}

impl Outcome {
    pub fn once(stored: Option<impl Into<RecordId>>, author: &str, event: Event) -> Self {
        stored.map_or_else(|| Self::append(author, event), |id| Self::Resent(id.into()))
    }

    pub fn append(author: &str, event: Event) -> Self {
        Self::Append { author: author.into(), event }
    }
}

/// A record of the user's, and the further ones that land with it or not at all.
#[derive(Debug)]
pub struct Batch {
    pub first: Outcome,
    pub rest: Vec<Event>,
}

impl From<Outcome> for Batch {
    fn from(first: Outcome) -> Self {
        Self { first, rest: Vec::new() }
    }
}
