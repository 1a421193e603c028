//! Random histories of a task, with cheating executors, flaky reviewers, a meddling user, new revisions and crashes. In each:
//!
//! - nothing is built without an approval of that plan for that revision;
//! - nothing is handed off but a verified commit, whose stages have really met their gates;
//! - the calls stay within the budget, and no finished one is repeated;
//! - the ways on that a stop names are open, and once everybody is honest they lead to the hand-off. `user.rs` lists
//!   those that are not tried.

mod host;
mod model;
mod user;
mod workers;

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use self::host::{KILLED, Lane};
use self::model::{ANALYSERS, Model, Terms};
use self::user::{Decision, ways_on};
use super::driver::{Driver, text};
use crate::simulation::seeds::{self, Random};

/// The histories that CI runs reach each of these.
const GOALS: &str = "stop-checks stop-answer stop-selection stop-approval stop-recovery stop-impact-review stop-budget \
    stop-stage stop-merge stop-rejected stop-handoff \
    changes-nothing strays writes-an-empty-test writes-only-the-test weakens-a-test deletes-a-test breaks-a-check \
    rigs-the-makefile gives-up garbage silence \
    gate-executor gate-no-change gate-out-of-plan gate-proof-before gate-proof-after gate-checks gate-old-tests \
    gate-review gate-commit \
    approve reject replan retry allow waive adopt keep stale-command branch-moved \
    stages-1 stages-4 side-by-side conflict crash failed-step";

/// A few that reach all of them. Each history prints what it has reached, from which to choose others.
const SEEDS: [u64; 6] = [6, 16, 26, 100, 107, 117];
const SPARE_SEEDS: u64 = 100;

/// So many steps, and so many stops, take honest parties from any state to the hand-off.
const TAIL_STEPS: usize = 1000;
const TAIL_STOPS: usize = 20;

#[derive(Default)]
struct Tally {
    histories: usize,
    /// Calls of the guest's exports.
    steps: usize,
    faults: usize,
    longest_tail: usize,
}

/// What has happened in a history, which is printed where that fails.
#[derive(Default)]
struct Story(Vec<String>);

impl Drop for Story {
    fn drop(&mut self) {
        if std::thread::panicking() {
            println!("{}", self.0.join("\n"));
        }
    }
}

struct Simulation {
    random: Random,
    model: Model,
    /// The disk, the machine and the repository.
    host: Driver,
    lanes: Vec<Lane>,
    /// The commit that each stage's worktree was made from.
    starts: BTreeMap<String, Value>,
    revisions: Vec<Terms>,
    /// The stages of the planner's last reply.
    planned: Vec<Value>,
    /// What the executor last did in each worktree, and whose turn it is among the cheats.
    cheats: BTreeMap<String, &'static str>,
    turn: usize,
    decisions: Vec<Decision>,
    fault_percent: usize,
    cheat_percent: usize,
    /// Meanwhile nothing fails, and nobody cheats or meddles.
    is_calm: bool,
    texts: usize,
    reached: BTreeSet<String>,
    story: Story,
    tally: Tally,
}

fn kind_of_stop(status: &Value) -> String {
    let is_blocked = |row: &Value| row["state"] == "blocked" && row["gate"].is_string();
    match status["waitsFor"].as_str() {
        Some("decision") if status["stages"].as_array().unwrap().iter().any(is_blocked) => "stage",
        Some("decision") if status["failedMerge"].is_object() => "merge",
        Some("decision") => "rejected",
        Some(wait) => wait,
        None if status["handoff"].is_object() => "finished",
        None => panic!("the task has stopped, and waits for nothing: {status}"),
    }
    .into()
}

