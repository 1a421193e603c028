//! What a worktree holds beside its commit, and putting it back as the commit has it.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::furnishing::confined;
use super::git::Git;
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::home::checkouts::KnownWorktree;
use crate::model::lifecycle::ChangeKind;

/// git is kept from running inside a submodule, whose `.git` file a command may have rewritten.
const NOT_INTO_SUBMODULES: &str = "--ignore-submodules=dirty";
/// So many paths fit on one command line.
const PATHS_AT_ONCE: usize = 100;

/// What differs from the commit. Paths are from the repository's top.
#[derive(Default)]
pub struct Changes {
    pub tracked: BTreeSet<PathBuf>,
    pub untracked: BTreeSet<PathBuf>,
}

/// One line of `git status`.
pub(super) struct Difference {
    pub path: PathBuf,
    pub is_tracked: bool,
    /// How the index differs from HEAD.
    pub staged: Option<ChangeKind>,
    /// How the file differs from the index.
    pub unstaged: Option<ChangeKind>,
}

fn kind_of(letter: u8) -> Option<ChangeKind> {
    match letter {
        b'.' => None,
        b'A' => Some(ChangeKind::Added),
        b'D' => Some(ChangeKind::Deleted),
        _ => Some(ChangeKind::Modified),
    }
}

pub(super) fn differences(git: &Git) -> Result<Vec<Difference>> {
    let listed = git.bytes(&[
        &"status",
        &"-z",
        &"--porcelain=v2",
        &"--no-renames",
        &"--untracked-files=all",
        &NOT_INTO_SUBMODULES,
    ])?;
    let (mut found, mut rewritten) = (Vec::new(), Vec::new());
    for entry in listed.split(|byte| *byte == 0) {
        let fields = |count| entry.splitn(count, |byte| *byte == b' ').collect::<Vec<_>>();
        let (path, staged, unstaged) = match fields(9)[..] {
            [b"?", ..] => (&entry[2..], b'.', b'A'),
            // The fields of a changed file: kind, state, submodule, three modes, two ids and the path.
            [b"1", &[staged, unstaged], _, _, mode_in_index, mode, _, id_in_index, path] => {
                if unstaged == b'M' && mode == mode_in_index && mode.starts_with(b"100") {
                    rewritten.push((found.len(), String::from_utf8_lossy(id_in_index)));
                }
                (path, staged, unstaged)
            }
            [b"u", ..] => (fields(11).pop().unwrap_or_default(), b'U', b'U'),
            _ => continue,
        };
        let (path, is_tracked) = (OsStr::from_bytes(path).into(), !entry.starts_with(b"?"));
        found.push(Difference { path, is_tracked, staged: kind_of(staged), unstaged: kind_of(unstaged) });
    }
    // git also calls a file changed that was committed with other line ends than its attributes ask for.
    for files in rewritten.chunks(PATHS_AT_ONCE) {
        let mut arguments: Vec<&dyn AsRef<OsStr>> = vec![&"hash-object", &"--no-filters", &"--"];
        arguments.extend(files.iter().map(|(place, _)| &found[*place].path as &dyn AsRef<OsStr>));
        let on_disk = git.text(&arguments).unwrap_or_default();
        for ((place, _), _) in files.iter().zip(on_disk.lines()).filter(|((_, id), on_disk)| id == on_disk) {
            found[*place].unstaged = None;
        }
    }
    found.retain(|it| it.staged.is_some() || it.unstaged.is_some());
    Ok(found)
}

impl KnownWorktree {
    /// None where it was never completed, or the user has deleted it or its repository.
    fn usable_git_folder(&self) -> Option<&Path> {
        self.git_folder.as_deref().filter(|it| it.join("HEAD").exists() && self.folder.is_dir())
    }

    pub fn is_usable(&self) -> bool {
        self.usable_git_folder().is_some()
    }

    pub(super) fn require_git_folder(&self) -> Result<&Path> {
        self.usable_git_folder().ok_or_else(|| {
            Error::new("io", format!("The worktree {} is gone.", self.folder.display()))
                .hint("Run the command again.")
        })
    }

    pub(super) fn require_git(&self) -> Result<Git> {
        Ok(Git::of_worktree(&self.folder, self.require_git_folder()?).marked(self.mark()))
    }

