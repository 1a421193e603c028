//! The host's loops, one call at a time, so that anything can happen between any two: one loop for the task, and one
//! for each stage that is being built.

use std::collections::VecDeque;

use serde_json::{Value, json};

use super::Simulation;
use super::model::{Plan, Terms};
use super::workers::Assignment;
use crate::disk::Step;
use crate::lifecycle::driver::{Driver, text};
use crate::lifecycle::workshop::refusal;
use crate::verbs::Answer;

/// The work that needs no approval. So do the calls that have no worktree of their own.
const BEFORE_AN_APPROVAL: [&str; 2] = ["worktree", "command"];

enum Job {
    Work(Value, Option<Plan>),
    Begin(Assignment),
    /// With the terms as they were when the worker got its instruction.
    Finish(Assignment, Terms),
}

#[derive(Default)]
pub struct Lane {
    /// None for the task's own.
    stage: Option<u32>,
    /// As it was when the jobs were given.
    machine: Value,
    jobs: VecDeque<Job>,
}

/// What a call came to. The error is a refusal's code, or `KILLED`.
pub type Reply = Result<Value, String>;
pub const KILLED: &str = "killed";

impl Simulation {
    /// Now and then the call meets a fault, and its answer is lost.
    pub fn send(&mut self, machine: &Value, command: impl Fn(&mut Driver) -> Answer) -> Reply {
        self.tally.steps += 1;
        let on = |disk| {
            let mut process = Driver::on(disk);
            process.machine = machine.clone();
            process
        };
        if !self.happens(self.fault_percent) {
            return command(&mut on(self.host.disk.clone())).map_err(|refusal| {
                assert!(!["damaged", "unknown-format", "io"].contains(&refusal.code.as_str()), "{refusal:?}");
                refusal.code
            });
        }
        let rehearsal = self.host.disk.restarted();
        let _ = command(&mut on(rehearsal.clone()));
        // Most steps only read, and the others matter more.
        let mut steps: Vec<_> = rehearsal.steps().into_iter().enumerate().collect();
        if steps.iter().any(|(_, step)| *step != Step::Read) && self.random.chance(80) {
            steps.retain(|(_, step)| *step != Step::Read);
        }
        let (number, step) = self.random.pick(&steps);
        let fault = self.random.pick(step.faults());
        self.story.0.push(format!("    {fault:?} at call {number}"));
        let failing = self.host.disk.failing_at(number, fault);
        let _ = command(&mut on(failing.clone()));
        self.host.disk = failing.restarted();
        self.tally.faults += 1;
        self.reach(if failing.is_dead() { "crash" } else { "failed-step" });
        Err(KILLED.into())
    }

    /// The next `run` begins by removing the disposable worktrees.
    pub fn kill_the_host(&mut self) {
        self.lanes.clear();
        let worktrees = self.host.machine.get_mut("furtherWorktrees").and_then(Value::as_array_mut);
        worktrees.into_iter().for_each(|all| all.retain(|worktree| worktree["branch"].is_string()));
    }

    /// Takes one lane a step further. Where that brings the task to a stop, it returns the status there.
    pub fn step(&mut self) -> Option<Value> {
        if self.lanes.is_empty() {
            self.lanes.push(Lane::default());
        }
        let mut lane = self.lanes.remove(self.random.below(self.lanes.len()));
        let done = match lane.jobs.pop_front() {
            Some(job) => self.perform(job, &mut lane),
            None => match self.proceed(&mut lane) {
                Ok(status) if lane.jobs.is_empty() => return self.end(&lane, status),
                other => other,
            },
        };
        match done.as_ref().map_err(String::as_str) {
            Err(KILLED) => self.kill_the_host(),
            // The user has had the task planned again, or has published another revision.
            Err("no-such-stage" | "not-routed") => {}
            Ok(_) | Err("not-owed" | "budget") => self.lanes.push(lane),
            Err(code) => panic!("the host's call is refused with {code}"),
        }
        None
    }

    /// A stage's lane that ends makes the task's own look for the next stages.
    fn end(&mut self, lane: &Lane, status: Value) -> Option<Value> {
        if lane.stage.is_some() && self.lanes.iter().all(|other| other.stage.is_some()) {
            self.lanes.push(Lane::default());
        }
        (lane.stage.is_none() && status["hasWork"] == false).then_some(status)
    }

