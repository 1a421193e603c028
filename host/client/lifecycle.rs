//! A task's way through the phases. `machine` is what this machine knows and no log does.

use super::AttemptEnd;
use super::task::{Task, call, to_json};
use crate::base::error::Result;
use crate::model::lifecycle::{
    ApprovedPlan, CallList, CommandRun, Decided, Duty, Handoff, HandoffOrder, HandoffRequest, Machine,
    Outcome, Proceeding, Request, ResolveChoice, ShownPlan, TaskStatus, UnsavedWork, Work,
};
use crate::model::{BegunAttempt, EndedAttempt};

impl Task {
    pub fn start(&self, request: &Request, machine: &Machine) -> Result<Decided> {
        call!(self.write_as_user(), lifecycle.call_start(&to_json(request), &to_json(machine)))
    }

    pub fn proceed(&self, machine: &Machine) -> Result<Proceeding> {
        call!(self.write().in_worktree_of(machine), lifecycle.call_proceed(&to_json(machine)))
    }

    pub fn begin_call(&self, invocation: &str, machine: &Machine) -> Result<BegunAttempt<Duty>> {
        call!(self.write().in_worktree_of(machine), lifecycle.call_begin_call(invocation, &to_json(machine)))
    }

    pub fn finish_call(
        &self,
        invocation: &str,
        end: &AttemptEnd,
        machine: &Machine,
    ) -> Result<EndedAttempt<Duty>> {
        call!(self.write().in_worktree_of(machine), lifecycle.call_finish_call(invocation, end))
    }

    pub fn record_command(&self, run: &CommandRun, machine: &Machine) -> Result<TaskStatus> {
        call!(self.write(), lifecycle.call_record_command(&to_json(run), &to_json(machine)))
    }

    pub fn record_work(&self, work: &Work, outcome: &Outcome, machine: &Machine) -> Result<TaskStatus> {
        call!(self.write(), lifecycle.call_record_work(&to_json(work), &to_json(outcome), &to_json(machine)))
    }

    pub fn task_status(&self, machine: &Machine) -> Result<TaskStatus> {
        call!(self.read(), lifecycle.call_task_status(&to_json(machine)))
    }

    pub fn show_plan(&self) -> Result<ShownPlan> {
        call!(self.read(), lifecycle.call_show_plan())
    }

    pub fn list_calls(&self) -> Result<CallList> {
        call!(self.read(), lifecycle.call_list_calls())
    }

    pub fn answer_question(&self, question: &str, text: &str, machine: &Machine) -> Result<Decided> {
        call!(self.write_as_user(), lifecycle.call_answer_question(question, text, &to_json(machine)))
    }

    pub fn select_option(&self, number: u32, machine: &Machine) -> Result<Decided> {
        call!(self.write_as_user(), lifecycle.call_select_option(number, &to_json(machine)))
    }

    pub fn approve(&self, digest: Option<&str>, machine: &Machine) -> Result<ApprovedPlan> {
        call!(self.write_as_user(), lifecycle.call_approve(digest, &to_json(machine)))
    }

    pub fn reject(&self, text: &str, machine: &Machine) -> Result<Decided> {
        call!(self.write_as_user(), lifecycle.call_reject(text, &to_json(machine)))
    }

    pub fn resolve(
        &self,
        choice: ResolveChoice,
        text: Option<&str>,
        stage: Option<u32>,
        machine: &Machine,
    ) -> Result<Decided> {
        call!(
            self.write_as_user(),
            lifecycle.call_resolve(&choice.to_string(), text, stage, &to_json(machine))
        )
    }

    pub fn waive(&self, kind: &str, id: &str, reason: &str, machine: &Machine) -> Result<Decided> {
        call!(self.write_as_user(), lifecycle.call_waive(kind, id, reason, &to_json(machine)))
    }

    pub fn prepare_handoff(&self, request: &HandoffRequest, machine: &Machine) -> Result<HandoffOrder> {
        call!(self.read(), lifecycle.call_prepare_handoff(&to_json(request), &to_json(machine)))
    }

    pub fn record_handoff(&self, handoff: &Handoff, machine: &Machine) -> Result<Decided> {
        call!(self.write_as_user(), lifecycle.call_record_handoff(&to_json(handoff), &to_json(machine)))
    }

    pub fn require_nothing_unsaved(&self, worktrees: &[UnsavedWork]) -> Result<TaskStatus> {
        call!(self.read(), lifecycle.call_require_nothing_unsaved(&to_json(&worktrees)))
    }
}
