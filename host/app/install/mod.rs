//! Puts the skill where agents look for one, and takes it away again.
//!
//! A file's last line holds the digest of the rest. So any release knows a file that an earlier one wrote, and a
//! file that somebody has edited since, with no record kept elsewhere.

pub mod gemini_extension;
pub mod registration;

use std::fs;
use std::path::{Path, PathBuf};

use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::base::error::{Error, Result};
use crate::base::{disk, text};

const SKILL: &str = include_str!("SKILL.md");
const SKILL_FILE: &str = "skills/okstra-discussion/SKILL.md";
const SEAL: &str = "\n<!-- Written by okstra install, which leaves an edited copy alone. sha256:";

pub struct Place {
    pub agents: &'static [&'static str],
    pub path: PathBuf,
    /// A cloned repository's symlinks must not lead a write out of it.
    project_root: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Change {
    Created,
    Updated,
    Unchanged,
    Removed,
    Absent,
    /// The file was left alone, because okstra did not write it or it was edited since.
    Kept,
}

/// In a project, or else in the user's home. Codex and Gemini CLI share a folder.
pub fn places(project_root: Option<&Path>) -> Result<[Place; 2]> {
    let base = project_root.map(PathBuf::from).or_else(std::env::home_dir);
    let base = base.ok_or_else(|| Error::new("io", "There is no home folder.").hint("Use --project."))?;
    let moved = std::env::var_os("CLAUDE_CONFIG_DIR").filter(|it| !it.is_empty() && project_root.is_none());
    let place = |agents: &'static [&'static str], folder: PathBuf| Place {
        agents,
        path: folder.join(SKILL_FILE),
        project_root: project_root.map(PathBuf::from),
    };
    Ok([
        place(&["claude"], moved.map_or(base.join(".claude"), PathBuf::from)),
        place(&["codex", "gemini"], base.join(".agents")),
    ])
}

fn sealed(skill: &str) -> String {
    format!("{skill}{SEAL}{:x} -->\n", Sha256::digest(skill))
}

/// The skill in a file that is still as some release wrote it.
fn unsealed(file: &str) -> Option<&str> {
    let (skill, _) = file.rsplit_once(SEAL)?;
    (sealed(skill).trim_end() == file.trim_end()).then_some(skill)
}

impl Place {
    fn leads_out(&self) -> bool {
        let nearest = self.path.ancestors().find_map(|part| part.canonicalize().ok());
        self.project_root.as_ref().zip(nearest).is_some_and(|(root, nearest)| !nearest.starts_with(root))
    }

    /// What installing would do.
    fn survey(&self) -> Result<Change> {
        let metadata = match fs::symlink_metadata(&self.path) {
            _ if self.leads_out() => return Ok(Change::Kept),
            Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => return Ok(Change::Created),
            found => found.map_err(Error::io("read", &self.path))?,
        };
        let file = metadata.is_file().then(|| text::read_file(&self.path).ok()).flatten();
        Ok(match file.as_deref().and_then(unsealed) {
            Some(SKILL) => Change::Unchanged,
            Some(_) => Change::Updated,
            None => Change::Kept,
        })
    }

    pub fn install(&self, dry_run: bool) -> Result<Change> {
        let change = self.survey()?;
        if !dry_run && matches!(change, Change::Created | Change::Updated) {
            disk::replace(&self.path, sealed(SKILL).as_bytes())?;
        }
        Ok(change)
    }

    pub fn uninstall(&self, dry_run: bool) -> Result<Change> {
        let change = match self.survey()? {
            Change::Created => Change::Absent,
            Change::Kept => Change::Kept,
            Change::Updated | Change::Unchanged | Change::Removed | Change::Absent => Change::Removed,
        };
        if !dry_run && change == Change::Removed {
            fs::remove_file(&self.path).map_err(Error::io("remove", &self.path))?;
            // This fails, as it should, where the user has put other files beside ours.
            let _ = fs::remove_dir(self.path.with_file_name(""));
        }
        Ok(change)
    }
}
