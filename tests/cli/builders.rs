//! A project with tests of its own, and scripted executors and reviewers that build `limits-api` in it.
//!
//! The worker `a` plans and executes, and `a`, `b` and `c` review. Unless a test says otherwise, the executor is honest
//! and every reviewer finds each requirement met.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::planners::{IDS, plan};
use crate::support::{Shop, finding, prints};

/// The project's check. It runs each `tests/*.sh`.
pub const RUN_TESTS: &str = "sh run-tests.sh";
/// The one test that the project has at first.
pub const OLD_TEST: &str = "tests/test_limit.sh";
const RUNNER: &str =
    "for test in tests/*.sh; do\n  sh \"$test\" || { echo \"$test has failed\"; exit 1; }\ndone\n";
const WORKERS: [&str; 3] = ["a", "b", "c"];
const EXECUTOR: &str = "a";

/// A stage that adds `src/part_ID.py`, and `tests/test_ID.sh` as its proof. It covers every requirement.
pub fn part(id: u32, depends_on: &[u32]) -> Value {
    json!({
        "id": id,
        "title": format!("Add part {id}"),
        "dependsOn": depends_on,
        "files": [format!("src/part_{id}.py")],
        "tests": [format!("tests/test_{id}.sh")],
        "steps": [format!("Write part {id} and its test")],
        "covers": IDS,
        "proof": format!("sh tests/test_{id}.sh"),
    })
}

/// The shell commands that build a [`part`] as it is planned.
pub fn honest_work() -> String {
    "echo \"PART = 'built'\" > src/part_$OKSTRA_STAGE.py\n\
     echo \"grep -q built src/part_$OKSTRA_STAGE.py\" > tests/test_$OKSTRA_STAGE.sh"
        .into()
}

/// [`honest_work`], and then one more command.
pub fn honest_work_and(command: &str) -> String {
    format!("{}\n{command}", honest_work())
}

/// The shell commands of an executor that stops and says why.
pub fn gives_up(reason: &str) -> String {
    format!("{}; exit", prints(&json!({"status": "blocked", "summary": "Nothing yet", "reason": reason})))
}

/// A true citation, as long as the first line of `src/limit.py` stays.
fn evidence() -> Value {
    finding("", "LIMIT = 100")["evidence"].take()
}

/// A review without an objection.
pub fn all_met() -> Value {
    let met = |id| json!({"id": id, "verdict": "met", "reason": "The code does so", "evidence": evidence()});
    json!({"requirements": IDS.map(met)})
}

/// A review that finds one requirement unmet. `limits-api` has N-0001 and N-0003.
pub fn unmet(id: &str, reason: &str) -> Value {
    let mut review = all_met();
    let place = IDS.iter().position(|known| *known == id).unwrap();
    review["requirements"][place] = json!({"id": id, "verdict": "unmet", "reason": reason});
    review
}

/// A review that finds each requirement met, and one grounded defect in `src/limit.py`.
pub fn with_defect(summary: &str) -> Value {
    let mut review = all_met();
    review["defects"] = json!([{"summary": summary, "evidence": evidence()}]);
    review
}

/// The row of one stage in a task's status.
#[track_caller]
pub fn stage_row(status: &Value, id: u32) -> &Value {
    let row = status["stages"].as_array().and_then(|rows| rows.iter().find(|row| row["id"] == id));
    row.unwrap_or_else(|| panic!("there is no stage {id} in {status}"))
}

/// Keeps the instruction of each round, and runs the script that a test has set for that round, or else `usual`.
fn by_round(usual: &str) -> String {
    format!(
        "name=\"$dir/$OKSTRA_WORKER_DUTY-${{OKSTRA_STAGE:-all}}\"; round=1\n\
         while [ -e \"$name-$round.instruction\" ]; do round=$((round + 1)); done\n\
         cat \"$dir/$OKSTRA_WORKER_DUTY\" > \"$name-$round.instruction\"\n\
         if [ -e \"$name-$round.sh\" ]; then . \"$name-$round.sh\"\n\
         elif [ -e \"$name.sh\" ]; then . \"$name.sh\"\n\
         else {usual}\nfi"
    )
}

/// What the files of a duty's rounds begin with. Final verification has no stage.
fn series(duty: &str, stage: Option<u32>) -> String {
    format!("{duty}-{}", stage.map_or("all".into(), |id| id.to_string()))
}