    /// okstra never reads the `.git` file, but a hook or the user who looks into the worktree does.
    pub fn mend_git_file(&self) -> Result<()> {
        let content = [b"gitdir: ", self.require_git_folder()?.as_os_str().as_bytes(), b"\n"].concat();
        let file = self.folder.join(".git");
        let mend = || {
            match file.symlink_metadata() {
                Ok(it) if it.is_file() && it.len() == content.len() as u64 && fs::read(&file)? == content => {
                    return Ok(());
                }
                Ok(it) if it.is_dir() => fs::remove_dir_all(&file)?,
                Ok(_) => fs::remove_file(&file)?,
                Err(_) => {}
            }
            fs::write(&file, &content)
        };
        mend().map_err(Error::io("write", &file))
    }

    pub fn last_commit(&self) -> Option<String> {
        self.require_git().ok()?.object("HEAD")
    }

    pub fn changes(&self) -> Result<Changes> {
        let mut changes = Changes::default();
        for Difference { path, is_tracked, .. } in differences(&self.require_git()?)? {
            let kind = if is_tracked { &mut changes.tracked } else { &mut changes.untracked };
            kind.insert(path);
        }
        Ok(changes)
    }

    /// [`Self::changes`] of a worktree whose tracked files were just put as its commit has them. It need not read those.
    pub fn changes_since_its_reset(&self) -> Result<Changes> {
        let untracked =
            self.require_git()?.paths(&[&"ls-files", &"-z", &"--others", &"--exclude-standard"])?;
        Ok(Changes { tracked: BTreeSet::new(), untracked: untracked.into_iter().collect() })
    }

    /// What a command has changed or made. A folder that it has made stands for all that is in it.
    pub fn leftovers(&self, before: &Changes, after: &Changes) -> Result<Vec<PathBuf>> {
        let mut leftovers: Vec<_> = after.tracked.difference(&before.tracked).cloned().collect();
        if after.untracked.is_subset(&before.untracked) {
            return Ok(leftovers);
        }
        let git = self.require_git()?;
        for entry in git.paths(&[&"ls-files", &"-z", &"--others", &"--exclude-standard", &"--directory"])? {
            let made: Vec<_> =
                below(&after.untracked, &entry).filter(|it| !before.untracked.contains(*it)).collect();
            if below(&before.untracked, &entry).next().is_some() {
                leftovers.extend(made.into_iter().cloned());
            } else if !made.is_empty() {
                leftovers.push(entry);
            }
        }
        Ok(leftovers)
    }

    /// What `restore` would undo. Unlike `git diff`, this command heeds no setting such as colours.
    pub fn patch(&self) -> Result<Vec<u8>> {
        self.require_git()?.bytes(&[
            &"diff-index",
            &"--patch",
            &"--binary",
            &NOT_INTO_SUBMODULES,
            &"HEAD",
            &"--",
        ])
    }

    /// Puts the tracked files back as the commit has them.
    pub fn restore(&self) -> Result<()> {
        self.require_git()?.run(&[&"reset", &"--quiet", &"--hard"])
    }

    /// A file that cannot be removed stays, as it would have without this.
    pub fn remove_untracked<'a>(&self, paths: impl Iterator<Item = &'a PathBuf>) {
        if let Ok(folder) = confined(&self.folder) {
            paths.for_each(|path| drop(folder.remove_file(path)));
        }
    }

    /// Refuses a worktree in which somebody has worked, since a result there would not be the base's.
    pub fn require_untouched(&self) -> Result<()> {
        let changed = self.changes()?.tracked;
        let fault =
            if self.require_git()?.object("HEAD").as_ref() != Some(self.at.as_ref().unwrap_or(&self.base)) {
                "is at another commit than the task's base".into()
            } else if let Some(first) = changed.first() {
                format!("has changes to {}, such as {}", text::count(changed.len(), "file"), first.display())
            } else {
                return Ok(());
            };
        let folder = text::shell_word(&self.folder.to_string_lossy());
        Err(Error::new(
            "worktree-changed",
            format!("The task's worktree {folder} {fault}. Nothing was touched."),
        )
        .hint("To start from that work, commit it there and name its commit with --base-ref.")
        .hint("To go on without it, delete that folder. It is made anew, and a branch keeps its commits."))
    }
}

/// Those that are `entry`, or lie in it.
pub(super) fn below<'a>(paths: &'a BTreeSet<PathBuf>, entry: &Path) -> impl Iterator<Item = &'a PathBuf> {
    paths.range(entry.to_path_buf()..).take_while(move |path| path.starts_with(entry))
}
