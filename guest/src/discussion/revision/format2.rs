//! The content of a revision in format 2: format 1, with whose words each item is, the claims that the user settled,
//! the providers behind a claim, and the alternatives.

use std::collections::{BTreeMap, BTreeSet};

use super::{format1, risks};
use crate::base::text;
use crate::discussion::editor::authorship::Authorship;
use crate::discussion::state::Discussion;
use crate::model::{Alternative, Claim, Content, Disagreement, SettledClaim, StandingClaim, Vote};

pub fn content(state: &Discussion) -> Content {
    let mut content = format1::content(state);
    let authorship = Authorship::of(state);
    for (item, record) in content.requirements.iter_mut().zip(state.standing_requirements()) {
        let written = authorship.of_requirement(record);
        item.end_state = written.end_state;
        item.provenance = written.provenance;
    }
    for (item, record) in content.scope.iter_mut().zip(state.standing_scope()) {
        item.applies_to = record.applies_to.clone();
        item.provenance = authorship.of_scope_entry(record).provenance;
    }
    for (exchange, question) in content.questions.iter_mut().zip(state.questions.iter()) {
        exchange.split = question.split.clone();
    }
    drop_reworded(&mut content.claims);
    content.claims.iter_mut().for_each(|claim| claim.providers = Some(providers(state, claim)));
    content.disagreements.clear();
    for claim in &content.claims {
        if let Some(ruling) = state.ruling_on(claim.id) {
            let dissent = dissent(claim, &content);
            content.settled_claims.push(SettledClaim { dissent, ruling: ruling.clone() });
        } else if format1::is_disputed(claim) {
            let dissent = dissent(claim, &content);
            content.disagreements.push(dissent);
        }
    }
    content.alternatives = alternatives(state);
    content.unverified_scope = risks::unverified(state, &content.claims);
    content
}

/// A claim gives way to a later one that the editor took for the same, unless somebody has objected to it.
fn drop_reworded(claims: &mut Vec<StandingClaim>) {
    let wordings =
        claims.iter().flat_map(|claim| claim.other_wordings.iter().map(|it| (text::gist(it), claim.cycle)));
    let reworded_in: BTreeMap<_, _> = wordings.collect();
    let is_reworded = |claim: &Claim| reworded_in.get(&text::gist(&claim.summary)) > Some(&claim.cycle);
    claims.retain(|claim| reworded_in.is_empty() || format1::is_disputed(claim) || !is_reworded(claim));
}

/// Analysers of one provider share their blind spots, so they count once.
fn providers(state: &Discussion, claim: &Claim) -> usize {
    let agreeing = claim.verdicts.iter().filter(|verdict| verdict.vote == Vote::Agree).map(|it| &it.verifier);
    // An author whose result was carried over is only in an earlier roster.
    let rosters =
        || state.cycles.iter().rev().filter(|cycle| cycle.id <= claim.cycle).flat_map(|it| &it.roster);
    let provider = |id: &String| rosters().find(|member| member.id == *id).map(|it| text::fold(&it.provider));
    claim.discovered_by.iter().chain(agreeing).filter_map(provider).collect::<BTreeSet<_>>().len()
}

fn dissent(claim: &StandingClaim, content: &Content) -> Disagreement {
    let objections = claim.verdicts.iter().filter(|verdict| verdict.vote == Vote::Disagree);
    let rivals = content.rivals(claim).map(|it| format!("It conflicts with {}: {}", it.id, it.summary));
    Disagreement {
        id: claim.id,
        summary: claim.summary.clone(),
        classification: claim.classification,
        objections: objections.map(|verdict| verdict.reason.clone()).chain(rivals).collect(),
    }
}

/// Those of the last cycle that had any, since each cycle words the same ones anew.
fn alternatives(state: &Discussion) -> Vec<Alternative> {
    for close in state.closes.iter().rev() {
        let mut alternatives = close.alternatives.clone();
        let cycle = state.cycles.by_id(close.cycle).filter(|_| alternatives.is_empty());
        let mut places = BTreeMap::new();
        for result in cycle.into_iter().flat_map(|cycle| state.results_of(cycle)) {
            for said in &result.reply.alternatives {
                let place = *places.entry(text::gist(said)).or_insert(alternatives.len());
                if place == alternatives.len() {
                    alternatives.push(Alternative { text: said.clone(), proposed_by: Vec::new() });
                }
                alternatives[place].proposed_by.push(result.origin.author.clone());
                alternatives[place].proposed_by.dedup();
            }
        }
        if !alternatives.is_empty() {
            return alternatives;
        }
    }
    Vec::new()
}
