//! What a revision in format 2 lists as unverified, in words that a newcomer understands.

use std::collections::BTreeSet;

use super::format1;
use crate::base::text;
use crate::discussion::editor::sources;
use crate::discussion::state::Discussion;
use crate::model::{
    Answer, AnswerConflict, Classification, Close, Content, Material, RecordId, Subject, Unverified,
    VerifierFailure,
};

pub fn unverified(state: &Discussion, content: &Content) -> Vec<Unverified> {
    let conflicts = sources::standing_conflicts(state)
        .map(|conflict| Unverified { id: conflict.between[0], text: conflict_of(state, conflict) });
    let mut rows: Vec<_> = format1::unanswered_questions(state)
        .chain(conflicts)
        .chain(format1::missing_analysers(state))
        .collect();
    let mut add = |id: RecordId, text: String| rows.push(Unverified { id, text });
    for close in state.closes.iter() {
        let missing = close.verifier_failures.iter().filter_map(|it| missing_verdict(state, close, it));
        missing.for_each(|text| add(close.id.into(), text));
    }
    if let Some(cycle) = state.last_closed_cycle() {
        let researched: BTreeSet<_> = cycle.inputs.iter().collect();
        let later: Vec<_> =
            state.research_inputs().into_iter().filter(|id| !researched.contains(id)).collect();
        if !later.is_empty() {
            add(cycle.id.into(), unresearched(&later));
        }
    }
    if let Some(cycle) = state.unclosed_cycle() {
        add(cycle.id.into(), "This research cycle was not finished.".into());
    }
    for claim in content.claims.iter().filter(|claim| claim.classification == Classification::Unverified) {
        if content.settled(claim.id).is_none() {
            add(claim.id.into(), format!("Unverified claim: {}", claim.summary));
        }
    }
    rows
}

pub fn conflict_of(state: &Discussion, conflict: &AnswerConflict) -> String {
    let said = conflict.between.iter().map(|id| {
        format!("\"{}\" ({id})", text::shorten(&text::one_line(state.said_in(*id).unwrap_or_default()), 200))
    });
    format!(
        "These cannot both be followed: {}. {}",
        text::join(said, " and "),
        text::one_line(&conflict.reason)
    )
}

/// None where the user has settled the claim that the verdict was about.
fn missing_verdict(state: &Discussion, close: &Close, failure: &VerifierFailure) -> Option<String> {
    let VerifierFailure { verifier, reason, finding, .. } = failure;
    let Some(finding) = finding else {
        return Some(format!("{verifier} could not verify the others' findings: {reason}"));
    };
    match state.claims.iter().find(|claim| claim.cycle == close.cycle && claim.finding == *finding) {
        Some(claim) if state.ruling_on(claim.id).is_some() => None,
        Some(claim) => Some(format!("{verifier} may disagree with {}. {reason}", claim.id)),
        None => Some(format!("{verifier} may disagree with a finding. {reason}")),
    }
}

fn unresearched(inputs: &[RecordId]) -> String {
    let noun = |id: &RecordId| match id {
        _ if id.is::<Answer>() => "answer",
        _ if id.is::<Material>() => "added note",
        _ if id.is::<Subject>() => "new subject",
        _ => "start input",
    };
    let kinds = inputs.chunk_by(|one, other| one.prefix == other.prefix).map(|ids| {
        let counted = text::count(ids.len(), noun(&ids[0]));
        format!("{counted} ({})", text::join(ids, ", "))
    });
    let them = if inputs.len() == 1 { "it" } else { "them" };
    format!(
        "{} came after the research, so no finding takes {them} into account.",
        text::join(kinds, " and ")
    )
}
