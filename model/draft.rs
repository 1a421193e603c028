//! The draft: what a revision would hold if the user confirmed now, and what is still in the way.

use super::{
    ClaimId, Content, EditorState, Entry, Failure, FailureId, Next, Phase, PreviousRevision, Proposals,
    ProposedQuestion, Publication, QuestionId, RecordId, RecoveryChoice, Research, ScopeKind, TaskKey, data,
    words,
};

words!(CautionKind, "a kind of caution" {
    ConflictingAnswers = "conflicting-answers",
    OlderRequirements = "older-requirements",
    UnusedAnswer = "unused-answer",
    StrayScope = "stray-scope",
    AgainstRecommendation = "against-recommendation",
});

data! {
    pub struct Draft {
        pub task_key: TaskKey,
        pub phase: Phase,
        pub draft_version: String,
        #[serde(flatten)]
        pub content: Content,
        pub proposals: Proposals,
        pub unasked_questions: Vec<ProposedQuestion>,
        /// None where no editor has taken part.
        pub editor: Option<EditorState>,
        pub cautions: Vec<Caution>,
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

    /// Something that the user should know before they confirm. It does not stand in the way.
    pub struct Caution {
        pub kind: CautionKind,
        /// The answer, the decision or the scope entry that it is about.
        pub id: RecordId,
        pub text: String,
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
