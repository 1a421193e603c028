//! The records of `records.jsonl`. Revisions embed these types, so their keys are frozen: a new key
//! must be left out when it is absent.

use super::{
    Acceptance, AnswerId, ClaimId, ConfirmationId, CycleId, DecisionId, EditorFailure, EndStateKind,
    FailureId, FailurePoint, Finding, HasFormat, Member, MergedFinding, Name, ProposalList, ProposedQuestion,
    Provenance, QuestionId, RecordId, Reference, ResultId, VerifierFailure, data, kinds, words,
};

pub const USER: &str = "user";
pub const LEADER: &str = "leader";
/// The follow-up of a revision whose requirements name none.
pub const DEFAULT_LABEL: &str = "implementation";

kinds!(Event in "discussion/records.jsonl" {
    Started(Start) = "S" "start",
    SubjectConfirmed(Subject) = "T" "subject",
    Asked(Question) = "Q" "question",
    Answered(Answer) = "A" "answer",
    Decided(Decision) = "D" "decision",
    MaterialAdded(Material) = "M" "material",
    CycleOpened(Cycle) = "R" "cycle",
    Researched(Research) = "W" "result",
    Failed(Failure) = "X" "failure",
    Recovered(Recovery) = "P" "recovery",
    Claimed(Claim) = "K" "claim",
    CycleClosed(Close) = "E" "close",
    RequirementAdded(Requirement) = "N" "requirement",
    ScopeAdded(ScopeEntry) = "B" "scope",
    Withdrawn(Withdrawal) = "U" "withdrawal",
    Confirmed(Confirmation) = "F" "confirmation",
    Published(Publication) = "V" "publication",
    Reopened(Reopen) = "O" "reopen",
    Proposed(ProposalList) = "PL" "proposal-list",
    EditorFailed(EditorFailure) = "EX" "editor-failure",
    Accepted(Acceptance) = "AC" "acceptance",
    Ruled(ClaimRuling) = "RU" "ruling",
});

words!(Phase, "a phase" {
    Framing = "framing",
    AwaitingRecovery = "awaiting-recovery",
    Researching = "researching",
    AwaitingNewRun = "awaiting-new-run",
    AwaitingUser = "awaiting-user",
    AwaitingParticipant = "awaiting-participant",
    ReadyForResearch = "ready-for-research",
    AwaitingChoice = "awaiting-choice",
    Completed = "completed",
});

words!(QuestionState, "a question's state" {
    Open = "open",
    Answered = "answered",
    Deferred = "deferred",
    Dropped = "dropped",
});

words!(StartForm, "a form of start input" { Description = "description", Link = "link" });
words!(
    /// An accepted recommendation is never presented as the user's own words.
    Basis, "a basis" {
    OwnWords = "own-words",
    ChosenOption = "chosen-option",
    AcceptedRecommendation = "accepted-recommendation",
    Deferred = "deferred",
});
words!(MaterialKind, "a kind of material" { Evidence = "evidence", Alternative = "alternative" });
words!(ScopeKind, "a kind of scope" { InScope = "in-scope", Excluded = "excluded" });
words!(RecoveryChoice, "a way to recover" { Retry = "retry", Replace = "replace", Reduce = "reduce" });
words!(Judgement, "a way to settle a claim" {
    Holds = "holds",
    DoesNotHold = "does-not-hold",
    DoesNotMatter = "does-not-matter",
});
words!(Channel, "a channel" { Terminal = "terminal", Elicitation = "elicitation", Command = "command" });

