//! A revision, format 1: built from the records up to a confirmation, and from nothing else (DS-29).
//!
//! `verify` rebuilds old revisions with this code, so its output for format 1 must never change.

use std::collections::{BTreeMap, BTreeSet};

use crate::ids::{FailureId, Id, QuestionId, RecordId};
use crate::io;
use crate::log::Origin;
use crate::names::{Name, TaskKey};
use crate::records::*;
use crate::rules::items::item_text;
use crate::state::{Discussion, QuestionState};
use crate::table::Entry;
use crate::text;

/// Apart from the format of the records, which a later release may raise.
const FORMAT: u32 = 1;

data! {
    pub struct Revision {
        pub format: u32,
        pub revision_id: String,
        pub task_key: TaskKey,
        pub sequence: u32,
        pub previous_revision: Option<PreviousRevision>,
        pub direction: String,
        pub confirmation: Entry<'F', Confirmation>,
        #[serde(flatten)]
        pub content: Content,
    }

    pub struct PreviousRevision {
        pub revision_id: String,
        pub content_digest: String,
        pub reopen: Id<'O'>,
        pub reason: String,
    }

    /// What a draft and a revision have in common.
    #[cfg_attr(test, schemars(description = ""))]
    pub struct Content {
        pub subject: Option<Entry<'T', Subject>>,
        pub start_inputs: Vec<Entry<'S', Start>>,
        pub requirements: Vec<Item>,
        pub scope: Vec<Item>,
        pub item_changes: ItemChanges,
        pub decisions: Vec<Entry<'D', Decision>>,
        pub questions: Vec<Exchange>,
        pub materials: Vec<Entry<'M', Material>>,
        pub claims: Vec<Entry<'K', Claim>>,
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
        pub withdrawal: Id<'U'>,
        pub author: String,
        pub reason: String,
    }

    pub struct Exchange {
        pub id: QuestionId,
        pub text: String,
        pub author: String,
        pub to: String,
        pub options: Vec<String>,
        pub recommended: Option<String>,
        pub state: QuestionState,
        pub answer: Option<Entry<'A', Answer>>,
    }

    pub struct Disagreement {
        pub id: Id<'K'>,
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
        pub id: Id<'R'>,
        pub run: Option<String>,
        pub roster: Vec<Member>,
        pub closed: bool,
        pub reduced: bool,
    }

    pub struct FailureSummary {
        pub id: FailureId,
        #[serde(flatten)]
        pub failure: Failure,
        pub choice: Option<Choice>,
    }
}

impl Revision {
    /// The revision that the latest confirmation publishes.
    pub fn of(state: &Discussion) -> Option<Self> {
        let confirmation = state.confirmations.last()?.clone();
        let sequence = state.publications.next_id().0;
        Some(Self {
            format: FORMAT,
            revision_id: state.task.revision_id(sequence),
            task_key: state.task.clone(),
            sequence,
            previous_revision: previous_revision(state),
            direction: confirmation.direction.clone(),
            confirmation,
            content: Content::of(state),
        })
    }

    pub fn file(sequence: u32) -> String {
        format!("discussion/revisions/revision-{sequence:03}.json")
    }

    pub fn to_text(&self) -> String {
        io::pretty(self)
    }
}

impl std::ops::Deref for Revision {
    type Target = Content;

    fn deref(&self) -> &Content {
        &self.content
    }
}

pub fn previous_revision(state: &Discussion) -> Option<PreviousRevision> {
    let reopen = state.reopens.last()?;
    let previous = state.publications.iter().rfind(|publication| publication.seq < reopen.seq)?;
    Some(PreviousRevision {
        revision_id: previous.revision_id.clone(),
        content_digest: previous.content_digest.clone(),
        reopen: reopen.id,
        reason: reopen.reason.clone(),
    })
}

