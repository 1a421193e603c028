//! What is proposed to the user, as a draft shows it.

use super::{
    Action, AnswerConflict, EditorFailure, Entry, Event, Member, ProposedQuestion, ProposedRequirement,
    Provenance, RecordId, Reference, StoredRecord, USER, Wording, Written, data,
};

pub type Proposed = Written<(), Proposing>;
pub type Accepted = Written<StoredRecord<Event>, AcceptedItems>;

data! {
    /// The editor's list or, without one, the last cycle's proposals; less what the draft has already.
    #[derive(Default)]
    pub struct Proposals {
        pub requirements: Vec<ProposedRequirement>,
        pub in_scope: Vec<String>,
        pub excluded: Vec<String>,
        pub alternatives: Vec<String>,
        pub direction: Option<String>,
        /// The requirements and the scope again, in full, and numbered as `accept` counts them.
        pub entries: Vec<ProposedEntry>,
        /// Items of the draft that the editor would take out. Their numbers go on from those of the entries.
        pub withdraw: Vec<ProposedWithdrawal>,
        /// The editor that wrote the list. None for the analysers' own lists.
        pub edited_by: Option<String>,
        pub dropped: Vec<DroppedProposal>,
        /// The proposals and the answers that the editor's list neither uses nor drops.
        pub unaccounted: Vec<Unaccounted>,
        pub conflicts: Vec<AnswerConflict>,
        pub questions: Vec<ProposedQuestion>,
        /// The user has answered or decided something since the editor wrote its list.
        pub stale: bool,
        /// An editor would have something new to work from.
        pub editor_is_due: bool,
    }

    pub struct ProposedEntry {
        pub number: u32,
        #[serde(flatten)]
        pub wording: Wording,
        #[serde(flatten)]
        pub provenance: Provenance,
    }

    pub struct ProposedWithdrawal {
        pub number: u32,
        pub item: RecordId,
        pub text: String,
        pub reason: String,
    }

    pub struct DroppedProposal {
        pub proposal: Reference,
        #[serde(flatten)]
        pub wording: Wording,
        pub reason: String,
    }

    pub struct Unaccounted {
        pub id: Reference,
        pub text: String,
        /// None for an answer.
        pub proposal: Option<Wording>,
    }

    pub struct Proposing {
        /// `dispatch` while the editor owes its reply, and then `closed`.
        pub action: Action,
        pub editor: Option<Member>,
        /// Why the editor wrote no list. The proposals are then as they were.
        pub failure: Option<Entry<EditorFailure>>,
        pub proposals: Proposals,
    }

    pub struct AcceptedItems {
        pub added: Vec<RecordId>,
        pub withdrawn: Vec<RecordId>,
    }
}

impl ProposedEntry {
    pub fn is_the_users(&self) -> bool {
        self.provenance.worded_by.as_deref() == Some(USER)
    }
}

impl Proposals {
    pub fn wait_for_the_user(&self) -> bool {
        !self.entries.is_empty() || !self.withdraw.is_empty()
    }
}
