//! A revision. `verify` rebuilds old revisions byte for byte, so no key of these types may change, and a key that
//! format 1 lacks is left out when it is absent.

use std::collections::BTreeSet;

use super::requirement_text::split_verify;
use super::{
    Alternative, Answer, Claim, ClaimId, ClaimRuling, Classification, Confirmation, CycleId, Decision,
    EndStateKind, Entry, Failure, FailureId, ItemKind, Material, Member, Name, Origin, Provenance,
    QuestionId, QuestionState, RecordId, RecoveryChoice, ReopenId, ScopeKind, Start, Subject, TaskKey, USER,
    WithdrawalId, Wording, data,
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
        pub claims: Vec<StandingClaim>,
        /// Those that are still open.
        pub disagreements: Vec<Disagreement>,
        pub unverified_scope: Vec<Unverified>,
        pub cycles: Vec<CycleSummary>,
        pub failures: Vec<FailureSummary>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub settled_claims: Vec<SettledClaim>,
        /// Those of the analysers. The user's own are among the materials.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub alternatives: Vec<Alternative>,
    }

    pub struct StandingClaim {
        #[serde(flatten)]
        pub entry: Entry<Claim>,
        /// How many different providers found it or agreed with it.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub providers: Option<usize>,
    }

    /// A claim that the user has settled, with the dissent that it met.
    pub struct SettledClaim {
        #[serde(flatten)]
        pub dissent: Disagreement,
        pub ruling: Entry<ClaimRuling>,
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
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub end_state: Option<EndStateKind>,
        #[serde(flatten)]
        pub provenance: Provenance,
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
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub split: Vec<String>,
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

impl std::ops::Deref for StandingClaim {
    type Target = Entry<Claim>;

    fn deref(&self) -> &Entry<Claim> {
        &self.entry
    }
}

impl Exchange {
    /// What follows an option's text where it is listed.
    pub fn mark_of(&self, option: &String) -> &'static str {
        if self.recommended.as_ref() == Some(option) {
            " (recommended)"
        } else if self.split.contains(option) {
            " (recommended by some)"
        } else {
            ""
        }
    }
}

impl Item {
    pub fn wording(&self) -> Wording {
        let (text, verify) = if self.kind.is_none() { split_verify(&self.text) } else { (&*self.text, None) };
        Wording {
            kind: self.kind.map_or(ItemKind::Requirement, ItemKind::from),
            text: text.into(),
            verify: verify.map(String::from),
            end_state: self.end_state,
            applies_to: self.applies_to.clone(),
        }
    }
}

impl Content {
    pub fn items(&self) -> impl Iterator<Item = &Item> {
        self.requirements.iter().chain(&self.scope)
    }

    pub fn settled(&self, claim: ClaimId) -> Option<&SettledClaim> {
        self.settled_claims.iter().find(|it| it.dissent.id == claim)
    }

    /// The claims that cannot be true as well, as long as both sides are contested.
    pub fn rivals<'a>(&'a self, claim: &'a Claim) -> impl Iterator<Item = &'a StandingClaim> {
        let named = |id: &String| self.claims.iter().find(|it| it.cycle == claim.cycle && it.finding == *id);
        let is_open =
            |it: &&StandingClaim| [it.classification, claim.classification] == [Classification::Contested; 2];
        claim.conflicts_with.iter().filter_map(named).filter(is_open)
    }

    /// The follow-up that an item is for, where that is another than `label`. A scope entry whose label no requirement
    /// has is for all, since it would otherwise be in no brief.
    pub fn other_follow_up<'a>(&self, item: &'a Item, label: Option<&Name>) -> Option<&'a Name> {
        let other = item.applies_to.as_ref().filter(|other| label.is_some_and(|own| own != *other))?;
        let has_brief = || self.requirements.iter().any(|it| it.applies_to.as_ref() == Some(other));
        (item.kind.is_none() || has_brief()).then_some(other)
    }

    /// The common scope entries and the label's own; all of them for no label.
    pub fn scope_for<'a>(
        &'a self,
        kind: ScopeKind,
        label: Option<&'a Name>,
    ) -> impl Iterator<Item = &'a Item> {
        self.scope_of(kind).filter(move |entry| self.other_follow_up(entry, label).is_none())
    }

    /// What participants answered to the user's direct questions.
    pub fn participant_answers(&self) -> impl Iterator<Item = (&Exchange, &Entry<Answer>)> {
        let direct = self.questions.iter().filter(|it| it.to != USER && it.state == QuestionState::Answered);
        direct.filter_map(|question| Some((question, question.answer.as_ref()?)))
    }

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
