//! What the editor replies, and the records that follow from it.

use super::{CycleId, Duty, Entry, Member, ProposedQuestion, RecordId, Reference, Withdrawal, Wording, data};

/// In place of a worker's name, this turns the editor off.
pub const NO_EDITOR: &str = "none";

data! {
    /// The reply to `merge`. Findings, questions and alternatives are each numbered from 1.
    #[derive(Default)]
    pub struct Grouping {
        pub findings: Vec<Vec<u32>>,
        /// Findings that cannot all be true.
        pub conflicts: Vec<Vec<u32>>,
        pub questions: Vec<Vec<u32>>,
        /// A member of each group of questions whose members recommend different things.
        pub split: Vec<u32>,
        /// Pairs of a question in a split group, and the option of the group's first member that it recommends.
        pub recommends: Vec<Vec<u32>>,
        pub alternatives: Vec<Vec<u32>>,
    }

    /// The reply to `draft`.
    #[cfg_attr(test, schemars(description = ""))]
    pub struct EditedList {
        pub items: Vec<EditedItem>,
        pub dropped: Vec<DropReason>,
        pub withdraw: Vec<Withdrawal>,
        pub conflicts: Vec<AnswerConflict>,
        pub direction: Option<String>,
        pub questions: Vec<ProposedQuestion>,
    }

    pub struct EditedItem {
        #[serde(flatten)]
        pub wording: Wording,
        pub from: Vec<Reference>,
    }

    pub struct DropReason {
        pub proposal: Reference,
        pub reason: String,
    }

    /// Answers or decisions of the user's that cannot all be followed.
    pub struct AnswerConflict {
        pub between: Vec<RecordId>,
        pub reason: String,
    }

    /// The editor's list, which waits for the user. The editor is the record's author.
    pub struct ProposalList {
        /// The cycle whose proposals are `P1`, `P2` and so on. None after a reopening without new research.
        pub cycle: Option<CycleId>,
        #[serde(flatten)]
        pub reply: EditedList,
    }

    /// It blocks nothing, so it is no `failure`, which waits for the user's choice.
    pub struct EditorFailure {
        pub duty: Duty,
        pub worker: String,
        pub attempts: u32,
        pub cause: String,
        pub reason: String,
        pub remedy: String,
    }

    /// The user has gone over what was proposed. The items that they took follow it in the same batch.
    pub struct Acceptance {
        pub dropped: Vec<DroppedEntry>,
        /// How many records follow.
        pub records: u32,
    }

    pub struct DroppedEntry {
        pub number: u32,
        pub text: String,
    }

    pub struct EditorState {
        /// The editor of the last cycle.
        pub worker: Option<Member>,
        /// Those that no retry has made up for.
        pub failures: Vec<Entry<EditorFailure>>,
    }
}
