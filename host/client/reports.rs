//! Reports, the validation of a run, and a task's progress.

use super::task::{Task, call, to_json};
use crate::base::error::Result;
use crate::model::lifecycle::{FinalizedRun, Machine, TaskReport};
use crate::model::{ChildProgress, FinalizedReport, Page, RunValidation, Standing, TaskAudit, TaskProgress};
use crate::runtime::bindings::exported::reports::ChildLink;

impl Task {
    pub fn report_page(&self) -> Result<Page> {
        call!(self.read().with_linked_projects()?, reports.call_report_page())
    }

    pub fn finalize_report(&self) -> Result<FinalizedReport> {
        call!(self.write().with_linked_projects()?, reports.call_finalize_report())
    }

    pub fn task_report(&self, machine: &Machine) -> Result<TaskReport> {
        call!(self.read(), lifecycle.call_task_report(&to_json(machine)))
    }

    /// For a task that `run` has begun.
    pub fn finalize_phase_run(&self) -> Result<FinalizedRun> {
        call!(self.write(), reports.call_finalize_report())
    }

    pub fn validate_run(&self) -> Result<RunValidation> {
        call!(self.read(), reports.call_validate_run())
    }

    pub fn audit_runs(&self, is_working: bool) -> Result<TaskAudit> {
        call!(self.read(), reports.call_audit_runs(is_working))
    }

    pub fn progress(&self) -> Result<TaskProgress> {
        call!(self.read(), reports.call_task_progress(None))
    }

    /// `link` is what this task's discussion says of it.
    pub fn child_progress(&self, brief_path: Option<&str>, link: Option<&Standing>) -> Result<ChildProgress> {
        let link = link.map(|link| ChildLink {
            state: link.state.to_string(),
            reason: link.reason.clone(),
            brief_path: link.brief_path.clone(),
        });
        call!(self.read(), reports.call_child_progress(brief_path, link.as_ref()))
    }
}
