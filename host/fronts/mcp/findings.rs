//! What the research has found, as a lead shows it to the user.

use std::cmp::Reverse;

use schemars::JsonSchema;
use serde::Serialize;

use super::calls::answers;
use crate::model::{Citation, Content, StandingClaim, Verdict, Vote};

answers! {
    pub struct Finding {
        /// For settle_claim.
        id: String,
        summary: String,
        /// agreed, contested, refuted or unverified.
        classification: String,
        found_by: Vec<String>,
        /// Each is a place, whether okstra found the quote there, and the quote.
        evidence: Vec<String>,
        objections: Vec<String>,
        /// The user's word on it.
        settled: Option<String>,
    }
}

fn cited(Citation { path, line, url, quote, check, found_line, .. }: &Citation) -> String {
    let place = path.as_deref().or(url.as_deref()).unwrap_or_default();
    let line = found_line.or(*line).map(|line| format!(":{line}")).unwrap_or_default();
    format!("{place}{line} ({check}): {quote}")
}

fn objection(Verdict { verifier, vote, reason, .. }: &Verdict) -> Option<String> {
    (*vote != Vote::Agree).then(|| format!("{verifier} ({vote}): {reason}"))
}

/// The open disagreements come first and then the newest, since a long list is cut from its end.
pub fn findings(content: &Content) -> Vec<Finding> {
    let is_open = |claim: &StandingClaim| content.disagreements.iter().any(|open| open.id == claim.id);
    let cycle_of = |claim: &StandingClaim| content.cycles.iter().position(|cycle| cycle.id == claim.cycle);
    let mut claims: Vec<_> = content.claims.iter().collect();
    claims.sort_by_cached_key(|claim| Reverse((is_open(claim), cycle_of(claim))));
    let finding = |claim: &StandingClaim| Finding {
        id: claim.id.to_string(),
        summary: claim.merged.summary.clone(),
        classification: claim.merged.classification.to_string(),
        found_by: claim.merged.discovered_by.clone(),
        evidence: claim.merged.evidence.iter().map(cited).collect(),
        objections: claim.merged.verdicts.iter().filter_map(objection).collect(),
        settled: (content.settled_claims.iter())
            .find(|settled| settled.dissent.id == claim.id)
            .map(|settled| settled.ruling.judgement.to_string()),
    };
    claims.into_iter().map(finding).collect()
}