    fn proceed(&mut self, lane: &mut Lane) -> Reply {
        lane.machine = self.host.machine.clone();
        lane.machine["focus"] = lane.stage.map(|stage| json!({"stage": stage})).into();
        let mut proceeding = self.send(&lane.machine, |host| host.proceed())?;
        let (mut work, status) = (proceeding["work"].take(), proceeding["status"].take());
        work.as_object_mut().map(|work| work.remove("topic"));
        assert!(status["calls"].as_u64().unwrap() >= self.model.calls as u64, "a call was not counted");
        for gate in
            status["stages"].as_array().unwrap().iter().filter_map(|row| row["failure"]["gate"].as_str())
        {
            self.reach(format!("gate-{gate}"));
        }
        let Some(kind) = work["kind"].as_str() else { return Ok(status) };
        self.story.0.push(format!("  {}: {work}", lane.machine["focus"]));
        if kind == "merge" || (kind == "checkout" && work["stage"].is_null()) {
            self.reach("verifying");
        }
        let is_free = BEFORE_AN_APPROVAL.contains(&kind) || (kind == "calls" && work["site"].is_null());
        let plan = (!is_free).then(|| self.model.check_approval(&text(&status["plan"]["digest"])).clone());
        match kind {
            "stages" => self.begin_lanes(&work["stages"]),
            "calls" => lane.jobs.extend(work["calls"].as_array().unwrap().iter().map(|call| {
                Job::Begin(Assignment { call: call.clone(), site: work["site"].clone(), plan: plan.clone() })
            })),
            _ => lane.jobs.push_back(Job::Work(work, plan)),
        }
        Ok(status)
    }

    fn begin_lanes(&mut self, stages: &Value) {
        for stage in stages.as_array().unwrap().iter().map(|id| id.as_u64().map(|id| id as u32)) {
            if self.lanes.iter().all(|lane| lane.stage != stage) {
                self.lanes.push(Lane { stage, ..Lane::default() });
            }
        }
        if self.lanes.len() > 1 {
            self.reach("side-by-side");
        }
    }

    fn perform(&mut self, job: Job, lane: &mut Lane) -> Reply {
        match job {
            Job::Work(work, plan) => self.work(&work, plan, lane),
            Job::Begin(assignment) => {
                let begun = self.send(&lane.machine, |host| host.begin(&assignment.call))?;
                self.model.check_call(&text(&assignment.call["id"]));
                assignment.check_instruction(&text(&begun["instruction"]));
                if assignment.plan.is_some() {
                    // The user may have approved another plan since the call was named, with the same stage.
                    self.model.check_approval(&text(&self.host.status()["plan"]["digest"]));
                }
                lane.jobs.push_back(Job::Finish(assignment, self.model.terms.clone()));
                Ok(begun)
            }
            Job::Finish(assignment, terms) => {
                let reply = self.reply_to(&assignment, terms);
                self.story.0.push(format!("    {}: {reply:?}", assignment.call["id"]));
                let ended = self.send(&lane.machine, |host| host.finish(&assignment.call, reply.clone()))?;
                if ended["status"] == "completed" {
                    self.model.note_answer(text(&assignment.call["id"]));
                }
                Ok(ended)
            }
        }
    }

    fn work(&mut self, work: &Value, plan: Option<Plan>, lane: &Lane) -> Reply {
        let kind = work["kind"].as_str().unwrap();
        // A check may be flaky, and git may refuse.
        self.host.failing = Vec::from_iter(self.happens(10).then_some("make lint"));
        if (kind == "commit" && self.happens(20)) || (kind == "merge" && self.happens(40)) {
            let refusal = refusal(kind == "commit" && self.random.chance(50));
            self.host.workshop().outcomes.push_back(refusal);
        }
        let outcome = match kind {
            "worktree" => {
                self.host.work(work);
                None
            }
            "command" => {
                let passed = self.host.run_on_the_base(&work["command"]);
                return self.send(&lane.machine, |host| host.record_command(&work["command"], passed));
            }
            "complete-amendment" => return self.send(&lane.machine, |host| host.complete_amendment(work)),
            _ => self.host.outcome_of(work),
        };
        if let Some(plan) = &plan {
            self.witness(work, outcome.as_ref().unwrap_or_default(), plan, lane.stage);
        }
        outcome.map_or(Ok(Value::Null), |outcome| {
            self.send(&lane.machine, |host| host.record_work(work, &outcome))
        })
    }

    /// Tells the model what the host has done.
    fn witness(&mut self, work: &Value, outcome: &Value, plan: &Plan, stage: Option<u32>) {
        let in_the_plan = |id| plan.stages.iter().find(|it| it.id == id).expect("the stage is not approved");
        match (work["kind"].as_str().unwrap(), stage.map(in_the_plan)) {
            ("stage-worktree", _) => drop(self.starts.insert(text(&work["worktree"]), work["start"].clone())),
            ("commit", Some(stage)) => {
                let workshop = self.host.workshop();
                let old = workshop.files_of(&work["start"]);
                self.model.check_gates(stage, &old, &workshop.trees[&text(&work["tree"])]);
                let made = outcome["committed"]["commit"].as_str();
                self.model.commits.extend(made.map(|made| (stage.clone(), made.into())));
            }
            ("merge", _) if outcome["conflicts"].is_array() => self.reach("conflict"),
            ("checkout", None) => {
                self.model.note_checkout(text(&work["worktree"]), text(&work["commit"]), plan)
            }
            ("gate", None) => {
                let (checkout, ran) = (text(&work["worktree"]), &outcome["ran"]);
                self.model.note_command(&checkout, text(&ran["command"]), ran["passed"] == true);
            }
            _ => {}
        }
    }
}
