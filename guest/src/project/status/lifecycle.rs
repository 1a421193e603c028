//! Where a task stands that `run` has begun.

use super::Position;
use crate::lifecycle::session::status_in;
use crate::model::lifecycle::Readiness;
use crate::model::{Attention, TaskKind};
use crate::store::io::Host;
use crate::store::tasks::FiledTask;

/// With the task's kind and its subject.
pub fn of(host: &dyn Host, task: &FiledTask) -> (Position, TaskKind, Option<String>) {
    let status = match status_in(host, &task.key, &task.folder) {
        Ok(status) => status,
        Err(error) => {
            return (Position::damaged(error, task.key.command("verify", "")), TaskKind::FollowUp, None);
        }
    };
    let (workflow, is_waiting) = (status.workflow, status.waits_for.is_some());
    let pointer = workflow.next_recommended_phase;
    let attention = match pointer.status {
        _ if is_waiting => Attention::WaitsForUser,
        Readiness::Terminal => Attention::Settled,
        Readiness::Ready | Readiness::Pending | Readiness::Blocked => Attention::UnderWay,
    };
    let phase = if is_waiting {
        workflow.current_phase.or(pointer.phase)
    } else {
        pointer.phase.or(workflow.current_phase)
    };
    // In a terminal `run` shows what there is to decide, and the command that decides it does not.
    let next = if is_waiting { task.key.lifecycle_command("run", "") } else { status.next };
    let phase = phase.map(|phase| phase.to_string()).unwrap_or_default();
    let kind = if status.is_follow_up { TaskKind::FollowUp } else { TaskKind::Standalone };
    (Position { attention, phase, summary: pointer.rationale, next }, kind, status.subject)
}
