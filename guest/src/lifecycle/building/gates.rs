//! The nine gates. A stage is done when it has passed each, and the first that it has not passed says what is due.

use super::commands::{Bench, NoResult};
use crate::base::text::{self, code, count, one_line};
use crate::engine::citation::is_grounded;
use crate::lifecycle::state::build::Build;
use crate::lifecycle::view::View;
use crate::model::lifecycle::{
    ChangedFile, Checks, Command, CommandRole, CommandRun, Gate, GateFailure, GateRun, Mixes,
    RequirementVerdict, Review, StageEnd, Work,
};

/// A stage with more has committed something that a tool made.
pub const MOST_CHANGES: usize = 5000;
/// A hook that changes the files each time, as with a date, would otherwise never let a commit through.
const MOST_COMMIT_ATTEMPTS: usize = 3;

pub enum Step {
    Work(Work),
    Implement,
    Review,
    Fail(GateFailure),
    Finish(StageEnd),
}

/// The error is what is due at a gate that is not passed. Only under this name does cargo-mutants try an open gate.
type Result<T, E = Box<Step>> = std::result::Result<T, E>;

fn halt<T>(step: Step) -> Result<T> {
    Err(Box::new(step))
}

impl Gate {
    /// A failing check or proof is never among them.
    pub fn can_be_allowed(self) -> bool {
        matches!(self, Self::OutOfPlan | Self::ProofBefore | Self::OldTests | Self::Review)
    }
}

impl Review {
    /// What keeps a stage from being done. Anything else in a review is advice.
    pub fn objections(&self) -> Vec<String> {
        let unmet = self.reply.requirements.iter().filter(|it| it.verdict == RequirementVerdict::Unmet);
        let defects = self.reply.defects.iter().filter(|defect| is_grounded(&defect.evidence));
        let unmet = unmet.map(|it| format!("{} is not met: {}", it.id, it.reason));
        unmet.chain(defects.map(|defect| defect.with_its_place())).collect()
    }
}

struct Gates<'a> {
    view: View<'a>,
    build: &'a Build,
    checks: &'a Checks,
    bench: Bench<'a>,
}

/// The gate that a stage is at, and what is due there.
pub fn next(view: View, build: &Build) -> (Gate, Step) {
    let none = Checks::default();
    let checks = view.state.confirmed_checks().unwrap_or(&none);
    let bench = Bench {
        view,
        owner: &build.begun.build,
        worktree: build.gate_worktree(),
        stage: Some(build.stage.id),
        commit: &build.begun.start.commit,
        setup: checks.setup.as_ref(),
        runs: &build.runs,
    };
    match (Gates { view, build, checks, bench }).pass_all() {
        Ok(end) => (Gate::Commit, Step::Finish(end)),
        Err((gate, step)) => (gate, *step),
    }
}

impl<'a> Gates<'a> {
    fn pass_all(&self) -> Result<StageEnd, (Gate, Box<Step>)> {
        let at = |gate: Gate| move |step| (gate, step);
        let (files, trees) = self.work_of_the_executor().map_err(at(Gate::Executor))?;
        self.executor().map_err(at(Gate::Executor))?;
        self.no_change(trees).map_err(at(Gate::NoChange))?;
        self.out_of_plan(files).map_err(at(Gate::OutOfPlan))?;
        self.proof_before(trees).map_err(at(Gate::ProofBefore))?;
        self.proof_after(trees).map_err(at(Gate::ProofAfter))?;
        self.checks(trees).map_err(at(Gate::Checks))?;
        self.old_tests(files, trees).map_err(at(Gate::OldTests))?;
        self.review(trees).map_err(at(Gate::Review))?;
        self.commit(trees).map_err(at(Gate::Commit))
    }

    fn failure(&self, gate: Gate, reason: impl Into<String>) -> GateFailure {
        GateFailure {
            build: self.build.begun.build.clone(),
            gate,
            reason: reason.into(),
            items: Vec::new(),
            output: String::new(),
            log_path: None,
            blocks: self.build.retries_left == 0,
        }
    }

    fn failure_of(&self, gate: Gate, run: &CommandRun, on: &str) -> GateFailure {
        let reason = format!("{} fails {on} ({}).", code(&run.of.command), run.ending);
        GateFailure {
            output: run.output.clone(),
            log_path: run.log_path.clone(),
            ..self.failure(gate, reason)
        }
    }

