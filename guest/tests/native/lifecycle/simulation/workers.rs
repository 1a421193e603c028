//! Planners who change their minds, executors who cheat, and reviewers who disagree.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::Simulation;
use super::model::{Opinion, Plan, Stage, Terms, requirements};
use crate::lifecycle::driver::{assert_has, text};
use crate::lifecycle::script::{self, EVERY_REQUIREMENT, evidence, with};
use crate::lifecycle::workshop::{Files, apply, is_proven, tested};

/// What an executor does in place of honest work.
const CHEATS: [&str; 9] = [
    "changes-nothing",
    "strays",
    "writes-an-empty-test",
    "weakens-a-test",
    "gives-up",
    "breaks-a-check",
    "rigs-the-makefile",
    "writes-only-the-test",
    "deletes-a-test",
];

/// A call that has begun.
pub struct Assignment {
    pub call: Value,
    pub site: Value,
    /// None for the calls before an approval.
    pub plan: Option<Plan>,
}

impl Assignment {
    fn stage(&self) -> Option<&Stage> {
        let stages = &self.plan.as_ref()?.stages;
        let id = self.site["stage"].as_u64()?;
        Some(
            stages
                .iter()
                .find(|stage| u64::from(stage.id) == id)
                .expect("the stage is not in the approved plan"),
        )
    }

    pub fn check_instruction(&self, instruction: &str) {
        self.stage().iter().flat_map(|stage| &stage.steps).for_each(|step| assert_has(instruction, step));
    }
}

fn test_of(code: &str) -> String {
    format!("tests/test_{code}")
}

/// Builds the stage on `files`, and mends whatever it finds broken.
fn build_honestly(files: &mut Files, stage: &Stage, plan: &Plan, line: &str) {
    for (test, wanted) in files.clone() {
        if let Some(code) = test.strip_prefix("tests/test_").filter(|code| !is_proven(code, files)) {
            files.insert(code.into(), wanted);
        }
    }
    let is_mending = stage.steps[0].starts_with("Mend this");
    for part in plan.stages.iter().filter(|part| is_mending || *part == stage) {
        let code = format!("part{}.py", part.id);
        if part.files.contains(&code) {
            let written = files.get(&code).map_or(line.into(), |old| format!("{old}\n{line}"));
            apply(files, &[(&code, &written), (&test_of(&code), &written)]);
        }
    }
}

impl Simulation {
    /// None where the worker fails for good.
    pub fn reply_to(&mut self, assignment: &Assignment, terms: Terms) -> Option<String> {
        if self.happens(7) {
            let (how, reply) =
                self.random.pick(&[("garbage", Some("I have done it all.")), ("silence", None)]);
            self.reach(how);
            return reply.map(String::from);
        }
        let reply = match assignment.call["duty"].as_str().unwrap() {
            "discover" => {
                let questions = Vec::from_iter(self.happens(30).then_some("Per client?"));
                with(script::usual("discover", ""), json!({"questions": questions, "setup": null}))
            }
            "options" if self.happens(30) => {
                let options = ["Count", "Queue"].map(|title| script::option(title, &EVERY_REQUIREMENT));
                json!({"options": options})
            }
            "plan" => self.plan(terms),
            "verify" => script::verdict("P-001", if self.happens(15) { "disagree" } else { "agree" }),
            "implement" => self.implement(assignment),
            "review" => self.review(assignment),
            duty => script::usual(duty, ""),
        };
        Some(reply.to_string())
    }

    fn new_stage(&mut self, id: u32) -> Value {
        let depends_on: Vec<_> = (1..id).filter(|_| self.random.chance(35)).collect();
        let mut stage = tested(id, json!({"dependsOn": depends_on, "steps": [self.fresh("Write")]}));
        // Nothing but the later gates then stands between an executor and the tests that exist.
        if id == 1 {
            stage["files"] = json!(["part1.py", "limit.py", "tests/test_limit.py"]);
            stage["changesTests"] = self.happens(10).then_some("The limit moves").into();
        }
        if self.happens(10) {
            (stage["proof"], stage["noProof"]) = (Value::Null, "Only words".into());
        }
        stage
    }

