//! The calls of whole lifecycles, with each fault at each of their import calls in turn.
//! Of the calls that have one shape, only the first is tried unless `OKSTRA_EVERY_CALL` is set.

use std::cell::{LazyCell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;

use okstra_discussion::lifecycle::{approval, outcomes};
use serde_json::{Value, json};

use super::driver::*;
use super::script::*;
use super::workshop::{AT_DECISION, AT_HANDOFF, HONEST, refusal, tested};
use crate::disk::{Disk, INJECTED};
use crate::faults::merged;
use crate::faults::sweep::{
    Interruption, Stored, assert_no_record_is_lost, assert_same, interruptions, stored,
};
use crate::world::project;

/// Nothing is done on their word.
const VIEWS: [&str; 5] = ["choose-task", "task-status", "task-report", "show-plan", "list-calls"];

#[derive(Default)]
struct Tally {
    exports: BTreeSet<&'static str>,
    shapes: BTreeSet<String>,
    calls: usize,
    steps: usize,
    faults: usize,
    states: usize,
}

/// The same host, on a copy of these files.
fn restarted(task: &Driver, disk: &Disk) -> Driver {
    let mut host = Driver::on(disk.restarted());
    (host.machine, host.now) = (task.machine.clone(), task.now);
    host
}

/// A host that was killed sends nothing again. It asks what is due.
fn work_after_a_restart(task: &Driver, disk: &Disk) -> Value {
    match restarted(task, disk).proceed() {
        Err(refusal) if matches!(refusal.code.as_str(), "not-started" | "no-repository") => Value::Null,
        proceeding => proceeding.unwrap()["work"].take(),
    }
}

fn logs(disk: &Disk) -> Stored {
    stored(disk).into_iter().filter(|(path, _)| path.ends_with(".jsonl")).collect()
}

/// A link shows them as unknown where they cannot be read, and nothing rests on that.
fn without_the_plans_of_the_link(mut answer: Value) -> Value {
    if let Some(link) = answer.pointer_mut("/status/impact").and_then(Value::as_object_mut) {
        link.retain(|key, _| !matches!(key.as_str(), "hasPlan" | "planRevisionId"));
    }
    answer
}

/// Calls of one shape take the same steps, append the same kinds of record and end at the same stop.
fn shape(export: &str, task: &Driver, clean: &Disk, answer: Option<&Value>) -> String {
    let log = clean.text(&task.log_path());
    let appended = log[task.log().len()..].lines().map(|line| line.parse::<Value>().unwrap());
    let kinds = appended.map(|it| ["kind", "gate", "blocks", "role", "choice"].map(|key| it[key].clone()));
    let stop = answer.map(|answer| &answer["status"]["waitsFor"]);
    format!("{export} {:?} {:?} {stop:?}", clean.steps(), Vec::from_iter(kinds))
}

/// One call, and what comes of it where nothing fails.
struct Undisturbed<'a> {
    task: &'a Driver,
    export: &'static str,
    command: Command<'a>,
    answer: Option<Value>,
    disk: Disk,
}

impl Undisturbed<'_> {
    fn assert_a_resend_mends(&self, after: &Disk, case: &str) {
        let (task, case) = (self.task, &format!("{case}, resent"));
        match ((self.command)(after), &self.answer) {
            // Each send is an attempt of its own, and no attempt may go uncounted.
            (Ok(resent), Some(first)) if self.export == "begin-call" => {
                let attempts = 1 + resent["serial"].as_u64().unwrap() - first["serial"].as_u64().unwrap();
                let counted = restarted(task, after).records("call").len() - task.records("call").len();
                return assert!((attempts..=2).contains(&(counted as u64)), "{case}");
            }
            // This refusal saves what follows from the outcome, as the next `proceed` would.
            (Err(refusal), _) if self.export == "record-work" && refusal.code == "not-owed" => {
                let [after, clean] = [after, &self.disk].map(|disk| restarted(task, disk));
                after.proceed().and(clean.proceed()).unwrap();
                return assert_same(&stored(&after.disk), &stored(&clean.disk), case);
            }
            (Ok(resent), Some(first)) => assert_eq!(resent["permits"], first["permits"], "{case}"),
            (resent, first) => assert_eq!(&resent.ok(), first, "{case}"),
        }
        assert_same(&stored(after), &stored(&self.disk), case);
    }
}

