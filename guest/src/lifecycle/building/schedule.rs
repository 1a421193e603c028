//! What is due for each stage of the plan.

use super::gates::{self, Step};
use super::merging::{self, Unmerged};
use crate::base::error::{Error, Result};
use crate::base::text::join;
use crate::lifecycle::due::{Due, Inquiry, Stop, record};
use crate::lifecycle::state::Lifecycle;
use crate::lifecycle::state::slots::Slot;
use crate::lifecycle::view::View;
use crate::model::lifecycle::{LifecycleEvent, Merge, Work};

pub fn find<'a, 'b>(slots: &'b [Slot<'a>], id: u32) -> Result<&'b Slot<'a>> {
    slots.iter().find(|slot| slot.stage.id == id).ok_or_else(|| {
        let known = join(slots.iter().map(|slot| slot.stage.id), ", ");
        Error::new("no-such-stage", format!("The plan has no stage {id}. It has: {known}."))
    })
}

/// These stages and all that they depend on, in the plan's order.
pub fn with_dependencies<'a, 'b>(slots: &'b [Slot<'a>], ids: &[u32]) -> Vec<&'b Slot<'a>> {
    let mut wanted = ids.to_vec();
    for slot in slots.iter().rev() {
        if wanted.contains(&slot.stage.id) {
            wanted.extend(&slot.stage.depends_on);
        }
    }
    slots.iter().filter(|slot| wanted.contains(&slot.stage.id)).collect()
}

/// A stage that was built on the task's branch holds all that was on it, and a group must send nothing else.
pub fn require_separable(state: &Lifecycle, ids: &[u32]) -> Result<()> {
    let slots = state.slots();
    let group = with_dependencies(&slots, ids);
    let was_handed_off =
        |key: &String| !state.fix_cycles.is_empty() && slots.iter().all(|slot| slot.key != *key);
    let is_outside = |key: &String| group.iter().all(|slot| slot.key != *key) && !was_handed_off(key);
    match group.iter().find(|slot| {
        group.len() < slots.len() && slot.build.is_some_and(|build| build.holds.iter().any(is_outside))
    }) {
        Some(slot) => {
            let message = format!(
                "Stage {} was built on top of other stages, so it cannot go without them.",
                slot.stage.id
            );
            Err(Error::new("not-separable", message).hint(state.task.lifecycle_command("run", "")))
        }
        None => Ok(()),
    }
}

pub enum Standing<'a> {
    /// For a stage that it depends on.
    Waiting,
    Unmergeable(&'a Merge),
    Blocked,
    Due(Due),
    Done,
}

pub fn standing<'a>(view: View<'a>, slots: &[Slot<'a>], slot: &Slot<'a>) -> Standing<'a> {
    let Some(build) = slot.build else { return before_its_start(view, slots, slot) };
    if build.done.is_some() {
        return Standing::Done;
    }
    if build.is_blocked {
        return Standing::Blocked;
    }
    if view.state.failures.iter().any(|failure| build.begun.phase_run.has_invocation(&failure.invocation)) {
        return Standing::Due(Due::Stop(Stop::Recovery));
    }
    let ask =
        |inquiry| if view.state.is_over_budget { Due::Stop(Stop::Budget) } else { Due::Consult(inquiry) };
    Standing::Due(match gates::next(view, build).1 {
        Step::Work(work) => Due::Work(work),
        Step::Implement => ask(Inquiry::Implement(slot.key.clone())),
        Step::Review => ask(Inquiry::ReviewStage(slot.key.clone())),
        Step::Fail(failure) => record(LifecycleEvent::GateFailed(failure)),
        Step::Finish(end) => record(LifecycleEvent::StageDone(end)),
    })
}

fn before_its_start<'a>(view: View<'a>, slots: &[Slot<'a>], slot: &Slot<'a>) -> Standing<'a> {
    let before = with_dependencies(slots, &slot.stage.depends_on);
    let finished: Option<Vec<_>> = before.iter().map(|other| other.finished()).collect();
    let Some((finished, head)) = finished.zip(view.head()) else { return Standing::Waiting };
    match merging::merged(view, head, &finished, Some(slot.stage.id)) {
        Ok(start) => Standing::Due(Due::BeginStage { build: slot.key.clone(), stage: slot.stage.id, start }),
        Err(Unmerged::Due(order)) => Standing::Due(Due::Work(Work::Merge(*order))),
        Err(Unmerged::Failed(merge)) => Standing::Unmergeable(merge),
    }
}

/// None once all of these stages are done. A blocked stage holds up only those that depend on it.
pub fn due<'a>(view: View<'a>, slots: &[Slot<'a>], wanted: &[&Slot<'a>]) -> Option<Due> {
    let (mut stages, mut stop) = (Vec::new(), None);
    for slot in wanted {
        match standing(view, slots, slot) {
            Standing::Blocked => stop = Some(Stop::Stage),
            Standing::Unmergeable(_) => stop = stop.or(Some(Stop::Merge)),
            Standing::Due(Due::Stop(other)) => stop = stop.or(Some(other)),
            Standing::Due(_) => stages.push(slot.stage.id),
            Standing::Waiting | Standing::Done => {}
        }
    }
    if stages.is_empty() { stop.map(Due::Stop) } else { Some(Due::Work(Work::Stages { stages })) }
}
