//! Groups findings, hands them to verifiers and classifies them. A vote is counted; nothing is debated.

use std::collections::{BTreeMap, BTreeSet};

use super::reply::Ballot;
use crate::error::{Error, Result};
use crate::ids::CycleId;
use crate::records::*;
use crate::text;

/// A lead's own grouping. Each member is `WORKER:N`, that worker's `N`th finding.
pub type Groups = Vec<Vec<String>>;

/// Round 0. Findings keep roster order, then reply order.
pub fn seed(cycle: CycleId, replies: &[(&str, &ResearchReply)], groups: &Groups) -> Result<Vec<Claim>> {
    let mut grouped: BTreeMap<_, _> = BTreeMap::new();
    for (number, group) in groups.iter().enumerate() {
        for member in group {
            if grouped.insert(text::fold(member), number).is_some() {
                return Err(Error::new("invalid-groups", format!("{member:?} is listed twice.")));
            }
        }
    }
    let (mut claims, mut places) = (Vec::<Claim>::new(), BTreeMap::new());
    let mut cited = BTreeSet::new();
    for (author, reply) in replies {
        for (number, finding) in (1..).zip(&reply.findings) {
            let group = grouped.remove(&text::fold(&format!("{author}:{number}")));
            let place =
                *places.entry(group.ok_or_else(|| text::gist(&finding.summary))).or_insert(claims.len());
            if place == claims.len() {
                claims.push(Claim {
                    cycle,
                    finding: format!("F-{:03}", place + 1),
                    summary: finding.summary.clone(),
                    origin_author: author.to_string(),
                    discovered_by: Vec::new(),
                    classification: Classification::Unverified,
                    evidence: Vec::new(),
                    verdicts: Vec::new(),
                });
            }
            let claim = &mut claims[place];
            if !claim.discovered_by.iter().any(|earlier| earlier == author) {
                claim.discovered_by.push(author.to_string());
            }
            claim
                .evidence
                .extend(finding.evidence.iter().filter(|citation| cited.insert((place, *citation))).cloned());
            claim.classification = classify(claim);
        }
    }
    match grouped.keys().next() {
        Some(member) => {
            Err(Error::new("invalid-groups", format!("{member:?} names no finding of this cycle."))
                .hint("Name a finding as WORKER:N, counting each worker's findings from 1."))
        }
        None => Ok(claims),
    }
}

/// DS-20: never to an author. After the first round, only what is contested.
pub fn is_assigned(claim: &Claim, round: u32, verifier: &str) -> bool {
    let is_open = round == 1 || claim.classification == Classification::Contested;
    is_open && claim.discovered_by.len() == 1 && claim.origin_author != verifier
}

/// Counts one verifier's ballots on the findings that it was given. Its first ballot on a finding is the one.
pub fn count(claims: &mut [Claim], given: &[usize], round: u32, verifier: &str, ballots: &[Ballot]) {
    let ballots: BTreeMap<_, _> =
        ballots.iter().rev().map(|ballot| (ballot.finding.as_str(), ballot)).collect();
    for place in given {
        let claim = &mut claims[*place];
        let Some(Ballot { verdict, reason, evidence, .. }) =
            ballots.get(claim.finding.as_str()).copied().cloned()
        else {
            continue;
        };
        let new = Verdict { verifier: verifier.into(), verdict, reason, evidence, round };
        match claim.verdicts.iter_mut().find(|earlier| earlier.verifier == verifier) {
            Some(_) if verdict == Vote::Unverifiable => {}
            Some(earlier) => *earlier = new,
            None => claim.verdicts.push(new),
        }
        claim.classification = classify(claim);
    }
}

fn classify(claim: &Claim) -> Classification {
    let votes: Vec<_> =
        claim.verdicts.iter().filter(|verdict| verdict.verdict != Vote::Unverifiable).collect();
    let against = votes.iter().filter(|vote| vote.verdict == Vote::Disagree).count();
    let grounded = is_grounded(&claim.evidence);
    match votes[..] {
        [_, _, ..] if against == votes.len() => Classification::Refuted,
        [only] if against == 1 && is_grounded(&only.evidence) && !grounded => Classification::Refuted,
        _ if against > 0 => Classification::Contested,
        _ if !grounded => Classification::Unverified,
        _ if claim.discovered_by.len() > 1 || !votes.is_empty() => Classification::Agreed,
        _ => Classification::Unverified,
    }
}

#[cfg(test)]
mod tests {
    use Classification::*;
    use Vote::*;

    use super::*;
    use crate::ids::Id;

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

    fn reply(summaries: &[&str], grounded: bool) -> ResearchReply {
        let findings = summaries
            .iter()
            .map(|summary| Finding { summary: summary.to_string(), evidence: cite(grounded) });
        ResearchReply { findings: findings.collect(), ..Default::default() }
    }

    fn ballot(verdict: Vote, grounded: bool) -> [Ballot; 1] {
        [Ballot { finding: "F-001".into(), verdict, reason: String::new(), evidence: cite(grounded) }]
    }

    fn judged(grounded: bool, votes: &[(Vote, bool)]) -> Classification {
        let mut claims = seed(Id(1), &[("a", &reply(&["x"], grounded))], &Vec::new()).unwrap();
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
                ("a", &reply(&["The limit is 100."], grounded)),
                ("b", &reply(&["the limit  is 100"], grounded)),
            ];
            let claims = seed(Id(1), &replies, &Vec::new()).unwrap();
            assert_eq!((claims.len(), claims[0].classification, claims[0].evidence.len()), (1, expected, 1));
            assert!(!is_assigned(&claims[0], 1, "c"));
        }
    }

    #[test]
    fn saying_it_twice_does_not_make_two_authors() {
        let claims = seed(Id(1), &[("a", &reply(&["x", "X."], true))], &Vec::new()).unwrap();
        assert_eq!((claims[0].discovered_by.len(), claims[0].classification), (1, Unverified));
    }

    #[test]
    fn a_lead_groups_findings_in_other_words() {
        let replies = [("a", &reply(&["x", "y"], true)), ("b", &reply(&["z"], true))];
        let claims = seed(Id(1), &replies, &vec![vec!["a:2".into(), "B:1".into()]]).unwrap();
        assert_eq!(claims[1].discovered_by, ["a", "b"]);
        assert_eq!(seed(Id(1), &replies, &vec![vec!["a:3".into()]]).unwrap_err().code, "invalid-groups");
    }

    #[test]
    fn a_later_round_replaces_a_vote_but_an_abstention_does_not() {
        let mut claims = seed(Id(1), &[("a", &reply(&["x"], true))], &Vec::new()).unwrap();
        count(&mut claims, &[0], 1, "b", &ballot(Disagree, true));
        count(&mut claims, &[0], 2, "b", &ballot(Unverifiable, true));
        assert!(is_assigned(&claims[0], 3, "b"));
        count(&mut claims, &[0], 3, "b", &ballot(Agree, true));
        assert_eq!((claims[0].classification, claims[0].verdicts.len()), (Agreed, 1));
    }
}
