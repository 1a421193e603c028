//! A task's worktree and its branch. The user's own files, index, branch and stash are left alone.

mod contents;
mod furnishing;
mod git;
pub mod repository;

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use self::git::Git;
use self::repository::{Repository, with_suffixes};
use crate::base::error::{Error, Result, Warn};
use crate::base::text;
use crate::home::checkouts::{CheckoutFile, KnownWorktree};
use crate::model::TaskKey;

/// The worktrees of one checkout.
pub struct Worktrees<'a> {
    pub repository: &'a Repository,
    pub file: &'a CheckoutFile,
    pub home: &'a Path,
    pub warn: Warn<'a>,
}

/// The state that the component asks for.
pub struct Wanted<'a> {
    pub base: &'a str,
    pub branch: Option<&'a str>,
    pub linked: &'a [String],
}

impl Worktrees<'_> {
    /// Brings the task's worktree to the wanted state, from whatever a kill or the user has left.
    pub fn arrange(&self, task: &TaskKey, wanted: &Wanted) -> Result<()> {
        if self.repository.git.object(&format!("{}^{{commit}}", wanted.base)).as_deref() != Some(wanted.base)
        {
            return Err(self.repository.lacks(wanted.base));
        }
        let known = self.file.read()?.worktree_of(task).cloned();
        let mut worktree = match known {
            Some(usable) if usable.is_usable() => usable,
            earlier => self.create(task, wanted.base, earlier)?,
        };
        if worktree.base != wanted.base {
            self.move_to(&mut worktree, wanted.base)?;
        }
        if let Some(branch) = wanted.branch.filter(|_| !worktree.is_on_its_branch) {
            self.put_on_branch(&mut worktree, branch)?;
        }
        let (prefix, top) = (&self.repository.prefix, &self.repository.top);
        furnishing::link_folders(
            &top.join(prefix),
            &worktree.folder.join(prefix),
            &worktree.linked,
            wanted.linked,
        )?;
        worktree.linked = wanted.linked.into();
        self.file.put(&worktree)
    }

    /// Making the folder claims it, against every other checkout's tasks too.
    fn claim_folder(&self, task: &TaskKey) -> Result<PathBuf> {
        let group = self.home.join("worktrees").join(task.project.as_str()).join(task.group.as_str());
        let group = fs::create_dir_all(&group)
            .and_then(|()| group.canonicalize())
            .map_err(Error::io("make", &group))?;
        // A folder that the user has deleted is still its task's, which may make it anew.
        let reserved = self.file.folders_of_other_tasks(task)?;
        let mut folders = with_suffixes(task.task.as_str())
            .map(|name| group.join(name))
            .filter(|it| !reserved.contains(it));
        loop {
            let folder = folders.next().unwrap_or_default();
            match fs::create_dir(&folder) {
                Err(cause) if cause.kind() == ErrorKind::AlreadyExists => {}
                made => return made.map_err(Error::io("make", &folder)).map(|()| folder),
            }
        }
    }

    fn create(&self, task: &TaskKey, base: &str, earlier: Option<KnownWorktree>) -> Result<KnownWorktree> {
        let repository = self.repository;
        furnishing::require_lfs(repository, base)?;
        // Nobody has worked in a worktree that was never completed.
        if let Some(unfinished) = earlier.as_ref().filter(|it| it.git_folder.is_none() && it.folder.exists())
        {
            fs::remove_dir_all(&unfinished.folder).map_err(Error::io("remove", &unfinished.folder))?;
        }
        let mut worktree = KnownWorktree {
            task: task.clone(),
            folder: self.claim_folder(task)?,
            git_folder: None,
            base: base.into(),
            branch: earlier.and_then(|earlier| earlier.branch),
            is_on_its_branch: false,
            linked: Vec::new(),
            setup: None,
            has_open_command: false,
        };
        self.file.put(&worktree)?;
        // git may still list a worktree in this folder, which was deleted or never completed. Forcing twice replaces that
        // one entry, where `git worktree prune` would also drop those of the user's own missing worktrees.
        let folder = &worktree.folder;
        repository.git.bytes(&[
            &"worktree",
            &"add",
            &"--quiet",
            &"--force",
            &"--force",
            &"--detach",
            folder,
            &base,
        ])?;
        let git_folder = PathBuf::from(Git::trusting(folder).text(&[&"rev-parse", &"--absolute-git-dir"])?);
        self.check_out_submodules(folder, &git_folder)?;
        furnishing::copy_included(repository, folder)?;
        worktree.git_folder = Some(git_folder);
        self.file.put(&worktree)?;
        let uncommitted = repository.uncommitted_files();
        if uncommitted > 0 {
            let files = text::count(uncommitted, "file");
            (self.warn)(&format!(
                "Your checkout has uncommitted work in {files}. That is not in the task's base."
            ));
        }
        Ok(worktree)
    }

    fn check_out_submodules(&self, folder: &Path, git_folder: &Path) -> Result<()> {
        let (git, clones) = (Git::of_worktree(folder, git_folder), git_folder.join("okstra-modules"));
        furnishing::check_out_submodules(&git, &self.repository.top, folder, &clones, self.warn)
    }

    /// The task's branch moves too, unless it is all that holds the old base. It then stays, and the task gets another.
    fn move_to(&self, worktree: &mut KnownWorktree, base: &str) -> Result<()> {
        let git = worktree.require_git()?;
        if git.object("HEAD").as_deref() != Some(base) {
            worktree.require_untouched()?;
            furnishing::require_lfs(self.repository, base)?;
            let own = worktree.branch.as_ref().map(|branch| format!("refs/heads/{branch}"));
            let is_on_it = own.is_some() && git.text(&[&"symbolic-ref", &"--quiet", &"HEAD"]).ok() == own;
            let holders =
                git.text(&[&"for-each-ref", &"--format=%(refname)", &"--contains", &worktree.base])?;
            if is_on_it && holders.lines().any(|holder| Some(holder) != own.as_deref()) {
                git.bytes(&[&"reset", &"--quiet", &"--keep", &base])?;
            } else {
                worktree.is_on_its_branch = false;
                self.file.put(worktree)?;
                git.bytes(&[&"checkout", &"--quiet", &"--detach", &base])?;
            }
        }
        worktree.git_folder.iter().try_for_each(|it| self.check_out_submodules(&worktree.folder, it))?;
        (worktree.base, worktree.setup) = (base.into(), None);
        self.file.put(worktree)
    }

    /// The task's own earlier branch is used again only where nobody has moved it, and else stays as it is.
    fn put_on_branch(&self, worktree: &mut KnownWorktree, wanted: &str) -> Result<()> {
        let git = worktree.require_git()?;
        let is_at_the_base =
            |branch: &&String| git.object(&format!("refs/heads/{branch}")).as_ref() == Some(&worktree.base);
        let own = worktree.branch.as_ref().filter(is_at_the_base);
        // This fails where the user has the branch checked out elsewhere.
        if own.is_none_or(|branch| git.bytes(&[&"checkout", &"--quiet", branch, &"--"]).is_err()) {
            let branch = self.repository.free_branch(wanted)?;
            worktree.branch = Some(branch.clone());
            self.file.put(worktree)?;
            git.bytes(&[&"checkout", &"--quiet", &"--no-track", &"-b", &branch])?;
        }
        worktree.is_on_its_branch = true;
        self.file.put(worktree)
    }
}
