//! The shapes of the read models. `schemas/` is generated from them, so a key may be added and never changed.

use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::draft::Draft;
use crate::commands::memory::Registration;
use crate::error::words;
use crate::followup::standing::Standing;
use crate::ids::{Id, QuestionId};
use crate::names::{Name, TaskKey};
use crate::records::{Publication, Question, Research, data};
use crate::research::citation::Drift;
use crate::research::ledger::Ledger;
use crate::revision::PreviousRevision;
use crate::state::Phase;
use crate::table::Entry;

/// What every writing command answers. A command may add keys of its own.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Written {
    #[cfg_attr(test, schemars(with = "Option<crate::schema::AnyRecord>"))]
    pub record: Option<Box<RawValue>>,
    /// False for a resend.
    pub created: bool,
    pub phase: Phase,
    pub draft_version: String,
    /// The command that moves the discussion on.
    pub next: String,
    #[serde(flatten)]
    pub more: Map<String, Value>,
}

words!(DraftState, "a discussion's state" { Draft = "draft", Completed = "completed" });

data! {
    pub struct Status {
        pub task_key: TaskKey,
        pub phase: Phase,
        pub draft_version: String,
        pub subject: Option<String>,
        pub next_question: Option<Entry<'Q', Question>>,
        pub open_questions: usize,
        pub completion_errors: Vec<String>,
        pub latest_revision_id: Option<String>,
        pub memory_registration: Vec<Registration>,
        /// The command that moves the discussion on.
        pub next: String,
    }

    pub struct ShownDraft {
        #[serde(flatten)]
        pub draft: Draft,
        /// The fixed text that participants read.
        pub text: String,
        /// Only in the answer of `record`.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub results: Option<Vec<Entry<'W', Research>>>,
    }

    /// What a manager reads: references, and no requirement or revision content.
    pub struct Overview {
        pub task_key: TaskKey,
        pub state: DraftState,
        pub phase: Phase,
        pub draft_version: String,
        pub pending_questions: Vec<PendingQuestion>,
        pub reopened: Option<PreviousRevision>,
        pub revisions: Vec<RevisionReference>,
        pub links: Vec<Standing>,
    }

    pub struct PendingQuestion {
        pub id: QuestionId,
        pub text: String,
        pub to: String,
    }

    pub struct RevisionReference {
        pub revision_id: String,
        pub content_digest: String,
        /// Why the revision before it was reopened.
        pub change_reason: Option<String>,
    }

    pub struct RevisionList {
        pub task_key: TaskKey,
        pub revisions: Vec<Entry<'V', Publication>>,
    }

    pub struct LinkList {
        pub task_key: TaskKey,
        pub latest_revision_id: Option<String>,
        pub links: Vec<Standing>,
        /// The latest revision's labels that have no brief.
        pub unlinked: Vec<Name>,
    }

    /// Of one discussion.
    pub struct CheckReport {
        pub task_key: TaskKey,
        pub ok: bool,
        pub problems: Vec<String>,
        pub failing: Vec<Standing>,
        pub passing: usize,
    }

    pub struct DriftReport {
        pub revision_id: String,
        pub ok: bool,
        pub evidence: Vec<RecheckedCitation>,
    }

    pub struct RecheckedCitation {
        pub claim: Id<'K'>,
        pub summary: String,
        pub path: String,
        pub line: Option<u32>,
        pub current_line: Option<u32>,
        pub quote: String,
        pub state: Drift,
    }

    pub struct Verification {
        pub task_key: TaskKey,
        pub ok: bool,
        pub problems: Vec<String>,
        pub records: u32,
        pub revisions: usize,
    }

    pub struct Replayed {
        pub draft: Draft,
        /// Each is the content of a revision's file.
        pub revisions: Vec<String>,
        pub problems: Vec<String>,
    }

    pub struct MemorySync {
        pub task_key: TaskKey,
        pub memory_registration: Vec<Registration>,
    }

    pub struct AttemptList {
        pub task_key: TaskKey,
        pub invocations: Vec<Ledger>,
    }
}
