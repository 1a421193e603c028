//! Rechecks a revision's citations. The component cannot run git, so it is told what git knows of files that are gone.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::base::error::Result;
use crate::base::git;
use crate::client::task::Task;
use crate::model::{Drift, DriftReport};
use crate::runtime::bindings::exported::revisions::{FileHistory, Rename};

/// A file that was renamed more often than this is not followed any further.
const MOST_RENAMES: usize = 20;

pub fn drift(task: &Task) -> Result<DriftReport> {
    let report = task.drift()?;
    let gone = report.evidence.iter().filter(|it| it.state == Drift::Missing || it.current_path.is_some());
    let gone: BTreeSet<_> = gone.map(|it| it.path.as_str()).collect();
    if gone.is_empty() {
        return Ok(report);
    }
    task.drift_with_history(&history(&task.project.root, gone))
}

fn history(root: &Path, gone: BTreeSet<&str>) -> FileHistory {
    let mut git = Git { root, changes: BTreeMap::new() };
    let (mut renamed, mut removed, mut added) = (Vec::new(), Vec::new(), BTreeSet::new());
    for cited in gone {
        let mut path = cited.to_string();
        for _ in 0..MOST_RENAMES {
            let change = git.change_that_removed(&path);
            added.extend(change.added.iter().cloned());
            let Some(new_path) = change.removed.get(&path) else { break };
            removed.push(path);
            let Some(new_path) = new_path.clone() else { break };
            if root.join(&new_path).exists() {
                renamed.push(Rename { old_path: cited.into(), new_path });
                break;
            }
            path = new_path;
        }
    }
    FileHistory { renamed, removed, added: added.into_iter().collect() }
}

/// What one commit did, or what has been done since the last one.
#[derive(Default)]
struct Change {
    /// Each with its new path, where git takes it for a rename.
    removed: BTreeMap<String, Option<String>>,
    added: Vec<String>,
}

struct Git<'a> {
    root: &'a Path,
    /// By commit. None is what is not committed yet.
    changes: BTreeMap<Option<String>, Change>,
}

impl Git<'_> {
    /// The last commit to touch the path, if that removed it, and else what is not committed yet.
    fn change_that_removed(&mut self, path: &str) -> &Change {
        let last = self.fields(&["rev-list", "-1", "HEAD", "--", path]).pop().map(|id| id.trim().to_string());
        let commit = last.filter(|id| self.change(Some(id.clone())).removed.contains_key(path));
        self.change(commit)
    }

    fn change(&mut self, commit: Option<String>) -> &Change {
        if !self.changes.contains_key(&commit) {
            let change = match &commit {
                Some(id) => self.diff(&["diff-tree", "-r", "--no-commit-id", id]),
                None => self.uncommitted(),
            };
            self.changes.insert(commit.clone(), change);
        }
        &self.changes[&commit]
    }

    fn uncommitted(&self) -> Change {
        let mut change = self.diff(&["diff-index", "HEAD"]);
        change.added.extend(self.fields(&["ls-files", "-z", "--others", "--exclude-standard"]));
        change
    }

    fn diff(&self, command: &[&str]) -> Change {
        let options = ["-z", "--name-status", "--find-renames", "--diff-filter=ADR", "--relative"];
        let (mut fields, mut change) =
            (self.fields(&[command, &options].concat()).into_iter(), Change::default());
        while let (Some(status), Some(path)) = (fields.next(), fields.next()) {
            if status == "A" {
                change.added.push(path);
            } else {
                let new_path = if status == "D" { None } else { fields.next() };
                change.removed.insert(path, new_path);
            }
        }
        change
    }

    /// What git prints, split at NULs. Without git or outside a repository that is nothing, and no history is known.
    fn fields(&self, arguments: &[&str]) -> Vec<String> {
        let printed = git::output(self.root, &[&["--literal-pathspecs"], arguments].concat());
        printed.unwrap_or_default().split_terminator('\0').map(String::from).collect()
    }
}
