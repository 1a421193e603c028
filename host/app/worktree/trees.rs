//! Makes and compares git trees, each in an index of its own, so that nothing that the user has staged changes.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::Worktrees;
use super::contents::differences;
use super::git::{Git, join_paths};
use crate::base::error::{Error, Result};
use crate::home::checkouts::KnownWorktree;
use crate::model::lifecycle::{ChangeKind, ChangedFile, Mixes};
use crate::runtime::folder::STORE;

/// The component cuts a reviewer's diff far below this.
const DIFF_BYTES: usize = 4 << 20;
const FILE_DIFF_BYTES: usize = 128 << 10;

/// git with a temporary index that holds one tree.
pub struct Scratch {
    pub git: Git,
    _folder: TempDir,
}

impl Scratch {
    /// `known_files` is an index of the same worktree. From it git knows which files it need not read again.
    pub fn holding(git: &Git, tree: &str, known_files: Option<&Path>) -> Result<Self> {
        let folder =
            TempDir::with_prefix("okstra-index-").map_err(Error::io("write to", &std::env::temp_dir()))?;
        let index = folder.path().join("index");
        if let Some(original) = known_files.filter(|it| it.exists()) {
            // git reads again each file that is as new as the index, so the copy must be no newer.
            let copy = || {
                let written = original.metadata()?.modified()?;
                fs::copy(original, &index)?;
                File::options().write(true).open(&index)?.set_modified(written)
            };
            copy().map_err(Error::io("copy", original))?;
        }
        let git = git.with_index(index);
        git.run(&[&"read-tree", &"--reset", &tree])?;
        Ok(Self { git, _folder: folder })
    }

    pub fn in_worktree(worktree: &KnownWorktree, tree: &str) -> Result<Self> {
        Self::holding(&worktree.require_git()?, tree, Some(&worktree.require_git_folder()?.join("index")))
    }
}

/// What one path has become in another tree.
pub struct Edit {
    pub path: PathBuf,
    /// The mode and the id, as `git update-index --index-info` takes them. The mode 0 deletes.
    entry: String,
}

pub fn edits(git: &Git, from: &str, to: &str) -> Result<Vec<Edit>> {
    let listed =
        git.bytes(&[&"diff-tree", &"-r", &"-z", &"--raw", &"--no-renames", &"--no-abbrev", &from, &to])?;
    let fields: Vec<_> = listed.split(|byte| *byte == 0).collect();
    let edit = |[header, path]: &[&[u8]; 2]| match String::from_utf8_lossy(header)
        .split(' ')
        .collect::<Vec<_>>()[..]
    {
        [_, mode, _, id, _] => {
            Some(Edit { path: OsStr::from_bytes(path).into(), entry: format!("{mode} {id}") })
        }
        _ => None,
    };
    Ok(fields.as_chunks().0.iter().filter_map(edit).collect())
}

/// The tree of `commit` with these edits.
pub fn edited<'a>(git: &Git, commit: &str, edits: impl Iterator<Item = &'a Edit>) -> Result<String> {
    let line = |edit: &Edit| [edit.entry.as_bytes(), b"\t", edit.path.as_os_str().as_bytes(), b"\0"].concat();
    let lines: Vec<_> = edits.flat_map(line).collect();
    if lines.is_empty() {
        return git.text(&[&"rev-parse", &format!("{commit}^{{tree}}")]);
    }
    let scratch = Scratch::holding(git, commit, None)?;
    scratch.git.feed(&[&"update-index", &"-z", &"--index-info"], &lines)?;
    scratch.git.text(&[&"write-tree"])
}

