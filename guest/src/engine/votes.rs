//! Counts the verdicts on a finding, and classifies it. Nothing is debated.

use std::collections::BTreeMap;

use super::citation::is_grounded;
use crate::model::{Ballot, Classification, MergedFinding, Verdict, Vote};

/// Opens the reason of a verdict that accepts a part of its finding. It counts as a dissent, and refutes nothing.
pub const IN_PART: &str = "Agrees only in part.";

/// The id of the finding with this number, counted from 1.
pub fn finding_id(number: usize) -> String {
    format!("F-{number:03}")
}

/// DS-20: a finding never goes to its own author, and after the first round only a contested one goes out again.
pub fn is_assigned(merged: &MergedFinding, round: u32, verifier: &str) -> bool {
    let is_open = round == 1 || merged.classification == Classification::Contested;
    // Without a true quote, an editor's word that several authors mean the same is no reason to spare it the vote.
    let is_bare_group = !merged.other_wordings.is_empty() && !is_grounded(&merged.evidence);
    let needs_votes = merged.discovered_by.len() == 1 || is_bare_group;
    is_open && needs_votes && merged.discovered_by.iter().all(|author| author != verifier)
}

/// Counts one verifier's ballots on the findings that it was given. Only its first ballot on a finding counts.
pub fn count(
    findings: &mut [MergedFinding],
    given: &[usize],
    round: u32,
    verifier: &str,
    ballots: &[Ballot],
) {
    let ballots: BTreeMap<_, _> =
        ballots.iter().rev().map(|ballot| (ballot.finding.as_str(), ballot)).collect();
    for place in given {
        let merged = &mut findings[*place];
        let Some(Ballot { vote, reason, evidence, .. }) =
            ballots.get(merged.finding.as_str()).copied().cloned()
        else {
            continue;
        };
        let new = Verdict { verifier: verifier.into(), vote, reason, evidence, round };
        match merged.verdicts.iter_mut().find(|earlier| earlier.verifier == verifier) {
            Some(_) if vote == Vote::Unverifiable => {}
            Some(earlier) => *earlier = new,
            None => merged.verdicts.push(new),
        }
        merged.classification = classify(merged);
    }
}

pub fn classify(merged: &MergedFinding) -> Classification {
    let votes: Vec<_> = merged.verdicts.iter().filter(|verdict| verdict.vote != Vote::Unverifiable).collect();
    let against = votes.iter().filter(|verdict| verdict.vote == Vote::Disagree).count();
    let grounded = is_grounded(&merged.evidence);
    match votes[..] {
        _ if against > 0 && votes.iter().any(|verdict| verdict.reason.starts_with(IN_PART)) => {
            Classification::Contested
        }
        [_, _, ..] if against == votes.len() => Classification::Refuted,
        [only] if against == 1 && is_grounded(&only.evidence) && !grounded => Classification::Refuted,
        _ if against > 0 => Classification::Contested,
        _ if !grounded => Classification::Unverified,
        _ if merged.discovered_by.len() > 1 || !votes.is_empty() => Classification::Agreed,
        _ => Classification::Unverified,
    }
}
