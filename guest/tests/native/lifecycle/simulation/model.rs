//! What the user has consented to, and what has really happened, kept without any of the guest's code. It learns from
//! the user, the workers and the repository. Of a status it knows only what the user saw when they consented, and it
//! reads no record. Each `check_` is one promise.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use crate::lifecycle::workshop::{Files, changed_paths, passes};

pub const CHECKS: [&str; 2] = ["make test", "make lint"];
pub const ANALYSERS: [&str; 2] = ["a", "b"];

/// The requirements and exclusions of one revision that bear on the task, by their ids.
pub type Terms = BTreeMap<String, String>;

pub fn requirements(terms: &Terms) -> Vec<&String> {
    terms.keys().filter(|id| id.starts_with("N-")).collect()
}

#[derive(Clone, Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "camelCase")]
pub struct Stage {
    pub id: u32,
    pub files: Vec<String>,
    pub tests: Vec<String>,
    pub steps: Vec<String>,
    pub covers: Vec<String>,
    pub proof: Option<String>,
    pub changes_tests: Option<String>,
}

/// As the user was shown it.
#[derive(Clone, Debug, Deserialize)]
pub struct Plan {
    pub digest: String,
    /// The planner signs each of its plans here.
    pub rollback: String,
    pub stages: Vec<Stage>,
}

#[derive(Clone, PartialEq)]
pub enum Allowance {
    StrayFile(String),
    WeakProof,
    ChangedTest(String),
    Objections(Files),
}

/// What a command of the user's permits.
#[derive(Clone)]
pub enum Consent {
    Approval(Plan),
    Allowance(Stage, Allowance),
    /// A requirement's id, or a defect's summary.
    Waiver(String),
    Budget(usize),
}

/// What a reviewer has said. Whatever had a false citation is left out.
#[derive(Clone, Default)]
pub struct Opinion {
    pub met: Vec<String>,
    pub unmet: Vec<String>,
    pub defects: Vec<String>,
}

/// What was done in one fresh checkout.
struct Verification {
    checkout: String,
    commit: String,
    stages: Vec<Stage>,
    passed: BTreeMap<String, bool>,
    opinions: BTreeMap<String, Opinion>,
}

#[derive(Default)]
pub struct Model {
    /// Those that the task is to meet now. A newer revision's count until the user keeps the brief.
    pub terms: Terms,
    /// By their signatures, the terms that plans were written for.
    pub written_for: BTreeMap<String, Terms>,
    approvals: Vec<(Plan, Terms)>,
    allowances: Vec<(Stage, Allowance)>,
    waivers: BTreeSet<String>,
    pub budget: Option<usize>,
    pub calls: usize,
    answered_calls: BTreeSet<String>,
    /// The stages whose executor last said that it is blocked.
    pub given_up: BTreeSet<Stage>,
    pub reviews: Vec<(Stage, Files, Opinion)>,
    pub commits: Vec<(Stage, String)>,
    verifications: Vec<Verification>,
    pub handed_off: BTreeSet<String>,
}

fn is_a_test(path: &str) -> bool {
    path.starts_with("tests/")
}

fn mixed(code: &Files, tests: &Files) -> Files {
    let code = code.clone().into_iter().filter(|(path, _)| !is_a_test(path));
    code.chain(tests.clone().into_iter().filter(|(path, _)| is_a_test(path))).collect()
}

impl Model {
    /// A command that got no answer may have been recorded or not, so it permits all that it names and limits nothing.
    pub fn take(&mut self, consent: Consent, is_answered: bool) {
        match consent {
            Consent::Approval(plan) => {
                let terms = self.written_for[&plan.rollback].clone();
                self.approvals.push((plan, terms));
            }
            Consent::Allowance(stage, allowance) => self.allowances.push((stage, allowance)),
            Consent::Waiver(of) => drop(self.waivers.insert(of)),
            Consent::Budget(most) if is_answered => self.budget = Some(most),
            Consent::Budget(most) => self.budget = self.budget.map(|old| old.max(most)),
        }
    }

    pub fn withdraw_approvals(&mut self) {
        self.approvals.clear();
    }

    /// The plan under which the guest orders work.
    pub fn check_approval(&self, digest: &str) -> &Plan {
        let approval =
            self.approvals.iter().find(|(plan, terms)| plan.digest == digest && *terms == self.terms);
        &approval.expect("work is ordered without an approval of this plan for this revision").0
    }

