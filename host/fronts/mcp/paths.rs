//! The paths that a lead may name. The server runs outside the lead's sandbox, and must not read or write for it where
//! the lead may not.

use std::path::PathBuf;

use crate::base::error::{Error, Result};
use crate::client::project::Project;

pub fn inside_the_project(project: &Project, typed: &str) -> Result<PathBuf> {
    let real = project.relative(&project.root.join(typed)).map(|relative| project.root.join(relative));
    real.filter(|path| path.is_file()).ok_or_else(|| {
        Error::usage(format!("{typed:?} is no file inside the project."))
            .hint("Give the file's path from the project's root.")
    })
}

/// Only the user makes a folder a project of okstra's.
pub fn another_project(project: &Project, typed: &str) -> Result<Project> {
    Project::find(Some(&project.root.join(typed))).ok().filter(Project::has_store).ok_or_else(|| {
        Error::usage(format!("{typed:?} is no project that okstra has been used in."))
            .hint("Give the project's folder. The user must begin a new project in their own terminal.")
    })
}
