//! What the records of one stage add up to.

use crate::model::Origin;
use crate::model::lifecycle::{
    Changes, CommandRole, CommitAttempt, ExecutorReply, Gate, GateFailure, GateRun, LifecycleEvent, Mixes,
    Requirement, Review, Stage, StageEnd, StageStart,
};

/// How often a failed gate goes back to the executor before the user is asked.
pub const RETRIES: u32 = 2;

pub struct Build {
    pub begun: StageStart,
    pub stage: Stage,
    /// Those that it covers.
    pub requirements: Vec<Requirement>,
    /// The builds that the task's branch held when it began from there.
    pub holds: Vec<String>,
    /// How many replies the executor has given.
    pub rounds: u32,
    pub retries_left: u32,
    /// None while the executor is due.
    pub reply: Option<ExecutorReply>,
    /// None where the worktree must be looked at again.
    pub changes: Option<Changes>,
    /// The latest last.
    pub snapshots: Vec<Mixes<String>>,
    /// Whether the last snapshot is that of `changes`.
    pub has_snapshot: bool,
    pub runs: Vec<GateRun>,
    pub reviews: Vec<Review>,
    /// How many reviews there have been, with those that the user has asked to repeat.
    pub review_count: u32,
    /// Since the executor's last reply or the user's last retry.
    pub commit_attempts: Vec<CommitAttempt>,
    /// The last commit that okstra made for it.
    pub own_commit: Option<String>,
    /// The files that had changed when a hook began to change more. What a hook adds is the user's own doing.
    before_the_hook: Option<Vec<String>>,
    pub hook_paths: Vec<String>,
    pub failures: Vec<GateFailure>,
    pub is_blocked: bool,
    pub allowances: Vec<Allowance>,
    /// What the user has said with a retry, the latest last.
    pub advice: Vec<String>,
    /// The user's own commit message.
    pub message: Option<String>,
    pub done: Option<StageEnd>,
}

/// A failed gate that the user has accepted.
pub struct Allowance {
    pub failure: GateFailure,
    pub tree: Option<String>,
    pub reason: Option<String>,
    pub origin: Origin,
}

impl Build {
    pub fn new(begun: StageStart, stage: Stage, requirements: Vec<Requirement>, holds: Vec<String>) -> Self {
        Self {
            begun,
            stage,
            requirements,
            holds,
            rounds: 0,
            retries_left: RETRIES,
            reply: None,
            changes: None,
            snapshots: Vec::new(),
            has_snapshot: false,
            runs: Vec::new(),
            reviews: Vec::new(),
            review_count: 0,
            commit_attempts: Vec::new(),
            own_commit: None,
            before_the_hook: None,
            hook_paths: Vec::new(),
            failures: Vec::new(),
            is_blocked: false,
            allowances: Vec::new(),
            advice: Vec::new(),
            message: None,
            done: None,
        }
    }

    /// Takes a record that names this build.
    pub fn evolve(&mut self, event: LifecycleEvent) {
        match event {
            LifecycleEvent::Implemented(implementation) => {
                self.rounds += 1;
                self.reply = Some(implementation.reply);
                self.look_again();
            }
            LifecycleEvent::ChangesListed(changes) => {
                if let Some(before) = self.before_the_hook.take() {
                    let paths = changes.files.iter().map(|file| file.path.clone());
                    self.hook_paths.extend(paths.filter(|path| !before.contains(path)));
                }
                (self.changes, self.has_snapshot) = (Some(changes), false);
            }
            LifecycleEvent::SnapshotTaken(snapshot) => {
                self.snapshots.push(snapshot.trees);
                self.has_snapshot = true;
            }
            LifecycleEvent::GateRan(run) => {
                self.runs.retain(|earlier| earlier.result.of != run.result.of);
                self.runs.push(run);
            }
            LifecycleEvent::Reviewed(review) => {
                self.review_count += 1;
                self.reviews.push(review);
            }
            LifecycleEvent::CommitTried(attempt) => self.take_commit(attempt),
            LifecycleEvent::GateFailed(failure) => {
                self.is_blocked = failure.blocks;
                if !failure.blocks {
                    (self.reply, self.retries_left) = (None, self.retries_left.saturating_sub(1));
                }
                self.failures.push(failure);
            }
            LifecycleEvent::StageDone(end) => self.done = Some(end),
            _ => {}
        }
    }

    fn take_commit(&mut self, attempt: CommitAttempt) {
        let is_rewritten = attempt.made.as_ref().is_some_and(|made| made.tree != attempt.asked);
        // A formatter's hook may change the files and refuse the commit, so that it can be made again.
        if is_rewritten || attempt.refusal.as_ref().is_some_and(|refusal| refusal.is_about_the_files) {
            let files = self.changes.take().into_iter().flat_map(|changes| changes.files);
            self.before_the_hook = Some(files.map(|file| file.path).collect());
        }
        if let Some(made) = &attempt.made {
            self.own_commit = Some(made.commit.clone());
        }
        self.commit_attempts.push(attempt);
    }

    /// Only a check that has passed need not run again on the same tree.
    pub(super) fn look_again(&mut self) {
        (self.changes, self.before_the_hook) = (None, None);
        self.commit_attempts.clear();
        self.runs.retain(|run| run.result.passed && run.result.of.role != CommandRole::Proof);
    }

    pub fn block(&self) -> Option<&GateFailure> {
        self.failures.last().filter(|_| self.is_blocked)
    }

    /// The failed gate runs again on whatever the worktree holds now, since the user may have mended it.
    pub fn retry(&mut self, text: Option<String>) {
        match self.block().map(|failure| failure.gate) {
            None => return,
            Some(Gate::Commit) if !self.is_refused_for_its_files() => {
                self.message = text.or(self.message.take())
            }
            Some(gate) => {
                self.advice.extend(text);
                self.reply.take_if(|_| gate == Gate::Executor);
                self.reviews.retain(|_| gate != Gate::Review);
            }
        }
        (self.is_blocked, self.retries_left) = (false, RETRIES);
        self.look_again();
    }

    pub fn is_refused_for_its_files(&self) -> bool {
        let refusal = self.commit_attempts.last().and_then(|attempt| attempt.refusal.as_ref());
        refusal.is_some_and(|refusal| refusal.is_about_the_files)
    }

    pub fn allow(&mut self, reason: Option<String>, origin: Origin) {
        let Some(failure) = self.block().cloned() else { return };
        let tree = self.trees().map(|trees| trees.new.clone());
        self.allowances.push(Allowance { failure, tree, reason, origin });
        // The user may have removed some of the files first. And the later gates have had no retry yet.
        (self.is_blocked, self.retries_left, self.changes) = (false, RETRIES, None);
    }

    pub fn allowed_at(&self, gate: Gate) -> impl Iterator<Item = &Allowance> {
        self.allowances.iter().filter(move |allowance| allowance.failure.gate == gate)
    }

    /// Those of the changes as they were last listed.
    pub fn trees(&self) -> Option<&Mixes<String>> {
        self.snapshots.last().filter(|_| self.has_snapshot && self.changes.is_some())
    }

    pub fn review_of(&self, tree: &str) -> Option<&Review> {
        self.reviews.iter().rfind(|review| review.tree == tree)
    }

    /// The name of the disposable worktree in which its commands run. Nothing that the executor has left in its own,
    /// beside the tree itself, can then decide a gate.
    pub fn gate_worktree(&self) -> String {
        format!("{}-gates", self.begun.worktree)
    }
}
