//! Says what is due next in a task. The pointer to the next phase, and every stop, are derived here.

use super::baseline::{self, Baseline};
use super::building::schedule::{self, Standing};
use super::due::{Due, Inquiry, Stop, record};
use super::state::Planned;
use super::verifying;
use super::view::View;
use crate::model::lifecycle::{ChecksNeed, Focus, LifecycleEvent, Reroute, TaskBranch, Work};
use crate::model::{LinkState, TaskType};

/// With a stage in focus, nothing is due but that stage's own work, since other stages are in focus elsewhere.
pub fn due(view: View) -> Due {
    match (of_the_task(view), view.focus()) {
        (Due::Work(Work::Stages { stages }), Some(Focus::Stage(id))) if stages.contains(&id) => {
            let slots = view.state.slots();
            match slots
                .iter()
                .find(|slot| slot.stage.id == id)
                .map(|slot| schedule::standing(view, &slots, slot))
            {
                Some(Standing::Due(due)) => due,
                _ => Due::Idle,
            }
        }
        (due @ Due::Record(_), _) => due,
        (_, Some(Focus::Stage(_))) => Due::Idle,
        (due, _) => due,
    }
}

pub fn of_the_task(view: View) -> Due {
    let View { state, outside, machine } = view;
    if state.brief.is_none() || state.settings.is_none() {
        return Due::Start;
    }
    if let Some(due) = of_the_pin(view) {
        return due;
    }
    if matches!(view.focus(), Some(Focus::Review(_))) {
        return of_a_review(view);
    }
    if let Some(due) = of_the_machine(view) {
        return due;
    }
    let planning_run = state.open_run().filter(|_| state.phase == TaskType::Planning);
    let planned_in = state.current_plan().map(|it| it.sequence).or(planning_run.map(|it| it.begun.sequence));
    if planned_in.is_some_and(|sequence| outside.prose_after(sequence).is_some()) {
        return record(LifecycleEvent::Rerouted(Reroute { phase: TaskType::Planning, text: None, of: None }));
    }
    // A finished task asks for no consent in a clone.
    if verifying::is_handed_off(view) && !outside.has_state(LinkState::AmendmentPending) {
        return Due::Stop(Stop::HandedOff);
    }
    // The failed call of a stage stops only that stage.
    let is_of_a_stage = |id: &str| state.builds.iter().any(|build| build.begun.phase_run.has_invocation(id));
    if state.failures.iter().any(|failure| !is_of_a_stage(&failure.invocation)) {
        return Due::Stop(Stop::Recovery);
    }
    let in_worktree = |due: Due| view.worktree_work().map_or(due, Due::Work);
    match baseline::due(state, machine).filter(|_| state.phase > TaskType::Discovery) {
        Some(Baseline::Adopt(checks)) => return record(LifecycleEvent::ChecksChosen(checks)),
        Some(Baseline::Wait(need)) => return Due::Stop(Stop::Checks(need)),
        Some(Baseline::Run(command)) => {
            return in_worktree(Due::Work(Work::Command { command, confined: view.is_confined() }));
        }
        None => {}
    }
    if state.open_question().is_some() {
        Due::Stop(Stop::Answer)
    } else if state.awaits_selection() {
        Due::Stop(Stop::Selection)
    } else if let Some(planned) = state.current_plan() {
        of_the_plan(view, planned)
    } else if state.is_over_budget {
        Due::Stop(Stop::Budget)
    } else {
        in_worktree(if state.open_run().is_some() { Due::Consult(Inquiry::Phase) } else { Due::BeginPhase })
    }
}

fn of_the_pin(View { state, outside, .. }: View) -> Option<Due> {
    if outside.has_state(LinkState::Retired) {
        return Some(Due::Stop(Stop::Retired));
    }
    if outside.awaited_review().is_some() {
        return Some(Due::Stop(Stop::ImpactReview));
    }
    let (moved, own) = (outside.moved_brief.as_ref()?, state.brief.as_ref()?);
    (!own.asks_for_the_same_as(moved)).then(|| record(LifecycleEvent::Briefed(moved.clone())))
}

/// The base is the commit that was checked out when the task first saw one. The branch is named by the host.
fn of_the_machine(View { state, machine, .. }: View) -> Option<Due> {
    let machine = machine?;
    if state.base.is_none() {
        return Some(record(LifecycleEvent::Based(machine.head.clone()?)));
    }
    let name = machine.worktree.as_ref()?.branch.clone()?;
    (state.branch.as_ref() != Some(&name)).then(|| record(LifecycleEvent::Branched(TaskBranch { name })))
}

/// It needs the user's checks and no plan, and runs nothing on the base.
fn of_a_review(view: View) -> Due {
    match baseline::consent(view.state, view.machine) {
        Some(Baseline::Adopt(checks)) => record(LifecycleEvent::ChecksChosen(checks)),
        Some(Baseline::Wait(need)) => Due::Stop(Stop::Checks(need)),
        _ if !view.state.failures.is_empty() => Due::Stop(Stop::Recovery),
        _ => verifying::due(view),
    }
}

fn of_the_plan(view: View, planned: &Planned) -> Due {
    let View { state, outside, machine } = view;
    if planned.approval.is_none() {
        return Due::Stop(Stop::Approval);
    }
    if let Some(pin) = state.pin().filter(|_| outside.has_state(LinkState::AmendmentPending)) {
        return Due::Work(Work::CompleteAmendment {
            discussion: pin.task.clone(),
            follow_up: pin.follow_up.clone(),
        });
    }
    if machine.is_some_and(|machine| !machine.permits.plans.contains(&planned.digest)) {
        return Due::Stop(Stop::ApprovalHere);
    }
    if state.base.is_none() || machine.is_some_and(|machine| !machine.has_git()) {
        return Due::Stop(Stop::NoRepository);
    }
    // The executor and the proofs run even where the user wants no check.
    if machine.is_some_and(|machine| !machine.has_sandbox) && view.is_confined() {
        return Due::Stop(Stop::Checks(ChecksNeed::ConsentToNoSandbox));
    }
    let slots = state.slots();
    let wanted = match view.focus() {
        Some(Focus::Group(ids)) => schedule::with_dependencies(&slots, &ids),
        _ => Vec::from_iter(&slots),
    };
    schedule::due(view, &slots, &wanted).unwrap_or_else(|| verifying::due(view))
}