impl Worktrees<'_> {
    /// How the files on disk differ from `start`, whatever has been staged or committed since.
    fn changes_since(
        &self,
        worktree: &KnownWorktree,
        start: &str,
        index: &Scratch,
    ) -> Result<BTreeMap<PathBuf, ChangeKind>> {
        let mut changed: BTreeMap<_, _> =
            differences(&index.git)?.into_iter().filter_map(|it| Some((it.path, it.unstaged?))).collect();
        // The user or a hook may have added a file that git ignores.
        let git = worktree.require_git()?;
        for path in git.paths(&[
            &"diff-index",
            &"--cached",
            &"-z",
            &"--name-only",
            &"--diff-filter=A",
            &start,
            &"--",
        ])? {
            if worktree.folder.join(&path).symlink_metadata().is_ok_and(|it| !it.is_dir()) {
                changed.entry(path).or_insert(ChangeKind::Added);
            }
        }
        for path in self.furniture(worktree) {
            if changed.get(&path) == Some(&ChangeKind::Added) {
                changed.remove(&path);
            }
        }
        Ok(changed)
    }

    pub fn changed_files(&self, name: &str, start: &str) -> Result<Vec<ChangedFile>> {
        let worktree = &self.named(Some(name))?;
        let changed = self.changes_since(worktree, start, &Scratch::in_worktree(worktree, start)?)?;
        Ok(changed
            .into_iter()
            .map(|(path, change)| ChangedFile { path: self.repository.in_project(&path), change })
            .collect())
    }

    /// The files are read once, for `new`, so that every tree has the same version of each.
    pub fn snapshot(&self, name: &str, start: &str, paths: &Mixes<Vec<String>>) -> Result<Mixes<String>> {
        let worktree = &self.named(Some(name))?;
        let (index, wanted) = (Scratch::in_worktree(worktree, start)?, BTreeSet::from_iter(&paths.new));
        let mut changed = self.changes_since(worktree, start, &index)?;
        changed.retain(|path, _| wanted.contains(&self.repository.in_project(path)));
        let those = |are_deleted: bool| {
            join_paths(
                changed
                    .iter()
                    .filter(|(_, it)| (**it == ChangeKind::Deleted) == are_deleted)
                    .map(|(path, _)| path),
            )
        };
        index.git.feed(&[&"update-index", &"--force-remove", &"-z", &"--stdin"], &those(true))?;
        index.git.feed(
            &[&"update-index", &"--add", &"--remove", &"--replace", &"-z", &"--stdin"],
            &those(false),
        )?;
        let (git, new) = (&self.repository.git, index.git.text(&[&"write-tree"])?);
        let all = edits(git, start, &new)?;
        let mix = |paths: &Vec<String>| {
            let wanted = BTreeSet::from_iter(paths);
            edited(
                git,
                start,
                all.iter().filter(|edit| wanted.contains(&self.repository.in_project(&edit.path))),
            )
        };
        Ok(Mixes {
            old_code_new_tests: mix(&paths.old_code_new_tests)?,
            new_code_old_tests: mix(&paths.new_code_old_tests)?,
            manifests: mix(&paths.manifests)?,
            new,
        })
    }

    /// With paths from the project's root, and without the store. git runs in the user's checkout, so that no
    /// `.gitattributes` of the executor's can hide a file.
    pub fn diff(&self, from: &str, tree: &str) -> Result<String> {
        let (git, prefix) = (&self.repository.git, &self.repository.prefix);
        let patch = |flags: &[String], left_out: String| {
            let mut arguments: Vec<&dyn AsRef<OsStr>> =
                vec![&"-c", &"core.quotePath=false", &"diff-tree", &"-r", &"-p", &"-M"];
            let left_out = format!(":(exclude,literal){left_out}");
            arguments.extend(flags.iter().map(|flag| flag as &dyn AsRef<OsStr>));
            arguments.extend([&from as &dyn AsRef<OsStr>, &tree, &"--", &left_out]);
            git.bytes(&arguments)
        };
        let mut diff = patch(&[format!("--relative={prefix}")], format!("{prefix}{STORE}"))?;
        if !prefix.is_empty() {
            let up = self.repository.in_project(Path::new(""));
            diff.extend(patch(
                &[format!("--src-prefix=a/{up}"), format!("--dst-prefix=b/{up}")],
                prefix.clone(),
            )?);
        }
        Ok(shortened(&String::from_utf8_lossy(&diff)))
    }

    /// Those that can each be taken out of `head` without a conflict.
    pub fn revertible(&self, head: &str, commits: &[String]) -> Result<Vec<String>> {
        let (git, mut clean) = (&self.repository.git, Vec::new());
        for commit in commits {
            let undoing = git.bytes(&[
                &"diff-tree",
                &"-r",
                &"--binary",
                &"--full-index",
                commit,
                &format!("{commit}^"),
            ]);
            let index = Scratch::holding(git, head, None)?;
            let apply = |patch: Vec<u8>| {
                index.git.feed(&[&"apply", &"--cached", &"--3way", &"--whitespace=nowarn"], &patch)
            };
            if undoing.and_then(apply).is_ok() {
                clean.push(commit.clone());
            }
        }
        Ok(clean)
    }
}

/// Each file keeps its header, so that no long one hides another.
fn shortened(diff: &str) -> String {
    let (mut short, mut header_at) = (String::new(), 0);
    for line in diff.split_inclusive('\n') {
        let is_a_header = line.starts_with("diff --git ");
        if is_a_header {
            header_at = short.len();
        }
        if is_a_header || (short.len() - header_at < FILE_DIFF_BYTES && short.len() < DIFF_BYTES) {
            short.extend([line[..line.floor_char_boundary(FILE_DIFF_BYTES)].trim_end_matches('\n'), "\n"]);
        }
    }
    short
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_huge_file_hides_no_other_from_a_reviewer() {
        let diff = format!("diff --git a/a b/a\n{}diff --git a/b b/b\n+new\n", "+line\n".repeat(1 << 20));
        let short = super::shortened(&diff);
        assert!(
            short.len() < 2 * super::FILE_DIFF_BYTES && short.ends_with("+line\ndiff --git a/b b/b\n+new\n")
        );
    }
}
