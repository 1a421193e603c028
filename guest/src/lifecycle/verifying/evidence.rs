//! What shows each requirement to be met, as the body of a pull request.

use std::collections::BTreeSet;

use crate::base::text::{Document, code, join, one_line, short_commit, shorten};
use crate::lifecycle::state::Lifecycle;
use crate::lifecycle::state::build::Build;
use crate::lifecycle::state::verification::Verification;
use crate::model::lifecycle::{CommandRole, CommandRun, Commit, Gate, Requirement, Scope};
use crate::model::markdown::quote;

/// GitHub refuses a body of more than 65,536 characters.
const BODY_CHARACTERS: usize = 60_000;

impl Build {
    /// How its proof ran on the old code with the new tests, and on the new code.
    pub fn proof_runs(&self) -> [Option<&CommandRun>; 2] {
        // Where the set-up does not even build the new tests, that is how the proof fails.
        let counts = |run: &&CommandRun| {
            run.of.role == CommandRole::Proof || (run.of.role == CommandRole::Setup && !run.passed)
        };
        let on = |tree: &String| {
            self.runs.iter().map(|run| &run.result).filter(counts).rfind(|run| run.of.tree == *tree)
        };
        self.snapshots.last().map_or([None, None], |trees| [on(&trees.old_code_new_tests), on(&trees.new)])
    }
}

impl Verification {
    /// Its own stages, after those of earlier plans and fix cycles that the task's branch still holds.
    pub fn builds<'a>(&self, state: &'a Lifecycle) -> Vec<&'a Build> {
        let target = &self.begun.target;
        let is_in_it = |build: &&Build| {
            target.stages.iter().any(|stage| stage.build == build.begun.build)
                || (target.scope == Scope::Task && state.integrated.contains(&build.begun.build))
        };
        state.builds.iter().filter(is_in_it).collect()
    }

    /// The last of each series of commits on the task's branch that okstra did not make, and no gate has seen.
    pub fn commits_of_others<'a>(&'a self, state: &'a Lifecycle) -> Vec<&'a String> {
        let target = &self.begun.target;
        if target.scope == Scope::Review {
            return Vec::new();
        }
        let (mut open, mut seen) = (vec![&target.head.commit], BTreeSet::from([&target.base]));
        let mut of_others = Vec::new();
        while let Some(commit) = open.pop() {
            if !seen.insert(commit) {
                continue;
            }
            match parents_of_own(state, commit) {
                Some(parents) => open.extend(parents),
                None => of_others.push(commit),
            }
        }
        of_others
    }

    /// Such as "2", or "2 of an earlier plan", since each plan numbers its stages anew.
    fn number_of(&self, build: &Build) -> String {
        let is_planned = self.begun.target.stages.iter().any(|stage| stage.build == build.begun.build);
        format!("{}{}", build.stage.id, if is_planned { "" } else { " of an earlier plan" })
    }
}

/// None for a commit that is neither a stage's nor one of okstra's merges.
fn parents_of_own<'a>(state: &'a Lifecycle, commit: &String) -> Option<Vec<&'a String>> {
    let is_it = |made: Option<&Commit>| made.is_some_and(|made| made.commit == *commit);
    let stage = state.builds.iter().find(|build| is_it(build.done.as_ref().map(|done| &done.made)));
    // A merge that only fast-forwards makes no commit.
    let merge = state.merges.iter().find(|merge| is_it(merge.made.as_ref()) && !merge.of.contains(commit));
    stage.map(|build| vec![&build.begun.start.commit]).or(merge.map(|merge| merge.of.iter().collect()))
}

/// Anybody's text, which is to notify nobody and close no issue.
fn words(text: &str) -> String {
    quote(&one_line(text))
}

/// GitHub links the bare id of a commit.
fn linked(commit: &str) -> String {
    short_commit(commit).replace(|it: char| !it.is_ascii_alphanumeric(), "")
}

fn commit_of(build: &Build) -> String {
    linked(build.done.as_ref().map_or("", |done| &done.made.commit))
}

fn proof_of(build: &Build) -> String {
    match (&build.stage.proof, build.proof_runs()) {
        (Some(proof), [Some(before), _]) if !before.passed => {
            format!("{} failed before, and passes", code(proof))
        }
        (Some(proof), _) => format!("{} passes, and did before", code(proof)),
        (None, _) => format!("None: {}", words(build.stage.no_proof.as_deref().unwrap_or_default())),
    }
}

fn row(
    state: &Lifecycle,
    verification: &Verification,
    builds: &[&Build],
    requirement: &Requirement,
) -> String {
    let covering = || builds.iter().filter(|build| build.requirements.contains(requirement));
    let cells = [
        format!("{}: {}", words(&requirement.id), words(&requirement.text)),
        join(covering().map(|build| verification.number_of(build)), ", "),
        join(covering().map(|build| commit_of(build)), ", "),
        join(covering().map(|build| proof_of(build)), "; "),
        verification.verdict_on(state, requirement).map(|verdict| verdict.to_string()).unwrap_or_default(),
    ];
    // A bar ends a cell even within a code span. The table takes one backslash off each bar before the cell is read.
    format!("| {} |", join(cells.map(|cell| cell.replace('|', "\\|")), " | "))
}

