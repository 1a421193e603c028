//! Which build belongs to each stage of the plan, and what is due for it.

use std::collections::BTreeMap;

use super::build::Build;
use super::gates::{self, Step};
use super::merging::{self, Unmerged};
use crate::base::error::{Error, Result};
use crate::base::text::{self, join};
use crate::lifecycle::consult::Inquiry;
use crate::lifecycle::route::{Due, Stop, record};
use crate::lifecycle::state::Lifecycle;
use crate::lifecycle::view::View;
use crate::model::lifecycle::{Commit, LifecycleEvent, Merge, Plan, Requirement, Stage, Work};
use crate::model::TaskType;
use crate::store::io;

/// A stage of a plan, with its build once that has begun.
pub struct Slot<'a> {
    pub stage: &'a Stage,
    pub key: String,
    pub build: Option<&'a Build>,
}

impl<'a> Slot<'a> {
    pub fn finished(&self) -> Option<&'a Build> {
        self.build.filter(|build| build.done.is_some())
    }
}

impl Plan {
    pub fn requirements_of(&self, stage: &Stage) -> Vec<Requirement> {
        self.requirements.iter().filter(|it| stage.covers.contains(&it.id)).cloned().collect()
    }
}

impl Lifecycle {
    /// A stage's key covers all that its work rests on, so a later plan keeps exactly those that are unchanged.
    pub fn slots_of<'a>(&'a self, plan: &'a Plan) -> Vec<Slot<'a>> {
        let mut keys = BTreeMap::new();
        let slot = |stage: &'a Stage| {
            let before: Vec<_> = stage.depends_on.iter().filter_map(|id| keys.get(id)).collect();
            let work = (stage.id, &stage.files, &stage.tests, &stage.steps, &stage.proof, &stage.changes_tests);
            let whole = (work, plan.requirements_of(stage), before, self.base_commit(), self.fix_cycles.len());
            let key = text::short_digest(&text::digest(io::compact(&whole)), 12);
            keys.insert(stage.id, key.clone());
            Slot { stage, build: self.build(&key), key }
        };
        plan.map.stages.iter().map(slot).collect()
    }

    pub fn slots(&self) -> Vec<Slot<'_>> {
        self.current_plan().map(|planned| self.slots_of(&planned.plan)).unwrap_or_default()
    }

    pub fn is_built(&self) -> bool {
        self.phase == TaskType::Implementation && self.slots().iter().all(|slot| slot.finished().is_some())
    }

    pub fn build(&self, key: &str) -> Option<&Build> {
        self.builds.iter().rfind(|build| build.begun.build == key)
    }

    pub fn last_tree_in(&self, worktree: &str) -> Option<&String> {
        let builds = self.builds.iter().filter(|build| build.begun.worktree == worktree);
        builds.flat_map(|build| &build.snapshots).next_back().map(|trees| &trees.new)
    }

    /// A stage that was replanned before it was done goes on in its worktree, with the work that is there.
    pub fn worktree_for(&self, stage: u32, start: &Commit) -> String {
        let earlier: Vec<_> = self.builds.iter().filter(|build| build.stage.id == stage).collect();
        match earlier.last() {
            None => format!("s{stage}"),
            Some(last) if last.done.is_none() && last.begun.start == *start => last.begun.worktree.clone(),
            Some(_) => format!("s{stage}-{}", earlier.len() + 1),
        }
    }
}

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
    let ask = |inquiry| if view.state.is_over_budget { Due::Stop(Stop::Budget) } else { Due::Consult(inquiry) };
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
        Err(Unmerged::Due(order)) => Standing::Due(Due::Work(Work::Merge(order))),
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
