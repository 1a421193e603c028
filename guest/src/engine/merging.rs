//! Joins the findings of several workers.

use std::collections::{BTreeMap, BTreeSet};

use super::votes;
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::model::{Classification, Finding, MergedFinding};

/// A lead's own grouping. Each member is `WORKER:N`, that worker's `N`th finding.
pub type Groups = Vec<Vec<String>>;

/// Joins the findings that say the same, or that `groups` names together. `reports` holds each author with its findings,
/// and their order is kept.
pub fn merge(reports: &[(&str, &[Finding])], groups: &Groups) -> Result<Vec<MergedFinding>> {
    let mut grouped: BTreeMap<_, _> = BTreeMap::new();
    for (number, group) in groups.iter().enumerate() {
        for member in group {
            if grouped.insert(text::fold(member), number).is_some() {
                return Err(Error::new("invalid-groups", format!("{member:?} is listed twice.")));
            }
        }
    }
    let (mut merged, mut places) = (Vec::<MergedFinding>::new(), BTreeMap::new());
    let mut cited = BTreeSet::new();
    for (author, findings) in reports {
        for (number, finding) in (1..).zip(*findings) {
            let group = grouped.remove(&text::fold(&format!("{author}:{number}")));
            let place =
                *places.entry(group.ok_or_else(|| text::gist(&finding.summary))).or_insert(merged.len());
            if place == merged.len() {
                merged.push(MergedFinding {
                    finding: format!("F-{:03}", place + 1),
                    summary: finding.summary.clone(),
                    origin_author: author.to_string(),
                    discovered_by: Vec::new(),
                    classification: Classification::Unverified,
                    evidence: Vec::new(),
                    verdicts: Vec::new(),
                });
            }
            let joint = &mut merged[place];
            if !joint.discovered_by.iter().any(|earlier| earlier == author) {
                joint.discovered_by.push(author.to_string());
            }
            joint
                .evidence
                .extend(finding.evidence.iter().filter(|citation| cited.insert((place, *citation))).cloned());
            joint.classification = votes::classify(joint);
        }
    }
    match grouped.keys().next() {
        Some(member) => {
            Err(Error::new("invalid-groups", format!("{member:?} names no finding that was reported."))
                .hint("Name a finding as WORKER:N, counting each worker's findings from 1."))
        }
        None => Ok(merged),
    }
}

#[cfg(test)]
mod tests {
    use Classification::*;
    use Vote::*;

    use super::*;
    use crate::engine::votes::{count, is_assigned};
    use crate::model::{Ballot, Check, Citation, Vote};

    fn cite(grounded: bool) -> Vec<Citation> {
        let check = if grounded { Check::Moved } else { Check::NotFound };
        vec![Citation {
            path: Some("a".into()),
            line: Some(1),
            url: None,
            quote: "q".into(),
            check,
            found_line: None,
        }]
    }

    fn reply(summaries: &[&str], grounded: bool) -> Vec<Finding> {
        let findings = summaries
            .iter()
            .map(|summary| Finding { summary: summary.to_string(), evidence: cite(grounded) });
        findings.collect()
    }

    fn ballot(vote: Vote, grounded: bool) -> [Ballot; 1] {
        [Ballot { finding: "F-001".into(), vote, reason: String::new(), evidence: cite(grounded) }]
    }

    fn judged(grounded: bool, votes: &[(Vote, bool)]) -> Classification {
        let mut claims = merge(&[("a", &reply(&["x"], grounded)[..])], &Vec::new()).unwrap();
        for (verifier, (vote, grounded)) in votes.iter().enumerate() {
            count(&mut claims, &[0], 1, &verifier.to_string(), &ballot(*vote, *grounded));
        }
        claims[0].classification
    }

    #[test]
    fn the_first_row_that_fits_classifies() {
        assert_eq!(judged(true, &[(Disagree, false), (Disagree, false), (Unverifiable, false)]), Refuted);
        assert_eq!(judged(false, &[(Disagree, true), (Unverifiable, false)]), Refuted);
        assert_eq!(judged(true, &[(Disagree, true)]), Contested);
        assert_eq!(judged(false, &[(Disagree, false)]), Contested);
        assert_eq!(judged(false, &[(Disagree, true), (Agree, true)]), Contested);
        assert_eq!(judged(false, &[(Agree, true), (Agree, true)]), Unverified);
        assert_eq!(judged(true, &[(Agree, false)]), Agreed);
        assert_eq!(judged(true, &[(Unverifiable, true)]), Unverified);
        assert_eq!(judged(true, &[]), Unverified);
    }

    #[test]
    fn two_authors_need_no_vote_but_still_need_a_citation() {
        for (grounded, expected) in [(true, Agreed), (false, Unverified)] {
            let replies = [
                ("a", &reply(&["The limit is 100."], grounded)[..]),
                ("b", &reply(&["the limit  is 100"], grounded)[..]),
            ];
            let claims = merge(&replies, &Vec::new()).unwrap();
            assert_eq!((claims.len(), claims[0].classification, claims[0].evidence.len()), (1, expected, 1));
            assert!(!is_assigned(&claims[0], 1, "c"));
        }
    }

    #[test]
    fn saying_it_twice_does_not_make_two_authors() {
        let claims = merge(&[("a", &reply(&["x", "X."], true)[..])], &Vec::new()).unwrap();
        assert_eq!((claims[0].discovered_by.len(), claims[0].classification), (1, Unverified));
    }

    #[test]
    fn a_lead_groups_findings_in_other_words() {
        let replies = [("a", &reply(&["x", "y"], true)[..]), ("b", &reply(&["z"], true)[..])];
        let claims = merge(&replies, &vec![vec!["a:2".into(), "B:1".into()]]).unwrap();
        assert_eq!(claims[1].discovered_by, ["a", "b"]);
        assert_eq!(merge(&replies, &vec![vec!["a:3".into()]]).unwrap_err().code, "invalid-groups");
    }

    #[test]
    fn a_later_round_replaces_a_vote_but_an_abstention_does_not() {
        let mut claims = merge(&[("a", &reply(&["x"], true)[..])], &Vec::new()).unwrap();
        count(&mut claims, &[0], 1, "b", &ballot(Disagree, true));
        count(&mut claims, &[0], 2, "b", &ballot(Unverifiable, true));
        assert!(is_assigned(&claims[0], 3, "b"));
        count(&mut claims, &[0], 3, "b", &ballot(Agree, true));
        assert_eq!((claims[0].classification, claims[0].verdicts.len()), (Agreed, 1));
    }
}
