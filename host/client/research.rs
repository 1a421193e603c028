//! Cycles of research, and the attempts of their workers.

use super::task::{Task, call};
use super::{AttemptEnd, Replacement};
use crate::base::error::Result;
use crate::model::{
    Advanced, BegunAttempt, Converged, ConvergenceCommand, CycleClosed, CycleOpened, CycleSettled, Duty,
    EndedAttempt, NextRoster, NothingMore, Owed, Proposed, Recorded, RecoveryChoice, Runner, Written,
};

/// Which invocations to ask about.
#[derive(Clone, Copy, PartialEq)]
pub enum Work {
    /// Research, verification, direct questions and the editor's duties.
    Cycle,
    /// The narrative of the report.
    Report,
}

impl Task {
    pub fn open_cycle(&self) -> Result<CycleOpened> {
        call!(self.write(), research.call_cycle_open())
    }

    pub fn advance(&self) -> Result<Advanced> {
        call!(self.write(), research.call_advance())
    }

    pub fn owed(&self, work: Work) -> Result<Owed> {
        call!(self.read(), research.call_owed(work == Work::Report))
    }

    pub fn begin_attempt(&self, invocation: &str, runner: Runner) -> Result<BegunAttempt<Duty>> {
        call!(self.write(), research.call_begin_attempt(invocation, runner == Runner::NativeSession))
    }

    pub fn finish_attempt(&self, invocation: &str, end: &AttemptEnd) -> Result<EndedAttempt<Duty>> {
        call!(self.write(), research.call_finish_attempt(invocation, end))
    }

    pub fn settle(&self) -> Result<CycleSettled> {
        call!(self.write(), research.call_settle())
    }

    pub fn collect_answer(&self, question: &str) -> Result<Recorded> {
        call!(self.write(), research.call_collect_answer(question))
    }

    pub fn recover(&self, failure: &str, choice: RecoveryChoice) -> Result<Recorded> {
        call!(self.write_as_user(), research.call_recover(failure, &choice.to_string()))
    }

    pub fn roster_after_failures(&self, replacements: &[Replacement]) -> Result<NextRoster> {
        call!(self.read(), research.call_roster_after_failures(replacements))
    }

    pub fn converge(&self, command: ConvergenceCommand, groups: Option<&str>) -> Result<Converged> {
        call!(self.write(), research.call_converge(&command.to_string(), groups))
    }

    pub fn close_cycle(&self) -> Result<CycleClosed> {
        call!(self.write(), research.call_cycle_close())
    }

    pub fn propose(&self, retry: bool) -> Result<Proposed> {
        call!(self.write(), research.call_propose(retry))
    }

    pub fn merge_again(&self) -> Result<Written<(), NothingMore>> {
        call!(self.write(), research.call_merge_again())
    }
}
