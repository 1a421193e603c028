//! Finds the project, and resolves the paths that a person types in it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use crate::base::error::{Error, Result};
use crate::base::{disk, git};
use crate::runtime::Grants;
use crate::runtime::bindings::exported::follow_ups::OtherProject;
use crate::runtime::folder::STORE;
use crate::runtime::store::PROJECT_FILE;

#[derive(Clone)]
pub struct Project {
    /// Absolute, without symlinks.
    pub root: PathBuf,
    /// The command was merely started in the home folder or in `/`, as some programs do by default.
    pub is_by_accident: bool,
    user_name: Arc<OnceLock<Option<String>>>,
}

fn absolute(folder: &Path) -> Result<PathBuf> {
    disk::as_stored(folder).canonicalize().map_err(Error::io("open the project", folder))
}

fn has_store(folder: &Path) -> bool {
    folder.join(STORE).join(PROJECT_FILE).exists()
}

/// The home folder and `/` hold many projects, and are themselves none.
fn holds_everything(folder: &Path) -> bool {
    folder.parent().is_none()
        || std::env::home_dir().and_then(|home| home.canonicalize().ok()).is_some_and(|home| home == folder)
}

impl Project {
    /// The named folder, or else the project around the current one.
    pub fn find(named: Option<&Path>) -> Result<Self> {
        match named {
            Some(root) => Ok(Self::at(absolute(root)?)),
            None => Self::around(Path::new(".")),
        }
    }

    /// The nearest folder at or above `start` that has a store or is a checkout; else `start` itself.
    pub fn around(start: &Path) -> Result<Self> {
        let start = absolute(start)?;
        // Neither a discussion that was once held in the home folder nor a repository of dotfiles may capture every
        // folder below it.
        let own_home = disk::home().ok().and_then(|home| home.canonicalize().ok());
        let is_root = |folder: &&Path| {
            (has_store(folder) && own_home != Some(folder.join(STORE)))
                || (git::is_checkout(folder) && !holds_everything(folder))
        };
        let root = start.ancestors().find(is_root).unwrap_or(&start);
        Ok(Self { is_by_accident: holds_everything(root), ..Self::at(root.into()) })
    }

    fn at(root: PathBuf) -> Self {
        Self { root, is_by_accident: false, user_name: Arc::default() }
    }

    pub fn has_store(&self) -> bool {
        has_store(&self.root)
    }

    /// For a project without a store: the nearest folder above it that has one.
    pub fn store_above(&self) -> Option<PathBuf> {
        self.root
            .ancestors()
            .find(|folder| has_store(folder))
            .filter(|folder| *folder != self.root)
            .map(PathBuf::from)
    }

    /// The refusal to make a project of the home folder.
    pub fn not_chosen(&self) -> Error {
        let message = format!("okstra was started in {}, which is no project.", self.root.display());
        Error::new("no-project", message).hint("Start it in the project's folder, or add --project-root DIR.")
    }

    /// The projects in the packages of a monorepo. What git ignores is not searched, nor is another checkout.
    pub fn nested(&self) -> Vec<Self> {
        if holds_everything(&self.root) {
            return Vec::new();
        }
        let is_searched = |entry: &ignore::DirEntry| {
            entry.file_type().is_some_and(|it| it.is_dir())
                && ![".git", STORE, "node_modules"].iter().any(|name| entry.file_name() == *name)
                && !git::is_checkout(entry.path())
        };
        let mut walk = ignore::WalkBuilder::new(&self.root);
        let folders =
            walk.hidden(false).ignore(false).sort_by_file_name(Ord::cmp).filter_entry(is_searched).build();
        let has_tasks =
            |folder: &Path| ["tasks", "briefs"].iter().any(|part| folder.join(STORE).join(part).is_dir());
        let below = folders.flatten().filter(|entry| entry.depth() > 0 && has_tasks(entry.path()));
        let mut roots: BTreeSet<_> = below.map(ignore::DirEntry::into_path).collect();
        // git goes on tracking a file when a rule is added that matches it.
        roots.extend(self.committed_nested().into_iter().map(|project| project.root));
        roots.into_iter().map(Self::at).collect()
    }

    /// The nested projects that git tracks. Unlike a search of the folders, this is quick in any repository.
    pub fn committed_nested(&self) -> Vec<Self> {
        let file = format!("/{STORE}/{PROJECT_FILE}");
        let listed =
            git::output(&self.root, &["ls-files", "-z", "--", &format!("*{file}")]).unwrap_or_default();
        let roots = listed.split_terminator('\0').filter_map(|path| path.strip_suffix(&file));
        roots.map(|root| self.root.join(root)).filter(|root| has_store(root)).map(Self::at).collect()
    }

    pub fn name(&self) -> String {
        self.root.file_name().unwrap_or_default().to_string_lossy().into()
    }

    pub fn user_name(&self) -> Option<String> {
        self.user_name.get_or_init(|| git::user_name(&self.root)).clone()
    }

    /// Where a typed path is: beside the current folder, or else from the project's root, as we print paths.
    pub fn locate(&self, typed: &Path) -> PathBuf {
        let places = [disk::as_stored(typed), disk::as_stored(&self.root.join(typed))];
        places.into_iter().find(|place| place.exists()).unwrap_or(typed.into())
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
