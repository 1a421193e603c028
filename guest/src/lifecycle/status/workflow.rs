//! The state of each phase, and the pointer to the next.

use super::position::Position;
use crate::lifecycle::state::Lifecycle;
use crate::model::TaskType;
use crate::model::lifecycle::{PhaseState, Pointer, Readiness, Wait, Workflow};

fn has_result(state: &Lifecycle, phase: TaskType) -> bool {
    match phase {
        TaskType::Discovery => state.discovery.as_ref().is_some_and(|discovery| discovery.next.is_some()),
        TaskType::ErrorAnalysis => state.diagnosis.as_ref().is_some_and(|diagnosis| diagnosis.is_grounded()),
        TaskType::OptionSelection => state.selected.is_some(),
        TaskType::Planning => state.current_plan().is_some(),
        _ => false,
    }
}

pub fn of(state: &Lifecycle, position: &Position) -> Workflow {
    let current_phase = state.runs.last().map(|run| run.begun.phase);
    let state_of = |phase: TaskType| {
        if has_result(state, phase) {
            PhaseState::Completed
        } else if phase < state.phase {
            PhaseState::Skipped
        } else if phase > state.phase {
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
        last_completed_phase: TaskType::PHASES.into_iter().rfind(|phase| has_result(state, *phase)),
        awaiting_approval: position.waits_for == Some(Wait::Approval),
        next_recommended_phase: Pointer {
            phase: position.phase,
            status: position.readiness,
            rationale: position.summary.clone(),
        },
    }
}
