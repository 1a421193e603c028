//! What the answers of all exports have in common.

use serde::{Deserialize, Serialize};

use super::{Event, LinkEvent, Next, NextStep, Phase, Step, StoredRecord, data};

/// An answer as it crosses to a host, and as `--json` prints it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Versioned<T> {
    schema_version: u32,
    #[serde(flatten)]
    pub body: T,
}

impl<T> Versioned<T> {
    pub fn new(body: T) -> Self {
        Self { schema_version: 1, body }
    }
}

data! {
    /// What every writing command answers. A command may add keys of its own.
    pub struct Written<Record, More> {
        pub record: Record,
        /// False for a resend.
        pub created: bool,
        pub phase: Phase,
        pub draft_version: String,
        #[serde(flatten)]
        pub next: Next,
        #[serde(flatten)]
        pub more: More,
    }

    pub struct NothingMore {}
}

/// The answer of a command that records one thing in a discussion.
pub type Recorded<More = NothingMore> = Written<StoredRecord<Event>, More>;
/// The answer of a command that records something about a follow-up.
pub type LinkRecorded<More = NothingMore> = Written<StoredRecord<LinkEvent>, More>;

impl<Record, More> Written<Record, More> {
    /// Names this step of the same task in place of the one that the discussion's phase calls for.
    pub fn leading_to(self, step: Step) -> Self {
        Self { next: NextStep { step, ..self.next.next_step }.into(), ..self }
    }
}
