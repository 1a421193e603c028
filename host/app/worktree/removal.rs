//! Removes a task's worktrees, and finds what would be lost with one. Branches always stay.

use std::fs;
use std::io::ErrorKind;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use super::contents::differences;
use super::git::Git;
use super::{SUBMODULES, Worktrees, furnishing};
use crate::base::error::{Error, Result};
use crate::home::checkouts::{KnownWorktree, Purpose};
use crate::model::lifecycle::{ChangeKind, ChangedFile, UnsavedWork};

/// Tests leave folders that cannot be written, and nothing can be removed from those.
pub fn open_up(folder: &Path) {
    const OWNER_DOES_ALL: u32 = 0o700;
    let _ = fs::set_permissions(folder, fs::Permissions::from_mode(OWNER_DOES_ALL));
    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries
        .filter(|entry| entry.file_type().is_ok_and(|it| it.is_dir()))
        .for_each(|entry| open_up(&entry.path()));
}

pub fn remove_folder(folder: &Path) -> Result<()> {
    match fs::remove_dir_all(folder) {
        Err(cause) if cause.kind() != ErrorKind::NotFound => {
            open_up(folder);
            fs::remove_dir_all(folder).map_err(Error::io("remove", folder))
        }
        _ => Ok(()),
    }
}

impl KnownWorktree {
    /// Whether its last commit outlives it.
    pub fn is_held_by_a_ref(&self) -> Result<bool> {
        let git = self.require_git()?;
        let Some(head) = git.object("HEAD").filter(|head| *head != self.base) else { return Ok(true) };
        let places = ["refs/heads", "refs/tags", "refs/remotes"];
        Ok(!git
            .text(&[&"for-each-ref", &"--count=1", &"--contains", &head, &places[0], &places[1], &places[2]])?
            .is_empty())
    }
}

impl Worktrees<'_> {
    /// Those of one stage, or else those of none. Hold the lock under which they are used.
    pub fn discard_disposable(&self, of_stage: Option<u32>) -> Result<()> {
        let known = self.file.read()?;
        let is_one = |it: &&KnownWorktree| matches!(it.purpose, Purpose::Disposable { stage, .. } if stage == of_stage);
        known.worktrees_of(self.task).filter(is_one).try_for_each(|worktree| self.remove(worktree))
    }

    pub fn remove(&self, worktree: &KnownWorktree) -> Result<()> {
        // What a kill leaves of it must not be taken for a worktree in which somebody has deleted files.
        self.file.put(&KnownWorktree { git_folder: None, ..worktree.clone() })?;
        remove_folder(&worktree.folder)?;
        let _turn = self.one_at_a_time()?;
        // This fails where git no longer lists it.
        let _ = self.repository.git.marked(worktree.mark()).run(&[
            &"worktree",
            &"remove",
            &"--force",
            &"--force",
            &worktree.folder,
        ]);
        // The task still knows which branch is its own.
        if worktree.purpose.is_disposable() { self.file.forget(worktree) } else { self.file.put(worktree) }
    }

    pub fn remove_build_caches(&self) -> Result<()> {
        remove_folder(&self.build_caches())
    }

    pub fn unsaved_work(&self, worktree: &KnownWorktree) -> Result<UnsavedWork> {
        let (clones, furniture) = (worktree.require_git_folder()?.join(SUBMODULES), self.furniture(worktree));
        let mut unsaved =
            self.unsaved_below(&worktree.require_git()?, &worktree.folder, Path::new(""), &clones)?;
        unsaved.retain(|(path, change)| *change != ChangeKind::Added || !furniture.contains(path));
        let file =
            |(path, change): (PathBuf, _)| ChangedFile { path: self.repository.in_project(&path), change };
        Ok(UnsavedWork {
            path: worktree.folder.to_string_lossy().into(),
            files: unsaved.into_iter().map(file).collect(),
        })
    }

    /// In the worktree, or in its submodule at `place`. A submodule's commits go with the worktree unless the user's own
    /// copy has them.
    fn unsaved_below(
        &self,
        git: &Git,
        worktree: &Path,
        place: &Path,
        clones: &Path,
    ) -> Result<Vec<(PathBuf, ChangeKind)>> {
        let changed = differences(git)?
            .into_iter()
            .filter_map(|it| Some((place.join(it.path), it.unstaged.or(it.staged)?)));
        let mut unsaved: Vec<_> = changed.collect();
        for submodule in furnishing::submodules(git, &worktree.join(place), clones)? {
            let place = place.join(&submodule.path);
            let clone = Git::of_worktree(&worktree.join(&place), &submodule.git_folder);
            let Some(head) = clone.object("HEAD") else { continue };
            unsaved.extend(self.unsaved_below(&clone, worktree, &place, clones)?);
            if Git::trusting(&self.repository.top.join(&place)).commit_at(&head).is_none() {
                unsaved.push((place, ChangeKind::Modified));
            }
        }
        Ok(unsaved)
    }
}
