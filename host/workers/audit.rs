//! The mutation audit (DS-54): which files changed between two moments. It reverts nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use ignore::WalkBuilder;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::places::git_folders;
use crate::base::error::{Error, Result};
use crate::base::git;

/// These files make git run code, hide a file or switch to another commit. The index is left out, because a
/// harmless `git status` rewrites it.
const WATCHED_IN_GIT: [&str; 6] = ["config", "config.worktree", "hooks", "info/exclude", "HEAD", "logs/HEAD"];

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Snapshot {
    files: BTreeMap<String, Stamp>,
    /// For a repository that keeps its refs in a reftable: a digest of `HEAD` and its log, under that file's path.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    heads: BTreeMap<String, String>,
}

/// A file's inode, size and change time (seconds and nanoseconds). The content need not be read, because a program
/// cannot set the change time back, as it can the modification time.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Stamp(u64, u64, i64, i64);

impl Snapshot {
    pub fn take(project_root: &Path) -> Result<Self> {
        let root = project_root.canonicalize().map_err(Error::io("audit", project_root))?;
        let mut snapshot = Self { files: BTreeMap::new(), heads: BTreeMap::new() };
        snapshot.add(&root, &source(&root));
        snapshot.add(&root, &records(&root.join(".okstra")));
        for folder in git_folders(&root) {
            for name in WATCHED_IN_GIT {
                snapshot.add(&root, &everything(&folder.join(name)));
            }
            snapshot.add_reftable(&root, &folder);
        }
        Ok(snapshot)
    }

    /// Lists the files added, changed or removed since the snapshot, sorted and relative to the project.
    pub fn changed(&self, project_root: &Path) -> Result<Vec<String>> {
        let now = Self::take(project_root)?;
        let paths = self.files.keys().chain(now.files.keys());
        let files = paths.filter(|path| self.files.get(*path) != now.files.get(*path));
        let heads = self.heads.keys().filter(|path| self.heads.get(*path) != now.heads.get(*path));
        let changed: BTreeSet<_> = files.chain(heads).collect();
        Ok(changed.into_iter().cloned().collect())
    }

    /// With a reftable, the file `HEAD` never changes and there is no `logs/HEAD`. The tables change with every ref, as
    /// in an editor's background fetch, so they are watched only where git cannot be asked.
    fn add_reftable(&mut self, root: &Path, git_folder: &Path) {
        let tables = git_folder.join("reftable");
        if !tables.is_dir() {
            return;
        }
        let questions: [&[&str]; 3] = [
            &["--git-dir=.", "symbolic-ref", "HEAD"],
            &["--git-dir=.", "rev-parse", "--verify", "HEAD"],
            &["--git-dir=.", "rev-list", "--walk-reflogs", "HEAD", "--"],
        ];
        let answers = questions.into_iter().filter_map(|question| git::output(git_folder, question));
        match answers.collect::<String>() {
            none if none.is_empty() => self.add(root, &everything(&tables)),
            head => {
                let name = name_in(root, &git_folder.join("HEAD"));
                self.heads.insert(name, format!("{:x}", Sha256::digest(head)));
            }
        }
    }

    /// A file that cannot be seen counts as absent, so one that becomes unreadable has changed.
    fn add(&mut self, root: &Path, walk: &WalkBuilder) {
        for entry in walk.build().flatten() {
            let Ok(file) = fs::symlink_metadata(entry.path()) else { continue };
            if !file.is_dir() {
                let stamp = Stamp(file.ino(), file.size(), file.ctime(), file.ctime_nsec());
                self.files.insert(name_in(root, entry.path()), stamp);
            }
        }
    }
}

fn name_in(root: &Path, path: &Path) -> String {
    path.strip_prefix(root).unwrap_or(path).to_string_lossy().into()
}

fn everything(path: &Path) -> WalkBuilder {
    let mut walk = WalkBuilder::new(path);
    walk.standard_filters(false);
    walk
}

/// Ignore files above the project are not read, because a dotfiles repository in the home folder may ignore `*`.
fn source(root: &Path) -> WalkBuilder {
    let mut walk = everything(root);
    walk.git_ignore(true).git_exclude(true).git_global(true).require_git(false).filter_entry(|entry| {
        let is_git_folder = entry.file_name() == ".git" && entry.path().is_dir();
        !is_git_folder && (entry.depth() > 1 || entry.file_name() != ".okstra")
    });
    walk
}

/// The store is walked apart from the source, because many projects have git ignore `.okstra/`.
fn records(store: &Path) -> WalkBuilder {
    let mut walk = everything(store);
    let store = store.to_owned();
    walk.filter_entry(move |entry| !entry.path().strip_prefix(&store).is_ok_and(is_written_during_attempts));
    walk
}

