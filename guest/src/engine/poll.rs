//! Gathers one verifier's verdicts over its attempts. What can be read is kept, and the rest is asked for again.

use std::collections::{BTreeMap, BTreeSet};

use super::reply::{Unusable, WrittenVerdict};
use super::votes;
use crate::base::text;
use crate::model::{Ballot, Poll, UnreadVerdict, Vote};

/// Stands for the finding of a verdict that names none.
const UNNAMED: &str = "an unnamed finding";
/// How many verdicts on findings that were not given are listed one by one.
const MOST_STRAYS: usize = 20;

impl Poll {
    pub fn new(given: Vec<String>, finding_count: usize) -> Self {
        Self { given, finding_count, ballots: Vec::new(), unread: Vec::new() }
    }

    /// Whether a reply has been read, so that there is something to count or to list.
    pub fn was_answered(&self) -> bool {
        !self.ballots.is_empty() || !self.unread.is_empty()
    }

    /// Adds one reply to those before it.
    pub fn add(&mut self, written: &[WrittenVerdict]) {
        let given: BTreeSet<_> = self.given.iter().cloned().collect();
        let is_given = |it: &WrittenVerdict| it.finding.as_ref().is_some_and(|id| given.contains(id));
        let (on_given, strays): (Vec<_>, Vec<_>) = written.iter().partition(|it| is_given(it));
        let new: Vec<_> = on_given.iter().filter_map(|it| it.ballot()).collect();
        self.forget_answered(&given, &new);
        self.keep(new);

        let mut unread: Vec<_> =
            on_given.into_iter().filter(|it| it.vote.is_none()).map(unread_verdict).collect();
        let strays = self.that_matter(strays);
        unread.extend(strays.iter().take(MOST_STRAYS).map(|it| unread_verdict(it)));
        if strays.len() > MOST_STRAYS {
            let reason =
                format!("{} more verdicts name no finding that was given.", strays.len() - MOST_STRAYS);
            unread.push(UnreadVerdict { finding: UNNAMED.into(), reason, argument: String::new() });
        }
        let mut listed: BTreeSet<_> = self.unread.iter().map(|it| it.reason.clone()).collect();
        self.unread.extend(unread.into_iter().filter(|it| listed.insert(it.reason.clone())));
    }

    /// Forgets each unread verdict that `new` gives again in a form that counts.
    fn forget_answered(&mut self, given: &BTreeSet<String>, new: &[Ballot]) {
        let judged: BTreeSet<_> = new.iter().map(|ballot| &ballot.finding).collect();
        let judged_before: BTreeSet<_> = self.ballots.iter().map(|ballot| &ballot.finding).collect();
        let arguments: BTreeSet<_> = new.iter().map(|ballot| argument(&ballot.reason)).collect();
        let mut new_dissents = new
            .iter()
            .filter(|ballot| ballot.vote == Vote::Disagree && !judged_before.contains(&ballot.finding));
        self.unread.retain(|unread| {
            if given.contains(&unread.finding) {
                return !judged.contains(&unread.finding);
            }
            // Nothing says which finding it meant, so the new reply must account for it in some other way.
            let is_repeated = !unread.argument.is_empty() && arguments.contains(&unread.argument);
            !(is_repeated || judged.len() == given.len() || new_dissents.next().is_some())
        });
    }

    /// Keeps one ballot for each finding. A dissent outweighs an agreement, and either outweighs an abstention.
    fn keep(&mut self, new: Vec<Ballot>) {
        let weight = |ballot: &Ballot| match ballot.vote {
            Vote::Disagree => 2,
            Vote::Agree => 1,
            Vote::Unverifiable => 0,
        };
        let mut places: BTreeMap<_, _> = self.ballots.iter().map(|it| it.finding.clone()).zip(0..).collect();
        for ballot in new {
            let place = *places.entry(ballot.finding.clone()).or_insert(self.ballots.len());
            match self.ballots.get_mut(place) {
                Some(earlier) if weight(earlier) < weight(&ballot) => *earlier = ballot,
                Some(_) => {}
                None => self.ballots.push(ballot),
            }
        }
    }

    /// Of the verdicts on findings that were not given, those that may have been meant for one that was.
    fn that_matter<'a>(&self, mut strays: Vec<&'a WrittenVerdict>) -> Vec<&'a WrittenVerdict> {
        let existing: BTreeSet<_> = (1..=self.finding_count).map(votes::finding_id).collect();
        let lacks_a_verdict = self.ballots.len() < self.given.len();
        let lacks_a_dissent = lacks_a_verdict || self.ballots.iter().any(|it| it.vote != Vote::Disagree);
        strays.retain(|stray| {
            let may_dissent = !matches!(stray.vote, Some(Vote::Agree | Vote::Unverifiable));
            if stray.is_a_copy {
                false
            } else if stray.finding.as_ref().is_some_and(|id| existing.contains(id)) {
                // DS-20: a vote on one's own finding does not count. But `1` may mean the first that was given.
                may_dissent && lacks_a_verdict
            } else {
                (may_dissent && lacks_a_dissent) || lacks_a_verdict
            }
        });
        strays
    }

    /// What the verifier is told when it is asked again. None where everything was read.
    pub fn fault(&self) -> Option<Unusable> {
        let faults = text::join(self.unread.iter().map(|unread| &unread.reason), " ");
        let count = text::count(self.unread.len(), "verdict");
        (!self.unread.is_empty())
            .then(|| format!("{count} could not be read. {}", faults.trim_end_matches('.')))
    }
}

fn argument(reason: &str) -> String {
    text::shorten(&text::gist(reason), 80)
}

fn unread_verdict(written: &WrittenVerdict) -> UnreadVerdict {
    UnreadVerdict {
        finding: written.finding.clone().unwrap_or_else(|| UNNAMED.into()),
        reason: written.fault(),
        argument: argument(&written.reason),
    }
}
