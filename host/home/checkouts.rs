//! What this machine knows about one checkout of a project: what the user has permitted in it, and its tasks'
//! worktrees. It lies outside the project, so that nothing in a clone can permit anything.

use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::base::disk;
use crate::base::error::{Error, Result};
use crate::model::lifecycle::Permits;
use crate::model::{FORMAT, TaskKey};

const ID_FILE: &str = "okstra-checkout-id";

pub struct CheckoutFile {
    path: PathBuf,
    project_root: PathBuf,
    /// A file in the checkout's git folder, which no clone brings. None without a repository.
    id_file: Option<PathBuf>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Known {
    format: u32,
    /// For a person who looks at the file.
    project_root: String,
    /// What `id_file` held when the permits were given.
    checkout_id: Option<String>,
    pub permits: Permits,
    pub worktrees: Vec<KnownWorktree>,
}

/// Each thing is entered before it is made, so that after a kill the task knows what is its own.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct KnownWorktree {
    pub task: TaskKey,
    #[serde(default)]
    pub purpose: Purpose,
    /// Another each time that it is made.
    #[serde(default)]
    pub id: String,
    pub folder: PathBuf,
    /// The folder that git keeps for it. None until the worktree is complete, and while it is being removed.
    pub git_folder: Option<PathBuf>,
    pub base: String,
    /// The later commit that the task's own worktree was last brought to.
    pub at: Option<String>,
    /// The branch that the task has made, or is about to make.
    pub branch: Option<String>,
    /// The base that `branch` was made for.
    pub branch_base: Option<String>,
    /// `branch` exists and is this base's. The task's own worktree may still be detached beside it.
    pub is_on_its_branch: bool,
    /// The task has put finished work on `branch`.
    #[serde(default)]
    pub has_advanced: bool,
    /// The commit that `branch` is being moved to, until the worktree is back on it.
    #[serde(default)]
    pub advancing_to: Option<String>,
    /// What a disposable worktree holds.
    pub tree: Option<String>,
    pub linked: Vec<String>,
    /// The set-up that has passed in it, and the tree on which it ran.
    pub setup: Option<String>,
    pub set_up_on: Option<String>,
    /// A command was begun in it and not seen to end, so changes to tracked files are that command's.
    pub has_open_command: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Purpose {
    #[default]
    Task,
    Stage {
        name: String,
        stage: u32,
    },
    /// For gates, a merge or a verification. Nobody works in it.
    Disposable {
        name: String,
        stage: Option<u32>,
    },
}

impl Purpose {
    /// None for the task's own worktree.
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Task => None,
            Self::Stage { name, .. } | Self::Disposable { name, .. } => Some(name),
        }
    }

    pub fn stage(&self) -> Option<u32> {
        match self {
            Self::Task => None,
            Self::Stage { stage, .. } => Some(*stage),
            Self::Disposable { stage, .. } => *stage,
        }
    }

    pub fn is_disposable(&self) -> bool {
        matches!(self, Self::Disposable { .. })
    }
}

impl KnownWorktree {
    fn is(&self, task: &TaskKey, name: Option<&str>) -> bool {
        self.task.has_place_of(task) && self.purpose.name() == name
    }
}

impl Known {
    pub fn worktree(&self, task: &TaskKey, name: Option<&str>) -> Option<&KnownWorktree> {
        self.worktrees.iter().find(|worktree| worktree.is(task, name))
    }

    pub fn worktrees_of<'a>(&'a self, task: &'a TaskKey) -> impl Iterator<Item = &'a KnownWorktree> {
        self.worktrees.iter().filter(|worktree| worktree.task.has_place_of(task))
    }
}

impl CheckoutFile {
    pub fn of(home: &Path, project_root: &Path, git_folder: Option<&Path>) -> Self {
        let name = format!("{:.24x}.json", Sha256::digest(project_root.as_os_str().as_bytes()));
        Self {
            path: home.join("checkouts").join(name),
            project_root: project_root.into(),
            id_file: git_folder.map(|it| it.join(ID_FILE)),
        }
    }