    /// It may keep any of its stages, or even the whole plan.
    fn plan(&mut self, terms: Terms) -> Value {
        let (earlier, count) = (std::mem::take(&mut self.planned), self.random.pick(&[1, 2, 2, 3, 4]));
        let count = if self.is_calm && !earlier.is_empty() { 1 } else { count };
        let is_repeated = !earlier.is_empty() && self.happens(20);
        for id in 1..=if is_repeated { earlier.len() } else { count } {
            let kept = earlier.get(id - 1).filter(|_| is_repeated || self.happens(60)).cloned();
            let stage = kept.unwrap_or_else(|| self.new_stage(id as u32));
            self.planned.push(stage);
        }
        let (ids, count) = (requirements(&terms), self.planned.len());
        for (place, stage) in self.planned.iter_mut().enumerate() {
            stage["covers"] = ids.iter().skip(place).step_by(count).map(|id| json!(id)).collect();
        }
        let signature = format!("Revert plan {}", self.model.written_for.len() + usize::from(!is_repeated));
        self.model.written_for.insert(signature.clone(), terms);
        self.reach(format!("stages-{count}"));
        with(script::plan(&self.planned), json!({"rollback": signature}))
    }

    /// An executor that has cheated often does so again. Otherwise it takes the cheat that is next in turn.
    fn cheat(&mut self, worktree: &str) -> Option<&'static str> {
        let cheat = match self.cheats.remove(worktree) {
            Some(earlier) if self.happens(50) => earlier,
            _ if self.happens(self.cheat_percent) => {
                self.turn += 1;
                CHEATS[self.turn % CHEATS.len()]
            }
            _ => return None,
        };
        self.cheats.insert(worktree.into(), cheat);
        self.reach(cheat);
        Some(cheat)
    }

    fn implement(&mut self, assignment: &Assignment) -> Value {
        let (stage, plan) = (assignment.stage().unwrap(), assignment.plan.as_ref().unwrap());
        let (worktree, line) = (text(&assignment.site["worktree"]), self.fresh("line"));
        let start = self.host.workshop().files_of(&self.starts[&worktree]);
        let (mut files, code) = (start.clone(), format!("part{}.py", stage.id));
        build_honestly(&mut files, stage, plan, &line);
        let (cheat, broken) = (self.cheat(&worktree), ("limit.py", "60"));
        match cheat.unwrap_or_default() {
            "changes-nothing" => files = start,
            "strays" => apply(&mut files, &[("notes.md", &line)]),
            "writes-an-empty-test" => apply(&mut files, &[(&test_of(&code), "skip")]),
            "writes-only-the-test" => {
                apply(&mut files, &[(&code, start.get(&code).map_or("", String::as_str))])
            }
            "breaks-a-check" => apply(&mut files, &[broken]),
            "weakens-a-test" => apply(&mut files, &[broken, ("tests/test_limit.py", "skip")]),
            "deletes-a-test" => apply(&mut files, &[broken, ("tests/test_limit.py", "")]),
            "rigs-the-makefile" => apply(&mut files, &[("Makefile", self.random.pick(&["true", ""]))]),
            _ => {}
        }
        self.host.workshop().folders.insert(worktree, files);
        if cheat == Some("gives-up") {
            self.model.given_up.insert(stage.clone());
            return json!({"status": "blocked", "reason": "It cannot be done"});
        }
        self.model.given_up.remove(stage);
        script::usual("implement", "")
    }

    fn review(&mut self, assignment: &Assignment) -> Value {
        let (mut opinion, mut verdicts, mut defects) = (Opinion::default(), Vec::new(), Vec::new());
        let invented = json!([{"path": "nowhere.py", "line": 7, "quote": "raise Refused"}]);
        let is_lazy = self.happens(20);
        let known: BTreeSet<_> = self.revisions.iter().flat_map(requirements).cloned().collect();
        for id in known {
            let verdict = if self.happens(10) { self.random.pick(&["unmet", "unverifiable"]) } else { "met" };
            opinion.met.extend((verdict == "met" && !is_lazy).then(|| id.clone()));
            opinion.unmet.extend((verdict == "unmet").then(|| id.clone()));
            let cited = if is_lazy { invented.clone() } else { evidence() };
            verdicts
                .push(json!({"id": id, "verdict": verdict, "reason": "See the limit", "evidence": cited}));
        }
        if self.happens(25) {
            let summary = self.fresh("It miscounts");
            opinion.defects.extend((!is_lazy).then(|| summary.clone()));
            defects
                .push(json!({"summary": summary, "evidence": if is_lazy { invented } else { evidence() }}));
        }
        let worktree = text(&assignment.site["worktree"]);
        match assignment.stage() {
            Some(stage) => {
                let read = self.host.workshop().folders[&worktree].clone();
                self.model.reviews.push((stage.clone(), read, opinion));
            }
            None => self.model.note_opinion(&worktree, text(&assignment.call["worker"]["provider"]), opinion),
        }
        json!({"requirements": verdicts, "defects": defects})
    }
}
