//! A revision, format 1. `verify` rebuilds old revisions byte for byte, so no key of these types may change.

use std::collections::BTreeSet;

use super::{
    Answer, Claim, ClaimId, Classification, Confirmation, CycleId, Decision, Entry, Failure, FailureId,
    Material, Member, Name, Origin, QuestionId, QuestionState, RecordId, RecoveryChoice, ReopenId, ScopeKind,
    Start, Subject, TaskKey, USER, WithdrawalId, data,
};

data! {
    pub struct Revision {
        pub format: u32,
        pub revision_id: String,
        pub task_key: TaskKey,
        pub sequence: u32,
        pub previous_revision: Option<PreviousRevision>,
        pub direction: String,
        pub confirmation: Entry<Confirmation>,
        #[serde(flatten)]
        pub content: Content,
    }

    pub struct PreviousRevision {
        pub revision_id: String,
        pub content_digest: String,
        pub reopen: ReopenId,
        pub reason: String,
    }

    /// What a draft and a revision have in common.
    #[cfg_attr(test, schemars(description = ""))]
    pub struct Content {
        pub subject: Option<Entry<Subject>>,
        pub start_inputs: Vec<Entry<Start>>,
        pub requirements: Vec<Item>,
        pub scope: Vec<Item>,
        pub item_changes: ItemChanges,
        pub decisions: Vec<Entry<Decision>>,
        pub questions: Vec<Exchange>,
        pub materials: Vec<Entry<Material>>,
        pub claims: Vec<Entry<Claim>>,
        pub disagreements: Vec<Disagreement>,
        pub unverified_scope: Vec<Unverified>,
        pub cycles: Vec<CycleSummary>,
        pub failures: Vec<FailureSummary>,
    }

    /// A requirement or a scope entry.
    pub struct Item {
        pub id: RecordId,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub kind: Option<ScopeKind>,
        pub text: String,
        pub applies_to: Option<Name>,
        pub carried_from: Option<String>,
        #[serde(flatten)]
        pub origin: Origin,
    }

    pub struct ItemChanges {
        pub carried: Vec<RecordId>,
        pub added: Vec<RecordId>,
        pub withdrawn: Vec<WithdrawnItem>,
    }

    pub struct WithdrawnItem {
        pub id: RecordId,
        pub text: String,
        pub withdrawal: WithdrawalId,
        pub author: String,
        pub reason: String,
    }

    /// A question, and its latest answer.
    pub struct Exchange {
        pub id: QuestionId,
        pub text: String,
        pub author: String,
        pub to: String,
        pub options: Vec<String>,
        pub recommended: Option<String>,
        pub state: QuestionState,
        pub answer: Option<Entry<Answer>>,
    }

    pub struct Disagreement {
        pub id: ClaimId,
        pub summary: String,
        pub classification: Classification,
        pub objections: Vec<String>,
    }

    /// Something that nobody established, and the record that says so.
    pub struct Unverified {
        pub id: RecordId,
        pub text: String,
    }

    pub struct CycleSummary {
        pub id: CycleId,
        pub run: Option<String>,
        pub roster: Vec<Member>,
        pub closed: bool,
        pub reduced: bool,
    }

    pub struct FailureSummary {
        pub id: FailureId,
        #[serde(flatten)]
        pub failure: Failure,
        pub choice: Option<RecoveryChoice>,
    }
}

impl std::ops::Deref for Revision {
    type Target = Content;

    fn deref(&self) -> &Content {
        &self.content
    }
}

impl Content {
    pub fn subject_text(&self) -> &str {
        self.subject.as_ref().map_or("", |subject| &subject.subject)
    }

    pub fn question_text(&self) -> &str {
        self.subject.as_ref().map_or("", |subject| &subject.question)
    }

    pub fn scope_of(&self, kind: ScopeKind) -> impl Iterator<Item = &Item> {
        self.scope.iter().filter(move |entry| entry.kind == Some(kind))
    }

    /// What the user answered, without the deferrals.
    pub fn user_answers(&self) -> impl Iterator<Item = (&Exchange, &Entry<Answer>)> {
        let answered =
            self.questions.iter().filter(|it| it.to == USER && it.state == QuestionState::Answered);
        answered.filter_map(|question| Some((question, question.answer.as_ref()?)))
    }

    /// The questions that wait for the user's answer, in order.
    pub fn open_user_questions(&self) -> impl Iterator<Item = &Exchange> {
        self.questions.iter().filter(|it| it.to == USER && it.state == QuestionState::Open)
    }

    /// For a page that lists the claims by themselves.
    pub fn unverified_beside_claims(&self) -> impl Iterator<Item = &Unverified> {
        self.unverified_scope.iter().filter(|it| !it.id.is::<Claim>())
    }

    /// In the order of their first requirements.
    pub fn labels(&self) -> Vec<&Name> {
        let mut seen = BTreeSet::new();
        let labels = self.requirements.iter().filter_map(|requirement| requirement.applies_to.as_ref());
        labels.filter(|label| seen.insert(label.as_str())).collect()
    }

    /// The common requirements and the label's own; all of them for no label.
    pub fn requirements_for<'a>(&'a self, label: Option<&'a Name>) -> impl Iterator<Item = &'a Item> {
        self.requirements
            .iter()
            .filter(move |it| label.is_none() || it.applies_to.is_none() || it.applies_to.as_ref() == label)
    }
}