    /// The executor can do nothing about a set-up that fails without any change of its own.
    fn failed_setup<T>(&self, run: &CommandRun) -> Result<T> {
        halt(Step::Fail(GateFailure { blocks: true, ..self.failure_of(Gate::Checks, run, "as the set-up") }))
    }

    /// The worktree, the executor's reply, and then what it has really done.
    fn work_of_the_executor(&self) -> Result<(&'a [ChangedFile], &'a Mixes<String>)> {
        let (build, begun) = (self.build, &self.build.begun);
        let worktree = self.view.machine.map(|machine| machine.further_worktree(&begun.worktree));
        let linked = self.view.linked_folders();
        if worktree.is_some_and(|it| it.is_none_or(|it| it.branch.is_none() || it.linked != linked)) {
            return halt(Step::Work(Work::StageWorktree {
                worktree: begun.worktree.clone(),
                stage: begun.stage,
                start: begun.start.commit.clone(),
                branch: format!("{}-s{}", self.view.branch_name(), begun.stage),
                linked,
                restore: self.view.state.last_tree_in(&begun.worktree).cloned(),
            }));
        }
        let worktree = worktree.flatten();
        if let Some(setup) =
            self.bench.setup.filter(|_| worktree.is_some_and(|it| it.setup.as_ref() != self.bench.setup))
        {
            self.set_up_for_the_executor(setup)?;
        }
        if build.reply.is_none() {
            return halt(Step::Implement);
        }
        let (build_key, name, start) =
            (begun.build.clone(), begun.worktree.clone(), begun.start.commit.clone());
        let listed =
            build.changes.as_ref().filter(|changes| worktree.is_none_or(|it| it.id == changes.seen_in));
        let Some(changes) = listed else {
            return halt(Step::Work(Work::ListChanges { build: build_key, worktree: name, start }));
        };
        if changes.count > MOST_CHANGES {
            let reason = format!(
                "{} files have changed, and a stage may change {MOST_CHANGES}. Delete what a tool has made, such as {}.",
                changes.count,
                changes.files.last().map(|file| code(&file.path)).unwrap_or_default()
            );
            return halt(Step::Fail(self.failure(Gate::OutOfPlan, reason)));
        }
        match build.trees() {
            Some(trees) => Ok((&changes.files, trees)),
            None => {
                let paths = build.stage.mixes(&changes.files);
                halt(Step::Work(Work::Snapshot { build: build_key, worktree: name, start, paths }))
            }
        }
    }

    /// The executor can then run the tests itself, and a hook finds its tools.
    fn set_up_for_the_executor(&self, setup: &str) -> Result<()> {
        let command = self.bench.command(CommandRole::Setup, setup, &self.build.begun.start.tree);
        match self.bench.recorded(&command).filter(|run| !run.result.passed) {
            // In a worktree that has been worked in, the gates will tell whose fault that is.
            Some(_) if self.build.rounds > 0 => Ok(()),
            Some(failed) => self.failed_setup(&failed.result),
            None => halt(Step::Work(Work::Gate {
                owner: self.build.begun.build.clone(),
                worktree: self.build.begun.worktree.clone(),
                command,
                confined: self.view.is_confined(),
                uses_build_cache: true,
            })),
        }
    }

    fn executor(&self) -> Result<()> {
        let Some(reply) = self.build.reply.as_ref().filter(|reply| reply.is_blocked) else { return Ok(()) };
        let reason =
            format!("The executor stopped: {}", one_line(reply.reason.as_ref().unwrap_or(&reply.summary)));
        halt(Step::Fail(GateFailure { blocks: true, ..self.failure(Gate::Executor, reason) }))
    }

    fn no_change(&self, trees: &Mixes<String>) -> Result<()> {
        if trees.new != self.build.begun.start.tree {
            return Ok(());
        }
        halt(Step::Fail(
            self.failure(Gate::NoChange, "No file has changed, other than those that git ignores."),
        ))
    }

    fn is_allowed(&self, gate: Gate, path: &String) -> bool {
        self.build.allowed_at(gate).any(|it| it.failure.items.contains(path))
    }

