//! Which build belongs to each stage of a plan.

use std::collections::BTreeMap;

use super::build::Build;
use super::{Lifecycle, Planned};
use crate::base::text;
use crate::model::TaskType;
use crate::model::lifecycle::{Commit, Plan, Requirement, Stage};
use crate::store::io;

/// A stage of a plan, with its build once that has begun.
pub struct Slot<'a> {
    pub stage: &'a Stage,
    pub key: String,
    pub build: Option<&'a Build>,
}

/// A stage's key, and the place of its build among all.
pub(super) struct Assignment {
    key: String,
    build: Option<usize>,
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

type Texts = Vec<String>;

/// All that the executor is told to do.
fn work_of(stage: &Stage) -> (u32, &Texts, &Texts, &Texts, &Option<String>, &Option<String>) {
    (stage.id, &stage.files, &stage.tests, &stage.steps, &stage.proof, &stage.changes_tests)
}

impl Lifecycle {
    /// A stage's key covers all that its work rests on, so a later plan keeps exactly those that are unchanged.
    fn assign(&self, plan: &Plan) -> Vec<Assignment> {
        let mut keys = BTreeMap::new();
        let assignment = |stage: &Stage| {
            let before: Vec<_> = stage.depends_on.iter().filter_map(|id| keys.get(id)).collect();
            let work = work_of(stage);
            let whole =
                (work, plan.requirements_of(stage), before, self.base_commit(), self.fix_cycles.len());
            let key = text::short_digest(&text::digest(io::compact(&whole)), 12);
            // What the task's branch holds already cannot be built again, whatever has changed below it.
            let is_on_the_branch = |build: &Build| {
                self.integrated.contains(&build.begun.build)
                    && work_of(&build.stage) == work
                    && build.requirements == whole.1
            };
            let of_this_key = self.builds.iter().rposition(|build| build.begun.build == key);
            let build = of_this_key.or_else(|| self.builds.iter().rposition(is_on_the_branch));
            let key = build.map_or(key, |place| self.builds[place].begun.build.clone());
            keys.insert(stage.id, key.clone());
            Assignment { key, build }
        };
        plan.map.stages.iter().map(assignment).collect()
    }

    fn slots_by<'a>(&'a self, plan: &'a Plan, assignments: &[Assignment]) -> Vec<Slot<'a>> {
        let slot = |(stage, Assignment { key, build }): (&'a Stage, &Assignment)| Slot {
            stage,
            key: key.clone(),
            build: build.map(|place| &self.builds[place]),
        };
        plan.map.stages.iter().zip(assignments).map(slot).collect()
    }

    pub fn slots_of<'a>(&'a self, plan: &'a Plan) -> Vec<Slot<'a>> {
        self.slots_by(plan, &self.assign(plan))
    }

    pub fn slots(&self) -> Vec<Slot<'_>> {
        let Some(Planned { plan, .. }) = self.current_plan() else { return Vec::new() };
        self.slots_by(plan, self.assignments.get_or_init(|| self.assign(plan)))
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

    /// Whether all of the current plan has been handed off, wherever its branch has moved since.
    pub fn is_finished(&self) -> bool {
        let slots = self.slots();
        let is_sent = self.verifications.iter().map(|it| &it.begun.target).any(|target| {
            self.handoff_of(target).is_some()
                && slots.iter().all(|slot| target.stages.iter().any(|it| it.build == slot.key))
        });
        is_sent && !slots.is_empty()
    }
}
