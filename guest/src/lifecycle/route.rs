//! Says what is due next in a task. The pointer to the next phase, and every stop, are derived here.

use super::baseline::{self, Baseline};
use super::outside::Outside;
use super::state::{Lifecycle, Planned};
use crate::base::names;
use crate::model::lifecycle::{Category, ChecksNeed, LifecycleEvent, Machine, Reroute, TaskBranch, Work};
use crate::model::{LinkState, Name, TaskType};

pub enum Due {
    /// The task has no brief yet.
    Start,
    /// A fact from outside the log, which needs nobody's decision.
    Record(Box<LifecycleEvent>),
    Work(Work),
    BeginPhase,
    /// The calls of the open run.
    Consult,
    Stop(Stop),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Stop {
    Retired,
    ImpactReview,
    Recovery,
    Checks(ChecksNeed),
    Answer,
    Selection,
    Approval,
    /// The log has an approval, and this machine does not.
    ApprovalHere,
    Budget,
    Implementation,
}

fn record(event: LifecycleEvent) -> Due {
    Due::Record(Box::new(event))
}

/// Without a `machine`, whatever depends on one is taken to be in order.
pub fn due(state: &Lifecycle, outside: &Outside, machine: Option<&Machine>) -> Due {
    if state.brief.is_none() || state.settings.is_none() {
        return Due::Start;
    }
    if let Some(due) = of_the_pin(state, outside).or_else(|| of_the_machine(state, machine)) {
        return due;
    }
    let planning_run = state.open_run().filter(|_| state.phase == TaskType::Planning);
    let planned_in = state.current_plan().map(|it| it.sequence).or(planning_run.map(|it| it.begun.sequence));
    if planned_in.is_some_and(|sequence| outside.prose_after(sequence).is_some()) {
        return record(LifecycleEvent::Rerouted(Reroute { phase: TaskType::Planning, text: None }));
    }
    if !state.failures.is_empty() {
        return Due::Stop(Stop::Recovery);
    }
    let in_worktree = |due: Due| worktree_work(state, machine).map_or(due, Due::Work);
    match baseline::due(state, machine).filter(|_| state.phase > TaskType::Discovery) {
        Some(Baseline::Adopt(checks)) => return record(LifecycleEvent::ChecksChosen(checks)),
        Some(Baseline::Wait(need)) => return Due::Stop(Stop::Checks(need)),
        Some(Baseline::Run(command)) => {
            let confined = machine.is_none_or(|machine| baseline::is_confined(state, machine));
            return in_worktree(Due::Work(Work::Command { command, confined }));
        }
        None => {}
    }
    if state.open_question().is_some() {
        Due::Stop(Stop::Answer)
    } else if state.awaits_selection() {
        Due::Stop(Stop::Selection)
    } else if let Some(planned) = state.current_plan() {
        of_the_plan(state, planned, outside, machine)
    } else if state.is_over_budget {
        Due::Stop(Stop::Budget)
    } else {
        in_worktree(if state.open_run().is_some() { Due::Consult } else { Due::BeginPhase })
    }
}

fn of_the_pin(state: &Lifecycle, outside: &Outside) -> Option<Due> {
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
fn of_the_machine(state: &Lifecycle, machine: Option<&Machine>) -> Option<Due> {
    let machine = machine?;
    if state.base.is_none() {
        return Some(record(LifecycleEvent::Based(machine.head.clone()?)));
    }
    let name = machine.worktree.as_ref()?.branch.clone()?;
    (state.branch.as_ref() != Some(&name)).then(|| record(LifecycleEvent::Branched(TaskBranch { name })))
}

fn of_the_plan(state: &Lifecycle, planned: &Planned, outside: &Outside, machine: Option<&Machine>) -> Due {
    if planned.approval.is_none() {
        return Due::Stop(Stop::Approval);
    }
    if let Some(pin) = state.pin().filter(|_| outside.has_state(LinkState::AmendmentPending)) {
        return Due::Work(Work::CompleteAmendment {
            discussion: pin.task.clone(),
            follow_up: pin.follow_up.clone(),
        });
    }
    if machine.is_some_and(|machine| !machine.permits.plans.contains(&planned.plan.digest())) {
        return Due::Stop(Stop::ApprovalHere);
    }
    Due::Stop(Stop::Implementation)
}

/// The worktree has no branch during discovery, because the branch is named after the work's category.
fn wanted_branch(state: &Lifecycle) -> Option<String> {
    let kind = match state.category() {
        Some(Category::Bugfix) => "fix",
        Some(Category::Refactor) => "refactor",
        Some(Category::Ops) => "ops",
        Some(Category::Feature | Category::Improvement) | None => "feature",
    };
    // A task's name may hold characters that a branch's cannot.
    let name = Name::slug(names::words(state.task.name().as_str()), "task");
    (state.phase > TaskType::Discovery).then(|| format!("{kind}/{name}"))
}

/// None where the worktree is as it should be, or the project can have none.
fn worktree_work(state: &Lifecycle, machine: Option<&Machine>) -> Option<Work> {
    let machine = machine.filter(|machine| machine.has_git())?;
    let (base, branch) = (state.base.as_ref()?.commit.clone(), wanted_branch(state));
    let mut linked = machine.sync_folders.clone();
    linked.retain(|folder| machine.permits.linked_folders.contains(folder));
    let is_ready = machine.worktree.as_ref().is_some_and(|worktree| {
        worktree.base == base && worktree.linked == linked && (branch.is_none() || worktree.branch.is_some())
    });
    (!is_ready).then_some(Work::Worktree { base, branch, linked })
}
