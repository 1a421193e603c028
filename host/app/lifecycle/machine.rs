//! What the component is told of this machine. It is gathered anew for each call, since the user may move a branch or
//! delete a worktree at any time.

use super::Lifecycle;
use crate::app::worktree::repository::Repository;
use crate::base::error::Result;
use crate::home::checkouts::KnownWorktree;
use crate::model::lifecycle::{Branch, FurtherWorktree, Machine, Worktree};
use crate::workers::Workers;

impl Lifecycle<'_> {
    pub(super) fn machine(&self) -> Result<Machine> {
        let (known, key) = (self.file.read()?, &self.task.key);
        // The sandbox does not depend on config.toml, and a mistake there must not hide a task's status.
        let workers = Workers::unconfigured(&self.home, &self.task.project.root);
        let mut machine = Machine {
            head: self.head.clone().ok(),
            has_repository: self.repository.is_ok(),
            checkout: self.file.digest(),
            focus: self.focus.clone(),
            shown: self.shown.clone(),
            has_sandbox: workers.is_ok_and(|it| it.sharing(&self.shared.sandbox).has_sandbox()),
            permits: known.permits.clone(),
            sync_folders: self.settings.sync_folders.clone(),
            rule_packs: self.settings.rule_packs.clone(),
            ..Machine::default()
        };
        if let Ok(repository) = &self.repository {
            let own = known.worktree(key, None);
            machine.branch = own.and_then(|own| branch(repository, own));
            let has_its_branch = machine.branch.is_some();
            machine.worktree =
                own.filter(|it| it.is_usable()).map(|own| worktree(repository, own, has_its_branch));
            let usable = known.worktrees_of(key).filter(|it| it.is_usable());
            machine.further_worktrees = usable.filter_map(|it| further_worktree(repository, it)).collect();
        }
        Ok(machine)
    }
}

fn branch(repository: &Repository, own: &KnownWorktree) -> Option<Branch> {
    let (name, base) = (own.branch.clone()?, own.branch_base.as_ref().unwrap_or(&own.base).clone());
    Some(Branch { head: repository.git.commit_at(&format!("refs/heads/{name}"))?, name, base })
}

fn worktree(repository: &Repository, known: &KnownWorktree, has_its_branch: bool) -> Worktree {
    Worktree {
        path: repository.project_in(&known.folder).to_string_lossy().into(),
        base: known.base.clone(),
        at: known.at.clone(),
        branch: known.branch.clone().filter(|_| known.is_on_its_branch && has_its_branch),
        linked: known.linked.clone(),
        setup: known.setup.clone(),
    }
}

/// None for the task's own.
fn further_worktree(repository: &Repository, known: &KnownWorktree) -> Option<FurtherWorktree> {
    Some(FurtherWorktree {
        name: known.purpose.name()?.into(),
        id: known.id.clone(),
        path: repository.project_in(&known.folder).to_string_lossy().into(),
        branch: known.branch.clone().filter(|_| known.is_on_its_branch),
        tree: known.tree.clone(),
        linked: known.linked.clone(),
        setup: known.setup.clone(),
        set_up_on: known.set_up_on.clone(),
    })
}
