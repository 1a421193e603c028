//! Finds the project, and resolves the paths that a person types in it.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, OnceLock};

use crate::base::disk;
use crate::base::error::{Error, Result};
use crate::runtime::Grants;
use crate::runtime::bindings::exported::follow_ups::OtherProject;
use crate::runtime::folder::STORE;
use crate::runtime::store::PROJECT_FILE;

#[derive(Clone)]
pub struct Project {
    /// Absolute, without symlinks.
    pub root: PathBuf,
    user_name: Arc<OnceLock<Option<String>>>,
}

impl Project {
    /// The named folder; else the nearest above that has a store; else the git root; else the current folder.
    pub fn find(named: Option<&Path>) -> Result<Self> {
        let start = named.unwrap_or(Path::new("."));
        let start = start.canonicalize().map_err(Error::io("open the project", start))?;
        let above =
            |marker: &str| start.ancestors().find(|folder| named.is_none() && folder.join(marker).exists());
        // A discussion that was once held in the home folder must not capture every repository below it.
        let is_home = |folder: &&Path| {
            disk::home()
                .and_then(|home| home.canonicalize().map_err(Error::io("find", &home)))
                .is_ok_and(|home| home == folder.join(STORE))
        };
        let root = above(&format!("{STORE}/{PROJECT_FILE}"))
            .filter(|folder| !is_home(folder))
            .or_else(|| above(".git"))
            .unwrap_or(&start);
        Ok(Self { root: root.into(), user_name: Arc::default() })
    }

    pub fn name(&self) -> String {
        self.root.file_name().unwrap_or_default().to_string_lossy().into()
    }

    pub fn user_name(&self) -> Option<String> {
        let ask_git = || {
            let mut git = Command::new("git");
            let output = git
                .args(["config", "user.name"])
                .current_dir(&self.root)
                .stdin(Stdio::null())
                .output()
                .ok()?;
            Some(String::from_utf8_lossy(&output.stdout).trim().to_string()).filter(|name| !name.is_empty())
        };
        self.user_name.get_or_init(ask_git).clone()
    }

    /// Where a typed path is: beside the current folder, or else from the project's root, as we print paths.
    pub fn locate(&self, typed: &Path) -> PathBuf {
        Some(self.root.join(typed))
            .filter(|from_root| !typed.exists() && from_root.exists())
            .unwrap_or(typed.into())
    }

    /// An existing file's path from the project's root. None for a file outside the project.
    pub fn relative(&self, typed: &Path) -> Option<String> {
        Some(self.locate(typed).canonicalize().ok()?.strip_prefix(&self.root).ok()?.to_str()?.into())
    }

    /// Another project as a link stores it. A relative path stays relative, so that a team's clones agree on it.
    /// None for this project itself.
    pub fn linked_project(&self, typed: &Path) -> Result<Option<OtherProject>> {
        let other = Self::find(Some(typed))?;
        let shared =
            self.root.ancestors().position(|folder| other.root.starts_with(folder)).unwrap_or_default();
        let below = other.root.components().skip(self.root.components().count() - shared);
        let relative: PathBuf =
            std::iter::repeat_n(std::path::Component::ParentDir, shared).chain(below).collect();
        let root = if typed.is_absolute() { &other.root } else { &relative };
        Ok((other.root != self.root)
            .then(|| OtherProject { root: root.to_string_lossy().into(), name: other.name() }))
    }

    pub(super) fn grants(&self) -> Grants {
        Grants { project_root: Some(self.root.clone()), ..Grants::default() }
    }
}
