//! Commits a stage as the user would: with their identity, their hooks and their signature.

use std::cell::OnceCell;
use std::fs;
use std::process::Command;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use super::Worktrees;
use super::aftermath::Mark;
use super::attended::{self, Ended};
use super::git::Git;
use super::hooks::Hooks;
use super::trees::{self, Scratch};
use crate::base::error::Result;
use crate::home::checkouts::KnownWorktree;
use crate::model::lifecycle::{Commit, CommitRefusal, Outcome};

/// A hook may run the tests, and gets as long as a check. A signature only waits for a person, who may not be there.
const SIGNING_PATIENCE: Duration = Duration::from_secs(120);
/// git writes it once `pre-commit` has passed.
const MESSAGE_FILE: &str = "COMMIT_EDITMSG";

/// Who commits, and how long they may take.
pub struct Committer<'a> {
    /// The commit whose hooks apply.
    pub hooks_of: &'a str,
    pub deadline: Duration,
    pub cancelled: &'a AtomicBool,
}

pub struct WantedCommit<'a> {
    pub worktree: &'a str,
    pub start: &'a str,
    pub tree: &'a str,
    pub message: &'a str,
    /// okstra's own earlier commit.
    pub replaces: Option<&'a str>,
}

impl From<Ended> for CommitRefusal {
    fn from(Ended { ending, output, .. }: Ended) -> Self {
        Self { is_about_the_files: false, ending, output, log_path: None }
    }
}

/// It is asked first, since git would complain of it only after the hooks have run.
pub(super) fn missing_identity(git: &Git) -> Option<CommitRefusal> {
    let error =
        ["GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"].iter().find_map(|who| git.run(&[&"var", who]).err())?;
    Some(CommitRefusal {
        is_about_the_files: false,
        ending: "no identity".into(),
        output: error.message,
        log_path: None,
    })
}

impl Committer<'_> {
    /// Runs a verb of git that makes a commit.
    pub(super) fn run(&self, command: &mut Command, worktree: &KnownWorktree) -> Result<Ended> {
        let _mark = Mark::on(command, &worktree.mark())?;
        let message_file = worktree.require_git_folder()?.join(MESSAGE_FILE);
        let _ = fs::remove_file(&message_file);
        let (started, past_the_files) = (Instant::now(), OnceCell::new());
        let deadline = || {
            if !message_file.exists() {
                return self.deadline;
            }
            self.deadline.min(*past_the_files.get_or_init(|| started.elapsed()) + SIGNING_PATIENCE)
        };
        attended::run(command, &deadline, self.cancelled)
    }
}

impl WantedCommit<'_> {
    fn amends(&self, head: &Commit) -> bool {
        self.replaces == Some(head.commit.as_str())
    }

    fn reflog_action(&self) -> String {
        format!("commit (okstra, {})", self.tree)
    }

    /// A hook may have made another tree of it, and a kill may have come before that was recorded.
    fn has_become(&self, head: &Commit, git: &Git) -> bool {
        let last_move = git.text(&[
            &"log",
            &"--walk-reflogs",
            &"-1",
            &"--no-show-signature",
            &"--format=%H %gs",
            &"HEAD",
            &"--",
        ]);
        !self.amends(head)
            && last_move.is_ok_and(|it| it.starts_with(&format!("{} {}", head.commit, self.reflog_action())))
    }

    /// Not where the user has moved the branch, so that the commit would lack the stage's start or undo their work.
    fn can_follow(&self, head: &Commit, git: &Git) -> Result<bool> {
        let parent = if self.amends(head) { format!("{}^", head.commit) } else { head.commit.clone() };
        if !git.is_ancestor(self.start, &parent) {
            return Ok(false);
        }
        let (committed, asked) =
            (trees::edits(git, self.start, &parent)?, trees::edits(git, self.start, self.tree)?);
        Ok(committed.iter().all(|edit| asked.iter().any(|it| it.path == edit.path)))
    }
}

impl Worktrees<'_> {
    pub fn commit(&self, wanted: &WantedCommit, committer: &Committer) -> Result<Outcome> {
        let mut worktree = self.named(Some(wanted.worktree))?;
        let (git, git_folder) = (worktree.require_git()?, worktree.require_git_folder()?.to_path_buf());
        worktree.mend_git_file()?;
        // The commit is made from an index of its own, so that a refusal leaves what the user has staged.
        // `git reset` would add to the reflog, whose last entry tells after a kill that the commit was made.
        let finish = |made: Commit| {
            git.run(&[&"read-tree", &"--reset", &made.commit]).map(|()| Outcome::Committed(made))
        };
        if let Some(made) = git.commit_at("HEAD").filter(|head| wanted.has_become(head, &git)) {
            return finish(made);
        }
        let head = self.prepare_branch(&mut worktree, &git, wanted)?;
        if head.tree == wanted.tree {
            return finish(head);
        }
        if let Some(refusal) = missing_identity(&git) {
            return Ok(Outcome::Refused(refusal));
        }
        let hooks = Hooks::of(self.repository, committer.hooks_of, &git_folder, self.warn)?;
        let index = Scratch::in_worktree(&worktree, wanted.tree)?;
        let mut command = index.git.as_the_user(&hooks.folder);
        command.args(["commit", "--quiet", "--cleanup=whitespace", "--message", wanted.message]);
        command
            .args(wanted.amends(&head).then_some("--amend"))
            .env("GIT_REFLOG_ACTION", wanted.reflog_action());
        let ended = committer.run(&mut command, &worktree)?;
        // A `post-commit` hook that hangs has not undone the commit.
        if let Some(made) = git.commit_at("HEAD").filter(|now| *now != head) {
            return finish(made);
        }
        let is_about_the_files =
            !ended.was_stopped && hooks.has("pre-commit") && !git_folder.join(MESSAGE_FILE).exists();
        Ok(Outcome::Refused(CommitRefusal { is_about_the_files, ..ended.into() }))
    }

    /// Returns the last commit of the branch that takes the stage. Where that cannot be the one that is checked out, it
    /// is a new one, and every other stays as it is.
    fn prepare_branch(
        &self,
        worktree: &mut KnownWorktree,
        git: &Git,
        wanted: &WantedCommit,
    ) -> Result<Commit> {
        let start = git.commit_at(wanted.start).ok_or_else(|| self.repository.lacks_base(wanted.start))?;
        let (own, current) = (worktree.branch.clone().unwrap_or_default(), git.current_branch());
        let head = match git.commit_at("HEAD") {
            Some(head) if wanted.can_follow(&head, git)? => {
                if current.as_ref() == Some(&own) {
                    return Ok(head);
                }
                head
            }
            _ => start,
        };
        let _turn = self.one_at_a_time()?;
        if let Some(detached) = git.object("HEAD").filter(|it| current.is_none() && *it != head.commit) {
            self.start_branch(worktree, git, &own, &detached)?;
        }
        self.start_branch(worktree, git, &own, &head.commit)?;
        let new = worktree.branch.as_deref().unwrap_or_default();
        if new != own {
            (self.warn)(&format!(
                "The branch {own} was moved or left, and stays as it is. The stage is committed on {new}."
            ));
        }
        Ok(head)
    }
}
