//! The content of a revision in format 1.
//!
//! This is frozen. `verify` rebuilds old revisions with it, so what it gives for the records of format 1 must never
//! change.

use std::collections::{BTreeMap, BTreeSet};

use crate::base::text;
use crate::discussion::state::Discussion;
use crate::model::{
    Claim, Classification, Content, Cycle, CycleSummary, Disagreement, Entry, Exchange, FailureSummary, Item,
    ItemChanges, Origin, Provenance, Question, QuestionState, RecordId, RecoveryChoice, StandingClaim, USER,
    Unverified, Vote, WithdrawnItem,
};

pub fn content(state: &Discussion) -> Content {
    let item = |id, kind, text: &String, applies_to, origin: &Origin, seq| {
        let carried = state.reopens.last().filter(|reopen| seq < reopen.seq);
        let carried_from = carried.map(|reopen| reopen.revision_id.clone());
        Item {
            id,
            kind,
            text: text.clone(),
            applies_to,
            carried_from,
            origin: origin.clone(),
            end_state: None,
            provenance: Provenance::default(),
        }
    };
    let requirements: Vec<_> = (state.standing_requirements())
        .map(|it| item(it.id.into(), None, &it.text, it.applies_to.clone(), &it.origin, it.seq))
        .collect();
    let scope: Vec<_> = (state.standing_scope())
        .map(|it| item(it.id.into(), Some(it.scope_kind), &it.text, None, &it.origin, it.seq))
        .collect();
    let claims = standing_claims(state);
    Content {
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
        claims: claims.into_iter().map(|entry| StandingClaim { entry, providers: None }).collect(),
        cycles: cycles(state),
        failures: (state.failures.iter())
            .map(|it| FailureSummary { id: it.id, failure: it.body.clone(), choice: state.choice_for(it.id) })
            .collect(),
        settled_claims: Vec::new(),
        alternatives: Vec::new(),
    }
}

fn item_changes<'a>(state: &Discussion, items: impl Iterator<Item = &'a Item>) -> ItemChanges {
    let (carried, added): (Vec<_>, Vec<_>) = items.partition(|item| item.carried_from.is_some());
    let withdrawals = state.withdrawals.iter().filter(|withdrawal| withdrawal.seq > state.draft_start());
    let withdrawn = withdrawals.map(|withdrawal| WithdrawnItem {
        id: withdrawal.item,
        text: state.item_text(withdrawal.item).unwrap_or_default().into(),
        withdrawal: withdrawal.id,
        author: withdrawal.origin.author.clone(),
        reason: withdrawal.reason.clone(),
    });
    let ids = |items: Vec<&Item>| items.iter().map(|item| item.id).collect();
    ItemChanges { carried: ids(carried), added: ids(added), withdrawn: withdrawn.collect() }
}

fn exchange(state: &Discussion, question: &Entry<Question>) -> Exchange {
    Exchange {
        id: question.id,
        text: question.text.clone(),
        author: question.origin.author.clone(),
        to: question.addressee.as_ref().map_or(USER.into(), |member| member.id.clone()),
        options: question.options.clone(),
        recommended: question.recommended.clone(),
        state: state.question_state(question.id),
        answer: state.answer_to(question.id).cloned(),
        split: Vec::new(),
    }
}

/// A later cycle's judgement of the same sentence replaces the earlier one. An objection stands until somebody has
/// voted on the sentence again: saying it once more, unopposed, settles nothing.
fn standing_claims(state: &Discussion) -> Vec<Entry<Claim>> {
    let gists: Vec<_> = state.claims.iter().map(|claim| text::gist(&claim.summary)).collect();
    let (mut last_made, mut last_judged) = (BTreeMap::new(), BTreeMap::new());
    for (gist, claim) in gists.iter().zip(state.claims.iter()) {
        last_made.insert(gist, claim.cycle);
        if claim.verdicts.iter().any(|verdict| verdict.vote != Vote::Unverifiable) {
            last_judged.insert(gist, claim.cycle);
        }
    }
    let stands = |(claim, gist): &(&Entry<Claim>, &String)| {
        last_made[gist] == claim.cycle || (is_disputed(claim) && last_judged.get(gist) == Some(&claim.cycle))
    };
    state.claims.iter().zip(&gists).filter(stands).map(|(claim, _)| claim.clone()).collect()
}

pub fn is_disputed(claim: &Claim) -> bool {
    matches!(claim.classification, Classification::Contested | Classification::Refuted)
}

fn disagreement(claim: &Entry<Claim>) -> Option<Disagreement> {
    let objections = claim.verdicts.iter().filter(|verdict| verdict.vote == Vote::Disagree);
    is_disputed(claim).then(|| Disagreement {
        id: claim.id,
        summary: claim.summary.clone(),
        classification: claim.classification,
        objections: objections.map(|verdict| verdict.reason.clone()).collect(),
    })
}

pub fn unanswered_questions(state: &Discussion) -> impl Iterator<Item = Unverified> {
    state.questions.iter().filter_map(|question| {
        let text = match state.question_state(question.id) {
            QuestionState::Deferred => format!("Deferred: {}", question.text),
            QuestionState::Dropped => format!("No participant answered: {}", question.text),
            QuestionState::Open | QuestionState::Answered => return None,
        };
        Some(Unverified { id: question.id.into(), text })
    })
}

pub fn missing_analysers(state: &Discussion) -> impl Iterator<Item = Unverified> {
    let of_cycles = state.failures.iter().filter(|failure| failure.cycle.is_some());
    let reduced = of_cycles.filter(|failure| state.choice_for(failure.id) == Some(RecoveryChoice::Reduce));
    reduced.map(|failure| Unverified {
        id: failure.id.into(),
        text: format!("Research went on without {}: {}", failure.worker, failure.reason),
    })
}

fn unverified_scope(state: &Discussion, claims: &[Entry<Claim>]) -> Vec<Unverified> {
    let mut rows: Vec<_> = unanswered_questions(state).chain(missing_analysers(state)).collect();
    let mut add = |id: RecordId, text: String| rows.push(Unverified { id, text });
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
        state.failures.iter().filter(|failure| state.choice_for(failure.id) == Some(RecoveryChoice::Reduce));
    let reduced: BTreeSet<_> = reduced.filter_map(|failure| failure.cycle).collect();
    let summary = |cycle: &Entry<Cycle>| CycleSummary {
        id: cycle.id,
        run: cycle.origin.run.clone(),
        roster: cycle.roster.clone(),
        closed: closed.contains(&cycle.id),
        reduced: reduced.contains(&cycle.id),
    };
    state.cycles.iter().map(summary).collect()
}
