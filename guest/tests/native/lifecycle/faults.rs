//! Every command of a lifecycle that writes, with a fault at each import call in turn, and then sent again.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::driver::*;
use super::script::*;
use crate::disk::{FAULTS, Fault};
use crate::faults::merged;
use crate::verbs::Answer;
use crate::world::project;

/// All that lasts, but for the torn tails that were moved aside.
fn stored(task: &Driver) -> BTreeMap<String, String> {
    let files = task.disk.durable_files().into_iter().filter(|(path, _)| !path.contains(".torn-"));
    files.map(|(path, bytes)| (path, String::from_utf8_lossy(&bytes).into())).collect()
}

/// Each state that a fault can leave, once, with the fault's name.
fn interrupted(
    before: &Driver,
    calls: usize,
    command: &impl Fn(&mut Driver) -> Answer,
) -> Vec<(String, Driver)> {
    let mut left: Vec<(String, Driver)> = Vec::new();
    let mut leaves_a_torn_log = |number, fault| {
        let mut failing = before.clone();
        failing.disk = before.disk.failing_at(number, fault);
        drop(command(&mut failing));
        let mut after = failing.fork();
        after.machine = before.machine.clone();
        let is_torn = after.log().ends_with(|last| last != '\n');
        let files = after.disk.files();
        if left.iter().all(|(_, seen)| seen.disk.files() != files) {
            left.push((format!("{fault:?} at call {number}"), after));
        }
        is_torn
    };
    for number in 0..calls {
        // The kinds of crash differ only at an append.
        let faults =
            if leaves_a_torn_log(number, Fault::Crash(60)) { &FAULTS[..] } else { &[Fault::FailLate] };
        for fault in faults {
            leaves_a_torn_log(number, *fault);
        }
    }
    left
}

/// After any fault, a resend must leave the files of an undisturbed run.
#[track_caller]
fn step(task: &mut Driver, command: impl Fn(&mut Driver) -> Answer) -> Value {
    let mut clean = task.fork();
    let answer = command(&mut clean).unwrap();
    let wanted = stored(&clean);
    for (case, mut after) in interrupted(task, clean.disk.calls(), &command) {
        assert_eq!(after.problems(), [""; 0], "{case}");
        command(&mut after).unwrap_or_else(|error| panic!("{case}: {error:?}"));
        let found = stored(&after);
        for path in found.keys().chain(wanted.keys()) {
            assert_eq!(found.get(path), wanted.get(path), "{case}: {path}");
        }
        assert_eq!(after.machine, clean.machine, "{case}");
    }
    *task = clean;
    answer
}

/// Each send of `begin` is an attempt of its own, and no attempt may go uncounted.
#[track_caller]
fn begin(task: &mut Driver, call: &Value) {
    let (clean, counted) = (task.fork(), task.records("call").len() as u64);
    let earlier = clean.begin(call).unwrap()["serial"].as_u64().unwrap() - 1;
    for (case, after) in interrupted(task, clean.disk.calls(), &|task| task.begin(call)) {
        let begun = after.begin(call).unwrap()["serial"].as_u64().unwrap() - earlier;
        assert!(
            (counted + begun..=counted + 2).contains(&after.status()["calls"].as_u64().unwrap()),
            "{case}"
        );
    }
    *task = clean;
}

#[track_caller]
fn go_on(task: &mut Driver) -> String {
    loop {
        let proceeding = step(task, |task| task.proceed());
        let work = &proceeding["work"];
        match work["kind"].as_str() {
            None => return stop(&proceeding["status"]),
            Some("command") => drop(step(task, |task| task.record_command(&work["command"], false))),
            Some("calls") => {
                for call in work["calls"].as_array().unwrap() {
                    begin(task, call);
                    let reply = task.reply_to(call);
                    step(task, |task| task.finish(call, reply.clone()));
                }
            }
            Some(_) => task.work(work),
        }
    }
}

#[test]
fn from_the_start_to_the_selection() {
    let mut task = Driver::on(project()).with_git();
    task.reply("discover", with(usual("discover", "a"), json!({"questions": ["Per client?"]})));
    step(&mut task, |task| task.start(with(roster(&["a"]), json!({"about": "Limit", "checks": ["tox"]}))));
    assert_eq!(go_on(&mut task), "checks implementation-option-selection blocked");
    step(&mut task, |task| task.resolve("allow", None));
    step(&mut task, |task| task.answer("QU-0001", "Yes"));
    assert_eq!(go_on(&mut task), AT_SELECTION);
    step(&mut task, |task| task.select(1));
}

#[test]
fn from_a_failed_planner_to_an_approval_and_a_rejection() {
    let mut task = Driver::before_planning(&["a", "b"]);
    assert_eq!(go_on(task.fail("plan")), "recovery implementation-planning blocked");
    step(&mut task, |task| task.resolve("retry", None));
    assert_eq!(go_on(&mut task), AT_APPROVAL);
    step(&mut task, |task| task.approve(None));
    step(&mut task, |task| task.reject("Use a queue"));
}

#[test]
fn an_adoption_is_followed_once() {
    let mut task = Driver::pinned(&["a"]);
    task.go_on();
    task.discussion().revise(|disk| disk.add_requirement("Allow bursts", None, Some("api")));
    task.discussion().apply("api", "adopt").unwrap();
    assert_eq!(step(&mut task, |task| task.proceed())["work"]["calls"][0]["duty"], "plan");
    assert_eq!(task.records("brief").len(), 2);
}

#[test]
fn an_interrupted_repair_keeps_the_same_branch() {
    let mut ours = Driver::before_planning(&["a"]);
    let mut theirs = ours.fork();
    theirs.now = "2026-01-02T00:00:00Z";
    ours.go_on();
    theirs.reply("plan", plan_of_one(json!({"title": "Theirs"}))).go_on();
    theirs.approve(None).unwrap();
    ours.disk = merged(&ours.disk, &theirs.disk);
    let clean = ours.fork();
    clean.disk.repair().unwrap();
    for (case, after) in interrupted(&ours, clean.disk.calls(), &|task| task.disk.repair()) {
        after.disk.repair().unwrap();
        assert!(stored(&after) == stored(&clean), "{case}");
    }
}
