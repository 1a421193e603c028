//! Rounds in which each worker tries to refute the others' findings. How far they have come is derived from the
//! ledgers each time.

use super::ledger::{Duties, LedgerOf, RunFolder};
use super::votes;
use crate::base::error::Result;
use crate::model::{Classification, Member, MergedFinding, Poll, VerifierFailure};

/// The findings that one verifier is given in one round.
pub struct Assignment<D: Duties> {
    pub round: u32,
    pub findings: Vec<MergedFinding>,
    pub ledger: LedgerOf<D>,
}

pub struct Refutation<D: Duties> {
    pub findings: Vec<MergedFinding>,
    pub rounds_applied: u32,
    pub verifier_failures: Vec<VerifierFailure>,
    /// The first round in which a verifier has not finished. It is empty once the rounds are over.
    pub open_round: Vec<Assignment<D>>,
}

impl<D: Duties> Refutation<D> {
    /// Applies every round whose verifiers have all finished. `stem` starts the names of their ledgers.
    pub fn of(
        runs: &RunFolder,
        stem: &str,
        duty: D,
        verifiers: &[&Member],
        rounds: u32,
        findings: Vec<MergedFinding>,
    ) -> Result<Self> {
        let mut refutation =
            Self { findings, rounds_applied: 0, verifier_failures: Vec::new(), open_round: Vec::new() };
        for round in 1..=rounds {
            let mut given = Vec::new();
            for verifier in verifiers {
                let is_given =
                    |place: &usize| votes::is_assigned(&refutation.findings[*place], round, &verifier.id);
                let places: Vec<_> = (0..refutation.findings.len()).filter(is_given).collect();
                if !places.is_empty() {
                    given.push((runs.ledger(&format!("{stem}-round{round}"), duty, verifier)?, places));
                }
            }
            if given.is_empty() {
                break;
            }
            if given.iter().any(|(ledger, _)| !ledger.is_finished()) {
                let assignment = |(ledger, places): (_, Vec<_>)| refutation.assign(round, ledger, &places);
                refutation.open_round = given.into_iter().map(assignment).collect();
                break;
            }
            for (ledger, places) in &given {
                refutation.apply(round, ledger, places);
            }
            refutation.rounds_applied = round;
        }
        Ok(refutation)
    }

    /// The ledger is told which findings it is about, so that the end of an attempt can tell an unknown id.
    fn assign(&self, round: u32, mut ledger: LedgerOf<D>, places: &[usize]) -> Assignment<D> {
        let findings: Vec<_> = places.iter().map(|place| self.findings[*place].clone()).collect();
        if !ledger.is_finished() && ledger.poll.is_none() {
            let given = findings.iter().map(|merged| merged.finding.clone()).collect();
            ledger.poll = Some(Poll::new(given, self.findings.len()));
        }
        Assignment { round, findings, ledger }
    }

    fn apply(&mut self, round: u32, ledger: &LedgerOf<D>, places: &[usize]) {
        let verifier = &ledger.worker.id;
        let failure = |reason: &String, finding| VerifierFailure {
            verifier: verifier.clone(),
            round,
            reason: reason.clone(),
            finding,
        };
        let poll = ledger.poll.as_ref().filter(|poll| poll.was_answered());
        if let Some(ballots) =
            ledger.reply.as_ref().and_then(D::ballots).or(poll.map(|poll| &poll.ballots[..]))
        {
            votes::count(&mut self.findings, places, round, verifier, ballots);
        } else if let Some(fault) = ledger.final_fault() {
            self.verifier_failures.push(failure(&fault.reason, None));
        }
        for unread in poll.iter().flat_map(|poll| &poll.unread) {
            self.verifier_failures.push(failure(&unread.reason, Some(unread.finding.clone())));
        }
    }

    /// Why the rounds ended. None while one is open.
    pub fn stop_reason(&self) -> Option<&'static str> {
        let is_contested = self.findings.iter().any(|it| it.classification == Classification::Contested);
        self.open_round.is_empty().then_some(if is_contested { "round-limit" } else { "nothing-contested" })
    }
}