impl Tally {
    fn sweep(&mut self, task: &Driver, export: &'static str, command: Command) {
        let (before, disk) = (task.disk.without_the_unsynced(), task.disk.without_the_unsynced());
        let clean = Undisturbed {
            task,
            export,
            command,
            answer: command(&disk).ok().map(without_the_plans_of_the_link),
            disk,
        };
        let is_a_new_shape = self.shapes.insert(shape(export, task, &clean.disk, clean.answer.as_ref()));
        if !is_a_new_shape && std::env::var_os("OKSTRA_EVERY_CALL").is_none() {
            return;
        }
        self.exports.insert(export);
        (self.calls, self.steps) = (self.calls + 1, self.steps + clean.disk.calls());
        let due = LazyCell::new(|| [&before, &clean.disk].map(|disk| work_after_a_restart(task, disk)));
        let (records, untouched) = (task.log().lines().count(), before.files());
        for Interruption { case, acknowledged, after, is_new } in
            interruptions(&before, clean.disk.steps(), command)
        {
            let case = format!("{export} after {records} records, {case}");
            self.faults += 1;
            // A brief that cannot be read stops the task, and the status gives the reason.
            let names_the_fault = |it: &Value| it.get("status").unwrap_or(it)["impact"]["reason"] == INJECTED;
            match acknowledged.map(without_the_plans_of_the_link) {
                Some(stopped) if names_the_fault(&stopped) => {
                    assert_eq!(stopped["work"], Value::Null, "{case}")
                }
                Some(answer) => {
                    assert_eq!(Some(answer), clean.answer, "{case}");
                    assert_same(&stored(&after), &stored(&clean.disk), &format!("{case}, acknowledged"));
                }
                None => {}
            }
            if !is_new || after.files() == untouched {
                continue;
            }
            self.states += 1;
            assert_no_record_is_lost(&before, &after, &case);
            // So no finished call is owed again, and no work is passed over.
            let work = work_after_a_restart(task, &after);
            assert!(due.contains(&work), "{case}: {work} is due");
            if work != due[0] {
                assert_same(
                    &logs(&after),
                    &logs(&clean.disk),
                    &format!("{case}, after which the task goes on"),
                );
            }
            clean.assert_a_resend_mends(&after, &case);
        }
    }
}

/// Puts a driver's calls under faults, and counts.
#[derive(Default)]
struct Trial(Rc<RefCell<Tally>>);

impl Trial {
    fn of(&self, mut task: Driver) -> Driver {
        let tally = self.0.clone();
        task.observer =
            Some(Rc::new(move |task, export, command| tally.borrow_mut().sweep(task, export, command)));
        task
    }
}

fn from_the_start_to_a_plan(trial: &Trial) {
    let mut task = trial.of(Driver::on(project()).with_git());
    task.reply("discover", with(usual("discover", "a"), json!({"questions": ["Per client?"]})));
    task.failing.push("tox");
    let request = with(roster(&["a"]), json!({"about": "Limit", "checks": ["tox"], "maxCalls": 9}));
    assert_eq!(stop(&task.run(request)), "checks implementation-option-selection blocked");
    task.resolve("allow", None).unwrap();
    task.answer("QU-0001", "Yes").unwrap();
    assert_eq!(stop(&task.go_on()), AT_SELECTION);
    task.select(1).unwrap();
    assert_eq!(stop(&task.fail("plan").go_on()), "recovery implementation-planning blocked");
    task.resolve("retry", None).unwrap();
    assert_eq!(stop(&task.go_on()), AT_APPROVAL);
    task.send("approve-plan", |disk, call, _| approval::approve_latest(disk, call)).unwrap();
    task.reject("Use a queue").unwrap();
    assert_eq!(task.run(json!({"maxCalls": task.calls.len()}))["waitsFor"], "budget");
}

fn from_an_approval_to_the_hand_off(trial: &Trial) {
    let mut task = Driver::before_planning(&["a"]).with_workshop();
    task.reply("plan", plan(&[tested(1, json!({})), tested(2, json!({}))]))
        .run(json!({"checks": ["make test"]}));
    let mut task = trial.of(task);
    task.approve(None).unwrap();

    // The first stage fails three rounds, and is then allowed a file outside its plan.
    task.insists_on(&[HONEST[0], HONEST[1], ("notes.md", "mine")]);
    assert_eq!(stop(&task.go_on()), AT_DECISION);
    task.resolve("allow", Some("The notes belong to it")).unwrap();
    task.machine["focus"] = json!({"stage": 1});
    task.go_on();
    task.machine["focus"] = Value::Null;
    task.workshop().outcomes.push_back(json!({"conflicts": ["notes.md"]}));
    assert_eq!(
        task.reply("review", review_with_a_defect(evidence())).go_on()["failedMerge"]["conflicts"][0],
        "notes.md"
    );
    task.resolve("retry", None).unwrap();
    assert_eq!(task.go_on()["verdict"], "rejected");

    task.resolve("retry", None).unwrap();
    assert_eq!(stop(&task.go_on()), AT_APPROVAL);
    task.approve(None).unwrap();
    task.workshop().rounds.push_back(vec![("limit.py", "100\nonce")]);
    let faulty = with(review_with_a_defect(evidence()), review(&[("N-0001", "unmet")]));
    assert_eq!(task.reply("review", review(&[])).reply("review", faulty).go_on()["verdict"], "rejected");
    task.waive("requirement", "N-0001").unwrap();
    assert_eq!(stop(&task.waive("defect", "D-0002").unwrap()["status"]), AT_HANDOFF);
    task.hand_off("push").unwrap();

    for (files, may_clean) in [(json!([{"path": "draft.py", "change": "added"}]), false), (json!([]), true)] {
        let worktrees = json!([{"path": "/s1", "files": files}]);
        let cleaning = task.send("require-nothing-unsaved", |disk, call, _| {
            outcomes::require_nothing_unsaved(disk, call, worktrees.to_string())
        });
        assert_eq!(cleaning.is_ok(), may_clean);
    }
    task.start(json!({"fixCycle": true, "about": "It counts twice"})).unwrap();
    assert_eq!(task.problems(), [""; 0]);
}

