//! A task's worktrees and their branches. The user's own files, index, branch and stash are left alone.
//!
//! A task has its own worktree, one for each stage, and disposable ones in which commands judge a tree.

pub mod aftermath;
pub mod attended;
mod build_cache;
pub mod committing;
mod contents;
mod disposable;
mod furnishing;
pub mod git;
pub mod hooks;
mod lists;
pub mod merging;
pub mod own;
mod removal;
pub mod repository;
pub mod stages;
mod trees;

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use self::git::Git;
use self::lists::List;
use self::repository::{Repository, with_suffixes};
use crate::base::error::{Error, Result, Warn};
use crate::base::{disk, random};
use crate::home::checkouts::{CheckoutFile, KnownWorktree, Purpose};
use crate::model::TaskKey;

/// In the user's home, it holds the worktrees of all tasks.
pub const FOLDER: &str = "worktrees";
/// Holds the git folders of a worktree's submodules, in its own git folder.
const SUBMODULES: &str = "okstra-modules";

/// The worktrees of one task in one checkout.
pub struct Worktrees<'a> {
    pub task: &'a TaskKey,
    pub repository: &'a Repository,
    pub file: &'a CheckoutFile,
    pub home: &'a Path,
    pub warn: Warn<'a>,
}

impl Worktrees<'_> {
    /// Without a name, the task's own.
    fn known(&self, name: Option<&str>) -> Result<Option<KnownWorktree>> {
        Ok(self.file.read()?.worktree(self.task, name).cloned())
    }

    /// One in which the component has said that work is due.
    pub fn named(&self, name: Option<&str>) -> Result<KnownWorktree> {
        self.known(name)?.ok_or_else(|| Error::new("component", "Work is due, and there is no worktree."))
    }

    /// git fails on a worktree that another git is just adding, and two stages must not choose one name for a branch.
    fn one_at_a_time(&self) -> Result<File> {
        let path = self.file.beside("worktrees.lock");
        let lock = disk::open_lock(&path)?;
        lock.lock().map_err(Error::io("lock", &path)).map(|()| lock)
    }

    fn free_folder(&self, name: Option<&str>) -> Result<PathBuf> {
        let task = self.task;
        let group = self.home.join(FOLDER).join(task.project.as_str()).join(task.group.as_str());
        let group = fs::create_dir_all(&group)
            .and_then(|()| group.canonicalize())
            .map_err(Error::io("make", &group))?;
        // A folder that the user has deleted is still its task's, which may make it anew.
        let reserved = self.file.folders_of_others(task, name)?;
        let stem = name.map_or(task.task.to_string(), |name| format!("{}-{name}", task.task));
        let is_free = |folder: &PathBuf| !reserved.contains(folder) && folder.symlink_metadata().is_err();
        Ok(with_suffixes(&stem).map(|name| group.join(name)).find(is_free).unwrap_or_default())
    }

    /// A detached worktree at `commit`. It takes over the branch of an earlier one, and `prepare` runs before it
    /// counts as complete. Hold [`Self::one_at_a_time`].
    fn create(
        &self,
        purpose: Purpose,
        commit: &str,
        prepare: &dyn Fn(&mut KnownWorktree, &Git) -> Result<()>,
    ) -> Result<KnownWorktree> {
        let (repository, earlier) = (self.repository, self.known(purpose.name())?);
        furnishing::require_lfs(repository, commit)?;
        // Nobody has worked in a worktree that was never completed.
        if let Some(unfinished) = earlier.as_ref().filter(|it| it.git_folder.is_none()) {
            removal::remove_folder(&unfinished.folder)?;
        }
        // The folder is entered before it is made, so no task of another checkout may choose one in between.
        let choosing = disk::lock(&self.home.join(FOLDER).with_extension("lock"))?;
        let mut worktree = KnownWorktree {
            task: self.task.clone(),
            id: random::random_hex()?,
            folder: self.free_folder(purpose.name())?,
            purpose,
            git_folder: None,
            base: commit.into(),
            at: None,
            branch: earlier.as_ref().and_then(|it| it.branch.clone()),
            branch_base: earlier.as_ref().and_then(|it| it.branch_base.clone()),
            is_on_its_branch: false,
            has_advanced: earlier.is_some_and(|it| it.has_advanced),
            advancing_to: None,
            tree: None,
            linked: Vec::new(),
            setup: None,
            set_up_on: None,
            has_open_command: false,
        };
        self.file.put(&worktree)?;
        fs::create_dir(&worktree.folder).map_err(Error::io("make", &worktree.folder))?;
        drop(choosing);
        // git may still list a worktree in this folder, which was deleted or never completed. Forcing twice replaces that
        // one entry, where `git worktree prune` would also drop those of the user's own missing worktrees.
        let folder = worktree.folder.clone();
        repository.git.marked(worktree.mark()).run(&[
            &"worktree",
            &"add",
            &"--quiet",
            &"--force",
            &"--force",
            &"--detach",
            &folder,
            &commit,
        ])?;
        let git_folder = PathBuf::from(Git::trusting(&folder).text(&[&"rev-parse", &"--absolute-git-dir"])?);
        let git = Git::of_worktree(&folder, &git_folder).marked(worktree.mark());
        prepare(&mut worktree, &git)?;
        worktree.git_folder = Some(git_folder);
        self.check_out_submodules(&worktree)?;
        worktree.store(List::Copied, &furnishing::copy_included(repository, &folder)?)?;
        self.file.put(&worktree).map(|()| worktree)
    }

    fn check_out_submodules(&self, worktree: &KnownWorktree) -> Result<()> {
        let (git, clones) = (worktree.require_git()?, worktree.require_git_folder()?.join(SUBMODULES));
        furnishing::check_out_submodules(&git, &self.repository.top, &worktree.folder, &clones, self.warn)
    }

    fn link(&self, worktree: &mut KnownWorktree, wanted: &[String]) -> Result<()> {
        let repository = self.repository;
        let (original, project) =
            (repository.project_in(&repository.top), repository.project_in(&worktree.folder));
        furnishing::link_folders(&original, &project, &worktree.linked, wanted)?;
        worktree.linked = wanted.into();
        self.file.put(worktree)
    }

    /// What okstra itself has linked or copied into it.
    fn furniture(&self, worktree: &KnownWorktree) -> Vec<PathBuf> {
        let links = worktree.linked.iter().map(|folder| Path::new(&self.repository.prefix).join(folder));
        links.chain(worktree.stored(List::Copied)).collect()
    }

    /// Puts the worktree on a new branch at `commit`, and changes none of its files.
    fn start_branch(
        &self,
        worktree: &mut KnownWorktree,
        git: &Git,
        wanted: &str,
        commit: &str,
    ) -> Result<()> {
        let branch = self.repository.free_branch(wanted)?;
        (worktree.branch, worktree.branch_base) = (Some(branch.clone()), Some(worktree.base.clone()));
        (worktree.is_on_its_branch, worktree.has_advanced) = (false, false);
        self.file.put(worktree)?;
        git.run(&[&"branch", &"--no-track", &branch, &commit])?;
        git.run(&[&"symbolic-ref", &"HEAD", &format!("refs/heads/{branch}")])?;
        worktree.is_on_its_branch = true;
        self.file.put(worktree)
    }
}