fn is_written_during_attempts(in_store: &Path) -> bool {
    match in_store.to_string_lossy().split('/').collect::<Vec<_>>()[..] {
        ["tasks", _, _, "runs"] | ["tasks", _, _, "discussion", "draft.json" | "bookmark.json"] => true,
        // These are the lock and the temporary files of writes in progress.
        ["tasks", _, _, "discussion", name] => name.starts_with('.') || name.ends_with(".tmp"),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn write(root: &Path, paths: &[&str], content: &str) {
        for path in paths {
            fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
            fs::write(root.join(path), content).unwrap();
        }
    }

    #[test]
    fn source_records_and_git_settings_are_seen_and_run_files_are_not() {
        let seen = [
            ".git/HEAD",
            ".git/config",
            ".git/hooks/pre-commit",
            ".github/ci.yml",
            ".okstra/briefs/main/a.md",
            ".okstra/tasks/main/runs/discussion/links.jsonl",
            ".okstra/tasks/main/t/discussion/records.jsonl",
            ".okstra/tasks/main/t/discussion/revisions/revision-001.json",
            "src/runs/a.rs",
        ];
        let passed_over = [
            ".git/index",
            ".okstra/tasks/main/t/discussion/.lock",
            ".okstra/tasks/main/t/discussion/bookmark.json",
            ".okstra/tasks/main/t/discussion/draft.json",
            ".okstra/tasks/main/t/runs/discussion/prompt.md",
            "target/out",
        ];
        let project = tempfile::tempdir().unwrap();
        write(project.path(), &[".gitignore"], "target\n.okstra\n");
        write(project.path(), &seen, "old");
        let stored = serde_json::to_string(&Snapshot::take(project.path()).unwrap()).unwrap();

        write(project.path(), &[&seen[..], &passed_over].concat(), "newer");
        let before: Snapshot = serde_json::from_str(&stored).unwrap();
        assert_eq!(before.changed(project.path()).unwrap(), seen);
    }

    #[test]
    fn in_a_reftable_a_move_of_head_is_seen_and_another_refs_is_not() {
        let root = tempfile::tempdir().unwrap();
        let git = |folder: &str, line: &str| {
            let mut git = std::process::Command::new("git");
            git.current_dir(root.path().join(folder)).env("GIT_CONFIG_GLOBAL", "/dev/null");
            git.args(["-c", "user.name=tester", "-c", "user.email=tester@example.invalid"]);
            assert!(git.args(line.split(' ')).output().unwrap().status.success(), "git {line}");
        };
        git("", "init --ref-format=reftable -b main main");
        git("main", "commit --allow-empty -m first");
        git("main", "worktree add ../linked");

        for (folder, head) in [("main", ".git/HEAD"), ("linked", "main/.git/worktrees/linked/HEAD")] {
            let changes = |lines: &[&str]| {
                let project = root.path().join(folder);
                let stored = serde_json::to_string(&Snapshot::take(&project).unwrap()).unwrap();
                lines.iter().for_each(|line| git(folder, line));
                serde_json::from_str::<Snapshot>(&stored).unwrap().changed(&project).unwrap()
            };
            assert_eq!(
                changes(&["status", "update-ref refs/remotes/origin/main HEAD", "pack-refs"]),
                [""; 0]
            );
            let switch = format!("switch -c from-{folder}");
            for moves in
                [&[switch.as_str()][..], &["switch --detach", "switch -"], &["commit --allow-empty -m x"]]
            {
                let changed = changes(moves);
                assert!(matches!(&changed[..], [path] if path.ends_with(head)), "{moves:?}: {changed:?}");
            }
        }
    }

    #[test]
    fn a_move_names_both_ends() {
        let project = tempfile::tempdir().unwrap();
        write(project.path(), &["a", "same"], "text");
        let before = Snapshot::take(project.path()).unwrap();
        fs::rename(project.path().join("a"), project.path().join("b")).unwrap();
        assert_eq!(before.changed(project.path()).unwrap(), ["a", "b"]);
    }

    #[test]
    fn a_linked_work_tree_watches_the_hooks_that_it_shares() {
        let root = tempfile::tempdir().unwrap();
        write(root.path(), &["linked/.git"], "gitdir: ../main/.git/worktrees/linked\n");
        write(root.path(), &["main/.git/worktrees/linked/commondir"], "../..\n");
        let before = Snapshot::take(&root.path().join("linked")).unwrap();
        write(root.path(), &["main/.git/hooks/pre-push"], "");
        let changed = before.changed(&root.path().join("linked")).unwrap();
        assert!(matches!(&changed[..], [hook] if hook.ends_with("main/.git/hooks/pre-push")), "{changed:?}");
    }
}
