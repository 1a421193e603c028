//! The state of each phase, and the pointer to the next.

use super::position::Position;
use crate::lifecycle::state::verification::Verification;
use crate::lifecycle::state::{Lifecycle, Run};
use crate::lifecycle::view::View;
use crate::model::TaskType;
use crate::model::lifecycle::{Focus, PhaseState, Pointer, Readiness, Scope, Verdict, Wait, Workflow};

/// `accepted` is the verification that has accepted all of the work.
fn has_result(state: &Lifecycle, accepted: Option<&Verification>, phase: TaskType) -> bool {
    match phase {
        TaskType::Discussion => false,
        TaskType::Discovery => state.discovery.as_ref().is_some_and(|discovery| discovery.next.is_some()),
        TaskType::ErrorAnalysis => state.diagnosis.as_ref().is_some_and(|diagnosis| diagnosis.is_grounded()),
        TaskType::OptionSelection => state.selected.is_some(),
        TaskType::Planning => state.current_plan().is_some(),
        TaskType::Implementation => state.is_built(),
        TaskType::FinalVerification => accepted.is_some(),
        TaskType::Handoff => accepted.is_some_and(|it| state.handoff_of(&it.begun.target).is_some()),
    }
}

/// The review of somebody's branch is no step of the task's own way.
fn current_phase(view: View) -> Option<TaskType> {
    let reviews = view.state.verifications.iter().filter(|it| it.begun.target.scope == Scope::Review);
    let reviews: Vec<_> = reviews.map(|it| &it.begun.phase_run.stem).collect();
    let is_in_focus =
        |run: &&Run| reviews.contains(&&run.begun.stem) == matches!(view.focus(), Some(Focus::Review(_)));
    view.state.runs.iter().rfind(is_in_focus).map(|run| run.begun.phase)
}

pub fn of(view: View, verification: Option<&Verification>, position: &Position) -> Workflow {
    let (state, current_phase) = (view.state, current_phase(view));
    let accepted = verification
        .filter(|it| it.begun.target.scope != Scope::Stages && it.verdict(state) == Some(Verdict::Accepted));
    let completed: Vec<_> =
        TaskType::PHASES.into_iter().filter(|phase| has_result(state, accepted, *phase)).collect();
    let state_of = |phase: TaskType| {
        if completed.contains(&phase) {
            PhaseState::Completed
        } else if phase < position.reached {
            PhaseState::Skipped
        } else if phase > position.reached {
            PhaseState::NotStarted
        } else if position.readiness == Readiness::Blocked {
            PhaseState::Blocked
        } else if current_phase == Some(phase) {
            PhaseState::InProgress
        } else {
            PhaseState::NotStarted
        }
    };
    Workflow {
        current_phase,
        phase_states: TaskType::PHASES.into_iter().map(|phase| (phase, state_of(phase))).collect(),
        last_completed_phase: completed.last().copied(),
        awaiting_approval: position.waits_for == Some(Wait::Approval),
        next_recommended_phase: Pointer {
            phase: position.phase,
            status: position.readiness,
            rationale: position.summary.clone(),
        },
    }
}