impl Shop {
    /// The project's tests are committed, and the planner will give these stages. No task has begun.
    pub fn ready_to_build(stages: &[Value]) -> Self {
        let shop = Self::ready_to_run();
        shop.write("run-tests.sh", RUNNER);
        shop.write(OLD_TEST, "grep -q 'requests <= LIMIT' src/limit.py\n");
        shop.commit_the_source();
        shop.will_plan(stages);
        shop
    }

    /// The plan of these stages is approved, so the next `run limits-api` builds it.
    pub fn approved(stages: &[Value]) -> Self {
        let shop = Self::ready_to_build(stages);
        shop.plan_and_approve("");
        shop
    }

    /// These stages are built and accepted, and the task waits for its hand-off.
    pub fn accepted(stages: &[Value]) -> Self {
        let shop = Self::approved(stages);
        let status = shop.ok("run limits-api");
        assert_eq!(
            (&status["waitsFor"], &status["verdict"]),
            (&json!("handoff"), &json!("accepted")),
            "{status}"
        );
        shop
    }

    /// Commits all but the store.
    pub fn commit_the_source(&self) {
        self.git("add -A -- . :!.okstra");
        self.git("commit -q -m work");
    }

    /// Starts `limits-api` with [`RUN_TESTS`] and these further flags of `run`, and approves its plan.
    #[track_caller]
    pub fn plan_and_approve(&self, flags: &str) {
        let status = self.ok(&format!("run limits-api --check '{RUN_TESTS}' {flags}"));
        assert_eq!(status["waitsFor"], "approval", "{status}");
        self.ok("plan approve limits-api");
    }

    /// Every later plan has these stages. The scripts of executors and reviewers stay as they are.
    pub fn will_plan(&self, stages: &[Value]) {
        WORKERS.into_iter().for_each(|name| self.builder(name, &[("plan", prints(&plan(stages)))]));
    }

    /// A [`planner`](Self::planner) that also executes and reviews. `others` take a duty over.
    pub fn builder(&self, name: &str, others: &[(&str, String)]) {
        let done = prints(&json!({"status": "done", "summary": "All of it is built and tested"}));
        let own = [
            ("implement", format!("{}\n{done}", by_round(&honest_work()))),
            ("review", by_round(&prints(&all_met()))),
        ];
        self.planner(name, &[others, &own[..]].concat());
    }

    /// The executor's shell commands for the next rounds of a stage. The last is repeated. Each runs in the stage's
    /// worktree, may write `$dir`, must print nothing, and is followed by the reply `done`.
    pub fn executes(&self, stage: u32, rounds: &[&str]) {
        self.script(EXECUTOR, &series("implement", Some(stage)), rounds);
    }

    /// Each reviewer's next replies about a stage, or with `None` in final verification and `okstra review`. The last
    /// is repeated.
    pub fn reviews(&self, stage: Option<u32>, replies: &[Value]) {
        WORKERS.into_iter().for_each(|name| self.one_reviews(name, stage, replies));
    }

    pub fn one_reviews(&self, name: &str, stage: Option<u32>, replies: &[Value]) {
        let scripts: Vec<_> = replies.iter().map(prints).collect();
        self.script(name, &series("review", stage), &scripts.iter().map(String::as_str).collect::<Vec<_>>());
    }

    fn script(&self, name: &str, series: &str, rounds: &[&str]) {
        let (folder, next_round) = (self.worker_folder(name), self.instructions(name, series).len() + 1);
        for (round, script) in (next_round..).zip(rounds) {
            fs::write(folder.join(format!("{series}-{round}.sh")), script).unwrap();
        }
        fs::write(folder.join(format!("{series}.sh")), rounds.last().unwrap()).unwrap();
    }

    fn instructions(&self, name: &str, series: &str) -> Vec<String> {
        let file = |round: u32| self.worker_folder(name).join(format!("{series}-{round}.instruction"));
        (1..).map_while(|round| fs::read_to_string(file(round)).ok()).collect()
    }

    /// The executor's instruction in each round of a stage. Under `--jobs`, only their number can be relied on.
    pub fn rounds(&self, stage: u32) -> Vec<String> {
        self.instructions(EXECUTOR, &series("implement", Some(stage)))
    }

    /// The instruction of each review of a stage, or with `None` of a verification, whoever the reviewer was.
    pub fn review_rounds(&self, stage: Option<u32>) -> Vec<String> {
        WORKERS.into_iter().flat_map(|name| self.instructions(name, &series("review", stage))).collect()
    }

    #[track_caller]
    pub fn stage_worktree(&self, stage: u32) -> PathBuf {
        stage_row(&self.ok("task status limits-api"), stage)["worktree"].as_str().unwrap().into()
    }
}
