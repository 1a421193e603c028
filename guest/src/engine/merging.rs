//! Joins the findings of several workers.

use std::collections::{BTreeMap, BTreeSet};

use super::votes;
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::model::{Classification, Finding, Grouping, MergedFinding};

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
    let mut group_of = Vec::new();
    for (author, findings) in reports {
        let members = (1..=findings.len()).map(|number| text::fold(&format!("{author}:{number}")));
        group_of.extend(members.map(|member| grouped.remove(&member)));
    }
    match grouped.keys().next() {
        Some(member) => {
            Err(Error::new("invalid-groups", format!("{member:?} names no finding that was reported."))
                .hint("Name a finding as WORKER:N, counting each worker's findings from 1."))
        }
        None => Ok(join(&numbered(reports), &group_of).0),
    }
}

/// What several authors reported, as one list. An editor numbers it from 1.
pub fn numbered<'a, T>(reports: &[(&'a str, &'a [T])]) -> Vec<(&'a str, &'a T)> {
    reports.iter().flat_map(|(author, list)| list.iter().map(move |it| (*author, it))).collect()
}

/// Every place of a list in exactly one group: the editor's groups of numbers from 1, and the rest alone. The groups
/// come in the order of their earliest members, and each keeps the order that the editor gave it.
pub fn partition(length: usize, groups: &[Vec<u32>]) -> Vec<Vec<usize>> {
    let mut alone: BTreeSet<_> = (0..length).collect();
    let mut take = |number: &u32| alone.take(&(*number as usize).checked_sub(1)?);
    let mut parts: Vec<Vec<_>> =
        groups.iter().map(|group| group.iter().filter_map(&mut take).collect()).collect();
    parts.retain(|part| !part.is_empty());
    parts.extend(alone.into_iter().map(|place| vec![place]));
    parts.sort_by_key(|part| part.iter().min().copied());
    parts
}

/// Joins the findings as an editor grouped them. Each group takes the words of its first member.
pub fn merge_as_edited(reports: &[(&str, &[Finding])], grouping: &Grouping) -> Vec<MergedFinding> {
    let all = numbered(reports);
    let mut groups = partition(all.len(), &grouping.findings);
    groups.retain(|group| group.len() > 1);
    let members =
        groups.iter().enumerate().flat_map(|(number, group)| group.iter().map(move |it| (*it, number)));
    let listed: BTreeMap<_, _> = members.collect();
    // A finding that the editor did not list still joins one in the very same words.
    let gist = |place: usize| text::gist(&all[place].1.summary);
    let by_words: BTreeMap<_, _> = listed.iter().map(|(place, group)| (gist(*place), *group)).collect();
    let group_of = (0..all.len()).map(|place| listed.get(&place).or(by_words.get(&gist(place))).copied());
    let (mut merged, places) = join(&all, &group_of.collect::<Vec<_>>());
    for group in &groups {
        let (joint, (author, first)) = (&mut merged[places[group[0]]], all[group[0]]);
        joint.summary = first.summary.clone();
        joint.origin_author = author.into();
        let mut said = BTreeSet::from([gist(group[0])]);
        let others = group.iter().filter(|place| said.insert(gist(**place)));
        joint.other_wordings = others.map(|place| all[*place].1.summary.clone()).collect();
    }
    for conflict in &grouping.conflicts {
        let rivals = conflict.iter().filter_map(|number| places.get((*number as usize).checked_sub(1)?));
        let rivals: BTreeSet<_> = rivals.copied().collect();
        for (one, other) in rivals.iter().flat_map(|one| rivals.iter().map(move |other| (*one, *other))) {
            let id = merged[other].finding.clone();
            if one != other && !merged[one].conflicts_with.contains(&id) {
                merged[one].conflicts_with.push(id);
            }
        }
    }
    merged
}

/// Once the votes are in: two findings in conflict are both contested, unless one of them is refuted.
pub fn contest_conflicts(findings: &mut [MergedFinding]) {
    let refuted = findings.iter().filter(|it| it.classification == Classification::Refuted);
    let refuted: BTreeSet<_> = refuted.map(|it| it.finding.clone()).collect();
    for merged in findings.iter_mut().filter(|it| !refuted.contains(&it.finding)) {
        if merged.conflicts_with.iter().any(|rival| !refuted.contains(rival)) {
            merged.classification = Classification::Contested;
        }
    }
}

/// Joins the findings of each group, and the others by their words. It also says where each finding has gone.
fn join(all: &[(&str, &Finding)], group_of: &[Option<usize>]) -> (Vec<MergedFinding>, Vec<usize>) {
    let (mut merged, mut places) = (Vec::<MergedFinding>::new(), Vec::new());
    let (mut place_of, mut cited) = (BTreeMap::new(), BTreeSet::new());
    for ((author, finding), group) in all.iter().zip(group_of) {
        let place =
            *place_of.entry(group.ok_or_else(|| text::gist(&finding.summary))).or_insert(merged.len());
        if place == merged.len() {
            merged.push(MergedFinding {
                finding: votes::finding_id(place + 1),
                summary: finding.summary.clone(),
                origin_author: author.to_string(),
                discovered_by: Vec::new(),
                classification: Classification::Unverified,
                evidence: Vec::new(),
                verdicts: Vec::new(),
                other_wordings: Vec::new(),
                conflicts_with: Vec::new(),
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
        places.push(place);
    }
    (merged, places)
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
            cause: None,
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
