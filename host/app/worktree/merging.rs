//! Merges stages in a disposable worktree and on no branch, so that a conflict leaves nothing half done.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs;
use std::path::PathBuf;

use super::Worktrees;
use super::committing::{Committer, missing_identity};
use super::git::{Git, join_paths};
use super::hooks::Hooks;
use crate::base::error::Result;
use crate::home::checkouts::{KnownWorktree, Purpose};
use crate::model::lifecycle::{CommitRefusal, MergeOrder, Outcome};

/// The hooks of a merge. They may need the tools that the set-up installs.
const HOOKS: [&str; 3] = ["pre-merge-commit", "prepare-commit-msg", "commit-msg"];

/// Runs the project's set-up in a worktree, and says whether it has passed.
pub type SetUp<'a> = &'a dyn Fn(&KnownWorktree, &str) -> Result<bool>;

struct Merging<'a> {
    worktrees: &'a Worktrees<'a>,
    order: &'a MergeOrder,
    committer: &'a Committer<'a>,
    set_up: SetUp<'a>,
    worktree: &'a KnownWorktree,
    git: Git,
    hooks: Hooks,
}

impl Worktrees<'_> {
    pub fn merge(&self, order: &MergeOrder, committer: &Committer, set_up: SetUp) -> Result<Outcome> {
        let git = &self.repository.git;
        order.commits.iter().try_for_each(|commit| self.repository.require_commit(commit))?;
        let tips = tips_among(git, &order.commits)?;
        let committed = |git: &Git, id: &str| {
            git.commit_at(id).map(Outcome::Committed).ok_or_else(|| self.repository.lacks_base(id))
        };
        let (first, others) = match &tips[..] {
            [only] => return committed(git, only),
            all => all.split_first().ok_or_else(|| self.repository.lacks_base(""))?,
        };
        if let Some(refusal) = missing_identity(git) {
            return Ok(Outcome::Refused(refusal));
        }
        let name = order.stage.map_or("merge".into(), |stage| format!("s{stage}-merge"));
        let mut worktree = self.create_disposable(Purpose::Disposable { name, stage: order.stage }, first)?;
        self.link(&mut worktree, &order.linked)?;
        let hooks =
            Hooks::of(self.repository, committer.hooks_of, worktree.require_git_folder()?, self.warn)?;
        let git = worktree.require_git()?;
        let merging = Merging { worktrees: self, order, committer, set_up, worktree: &worktree, git, hooks };
        let failure = others.iter().find_map(|commit| merging.add(commit).transpose());
        let outcome = failure.unwrap_or_else(|| committed(&merging.git, "HEAD"));
        self.remove(&worktree).and(outcome)
    }
}

/// Those that no other holds already, each once and in their order.
fn tips_among<'a>(git: &Git, commits: &'a [String]) -> Result<Vec<&'a String>> {
    let mut arguments: Vec<&dyn AsRef<OsStr>> = vec![&"merge-base", &"--independent"];
    arguments.extend(commits.iter().map(|commit| commit as &dyn AsRef<OsStr>));
    let listed = git.text(&arguments)?;
    let mut tips: BTreeSet<_> = listed.lines().collect();
    Ok(commits.iter().filter(|commit| tips.remove(commit.as_str())).collect())
}

impl Merging<'_> {
    /// None where the commit is merged. A first try that runs no hook shows whether the files fit together.
    fn add(&self, commit: &str) -> Result<Option<Outcome>> {
        let (git, before) = (&self.git, self.git.object("HEAD"));
        self.worktrees.reset(self.worktree, "HEAD")?;
        self.worktrees.sweep(self.worktree)?;
        let tried =
            git.run(&[&"merge", &"--quiet", &"--no-ff", &"--no-commit", &"--no-rerere-autoupdate", &commit]);
        let conflicts = self.conflicts()?;
        let mut command = git.as_the_user(&self.hooks.folder);
        if !conflicts.is_empty() {
            if !self.remake_lock_files(&conflicts)? {
                let files = conflicts.iter().map(|path| self.worktrees.repository.in_project(path));
                return Ok(Some(Outcome::Conflicts(files.collect())));
            }
            git.feed(&[&"update-index", &"-z", &"--stdin"], &join_paths(&conflicts))?;
            git.run(&[&"checkout-index", &"--all", &"--force"])?;
            command.args(["commit", "--quiet"]);
        } else if let Err(error) = tried {
            let ending = "the merge failed".into();
            let refusal =
                CommitRefusal { is_about_the_files: false, ending, output: error.message, log_path: None };
            return Ok(Some(Outcome::Refused(refusal)));
        } else {
            if let Some(setup) =
                self.order.setup.as_ref().filter(|_| HOOKS.iter().any(|hook| self.hooks.has(hook)))
            {
                // Where it fails, a hook that needs it says so.
                (self.set_up)(self.worktree, setup)?;
            }
            self.worktrees.reset(self.worktree, "HEAD")?;
            command.args(["merge", "--quiet", "--no-ff", "--no-edit", "--no-log", commit]);
        }
        let ended = self.committer.run(command.args(["--message", &self.order.message]), self.worktree)?;
        Ok((git.object("HEAD") == before).then(|| Outcome::Refused(ended.into())))
    }

    fn conflicts(&self) -> Result<BTreeSet<PathBuf>> {
        let unmerged = self.git.paths(&[
            &"diff-index",
            &"--cached",
            &"-z",
            &"--name-only",
            &"--diff-filter=U",
            &"HEAD",
            &"--",
        ]);
        unmerged.map(BTreeSet::from_iter)
    }

    /// The set-up first gets one side's lock files, whose versions then stay. One that it leaves as it is would lack the
    /// other side's packages, so it then gets none. False where it does not make them either way.
    fn remake_lock_files(&self, conflicts: &BTreeSet<PathBuf>) -> Result<bool> {
        let is_a_lock_file =
            |path: &PathBuf| self.order.lock_files.contains(&self.worktrees.repository.in_project(path));
        let Some(setup) = self.order.setup.as_ref().filter(|_| conflicts.iter().all(is_a_lock_file)) else {
            return Ok(false);
        };
        let contents = || {
            conflicts.iter().map(|path| fs::read(self.worktree.folder.join(path)).ok()).collect::<Vec<_>>()
        };
        let remakes_them = || -> Result<bool> {
            let before = contents();
            let has_passed = (self.set_up)(self.worktree, setup)?;
            Ok(has_passed
                && contents().iter().zip(&before).all(|(now, before)| now.is_some() && now != before))
        };
        let ours = self
            .git
            .feed(&[&"checkout-index", &"--stage=2", &"--force", &"-z", &"--stdin"], &join_paths(conflicts));
        if ours.is_ok() && remakes_them()? {
            return Ok(true);
        }
        self.worktree.remove_untracked(conflicts.iter());
        remakes_them()
    }
}