/// All that the user accepted in place of evidence.
pub fn exceptions(state: &Lifecycle, verification: &Verification) -> Vec<String> {
    let waivers = verification.waivers(state).into_iter().map(|waiver| {
        let defect =
            state.defects().find(|it| waiver.requirement.is_none() && it.id.as_ref() == Some(&waiver.of));
        let what = defect.map(|defect| format!(" ({})", words(&defect.summary))).unwrap_or_default();
        format!("{}{what} is waived: {}", words(&waiver.of), words(&waiver.reason))
    });
    let builds = verification.builds(state);
    let allowances = builds
        .iter()
        .flat_map(|build| build.allowances.iter().map(|it| (verification.number_of(build), it)))
        .map(|(stage, it)| {
            let quoted =
                |item: &String| if it.failure.gate == Gate::Review { words(item) } else { code(item) };
            let items =
                Some(join(it.failure.items.iter().map(quoted), ", ")).filter(|items| !items.is_empty());
            let items = items.map(|items| format!(" ({items})")).unwrap_or_default();
            let reason = it.reason.as_ref().map(|reason| format!(": {}", words(reason))).unwrap_or_default();
            format!("Stage {stage} was allowed past `{}`{items}{reason}", it.failure.gate)
        });
    let changed_tests = builds.iter().filter_map(|build| {
        Some(format!(
            "Stage {} may change tests that existed: {}",
            verification.number_of(build),
            words(build.stage.changes_tests.as_ref()?)
        ))
    });
    let by_hooks = builds.iter().filter_map(|build| {
        let files = build.changes.as_ref().map_or(&[][..], |changes| &changes.files);
        let unplanned = join(
            build.hook_paths.iter().filter(|path| !build.stage.plans(path, files)).map(|path| code(path)),
            ", ",
        );
        (!unplanned.is_empty()).then(|| {
            format!(
                "A hook changed files outside the plan of stage {}: {unplanned}",
                verification.number_of(build)
            )
        })
    });
    let of_others = verification.commits_of_others(state).into_iter().map(|commit| {
        format!("{} was made outside okstra, so only final verification has judged it.", linked(commit))
    });
    let runs = builds.iter().flat_map(|build| &build.runs).chain(&verification.runs);
    let unconfined = runs
        .into_iter()
        .any(|run| run.result.protection == "none")
        .then(|| "Commands ran without a sandbox.".into());
    let unchecked = verification
        .begun
        .target
        .checks
        .checks
        .is_empty()
        .then(|| "No check ran the project's own tests.".into());
    waivers
        .chain(allowances)
        .chain(changed_tests)
        .chain(by_hooks)
        .chain(of_others)
        .chain(unchecked)
        .chain(unconfined)
        .collect()
}

pub fn way_back(state: &Lifecycle, verification: &Verification) -> Vec<String> {
    let rollback = state.current_plan().and_then(|planned| planned.plan.map.rollback.as_deref()).map(words);
    let reverts = verification.revertible.iter().flat_map(|clean| {
        verification.begun.target.stages.iter().map(|stage| {
            let how = if clean.contains(&stage.commit) {
                "reverts cleanly"
            } else {
                "does not revert cleanly by itself"
            };
            format!("Stage {} ({}) {how}.", stage.id, linked(&stage.commit))
        })
    });
    rollback.into_iter().chain(reverts).collect()
}

pub fn body(state: &Lifecycle, verification: &Verification) -> String {
    let (target, builds, mut page) =
        (&verification.begun.target, verification.builds(state), Document::default());
    let pin = state.pin().map(|pin| {
        format!(
            " The requirements are those of {} of the discussion {}.",
            words(&pin.revision_id),
            words(pin.task.name().as_str())
        )
    });
    page.paragraph(format!(
        "okstra verified {} in a fresh checkout, with reviews by {}.{}",
        linked(&target.head.commit),
        words(&join(verification.reviews.iter().map(|review| &review.reviewer), ", ")),
        pin.unwrap_or_default()
    ));
    page.list(
        "Stages",
        builds.iter().map(|it| {
            format!("{}: {} ({})", verification.number_of(it), words(&it.stage.title), commit_of(it))
        }),
    );
    page.list("Fixes", state.fix_cycles.iter().map(|cycle| words(&shorten(&cycle.about, 500))));
    // These come before the table, which is the part that may be cut.
    page.list("Waivers and exceptions", exceptions(state, verification));
    page.list(
        "Checks that pass",
        target.checks.checks.iter().chain(&target.checks.lints).map(|command| code(command)),
    );
    page.list("The way back", way_back(state, verification));
    let mut table =
        "## Requirements\n\n| Requirement | Stage | Commit | Proof | Verdict |\n|---|---|---|---|---|"
            .to_string();
    for (shown, requirement) in target.requirements.iter().enumerate() {
        let row = row(state, verification, &builds, requirement);
        if page.0.len() + table.len() + row.len() > BODY_CHARACTERS {
            table += &format!("\n\n{} more are in the task's report.", target.requirements.len() - shown);
            break;
        }
        table += &format!("\n{row}");
    }
    page.paragraph(table);
    page.0
}
