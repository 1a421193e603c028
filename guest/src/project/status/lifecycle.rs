//! Where a task stands that `run` has begun.

use super::Position;
use crate::lifecycle::session::read_in;
use crate::lifecycle::status;
use crate::lifecycle::view::View;
use crate::model::lifecycle::Readiness;
use crate::model::{Attention, TaskKind};
use crate::store::io::Host;
use crate::store::tasks::FiledTask;

/// With the task's kind and its subject.
pub fn of(host: &dyn Host, task: &FiledTask) -> (Position, TaskKind, Option<String>) {
    read_in(host, &task.key, &task.folder, of_a_sound_task).unwrap_or_else(|error| {
        (Position::damaged(error, task.key.command("verify", "")), TaskKind::FollowUp, None)
    })
}

fn of_a_sound_task(view: View) -> (Position, TaskKind, Option<String>) {
    let status = status::of(view);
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
    let next = if is_waiting { status::resume_command(view) } else { status.next };
    let phase = phase.map(|phase| phase.to_string()).unwrap_or_default();
    let kind = if view.state.pin().is_some() { TaskKind::FollowUp } else { TaskKind::Standalone };
    (Position { attention, phase, summary: pointer.rationale, next }, kind, status.subject)
}
