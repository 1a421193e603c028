//! What one call of the component may touch, as plain data. The default is nothing.

use std::path::PathBuf;

use super::bindings::files::Scope;
use super::folder::Folder;
use super::{denied, store};
use crate::base::error::Result;

#[derive(Clone, Default)]
pub struct Grants {
    /// Grants reads of this project's source and store.
    pub project_root: Option<PathBuf>,
    /// The task's worktree, which is then read as the source in place of the project's own files.
    pub worktree: Option<PathBuf>,
    /// The task's folder below `.okstra/`.
    pub task_folder: Option<String>,
    /// Grants writes in the task's folder, and its lock. The first lock stores this id in `project.json`.
    pub write_as_project: Option<String>,
    /// Grants reads of these other projects' stores. Each root is spelled as it is in the link to that project.
    pub other_projects: Vec<String>,
    /// Grants writes in the `briefs/` folder of each granted project.
    pub write_briefs: bool,
    /// The program that `memory-add` runs.
    pub memory_tool: Option<PathBuf>,
}

impl Grants {
    pub fn open(&self, scope: &Scope) -> Result<Folder> {
        let own = self.project_root.as_ref().ok_or_else(|| denied("a project"))?;
        let root = |other: &Option<String>| match other {
            None => Ok(own.clone()),
            Some(root) if self.other_projects.contains(root) => Ok(own.join(root)),
            Some(root) => Err(denied(&format!("the project {root}"))),
        };
        match scope {
            Scope::Source => Folder::source(self.worktree.as_ref().unwrap_or(own)),
            Scope::Store(other) => Folder::in_store(&root(other)?, "", false),
            Scope::Briefs(other) if self.write_briefs => Folder::in_store(&root(other)?, "briefs", true),
            Scope::Briefs(_) => Err(denied("a write to the briefs")),
            Scope::Task => {
                let folder = self.task_folder.as_ref().ok_or_else(|| denied("a task"))?;
                let is_writable = self.write_as_project.is_some();
                if is_writable {
                    store::cover_private_files(own);
                }
                Folder::in_store(own, folder, is_writable)
            }
        }
    }
}