data! {
    pub struct Start {
        pub form: StartForm,
        /// The description, the URL or the project-relative path.
        pub text: String,
        /// A file's text at the time, since the file will change.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub content: Option<String>,
    }

    pub struct Subject {
        pub subject: String,
        pub question: String,
    }

    pub struct Question {
        pub text: String,
        /// The worker that is asked; none for the user.
        pub addressee: Option<Member>,
        pub options: Vec<String>,
        pub recommended: Option<String>,
        /// Where the analysers recommend different options: each of those. `recommended` is then none.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub split: Vec<String>,
    }

    pub struct Answer {
        pub question: QuestionId,
        pub text: String,
        pub basis: Basis,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub supersedes: Option<AnswerId>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub reason: Option<String>,
    }

    pub struct Decision {
        pub text: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub supersedes: Option<DecisionId>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub reason: Option<String>,
    }

    pub struct Material {
        pub material_kind: MaterialKind,
        pub text: String,
    }

    pub struct Cycle {
        pub inputs: Vec<RecordId>,
        pub roster: Vec<Member>,
        /// Results of an unfinished cycle before this one, which take part under their own authors.
        pub carried: Vec<ResultId>,
        pub rounds: u32,
        /// Starts the names of this cycle's files, so that two git branches do not write the same ones.
        pub stem: String,
        pub instruction_path: String,
        pub instruction_digest: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub editor: Option<Member>,
    }

    /// One analyser's validated reply. The analyser is the record's author.
    pub struct Research {
        pub cycle: CycleId,
        pub path: String,
        pub protection: String,
        pub reply: ResearchReply,
    }

    #[derive(Default)]
    pub struct ResearchReply {
        pub findings: Vec<Finding>,
        pub questions: Vec<ProposedQuestion>,
        pub requirements: Vec<ProposedRequirement>,
        pub in_scope: Vec<String>,
        pub excluded: Vec<String>,
        pub alternatives: Vec<String>,
        pub direction: Option<String>,
    }

    pub struct ProposedRequirement {
        pub text: String,
        pub verify: Option<String>,
        pub applies_to: Option<Name>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub end_state: Option<EndStateKind>,
        /// Only in the editor's list.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub from: Vec<Reference>,
    }

    /// Of a cycle's research or of a direct question.
    pub struct Failure {
        pub cycle: Option<CycleId>,
        pub question: Option<QuestionId>,
        pub worker: String,
        #[serde(rename = "stage")]
        pub point: FailurePoint,
        pub attempts: u32,
        pub cause: String,
        pub reason: String,
        pub remedy: String,
    }

    pub struct Recovery {
        pub failure: FailureId,
        pub choice: RecoveryChoice,
    }

    /// A finding of a closed cycle, with its verdicts.
    pub struct Claim {
        pub cycle: CycleId,
        #[serde(flatten)]
        pub merged: MergedFinding,
    }

    pub struct Close {
        pub cycle: CycleId,
        pub state_path: String,
        pub state_digest: String,
        pub stop_reason: String,
        pub verifier_failures: Vec<VerifierFailure>,
        /// The workers' questions that the cycle had no room for.
        pub unasked_questions: Vec<ProposedQuestion>,
        /// Where the editor merged the alternatives. Without that, they are those of the cycle's results.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub alternatives: Vec<Alternative>,
    }

    pub struct Alternative {
        pub text: String,
        pub proposed_by: Vec<String>,
    }

    /// The user settles a disputed claim. A later ruling on the same claim takes this one's place.
    pub struct ClaimRuling {
        pub claim: ClaimId,
        pub judgement: Judgement,
        pub reason: String,
    }

    pub struct Requirement {
        pub text: String,
        /// None for a requirement of every follow-up.
        pub applies_to: Option<Name>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub end_state: Option<EndStateKind>,
        #[serde(flatten)]
        pub provenance: Provenance,
    }

    pub struct ScopeEntry {
        pub scope_kind: ScopeKind,
        pub text: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub applies_to: Option<Name>,
        #[serde(flatten)]
        pub provenance: Provenance,
    }

    pub struct Withdrawal {
        pub item: RecordId,
        pub reason: String,
    }

    pub struct Confirmation {
        pub draft_version: String,
        pub direction: String,
        pub risk_confirmation: String,
        pub channel: Channel,
        /// The format of the revision that it publishes. None is format 1.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub revision_format: Option<u32>,
    }

    pub struct Publication {
        pub confirmation: ConfirmationId,
        pub revision_id: String,
        pub sequence: u32,
        pub path: String,
        pub content_digest: String,
    }

    pub struct Reopen {
        pub revision_id: String,
        pub reason: String,
    }
}

impl std::ops::Deref for Claim {
    type Target = MergedFinding;

    fn deref(&self) -> &MergedFinding {
        &self.merged
    }
}

impl HasFormat for Event {
    fn format(&self) -> u32 {
        let has_provenance = |provenance: &Provenance| *provenance != Provenance::default();
        let needs_format_2 = match self {
            Self::Proposed(_) | Self::EditorFailed(_) | Self::Accepted(_) | Self::Ruled(_) => true,
            Self::CycleOpened(cycle) => cycle.editor.is_some(),
            Self::RequirementAdded(it) => it.end_state.is_some() || has_provenance(&it.provenance),
            Self::ScopeAdded(it) => it.applies_to.is_some() || has_provenance(&it.provenance),
            Self::Researched(it) => {
                it.reply.findings.iter().flat_map(|finding| &finding.evidence).any(|it| it.cause.is_some())
            }
            Self::Claimed(claim) => claim.citations().any(|it| it.cause.is_some()),
            Self::Confirmed(confirmation) => confirmation.revision_format.is_some(),
            _ => false,
        };
        if needs_format_2 { 2 } else { 1 }
    }
}

impl Judgement {
    /// What the user says of the claim: "it …".
    pub fn as_words(self) -> &'static str {
        match self {
            Self::Holds => "holds",
            Self::DoesNotHold => "does not hold",
            Self::DoesNotMatter => "does not matter",
        }
    }
}

impl Event {
    /// None for any record but an answer.
    pub fn answer_text(&self) -> Option<&str> {
        if let Self::Answered(answer) = self { Some(&answer.text) } else { None }
    }
}
