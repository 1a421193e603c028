//! The task's own worktree and branch: at the base until the stages are built, and then at their merge.

use std::collections::BTreeSet;

use super::lists::List;
use super::trees::{self, Scratch};
use super::{Worktrees, contents, furnishing};
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::home::checkouts::{KnownWorktree, Purpose};

/// The state that the component asks for.
pub struct Wanted<'a> {
    pub base: &'a str,
    /// The commit that the branch is to be fast-forwarded to.
    pub at: Option<&'a str>,
    pub branch: Option<&'a str>,
    pub linked: &'a [String],
}

impl Worktrees<'_> {
    /// Brings the task's worktree to the wanted state, from whatever a kill or the user has left.
    pub fn arrange(&self, wanted: &Wanted) -> Result<()> {
        [wanted.base].into_iter().chain(wanted.at).try_for_each(|it| self.repository.require_commit(it))?;
        let _turn = self.one_at_a_time()?;
        let mut worktree = match self.known(None)? {
            Some(usable) if usable.is_usable() => usable,
            earlier => self.create_own(wanted.base, earlier.is_some_and(|it| it.has_advanced))?,
        };
        let git = worktree.require_git()?;
        if git.object("HEAD").is_none() {
            // The branch was deleted under it.
            git.run(&[
                &"update-ref",
                &"--no-deref",
                &"HEAD",
                worktree.at.as_ref().unwrap_or(&worktree.base),
            ])?;
        }
        if worktree.base != wanted.base || (wanted.at.is_none() && worktree.at.is_some()) {
            self.move_to(&mut worktree, wanted.base)?;
        }
        worktree.is_on_its_branch &= worktree.branch.as_ref().is_some_and(|it| git.head_of(it).is_some());
        match (wanted.branch, wanted.at) {
            (Some(branch), Some(commit)) => self.advance(&mut worktree, branch, commit)?,
            (Some(branch), None) if !worktree.is_on_its_branch => {
                self.put_on_branch(&mut worktree, branch)?
            }
            _ => {}
        }
        self.link(&mut worktree, wanted.linked)
    }

    fn create_own(&self, base: &str, is_built: bool) -> Result<KnownWorktree> {
        let worktree = self.create(Purpose::Task, base, &|_, _| Ok(()))?;
        let uncommitted = self.repository.uncommitted_files();
        if uncommitted > 0 && !is_built {
            let files = text::count(uncommitted, "file");
            (self.warn)(&format!(
                "Your checkout has uncommitted work in {files}. That is not in the task's base."
            ));
        }
        Ok(worktree)
    }

    /// The task's branch moves too, unless it holds finished work or is all that holds the old base. It then stays,
    /// and for another base the task gets another.
    fn move_to(&self, worktree: &mut KnownWorktree, base: &str) -> Result<()> {
        let git = worktree.require_git()?;
        if git.object("HEAD").as_deref() != Some(base) {
            worktree.require_untouched()?;
            furnishing::require_lfs(self.repository, base)?;
            let own = git.current_branch().filter(|it| Some(it) == worktree.branch.as_ref());
            let own = own.map(|branch| format!("refs/heads/{branch}"));
            let holders =
                git.text(&[&"for-each-ref", &"--format=%(refname)", &"--contains", &worktree.base])?;
            if !worktree.has_advanced && own.is_some_and(|own| holders.lines().any(|holder| holder != own)) {
                git.run(&[&"reset", &"--quiet", &"--keep", &base])?;
                worktree.branch_base = Some(base.into());
            } else {
                worktree.is_on_its_branch = false;
                self.file.put(worktree)?;
                git.run(&[&"checkout", &"--quiet", &"--detach", &base])?;
            }
        } else if git.current_branch().is_some_and(|it| Some(it) == worktree.branch) {
            worktree.branch_base = Some(base.into());
        }
        self.check_out_submodules(worktree)?;
        (worktree.base, worktree.at, worktree.setup) = (base.into(), None, None);
        self.file.put(worktree)
    }

    /// The task's own earlier branch is used again where it holds this base's finished work, or where nobody has moved
    /// it. Any other stays as it is.
    fn put_on_branch(&self, worktree: &mut KnownWorktree, wanted: &str) -> Result<()> {
        let git = worktree.require_git()?;
        let head = worktree.branch.as_ref().and_then(|branch| git.head_of(branch));
        let is_built = worktree.has_advanced && worktree.branch_base.as_ref() == Some(&worktree.base);
        let is_usable = match worktree.branch.as_ref().zip(head) {
            Some(_) if is_built => true,
            // This fails where the user has the branch checked out elsewhere.
            Some((own, head)) => {
                head == worktree.base && git.run(&[&"checkout", &"--quiet", own, &"--"]).is_ok()
            }
            None => false,
        };
        if !is_usable {
            let head = git.object("HEAD").unwrap_or(worktree.base.clone());
            return self.start_branch(worktree, &git, wanted, &head);
        }
        (worktree.is_on_its_branch, worktree.branch_base) = (true, Some(worktree.base.clone()));
        self.file.put(worktree)
    }

    /// Moving a branch under a checkout would change what the user sees there, and a second branch would part the task
    /// from its pull request.
    fn require_movable_branch(&self, worktree: &KnownWorktree, commit: &str) -> Result<()> {
        let git = worktree.require_git()?;
        let Some(own) = worktree.branch.as_ref().filter(|_| git.current_branch() != worktree.branch) else {
            return Ok(());
        };
        if !git.head_of(own).is_some_and(|head| head != commit && git.is_ancestor(&head, commit)) {
            return Ok(());
        }
        let folder =
            git.text(&[&"for-each-ref", &"--format=%(worktreepath)", &format!("refs/heads/{own}")])?;
        if folder.is_empty() {
            return Ok(());
        }
        let (folder, message) = (
            text::shell_word(&folder),
            format!(
                "The task's branch {own} is checked out in {folder}, so okstra does not move it to the finished stages."
            ),
        );
        Err(Error::new("branch-checked-out", message)
            .hint(format!("Move it yourself, and run this again: git -C {folder} merge --ff-only {commit}"))
            .hint("Or switch to another branch there."))
    }

    /// Once the branch has moved, the component does not ask for that again, whatever a kill has left undone.
    pub(super) fn finish_advancing(&self) -> Result<()> {
        let Some(mut worktree) = self.known(None)?.filter(KnownWorktree::is_usable) else { return Ok(()) };
        let Some((branch, commit)) = worktree.branch.clone().zip(worktree.advancing_to.clone()) else {
            return Ok(());
        };
        if self.repository.git.head_of(&branch).as_ref() != Some(&commit) {
            return Ok(());
        }
        let _turn = self.one_at_a_time()?;
        self.advance(&mut worktree, &branch, &commit)
    }

    /// A branch that cannot be fast-forwarded stays as it is.
    fn advance(&self, worktree: &mut KnownWorktree, wanted: &str, commit: &str) -> Result<()> {
        let git = worktree.require_git()?;
        self.require_movable_branch(worktree, commit)?;
        self.bring_files_to(worktree, commit)?;
        worktree.advancing_to = Some(commit.into());
        self.file.put(worktree)?;
        let earlier = worktree.branch.clone().and_then(|own| Some((git.head_of(&own)?, own)));
        let has_followed = earlier.as_ref().is_some_and(|(head, own)| {
            let fast_forward = || git.run(&[&"branch", &"--force", &"--no-track", own, &commit]).is_ok();
            head == commit || (git.is_ancestor(head, commit) && fast_forward())
        });
        match earlier {
            // Where the user has it checked out elsewhere, the worktree stays detached at the same commit.
            Some((_, own)) if has_followed => drop(git.run(&[&"checkout", &"--quiet", &own, &"--"])),
            earlier => {
                self.start_branch(worktree, &git, wanted, commit)?;
                if let Some(((_, own), new)) = earlier.zip(worktree.branch.as_ref()) {
                    (self.warn)(&format!(
                        "{own} has other commits, and stays as it is. The task's branch is now {new}."
                    ));
                }
            }
        }
        self.check_out_submodules(worktree)?;
        (worktree.is_on_its_branch, worktree.has_advanced, worktree.advancing_to) = (true, true, None);
        (worktree.at, worktree.branch_base, worktree.setup) =
            (Some(commit.into()), Some(worktree.base.clone()), None);
        self.file.put(worktree)
    }

    /// Detaches the worktree at `commit`. Uncommitted work comes along, and git refuses where it cannot.
    fn bring_files_to(&self, worktree: &KnownWorktree, commit: &str) -> Result<()> {
        let git = worktree.require_git()?;
        let refusal = |fault: &str| {
            let folder = text::shell_word(&worktree.folder.to_string_lossy());
            Error::new(
                "worktree-changed",
                format!("The task's worktree {folder} cannot take the finished stages: {fault}"),
            )
            .hint("Commit that work on the task's branch, or take it away, and run this again.")
        };
        if !git.is_ancestor("HEAD", commit) && !worktree.is_held_by_a_ref()? {
            return Err(refusal("it has commits that are on no branch."));
        }
        // A branch that was moved from elsewhere has left the files behind. After the user's own commit this does nothing.
        let _ = git.run(&[&"update-index", &"-q", &"--refresh"]);
        let _ =
            git.run(&[&"read-tree", &"-m", &"-u", worktree.at.as_ref().unwrap_or(&worktree.base), &"HEAD"]);
        // A stage may have committed a file that a check had left on the base, such as a lock file.
        let (left, untracked) = (worktree.stored(List::LeftOnTheBase), worktree.changes()?.untracked);
        let added =
            git.paths(&[&"diff-tree", &"-r", &"-z", &"--name-only", &"--diff-filter=A", &"HEAD", &commit])?;
        let in_the_way =
            added.iter().filter(|it| untracked.contains(*it) && left.iter().any(|left| it.starts_with(left)));
        worktree.remove_untracked(in_the_way);
        let check_out = || git.run(&[&"checkout", &"--quiet", &"--detach", &commit]);
        check_out().or_else(|error| {
            stage_files_already_at(worktree, commit)
                .and_then(|()| check_out())
                .map_err(|_| refusal(&error.message))
        })
    }
}

/// A checkout that was killed has written files and not yet the index, so git takes them for somebody's work. A file
/// that is as `commit` has it can lose nothing.
fn stage_files_already_at(worktree: &KnownWorktree, commit: &str) -> Result<()> {
    let git = worktree.require_git()?;
    let differing = contents::differences(&Scratch::in_worktree(worktree, commit)?.git)?;
    let differing: BTreeSet<_> =
        differing.iter().filter(|it| it.unstaged.is_some()).map(|it| &it.path).collect();
    let edits = trees::edits(&git, "HEAD", commit)?;
    let written = trees::edited(&git, "HEAD", edits.iter().filter(|it| !differing.contains(&it.path)))?;
    git.run(&[&"read-tree", &"-m", &"-i", &"HEAD", &written])?;
    git.run(&[&"update-index", &"-q", &"--refresh"])
}
