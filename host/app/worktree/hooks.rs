//! The user's git hooks, from a place that no executor can have written.

use std::fs;
use std::path::{Component, Path, PathBuf};

use tempfile::TempDir;

use super::git::Git;
use super::repository::Repository;
use crate::base::error::{Error, Result, Warn};

pub struct Hooks {
    pub folder: PathBuf,
    _exported: Option<TempDir>,
}

impl Hooks {
    /// git would look for a relative `core.hooksPath` in the worktree. Here a folder that `commit` tracks comes from
    /// that commit, and lies below `scratch` for as long as this value lives. Any other is that of the user's checkout.
    pub fn of(repository: &Repository, commit: &str, scratch: &Path, warn: Warn) -> Result<Self> {
        let git = &repository.git;
        let Some(configured) = git.configured_hooks() else {
            let shared = git.text(&[&"rev-parse", &"--git-common-dir"])?;
            return Ok(Self { folder: repository.top.join(shared).join("hooks"), _exported: None });
        };
        let is_inside =
            configured.components().all(|it| matches!(it, Component::Normal(_) | Component::CurDir));
        let is_tracked = is_inside && git.object(&format!("{commit}:./{}", configured.display())).is_some();
        if is_tracked {
            return Self::exported(repository, commit, &configured, scratch);
        }
        let folder = repository.top.join(&configured);
        if !folder.exists() {
            warn(&format!("No hook runs: core.hooksPath names {}, which does not exist.", folder.display()));
        }
        Ok(Self { folder, _exported: None })
    }

    /// The whole commit is exported, because a hook is often a link to a script elsewhere in it, or calls one.
    fn exported(repository: &Repository, commit: &str, hooks: &Path, scratch: &Path) -> Result<Self> {
        let make = || {
            fs::create_dir_all(scratch)?;
            let exported = tempfile::Builder::new().prefix("okstra-hooks-").tempdir_in(scratch)?;
            fs::create_dir(exported.path().join("files")).map(|()| exported)
        };
        let exported = make().map_err(Error::io("write to", scratch))?;
        let files = exported.path().join("files");
        let git = Git::of_worktree(&files, &repository.git_folder).with_index(exported.path().join("index"));
        git.run(&[&"read-tree", &commit])?;
        git.run(&[&"checkout-index", &"--all"])?;
        // Tools such as husky install an untracked helper beside the tracked hooks.
        for path in repository.git.paths(&[&"ls-files", &"-z", &"--others", &"--", &hooks])? {
            let (original, copy) = (repository.top.join(&path), files.join(&path));
            if original.is_file() && copy.symlink_metadata().is_err() {
                let copied = fs::create_dir_all(copy.parent().unwrap_or(&files))
                    .and_then(|()| fs::copy(&original, &copy));
                copied.map_err(Error::io("copy", &original))?;
            }
        }
        Ok(Self { folder: files.join(hooks), _exported: Some(exported) })
    }

    pub fn has(&self, hook: &str) -> bool {
        rustix::fs::access(self.folder.join(hook), rustix::fs::Access::EXEC_OK).is_ok()
    }
}
