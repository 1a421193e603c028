//! `task clean`: removes a task's worktrees, unless that would lose somebody's work.

use std::sync::atomic::AtomicBool;

use super::Lifecycle;
use crate::app::worktree::aftermath::Patience;
use crate::base::error::{Error, Result};
use crate::base::text::shell_word;
use crate::home::checkouts::KnownWorktree;
use crate::model::lifecycle::TaskStatus;

pub struct Cleaned {
    pub status: TaskStatus,
    /// The folders of the worktrees.
    pub removed: Vec<String>,
}

impl Lifecycle<'_> {
    pub fn clean(&self) -> Result<Cleaned> {
        let known = self.file.read()?;
        if known.worktrees_of(&self.task.key).next().is_none() {
            return Ok(Cleaned { status: self.status()?, removed: Vec::new() });
        }
        let _idle = self.keep_from_running()?.ok_or_else(|| {
            Error::new("task-running", "Another okstra command is running this task. Nothing was removed.")
                .hint("Run this again when it has ended.")
        })?;
        let (worktrees, known) = (self.worktrees()?, self.file.read()?);
        let patience = Patience { deadline: &|| self.check_timeout(), cancelled: &AtomicBool::new(false) };
        known.worktrees_of(&self.task.key).try_for_each(|it| worktrees.recover_one(it, &patience))?;
        let (unknown, all): (Vec<_>, Vec<_>) =
            known.worktrees_of(&self.task.key).partition(|it| is_unknown_to_git(it));
        let worked_in: Vec<_> =
            all.iter().filter(|it| it.is_usable() && !it.purpose.is_disposable()).collect();
        worked_in.iter().try_for_each(|it| require_a_branch(it))?;
        let unsaved: Result<Vec<_>> = worked_in.iter().map(|it| worktrees.unsaved_work(it)).collect();
        self.task.require_nothing_unsaved(&unsaved?)?;

        for folder in unknown.iter().map(|it| it.folder.display()) {
            (self.warn)(&format!(
                "{folder} stays: git no longer knows it, so it cannot tell what is unsaved there."
            ));
        }
        let removed =
            all.iter().filter(|it| it.folder.exists()).map(|it| it.folder.to_string_lossy().into()).collect();
        all.iter().try_for_each(|it| worktrees.remove(it))?;
        worktrees.remove_build_caches()?;
        Ok(Cleaned { status: self.status()?, removed })
    }
}

fn is_unknown_to_git(worktree: &KnownWorktree) -> bool {
    worktree.git_folder.is_some()
        && worktree.folder.exists()
        && !worktree.is_usable()
        && !worktree.purpose.is_disposable()
}

fn require_a_branch(worktree: &KnownWorktree) -> Result<()> {
    if worktree.is_held_by_a_ref()? {
        return Ok(());
    }
    let folder = shell_word(&worktree.folder.to_string_lossy());
    Err(Error::new(
        "uncommitted-work",
        format!("{folder} has commits that are on no branch. Nothing was removed."),
    )
    .hint(format!("git -C {folder} switch -c BRANCH")))
}
