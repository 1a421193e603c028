//! The draft: what a revision would hold if the user confirmed now, and what is still in the way.

use super::{
    ClaimId, Content, Entry, Failure, FailureId, Next, Phase, PreviousRevision, ProposedQuestion,
    ProposedRequirement, Publication, QuestionId, RecoveryChoice, Research, ScopeKind, TaskKey, data,
};

data! {
    pub struct Draft {
        pub task_key: TaskKey,
        pub phase: Phase,
        pub draft_version: String,
        #[serde(flatten)]
        pub content: Content,
        pub proposals: Proposals,
        pub unasked_questions: Vec<ProposedQuestion>,
        pub pending_failures: Vec<PendingFailure>,
        pub completion_errors: Vec<String>,
        pub revisions: Vec<Publication>,
        /// The direction that the user confirmed last.
        pub confirmed_direction: Option<String>,
        pub reopened: Option<PreviousRevision>,
        /// What `completionErrors` says, as data.
        pub needs: Vec<Need>,
        /// The claims with a citation that was found in the source.
        pub grounded_claims: Vec<ClaimId>,
        /// The risks in a sentence, to record as the user's risk confirmation once they have been shown.
        pub risk_confirmation: String,
        #[serde(flatten)]
        pub next: Next,
    }

    /// What the last cycle's workers proposed, less what the user has already added or withdrawn.
    #[derive(Default)]
    pub struct Proposals {
        pub requirements: Vec<ProposedRequirement>,
        pub in_scope: Vec<String>,
        pub excluded: Vec<String>,
        pub alternatives: Vec<String>,
        pub direction: Option<String>,
    }

    pub struct PendingFailure {
        pub id: FailureId,
        #[serde(flatten)]
        pub failure: Failure,
        pub choices: Vec<RecoveryChoice>,
    }

    pub struct ShownDraft {
        #[serde(flatten)]
        pub draft: Draft,
        /// The fixed text that participants read.
        pub text: String,
        /// Only in the answer of `record`.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub results: Option<Vec<Entry<Research>>>,
    }

    /// Something without which the draft cannot be published.
    #[derive(Copy, PartialEq)]
    #[serde(tag = "kind", rename_all_fields = "camelCase")]
    pub enum Need {
        Subject,
        Requirement,
        Scope { scope_kind: ScopeKind },
        Research,
        #[serde(rename = "user-answer")]
        UserAnswer { question: QuestionId },
        #[serde(rename = "participant-answer")]
        ParticipantAnswer { question: QuestionId },
        Recovery { failure: FailureId },
    }

    /// What to put to the user before they confirm.
    pub struct ConfirmationPreview {
        pub direction: String,
        pub draft: Draft,
    }
}
