//! Preparing runs, and the plans of a follow-up.

use super::task::{Task, call};
use super::{DiscussionRun, EditorChoice};
use crate::base::error::Result;
use crate::model::{PreparedDiscussion, PreparedFollowUp, RecordedPlan, TaskType};

impl Task {
    pub fn prepare_with_editor(
        &self,
        run: &DiscussionRun,
        editor: &EditorChoice,
    ) -> Result<PreparedDiscussion> {
        call!(self.write_as_user(), tasks.call_prepare_with_editor(run, editor))
    }

    pub fn prepare_new(&self, run: &DiscussionRun, editor: &EditorChoice) -> Result<PreparedDiscussion> {
        call!(self.write_as_user(), tasks.call_prepare_new(run, editor))
    }

    pub fn prepare_follow_up(
        &self,
        task_type: TaskType,
        brief_path: &str,
        brief: &str,
    ) -> Result<PreparedFollowUp> {
        call!(self.write(), tasks.call_prepare_follow_up(&task_type.to_string(), brief_path, brief))
    }

    pub fn add_plan(&self, plan: &str) -> Result<RecordedPlan> {
        call!(self.write(), tasks.call_add_plan(plan))
    }
}
