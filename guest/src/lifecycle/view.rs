//! All that the route and the status are derived from: the log, what lies outside it, and the machine.

use super::baseline;
use super::outside::Outside;
use super::state::Lifecycle;
use crate::base::names;
use crate::model::lifecycle::{Branch, Category, Commit, Focus, Machine, Work};
use crate::model::{Name, TaskType};

#[derive(Clone, Copy)]
pub struct View<'a> {
    pub state: &'a Lifecycle,
    pub outside: &'a Outside,
    /// Without one, whatever depends on a machine is taken to be in order.
    pub machine: Option<&'a Machine>,
}

impl<'a> View<'a> {
    pub fn focus(self) -> Option<Focus> {
        let named = self.machine.and_then(|machine| machine.focus.clone());
        named.or(self.state.only_reviews.clone().map(Focus::Review))
    }

    pub fn is_confined(self) -> bool {
        self.machine.is_none_or(|machine| baseline::is_confined(self.state, machine))
    }

    pub fn linked_folders(self) -> Vec<String> {
        let Some(machine) = self.machine else { return Vec::new() };
        let is_permitted = |folder: &&String| machine.permits.linked_folders.contains(folder);
        machine.sync_folders.iter().filter(is_permitted).cloned().collect()
    }

    /// None where it was made for another base.
    fn branch(self) -> Option<&'a Branch> {
        self.machine?.branch.as_ref().filter(|branch| branch.base == self.state.base_commit())
    }

    /// The commit that the task's branch is at, or is to be made at.
    pub fn head(self) -> Option<Commit> {
        let logged = || self.state.tip.clone().or(self.state.base.as_ref().map(Into::into));
        self.branch().map(|branch| branch.head.clone()).or_else(logged)
    }

    /// None until it is made. Another clone's branch may have had a suffix here.
    pub fn existing_branch(self) -> Option<String> {
        let of_worktree = self.machine.and_then(|machine| machine.worktree.as_ref()?.branch.clone());
        of_worktree.or(self.branch().map(|branch| branch.name.clone())).or(self.state.branch.clone())
    }

    pub fn branch_name(self) -> String {
        self.existing_branch().unwrap_or_else(|| self.wanted_branch())
    }

    fn wanted_branch(self) -> String {
        // A fix goes on where the task was handed off, whatever category it has itself.
        if let Some(branch) = self.state.branch.clone().filter(|_| !self.state.fix_cycles.is_empty()) {
            return branch;
        }
        let kind = match self.state.category() {
            Some(Category::Bugfix) => "fix",
            Some(Category::Refactor) => "refactor",
            Some(Category::Ops) => "ops",
            Some(Category::Feature | Category::Improvement) | None => "feature",
        };
        // A task's name may hold characters that a branch's cannot.
        format!("{kind}/{}", Name::slug(names::words(self.state.task.name().as_str()), "task"))
    }

    fn arranging(self, at: Option<&Commit>) -> Work {
        // The worktree has no branch during discovery, because the branch is named after the work's category.
        let has_a_branch = self.state.phase > TaskType::Discovery || !self.state.fix_cycles.is_empty();
        Work::Worktree {
            base: self.state.base_commit(),
            at: at.map(|it| it.commit.clone()),
            branch: has_a_branch.then(|| self.wanted_branch()),
            linked: self.linked_folders(),
        }
    }

    /// None where the task's worktree is as it should be, or the project can have none. Once something is built, the
    /// workers read that.
    pub fn worktree_work(self) -> Option<Work> {
        let machine = self.machine.filter(|machine| machine.has_git() && self.state.base.is_some())?;
        let work = self.arranging(self.state.tip.as_ref().and(self.head()).as_ref());
        let Work::Worktree { base, at, branch, linked } = &work else { return None };
        let is_ready = machine.worktree.as_ref().is_some_and(|worktree| {
            (&worktree.base, &worktree.at, &worktree.linked) == (base, at, linked)
                && (branch.is_none() || worktree.branch.is_some())
                && (at.is_none() || self.branch().is_some())
        });
        (!is_ready).then_some(work)
    }

    /// None where the task's branch is there.
    pub fn moving_the_branch_to(self, commit: &Commit) -> Option<Work> {
        let is_there = self.machine.is_none() || self.branch().is_some_and(|branch| branch.head == *commit);
        (!is_there).then(|| self.arranging(Some(commit)))
    }
}
