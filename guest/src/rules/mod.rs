//! Decisions: each reads the state and a command, and gives a record, a resend or a refusal.

pub mod completion;
pub mod cycle;
pub mod inputs;
pub mod items;
pub mod roster;

use crate::ids::RecordId;
use crate::records::Event;

#[derive(Debug)]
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