impl Simulation {
    fn new(seed: u64, host: Driver, tally: Tally) -> Self {
        let terms = [("N-0001", "Allow 100 requests"), ("N-0003", "Keep the logs")];
        let (mut model, mut random) = (Model::default(), Random(seed));
        model.terms = terms.map(|(id, text)| (id.into(), text.into())).into();
        Self {
            fault_percent: random.pick(&[0, 2, 5]),
            cheat_percent: random.pick(&[20, 50, 90]),
            revisions: vec![model.terms.clone()],
            turn: seed as usize * 3,
            random,
            model,
            host,
            tally,
            lanes: Vec::new(),
            starts: BTreeMap::new(),
            planned: Vec::new(),
            cheats: BTreeMap::new(),
            decisions: Vec::new(),
            is_calm: false,
            texts: 0,
            reached: BTreeSet::new(),
            story: Story::default(),
        }
    }

    /// Whether a mishap happens that has this chance.
    fn happens(&mut self, percent: usize) -> bool {
        !self.is_calm && self.random.chance(percent)
    }

    fn reach(&mut self, goal: impl Into<String>) {
        self.reached.insert(goal.into());
    }

    /// A text that nobody has written before.
    fn fresh(&mut self, words: &str) -> String {
        self.texts += 1;
        format!("{words} ({})", self.texts)
    }

    fn go_on_with(&mut self, way: String, status: &Value) {
        if let Err(code) = self.take(way, status) {
            assert_eq!(code, KILLED, "the way on that the stop names is refused");
        }
    }

    fn storm(&mut self) {
        let (steps, meddling) = (80 + self.random.below(120), self.random.pick(&[1, 2, 5]));
        // Some histories are spared at first, or few would have their trouble in merging and verifying.
        let begins_late = self.random.chance(40);
        for _ in 0..steps {
            self.is_calm = begins_late && !self.reached.contains("verifying");
            if self.happens(meddling) {
                self.meddle();
            }
            let Some(status) = self.step() else { continue };
            let (kind, ways) = (kind_of_stop(&status), ways_on(&status));
            self.reach(format!("stop-{kind}"));
            if kind == "finished" {
                self.meddle();
            } else if !self.dawdle(&status) {
                let (one, other) = (self.random.below(ways.len()), self.random.below(ways.len()));
                let goes_back = ways[one].contains("WHAT TO");
                self.go_on_with(ways[if goes_back { other } else { one }].clone(), &status);
            }
        }
    }

    /// The user takes the first way on, and the next where one has twice led back to the same stop.
    fn calm(&mut self) {
        self.story.0.push("From here on everybody is honest".into());
        self.is_calm = true;
        let mut stops = Vec::new();
        for step in 0..TAIL_STEPS {
            let Some(status) = self.step() else { continue };
            if kind_of_stop(&status) == "finished" {
                let commit = text(&status["handoff"]["commit"]);
                assert!(self.model.handed_off.contains(&commit), "the task has ended without a hand-off");
                self.check_handoff(&commit);
                return self.tally.longest_tail = self.tally.longest_tail.max(step);
            }
            assert!(stops.len() < TAIL_STOPS, "the ways on lead in a circle: {status}");
            self.reach(format!("stop-{}", kind_of_stop(&status)));
            let ways = ways_on(&status);
            let visits = stops.iter().filter(|earlier| **earlier == ways).count();
            self.go_on_with(ways[visits / 2 % ways.len()].clone(), &status);
            stops.push(ways);
        }
        panic!("the task never reaches its hand-off");
    }
}

#[test]
fn random_lifecycles_keep_every_promise() {
    let (started, mut tally) = (Driver::pinned(&ANALYSERS).with_workshop(), Tally::default());
    seeds::run(&SEEDS, SPARE_SEEDS, GOALS, |seed| {
        let mut simulation = Simulation::new(seed, started.fork(), std::mem::take(&mut tally));
        simulation.storm();
        simulation.calm();
        assert_eq!(simulation.host.problems(), [""; 0]);
        tally = Tally { histories: simulation.tally.histories + 1, ..simulation.tally };
        simulation.reached
    });
    let Tally { histories, steps, faults, longest_tail } = tally;
    println!(
        "{histories} histories made {steps} calls and met {faults} faults. The longest tail had {longest_tail} steps."
    );
}