impl Content {
    pub fn of(state: &Discussion) -> Self {
        let item = |id, kind, text: &String, applies_to, origin: &Origin, seq| {
            let carried = state.reopens.last().filter(|reopen| seq < reopen.seq);
            let carried_from = carried.map(|reopen| reopen.revision_id.clone());
            Item { id, kind, text: text.clone(), applies_to, carried_from, origin: origin.clone() }
        };
        let requirements: Vec<_> = (state.standing_requirements())
            .map(|it| item(it.id.into(), None, &it.text, it.applies_to.clone(), &it.origin, it.seq))
            .collect();
        let scope: Vec<_> = (state.standing_scope())
            .map(|it| item(it.id.into(), Some(it.scope_kind), &it.text, None, &it.origin, it.seq))
            .collect();
        let claims = standing_claims(state);
        Self {
            subject: state.subjects.last().cloned(),
            start_inputs: state.starts.to_vec(),
            item_changes: item_changes(state, requirements.iter().chain(&scope)),
            requirements,
            scope,
            decisions: state.standing_decisions().cloned().collect(),
            questions: state.questions.iter().map(|question| exchange(state, question)).collect(),
            materials: state.materials.to_vec(),
            disagreements: claims.iter().filter_map(disagreement).collect(),
            unverified_scope: unverified_scope(state, &claims),
            claims,
            cycles: cycles(state),
            failures: (state.failures.iter())
                .map(|it| FailureSummary {
                    id: it.id,
                    failure: it.body.clone(),
                    choice: state.choice_for(it.id),
                })
                .collect(),
        }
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
    pub fn user_answers(&self) -> impl Iterator<Item = (&Exchange, &Entry<'A', Answer>)> {
        let answered =
            self.questions.iter().filter(|it| it.to == USER && it.state == QuestionState::Answered);
        answered.filter_map(|question| Some((question, question.answer.as_ref()?)))
    }

    /// For a page that lists the claims by themselves.
    pub fn unverified_beside_claims(&self) -> impl Iterator<Item = &Unverified> {
        self.unverified_scope.iter().filter(|it| it.id.prefix != 'K')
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

fn item_changes<'a>(state: &Discussion, items: impl Iterator<Item = &'a Item>) -> ItemChanges {
    let (carried, added): (Vec<_>, Vec<_>) = items.partition(|item| item.carried_from.is_some());
    let withdrawals = state.withdrawals.iter().filter(|withdrawal| withdrawal.seq > state.draft_start());
    let withdrawn = withdrawals.map(|withdrawal| WithdrawnItem {
        id: withdrawal.item,
        text: item_text(state, withdrawal.item).unwrap_or_default().into(),
        withdrawal: withdrawal.id,
        author: withdrawal.origin.author.clone(),
        reason: withdrawal.reason.clone(),
    });
    let ids = |items: Vec<&Item>| items.iter().map(|item| item.id).collect();
    ItemChanges { carried: ids(carried), added: ids(added), withdrawn: withdrawn.collect() }
}

fn exchange(state: &Discussion, question: &Entry<'Q', Question>) -> Exchange {
    Exchange {
        id: question.id,
        text: question.text.clone(),
        author: question.origin.author.clone(),
        to: question.addressee.as_ref().map_or(USER.into(), |member| member.id.clone()),
        options: question.options.clone(),
        recommended: question.recommended.clone(),
        state: state.question_state(question.id),
        answer: state.answer_to(question.id).cloned(),
    }
}

/// A later cycle's judgement of the same sentence replaces the earlier one. An objection stands until somebody has
/// voted on the sentence again: saying it once more, unopposed, settles nothing.
fn standing_claims(state: &Discussion) -> Vec<Entry<'K', Claim>> {
    let gists: Vec<_> = state.claims.iter().map(|claim| text::gist(&claim.summary)).collect();
    let (mut last_made, mut last_judged) = (BTreeMap::new(), BTreeMap::new());
    for (gist, claim) in gists.iter().zip(state.claims.iter()) {
        last_made.insert(gist, claim.cycle);
        if claim.verdicts.iter().any(|verdict| verdict.verdict != Vote::Unverifiable) {
            last_judged.insert(gist, claim.cycle);
        }
    }
    let stands = |(claim, gist): &(&Entry<'K', Claim>, &String)| {
        last_made[gist] == claim.cycle || (is_disputed(claim) && last_judged.get(gist) == Some(&claim.cycle))
    };
    state.claims.iter().zip(&gists).filter(stands).map(|(claim, _)| claim.clone()).collect()
}

fn is_disputed(claim: &Claim) -> bool {
    matches!(claim.classification, Classification::Contested | Classification::Refuted)
}

fn disagreement(claim: &Entry<'K', Claim>) -> Option<Disagreement> {
    let objections = claim.verdicts.iter().filter(|verdict| verdict.verdict == Vote::Disagree);
    is_disputed(claim).then(|| Disagreement {
        id: claim.id,
        summary: claim.summary.clone(),
        classification: claim.classification,
        objections: objections.map(|verdict| verdict.reason.clone()).collect(),
    })
}

fn unverified_scope(state: &Discussion, claims: &[Entry<'K', Claim>]) -> Vec<Unverified> {
    let mut rows = Vec::new();
    let mut add = |id: RecordId, text: String| rows.push(Unverified { id, text });
    for question in state.questions.iter() {
        match state.question_state(question.id) {
            QuestionState::Deferred => add(question.id.into(), format!("Deferred: {}", question.text)),
            QuestionState::Dropped => {
                add(question.id.into(), format!("No participant answered: {}", question.text))
            }
            QuestionState::Open | QuestionState::Answered => {}
        }
    }
    for failure in state.failures.iter().filter(|failure| failure.cycle.is_some()) {
        if state.choice_for(failure.id) == Some(Choice::Reduce) {
            add(
                failure.id.into(),
                format!("Research went on without {}: {}", failure.worker, failure.reason),
            );
        }
    }
    for close in state.closes.iter() {
        for failure in &close.verifier_failures {
            add(
                close.id.into(),
                format!("{} could not verify the others' findings: {}", failure.verifier, failure.reason),
            );
        }
    }
    if let Some(cycle) = state.last_closed_cycle() {
        let researched: BTreeSet<_> = cycle.inputs.iter().collect();
        let later: BTreeSet<_> =
            state.research_inputs().into_iter().filter(|id| !researched.contains(id)).collect();
        if !later.is_empty() {
            add(cycle.id.into(), format!("The last research did not see {}.", text::join(later, ", ")));
        }
    }
    if let Some(cycle) = state.unclosed_cycle() {
        add(cycle.id.into(), "This research cycle was not finished.".into());
    }
    for claim in claims.iter().filter(|claim| claim.classification == Classification::Unverified) {
        add(claim.id.into(), format!("Unverified claim: {}", claim.summary));
    }
    rows
}

fn cycles(state: &Discussion) -> Vec<CycleSummary> {
    let closed: BTreeSet<_> = state.closes.iter().map(|close| close.cycle).collect();
    let reduced =
        state.failures.iter().filter(|failure| state.choice_for(failure.id) == Some(Choice::Reduce));
    let reduced: BTreeSet<_> = reduced.filter_map(|failure| failure.cycle).collect();
    let summary = |cycle: &Entry<'R', Cycle>| CycleSummary {
        id: cycle.id,
        run: cycle.origin.run.clone(),
        roster: cycle.roster.clone(),
        closed: closed.contains(&cycle.id),
        reduced: reduced.contains(&cycle.id),
    };
    state.cycles.iter().map(summary).collect()
}
