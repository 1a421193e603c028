//! What the exports answer about a discussion and its revisions.

use super::{
    Caution, ClaimId, Draft, Entry, Name, Need, Next, Phase, PreviousRevision, Publication, Question,
    QuestionId, Standing, TaskKey, Written, data, words,
};

words!(RegistrationState, "a registration's state" { Registered = "registered", Pending = "pending", Refused = "refused" });
words!(Drift, "a state of evidence" { Intact = "intact", Moved = "moved", Changed = "changed", Missing = "missing" });

words!(DraftState, "a discussion's state" { Draft = "draft", Completed = "completed" });

data! {
    pub struct Status {
        pub task_key: TaskKey,
        /// The last part of the key, or what the task was renamed to.
        pub name: Name,
        pub discarded: bool,
        pub phase: Phase,
        pub draft_version: String,
        pub subject: Option<String>,
        pub next_question: Option<Entry<Question>>,
        pub open_questions: usize,
        pub completion_errors: Vec<String>,
        pub latest_revision_id: Option<String>,
        pub memory_registration: Vec<Registration>,
        /// What `completionErrors` says, as data.
        pub needs: Vec<Need>,
        pub cautions: Vec<Caution>,
        #[serde(flatten)]
        pub next: Next,
    }

    /// What a manager reads: references, and no requirement or revision content.
    pub struct Overview {
        pub task_key: TaskKey,
        pub state: DraftState,
        #[serde(default)]
        pub discarded: bool,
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
        pub revisions: Vec<Entry<Publication>>,
    }

    pub struct DriftReport {
        pub revision_id: String,
        pub ok: bool,
        pub evidence: Vec<RecheckedCitation>,
    }

    pub struct RecheckedCitation {
        pub claim: ClaimId,
        pub summary: String,
        pub path: String,
        pub line: Option<u32>,
        /// The file that took the place of the cited one.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub current_path: Option<String>,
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
        /// The revision files that `restore-revisions` wrote again.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub restored: Vec<String>,
    }

    pub struct Replayed {
        pub draft: Draft,
        /// Each is the content of a revision's file.
        pub revisions: Vec<String>,
        pub problems: Vec<String>,
    }

    /// Whether the Memory Book has a revision's summary.
    pub struct Registration {
        pub format: u32,
        pub revision_id: String,
        pub state: RegistrationState,
        pub summary_digest: Option<String>,
        /// Whether the user wrote the summary, in place of a refused one.
        pub by_user: bool,
        pub summary_path: Option<String>,
        pub entry_id: Option<String>,
        pub secret_kinds: Vec<String>,
        pub reason: Option<String>,
        /// The digest of the revision's text. Null in what okstra 0.1.0 stored, whose entry may be of another text.
        #[serde(default)]
        pub content_digest: Option<String>,
        /// The digests of the texts that had this revision's id here before, as after a revert.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub replaces: Vec<String>,
    }

    pub struct NewRevision {
        pub revision_id: String,
        pub content_digest: String,
        pub path: String,
    }

    pub struct MemorySync {
        pub task_key: TaskKey,
        pub memory_registration: Vec<Registration>,
    }

}

impl Status {
    /// The key, with today's name for the commands and headings that are made from it.
    pub fn named_key(&self) -> TaskKey {
        self.task_key.clone().named(Some(self.name.clone()))
    }
}

pub type Published = Written<(), NewRevision>;
