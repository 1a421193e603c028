//! The worktrees in which commands judge a tree. They hold that tree, what its set-up has made, and nothing else.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use cap_std::fs::Dir;
use jiff::Timestamp;

use super::Worktrees;
use super::contents::below;
use super::furnishing::confined;
use super::lists::List;
use super::removal::open_up;
use crate::base::error::{Error, Result};
use crate::base::random;
use crate::home::checkouts::{KnownWorktree, Purpose};

/// The clock that dates files lags a little behind the one that a program reads.
const CLOCK_LAG: Duration = Duration::from_millis(20);

impl Worktrees<'_> {
    /// Makes the worktree if need be, and brings it to `tree`.
    pub fn check_out(&self, purpose: Purpose, commit: &str, tree: &str, linked: &[String]) -> Result<()> {
        let Some(commit) = self.commit_of(tree, commit)? else {
            return self.take_snapshots_again(&purpose, tree);
        };
        let mut worktree = match self.known(purpose.name())?.filter(KnownWorktree::is_usable) {
            Some(mut worktree) => {
                worktree.tree = None;
                self.file.put(&worktree)?;
                self.reset(&worktree, &commit)?;
                self.sweep(&worktree)?;
                self.check_out_submodules(&worktree)?;
                worktree
            }
            None => self.create_disposable(purpose, &commit)?,
        };
        worktree.tree = Some(tree.into());
        self.link(&mut worktree, linked)
    }

    pub(super) fn create_disposable(&self, purpose: Purpose, commit: &str) -> Result<KnownWorktree> {
        let _turn = self.one_at_a_time()?;
        self.create(purpose, commit, &|_, _| Ok(()))
    }

    /// A project's tests may ask git about HEAD, so the tree is committed. That commit is on no branch and is never
    /// sent, so it needs neither the user's identity nor a signature. None where git no longer has the tree.
    fn commit_of(&self, tree: &str, parent: &str) -> Result<Option<String>> {
        let git = &self.repository.git;
        if git.commit_at(parent).ok_or_else(|| self.repository.lacks_base(parent))?.tree == tree {
            return Ok(Some(parent.into()));
        }
        if git.object(&format!("{tree}^{{tree}}")).is_none() {
            return Ok(None);
        }
        let who = format!("okstra <okstra@localhost> {} +0000", Timestamp::now().as_second());
        let commit =
            format!("tree {tree}\nparent {parent}\nauthor {who}\ncommitter {who}\n\nTry a stage's changes\n");
        let id = git.feed(&[&"hash-object", &"-w", &"-t", &"commit", &"--stdin"], commit.as_bytes())?;
        Ok(Some(String::from_utf8_lossy(&id).trim().into()))
    }

    /// `git gc` drops a snapshot, which no branch holds. Under a new id, the stage's worktree is looked at again.
    fn take_snapshots_again(&self, gates: &Purpose, tree: &str) -> Result<()> {
        let Purpose::Disposable { stage: Some(wanted), .. } = gates else {
            return Err(self.repository.lacks_base(tree));
        };
        let known = self.file.read()?;
        let is_of_the_stage =
            |it: &&KnownWorktree| matches!(it.purpose, Purpose::Stage { stage, .. } if stage == *wanted);
        for worktree in known.worktrees_of(self.task).filter(is_of_the_stage) {
            self.file.put(&KnownWorktree { id: random::random_hex()?, ..worktree.clone() })?;
        }
        Ok(())
    }

    /// Puts the tracked files as `commit` has them.
    pub fn reset(&self, worktree: &KnownWorktree, commit: &str) -> Result<()> {
        let git = worktree.require_git()?;
        worktree.mend_git_file()?;
        // What a set-up has made stays, and may hold artefacts of the files that change now. Python and some makes
        // compare whole seconds, so those files must be written in a later second than any artefact was.
        if !worktree.stored(List::MadeBySetup).is_empty() {
            let into_this_second =
                Duration::from_nanos(Timestamp::now().subsec_nanosecond().unsigned_abs().into());
            std::thread::sleep(Duration::from_secs(1) - into_this_second + CLOCK_LAG);
        }
        // git would write a file anew that a command has only touched, and its artefacts would be built again.
        let _ = git.run(&[&"update-index", &"-q", &"--refresh"]);
        let reset = || git.run(&[&"reset", &"--quiet", &"--hard", &commit]);
        reset().or_else(|_| {
            open_up(&worktree.folder);
            reset()
        })
    }

    /// Ignored files too. A folder in which nothing is tracked stands for all that is in it.
    fn untracked(&self, worktree: &KnownWorktree) -> Result<Vec<PathBuf>> {
        worktree.require_git()?.paths(&[&"ls-files", &"-z", &"--others", &"--directory"])
    }

    /// Removes each untracked file that neither the set-up nor okstra has put there.
    pub fn sweep(&self, worktree: &KnownWorktree) -> Result<()> {
        let kept = self.furniture(worktree).into_iter().chain(worktree.stored(List::MadeBySetup)).collect();
        let folder = confined(&worktree.folder)?;
        for path in self.untracked(worktree)? {
            let path: PathBuf = path.components().collect();
            let removed = remove_all_but(&folder, &path, &kept).or_else(|_| {
                open_up(&worktree.folder);
                remove_all_but(&folder, &path, &kept)
            });
            removed.map_err(Error::io("remove", &worktree.folder.join(&path)))?;
        }
        Ok(())
    }

    /// A set-up starts from nothing, so that a package which a manifest no longer names is gone.
    pub fn forget_setup(&self, worktree: &KnownWorktree) -> Result<()> {
        worktree.store(List::MadeBySetup, &[])?;
        self.sweep(worktree)
    }

    pub fn keep_what_the_setup_made(&self, worktree: &KnownWorktree) -> Result<()> {
        let (mut made, furniture) =
            (self.untracked(worktree)?, BTreeSet::from_iter(self.furniture(worktree)));
        made.retain(|path| !furniture.contains(path));
        worktree.store(List::MadeBySetup, &made)
    }
}

fn remove_all_but(folder: &Dir, path: &Path, kept: &BTreeSet<PathBuf>) -> std::io::Result<()> {
    if path.ancestors().any(|above| kept.contains(above)) {
        Ok(())
    } else if !folder.symlink_metadata(path)?.is_dir() {
        folder.remove_file(path)
    } else if below(kept, path).next().is_none() {
        folder.remove_dir_all(path)
    } else {
        folder
            .read_dir(path)?
            .try_for_each(|entry| remove_all_but(folder, &path.join(entry?.file_name()), kept))
    }
}