    /// It needs no lock, since the file is replaced whole.
    pub fn read(&self) -> Result<Known> {
        let bytes = match std::fs::read(&self.path) {
            Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                return Ok(Known::default());
            }
            bytes => bytes.map_err(Error::io("read", &self.path))?,
        };
        let mut known: Known =
            serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0).map_err(|cause| {
                Error::damaged(format!("{} is damaged: {cause}.", self.path.display())).hint(
                "Delete it. You are then asked for your consent again, and each task gets a new worktree.",
            )
            })?;
        if known.format > FORMAT {
            let message = format!("A newer okstra wrote {}.", self.path.display());
            return Err(
                Error::new("unknown-format", message).hint("Upgrade okstra. The file was not changed.")
            );
        }
        // Another repository may have been cloned to the same place, and the user's consent was not to that one.
        if self.id_file.as_ref().is_some_and(|file| std::fs::read_to_string(file).ok() != known.checkout_id) {
            known.permits = Permits::default();
        }
        Ok(known)
    }

    fn identify(&self, known: &mut Known) -> Result<()> {
        let Some(file) = &self.id_file else { return Ok(()) };
        if !file.exists() {
            let id =
                getrandom::u64().map_err(|cause| Error::io("write", file)(std::io::Error::other(cause)))?;
            disk::replace(file, format!("{id:016x}\n").as_bytes())?;
        }
        known.checkout_id = Some(std::fs::read_to_string(file).map_err(Error::io("read", file))?);
        Ok(())
    }

    /// Tells this checkout from every other. None without a repository, and until [`Self::change`] has run once.
    pub fn digest(&self) -> Option<String> {
        Some(format!("{:.16x}", Sha256::digest(std::fs::read(self.id_file.as_ref()?).ok()?)))
    }

    /// A file or folder in the home that belongs to this checkout.
    pub fn beside(&self, extension: &str) -> PathBuf {
        self.path.with_extension(extension)
    }

    /// The worktrees' folders of every checkout on this machine, less that of this one worktree.
    pub fn folders_of_others(&self, task: &TaskKey, name: Option<&str>) -> Result<Vec<PathBuf>> {
        let mut worktrees = self.read()?.worktrees;
        worktrees.retain(|worktree| !worktree.is(task, name));
        let files =
            self.path.parent().and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten();
        let others = files
            .map(|file| file.path())
            .filter(|path| *path != self.path && path.extension() == self.path.extension());
        let others =
            others.filter_map(|path| serde_json::from_slice::<Known>(&std::fs::read(path).ok()?).ok());
        worktrees.extend(others.flat_map(|known| known.worktrees));
        Ok(worktrees.into_iter().map(|worktree| worktree.folder).collect())
    }

    pub fn change<T>(&self, change: impl FnOnce(&mut Known) -> Result<T>) -> Result<T> {
        let _lock = disk::lock(&self.beside("lock"))?;
        let mut known = self.read()?;
        let result = change(&mut known)?;
        self.identify(&mut known)?;
        (known.format, known.project_root) = (FORMAT, self.project_root.to_string_lossy().into());
        let json = serde_json::to_vec_pretty(&known)
            .map_err(|cause| Error::io("write", &self.path)(cause.into()))?;
        disk::replace(&self.path, &json).map(|()| result)
    }

    pub fn put(&self, worktree: &KnownWorktree) -> Result<()> {
        self.change(|known| {
            known.worktrees.retain(|other| !other.is(&worktree.task, worktree.purpose.name()));
            known.worktrees.push(worktree.clone());
            Ok(())
        })
    }

    pub fn forget(&self, worktree: &KnownWorktree) -> Result<()> {
        self.change(|known| {
            known.worktrees.retain(|other| !other.is(&worktree.task, worktree.purpose.name()));
            Ok(())
        })
    }
}