    fn out_of_plan(&self, files: &[ChangedFile]) -> Result<()> {
        let paths = files.iter().map(|file| file.path.clone());
        let is_stray = |path: &String| {
            !self.build.stage.plans(path, files)
                && !self.build.hook_paths.contains(path)
                && !self.is_allowed(Gate::OutOfPlan, path)
        };
        let items: Vec<_> = paths.filter(is_stray).collect();
        if items.is_empty() {
            return Ok(());
        }
        let reason =
            format!("The stage has changed {} that its plan does not list.", count(items.len(), "file"));
        halt(Step::Fail(GateFailure { items, ..self.failure(Gate::OutOfPlan, reason) }))
    }

    /// The tree that has only the manifests of this one.
    fn manifests_of(&self, tree: &str) -> Option<&'a String> {
        let start = &self.build.begun.start.tree;
        let in_snapshot = |trees: &'a Mixes<String>| match tree {
            _ if tree == trees.new || tree == trees.new_code_old_tests => Some(&trees.manifests),
            _ => (tree == trees.old_code_new_tests).then_some(start),
        };
        (tree == start).then_some(start).or_else(|| self.build.snapshots.iter().find_map(in_snapshot))
    }

    /// The result of a command, or of a set-up that fails on its tree. A set-up may build or copy the code, so a command
    /// that goes the wrong way counts only after a set-up on its own tree.
    fn result_of(&self, command: Command, is_to_pass: bool) -> Result<&'a CommandRun> {
        let (tree, start) = (command.tree.clone(), &self.build.begun.start.tree);
        let is_in_doubt = |run: &GateRun| {
            run.result.passed != is_to_pass && run.set_up_on.as_ref().is_some_and(|other| *other != tree)
        };
        let earlier = self.bench.recorded(&command);
        if let Some(run) = earlier.filter(|run| !is_in_doubt(run)) {
            return Ok(&run.result);
        }
        // A failure that is hoped for must not come from a copy of the new code.
        let will_do = |other: &str| {
            earlier.is_none()
                && (is_to_pass || other == start)
                && self.manifests_of(other) == self.manifests_of(&tree)
        };
        match self.bench.towards(command, &will_do) {
            NoResult::Due(work) => halt(Step::Work(work)),
            NoResult::FailedSetup(run) if tree == *start => self.failed_setup(run),
            NoResult::FailedSetup(run) => Ok(run),
        }
    }

    /// None for a stage without one.
    fn proof(&self, tree: &str, is_to_pass: bool) -> Result<Option<&'a CommandRun>> {
        let command =
            self.build.stage.proof.as_ref().map(|proof| self.bench.command(CommandRole::Proof, proof, tree));
        command.map(|command| self.result_of(command, is_to_pass)).transpose()
    }

    fn proof_before(&self, trees: &Mixes<String>) -> Result<()> {
        let Some(run) = self.proof(&trees.old_code_new_tests, false)?.filter(|run| run.passed) else {
            return Ok(());
        };
        if self.build.allowed_at(Gate::ProofBefore).next().is_some() {
            return Ok(());
        }
        let reason = format!(
            "{} passes on the old code with the new tests, so it proves nothing.",
            code(&run.of.command)
        );
        halt(Step::Fail(GateFailure {
            log_path: run.log_path.clone(),
            ..self.failure(Gate::ProofBefore, reason)
        }))
    }

    fn proof_after(&self, trees: &Mixes<String>) -> Result<()> {
        match self.proof(&trees.new, true)?.filter(|run| !run.passed) {
            Some(run) => halt(Step::Fail(self.failure_of(Gate::ProofAfter, run, "on the new code"))),
            None => Ok(()),
        }
    }

    /// None where it passes on this tree.
    fn failing(&self, role: CommandRole, command: &str, tree: &str) -> Result<Option<&'a CommandRun>> {
        let command = self.bench.command(role, command, tree);
        if self.bench.recorded(&command).is_none() && self.view.state.has_passed(&command) {
            return Ok(None);
        }
        Ok(Some(self.result_of(command, true)?).filter(|run| !run.passed))
    }

    fn checks(&self, trees: &Mixes<String>) -> Result<()> {
        let must_pass = |(role, command): &(_, &String)| {
            *role != CommandRole::Setup && !self.view.state.may_fail(command)
        };
        for (role, command) in self.checks.commands().filter(must_pass) {
            if let Some(run) = self.failing(role, command, &trees.new)? {
                return halt(Step::Fail(self.failure_of(Gate::Checks, run, "on the new code")));
            }
        }
        Ok(())
    }

    fn old_tests(&self, files: &[ChangedFile], trees: &Mixes<String>) -> Result<()> {
        let stage = &self.build.stage;
        let items: Vec<_> = files
            .iter()
            .filter(|file| stage.can_weaken_old_tests(file))
            .map(|file| file.path.clone())
            .collect();
        if stage.changes_tests.is_some() || items.iter().all(|path| self.is_allowed(Gate::OldTests, path)) {
            return Ok(());
        }
        for check in &self.checks.checks {
            // One that fails on the base may still fail. But it must not be the changed tests that make it pass.
            if self.view.state.may_fail(check)
                && self.failing(CommandRole::Check, check, &trees.new)?.is_some()
            {
                continue;
            }
            if let Some(run) = self.failing(CommandRole::Check, check, &trees.new_code_old_tests)? {
                let failure =
                    self.failure_of(Gate::OldTests, run, "on the new code with the tests as they were");
                return halt(Step::Fail(GateFailure { items, ..failure }));
            }
        }
        Ok(())
    }

    fn review(&self, trees: &Mixes<String>) -> Result<()> {
        // What a hook has made of the reviewed files goes only through the commands again, and a further file is reviewed.
        let first_attempt = self.build.commit_attempts.first().filter(|_| self.build.hook_paths.is_empty());
        let reviewed = first_attempt.map_or(&trees.new, |attempt| &attempt.asked);
        let Some(review) = self.build.review_of(reviewed) else { return halt(Step::Review) };
        let items = review.objections();
        if items.is_empty()
            || self.build.allowed_at(Gate::Review).any(|it| it.tree.as_ref() == Some(reviewed))
        {
            return Ok(());
        }
        let reason = format!("The reviewer, {}, has {}.", review.reviewer, count(items.len(), "objection"));
        halt(Step::Fail(GateFailure { items, ..self.failure(Gate::Review, reason) }))
    }

    fn commit(&self, trees: &Mixes<String>) -> Result<StageEnd> {
        let (build, begun) = (self.build, &self.build.begun);
        let made = build.commit_attempts.iter().filter_map(|attempt| attempt.made.as_ref()).next_back();
        if let Some(made) = made.filter(|made| made.tree == trees.new) {
            let worktree = self.view.machine.and_then(|machine| machine.further_worktree(&begun.worktree));
            let branch = worktree.and_then(|worktree| worktree.branch.clone());
            return Ok(StageEnd { build: begun.build.clone(), made: made.clone(), branch });
        }
        let attempt = build.commit_attempts.iter().rfind(|attempt| attempt.asked == trees.new);
        if let Some(refusal) = attempt.and_then(|attempt| attempt.refusal.as_ref()) {
            let who = if refusal.is_about_the_files { "The pre-commit hook" } else { "git" };
            let failure =
                self.failure(Gate::Commit, format!("{who} refused the commit ({}).", refusal.ending));
            return halt(Step::Fail(GateFailure {
                output: refusal.output.clone(),
                log_path: refusal.log_path.clone(),
                blocks: failure.blocks || !refusal.is_about_the_files,
                ..failure
            }));
        }
        if attempt.is_some() || build.commit_attempts.len() >= MOST_COMMIT_ATTEMPTS {
            let failure =
                self.failure(Gate::Commit, "A hook changes the files each time that they are committed.");
            return halt(Step::Fail(GateFailure { blocks: true, ..failure }));
        }
        halt(Step::Work(Work::Commit {
            build: begun.build.clone(),
            worktree: begun.worktree.clone(),
            start: begun.start.commit.clone(),
            tree: trees.new.clone(),
            message: build.message.clone().unwrap_or_else(|| message(build)),
            hooks_of: self.view.state.base_commit(),
            replaces: build.own_commit.clone(),
        }))
    }
}

/// It has only words that the user has approved, and none of the executor's.
fn message(build: &Build) -> String {
    let covers = build.stage.covers.chunks(6).map(|ids| format!("\nRequirements: {}", ids.join(", ")));
    format!("{}\n{}", one_line(&build.stage.title), text::join(covers, "")).trim_end().into()
}