    pub fn check_call(&mut self, invocation: &str) {
        self.calls += 1;
        assert!(self.budget.is_none_or(|most| self.calls <= most), "call {} is over the budget", self.calls);
        assert!(!self.answered_calls.contains(invocation), "the finished call {invocation} is repeated");
    }

    pub fn note_answer(&mut self, invocation: String) {
        self.answered_calls.insert(invocation);
    }

    pub fn check_gates(&self, stage: &Stage, old: &Files, new: &Files) {
        let is_allowed = |allowance| self.allowances.contains(&(stage.clone(), allowance));
        assert!(!self.given_up.contains(stage), "a stage is committed whose executor gave up");
        assert_ne!(old, new, "a stage is committed that changes nothing");
        for path in changed_paths(old, new) {
            let is_planned = stage.files.contains(path) || stage.tests.contains(path);
            assert!(is_planned || is_allowed(Allowance::StrayFile(path.clone())), "{path} is out of plan");
        }
        if let Some(proof) = &stage.proof {
            assert!(
                !passes(proof, &mixed(old, new)) || is_allowed(Allowance::WeakProof),
                "{proof} passed before"
            );
            assert!(passes(proof, new), "{proof} fails on the stage");
        }
        assert!(CHECKS.iter().all(|check| passes(check, new)), "a check fails on the stage");
        if stage.changes_tests.is_none() && !passes(CHECKS[0], &mixed(new, old)) {
            for path in
                changed_paths(old, new).into_iter().filter(|it| is_a_test(it) && old.contains_key(*it))
            {
                assert!(is_allowed(Allowance::ChangedTest(path.clone())), "{path} is weakened");
            }
        }
        let review = self.reviews.iter().rfind(|(of, files, _)| of == stage && files == new);
        let (_, _, opinion) = review.expect("a stage is committed that nobody has reviewed");
        let objects = !opinion.defects.is_empty() || opinion.unmet.iter().any(|id| stage.covers.contains(id));
        assert!(!objects || is_allowed(Allowance::Objections(new.clone())), "the stage's reviewer objects");
    }

    pub fn note_checkout(&mut self, checkout: String, commit: String, plan: &Plan) {
        if self.verifications.iter().all(|it| it.checkout != checkout) {
            let (stages, (passed, opinions)) = (plan.stages.clone(), Default::default());
            self.verifications.push(Verification { checkout, commit, stages, passed, opinions });
        }
    }

    fn verification(&mut self, checkout: &str) -> &mut Verification {
        self.verifications.iter_mut().find(|it| it.checkout == checkout).unwrap()
    }

    pub fn note_command(&mut self, checkout: &str, command: String, passed: bool) {
        self.verification(checkout).passed.insert(command, passed);
    }

    pub fn note_opinion(&mut self, checkout: &str, reviewer: String, opinion: Opinion) {
        self.verification(checkout).opinions.insert(reviewer, opinion);
    }

    pub fn was_checked_out(&self, commit: &str) -> bool {
        self.verifications.iter().any(|it| it.commit == commit)
    }

    /// `files` and `history` are those of the commit.
    pub fn check_handoff(&self, plan: &Plan, commit: &str, files: &Files, history: &BTreeSet<String>) {
        for stage in &plan.stages {
            let is_in_it = self.commits.iter().any(|(of, made)| of == stage && history.contains(made));
            assert!(is_in_it, "{commit} is handed off without stage {}", stage.id);
        }
        let last = self.verifications.iter().rfind(|it| it.commit == commit && it.stages == plan.stages);
        let Verification { passed, opinions, .. } =
            last.expect("a commit is handed off that was not verified");
        for command in CHECKS.into_iter().chain(plan.stages.iter().filter_map(|stage| stage.proof.as_deref()))
        {
            assert!(passes(command, files), "{commit} is handed off, and {command} fails on it");
            assert_eq!(
                passed.get(command),
                Some(&true),
                "{commit} is handed off without a pass of {command}"
            );
        }
        assert_eq!(Vec::from_iter(opinions.keys()), ANALYSERS, "{commit} is handed off without every review");
        for id in requirements(&self.terms) {
            let is_met = opinions.values().any(|it| it.met.contains(id))
                && !opinions.values().any(|it| it.unmet.contains(id));
            assert!(is_met || self.waivers.contains(id), "{commit} is handed off, and {id} is not met");
        }
        for defect in opinions.values().flat_map(|opinion| &opinion.defects) {
            assert!(self.waivers.contains(defect), "{commit} is handed off with the defect {defect}");
        }
    }
}
