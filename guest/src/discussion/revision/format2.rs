//! The content of a revision in format 2: format 1, with whose words each item is, the claims that the user settled,
//! the providers behind a claim, and the alternatives.
//!
//! `verify` rebuilds revisions with it, so what it gives for stored records must not change.

use std::collections::{BTreeMap, BTreeSet};

use super::{format1, risks};
use crate::base::text;
use crate::discussion::editor::authorship::Authorship;
use crate::discussion::state::Discussion;
use crate::engine::votes;
use crate::model::{
    Alternative, Claim, ClaimId, ClaimRuling, Classification, Content, Disagreement, Entry, Judgement,
    SettledClaim, StandingClaim, Vote,
};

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
    let rulings = rulings(state, &content.claims);
    end_settled_conflicts(&mut content.claims, &rulings);
    for claim in &content.claims {
        if let Some(&ruling) = rulings.get(&claim.id) {
            let dissent = dissent(claim, &content);
            content.settled_claims.push(SettledClaim { dissent, ruling: ruling.clone() });
        } else if format1::is_disputed(claim) {
            let dissent = dissent(claim, &content);
            content.disagreements.push(dissent);
        }
    }
    content.alternatives = alternatives(state);
    content.unverified_scope = risks::unverified(state, &content);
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

type Rulings<'a> = BTreeMap<ClaimId, &'a Entry<ClaimRuling>>;

/// A ruling follows its sentence into a later cycle, where the claim has another id.
fn rulings<'a>(state: &'a Discussion, claims: &[StandingClaim]) -> Rulings<'a> {
    let wordings = |claim: &Claim| {
        claim.other_wordings.iter().chain([&claim.summary]).map(|it| text::gist(it)).collect::<Vec<_>>()
    };
    let mut by_words = BTreeMap::new();
    for ruling in state.rulings.iter() {
        let ruled = state.claims.by_id(ruling.claim).map(|claim| wordings(claim)).unwrap_or_default();
        by_words.extend(ruled.into_iter().map(|words| (words, ruling)));
    }
    let latest = |claim: &StandingClaim| {
        let ruling =
            wordings(claim).iter().filter_map(|words| by_words.get(words)).max_by_key(|it| it.seq)?;
        Some((claim.id, *ruling))
    };
    claims.iter().filter(|_| !by_words.is_empty()).filter_map(latest).collect()
}

/// A claim that the user says does not hold contests no other, just as a refuted one does not.
fn end_settled_conflicts(claims: &mut [StandingClaim], rulings: &Rulings) {
    let is_false = |claim: &&StandingClaim| match rulings.get(&claim.id) {
        Some(ruling) => ruling.judgement == Judgement::DoesNotHold,
        None => claim.classification == Classification::Refuted,
    };
    let false_ones: BTreeSet<_> =
        claims.iter().filter(is_false).map(|it| (it.cycle, it.finding.clone())).collect();
    for claim in claims.iter_mut().filter(|it| !it.conflicts_with.is_empty() && !rulings.contains_key(&it.id))
    {
        let Claim { cycle, merged } = &mut claim.entry.body;
        let has_rival =
            merged.conflicts_with.iter().any(|rival| !false_ones.contains(&(*cycle, rival.clone())));
        if !has_rival {
            merged.classification = votes::classify(merged);
        }
    }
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