fn through_each_gate(trial: &Trial) {
    let mut task = Driver::before_planning(&["a"]).with_workshop();
    let stage = tested(1, json!({"files": ["part1.py", "limit.py", "tests/test_limit.py"]}));
    task.reply("plan", plan(&[stage])).run(json!({"checks": ["make test"], "setup": "make deps"}));
    task.approve(None).unwrap();
    let mut task = trial.of(task);
    task.machine["focus"] = json!({"stage": 1});
    task.workshop().rounds.extend([
        vec![],
        vec![],
        vec![("tests/test_part1.py", "skip")],
        vec![HONEST[1]],
        vec![HONEST[0], ("limit.py", "60")],
        vec![("tests/test_limit.py", "skip")],
        vec![("limit.py", "100"), ("tests/test_limit.py", "100")],
    ]);
    task.workshop().outcomes.push_back(refusal(false));
    task.reply("implement", json!({"status": "blocked", "reason": "Which limit?"}));
    task.reply("review", review(&[("N-0001", "unmet")]));
    while task.go_on()["waitsFor"] == "decision" {
        task.resolve("retry", None).unwrap();
    }
    let failed: BTreeSet<_> = task.records("gate-failure").iter().map(|it| text(&it["gate"])).collect();
    let gates = "executor no-change proof-before proof-after checks old-tests review commit";
    assert_eq!(failed, gates.split(' ').map(String::from).collect());
    assert_eq!(task.records("stage-done").len(), 1);
}

fn through_a_changed_revision(trial: &Trial) {
    let mut task = Driver::pinned(&["a"]);
    task.go_on();
    task.approve(None).unwrap();
    task.discussion().revise(|disk| disk.add_requirement("Allow bursts", None, Some("api")));
    let mut task = trial.of(task);
    assert_eq!(task.go_on()["waitsFor"], "impact-review");
    task.discussion().apply("api", "adopt").unwrap();
    assert_eq!(stop(&task.go_on()), AT_APPROVAL);
    task.approve(None).unwrap();
    assert_eq!(stop(&task.go_on()), APPROVED_WITHOUT_GIT);
    assert_eq!(task.records("brief").len(), 2);
}

#[test]
fn no_fault_at_any_step_loses_a_record_or_makes_one_twice() {
    let trial = Trial::default();
    for story in [
        from_the_start_to_a_plan,
        from_an_approval_to_the_hand_off,
        through_each_gate,
        through_a_changed_revision,
    ] {
        story(&trial);
    }
    let Tally { exports, calls, steps, faults, states, .. } = trial.0.take();
    println!("{calls} calls with {steps} steps met {faults} faults, which left {states} states.");
    let contract = include_str!("../../../../wit/lifecycle.wit").lines();
    let named = contract.filter_map(|line| Some(line.trim().split_once(": func(")?.0));
    let mut wanted: BTreeSet<_> = named.filter(|export| !VIEWS.contains(export)).collect();
    wanted.extend(["approve-plan", "complete-amendment"]);
    assert_eq!(exports, wanted);
}

#[test]
fn an_interrupted_repair_keeps_the_same_branch() {
    let mut ours = Driver::before_planning(&["a"]);
    let mut theirs = ours.fork();
    theirs.now = "2026-01-02T00:00:00Z";
    ours.go_on();
    theirs.reply("plan", plan_of_one(json!({"title": "Theirs"}))).go_on();
    theirs.approve(None).unwrap();
    let before = merged(&ours.disk, &theirs.disk);
    let clean = before.restarted();
    clean.repair().unwrap();
    for left in interruptions(&before, clean.steps(), Disk::repair).filter(|left| left.is_new) {
        left.after.repair().unwrap();
        assert_same(&stored(&left.after), &stored(&clean), &left.case);
    }
}
