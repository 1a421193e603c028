//! The project's checks: the user's consent to them on this machine, and their results on the base.

use serde_json::{Value, json};

use super::driver::*;
use crate::world::{each, outcome};

const PROPOSED: [&str; 3] = ["make deps", "make test", "make lint"];

fn proposed() -> Driver {
    let mut task = Driver::described(&["a"]).with_git();
    task.go_on();
    task
}

fn accept() -> Value {
    json!({"acceptChecks": true})
}

fn failing_on_the_base(command: &'static str) -> Driver {
    let mut task = proposed();
    task.failing.push(command);
    assert_eq!(stop(&task.run(accept())), "checks implementation-option-selection blocked");
    task
}

#[test]
fn proposed_checks_run_once_and_only_after_their_confirmation() {
    let mut task = proposed();
    let status = task.run(json!({}));
    assert_eq!(stop(&status), "checks implementation-option-selection pending");
    assert_eq!(status["checks"]["needs"], "confirmation");
    assert!(task.commands.is_empty());
    assert_eq!([(); 2].map(|()| outcome(task.start(accept()))), ["new", "resent"]);
    assert_eq!(task.go_on()["branch"], "feature/limits");
    task.select(1).unwrap();
    assert_eq!(stop(&task.run(accept())), AT_APPROVAL);
    assert_eq!(task.commands, PROPOSED);
}

#[test]
fn the_user_names_other_checks_or_has_none() {
    for (flags, wanted) in [
        (json!({"checks": ["tox"]}), &["tox"][..]),
        (json!({"noChecks": true}), &[]),
        (json!({"acceptChecks": true, "setup": "", "lints": ["ruff"]}), &["make test", "ruff"]),
    ] {
        let mut task = proposed();
        assert_eq!(stop(&task.run(flags)), AT_SELECTION);
        assert_eq!(task.commands, wanted);
    }
    assert_eq!(proposed().run(json!({"setup": "uv sync"}))["checks"]["needs"], "confirmation");
}

#[test]
fn the_projects_next_task_takes_the_confirmed_checks_over() {
    let mut first = proposed();
    first.run(accept());
    let mut next = Driver::described(&["a"]).with_git();
    next.machine["permits"] = first.machine["permits"].take();
    assert_eq!(stop(&next.go_on()), AT_SELECTION);
    assert_eq!(next.commands, PROPOSED);
}

#[test]
fn without_a_sandbox_nothing_runs_until_the_user_agrees() {
    let mut task = proposed();
    task.machine["hasSandbox"] = false.into();
    assert_eq!(task.run(accept())["checks"]["needs"], "consent-to-no-sandbox");
    task.start(json!({"sandbox": false})).unwrap();
    task.work(&task.proceed().unwrap()["work"]);
    assert_eq!(task.proceed().unwrap()["work"]["confined"], false);
    assert_eq!(task.run(json!({"sandbox": true}))["checks"]["needs"], "consent-to-no-sandbox");
    assert!(task.commands.is_empty());
}

#[test]
fn each_way_on_from_a_failing_check_runs_only_what_it_must() {
    let mut failed = failing_on_the_base("make test");
    let checks = failed.go_on()["checks"].take();
    assert_eq!(checks["needs"], "mending");
    assert_eq!(each(&checks["results"], "output"), ["", "limit.py: too low", ""]);
    for (flags, wanted) in [
        (json!({}), &["make test"][..]),
        (json!({"checks": ["tox"]}), &["tox"]),
        (json!({"setup": "uv sync"}), &["uv sync", "make test", "make lint"]),
        (json!({"base": base("older")}), &PROPOSED),
    ] {
        let mut task = failed.fork();
        task.failing.clear();
        assert_eq!(stop(&task.run(flags)), AT_SELECTION);
        assert_eq!(&task.commands[3..], wanted);
    }
}

#[test]
fn a_check_may_be_allowed_to_fail_and_a_set_up_may_not() {
    let mut task = failing_on_the_base("make test");
    assert_eq!([(); 2].map(|()| outcome(task.resolve("allow", None))), ["new", "resent"]);
    assert_eq!(stop(&task.run(json!({"from": "implementation-planning"}))), AT_APPROVAL);
    assert_has(task.last_instruction("plan"), "too low");

    let mut task = failing_on_the_base("make deps");
    assert_eq!(outcome(task.resolve("allow", None)), "nothing-to-resolve");
    assert_eq!(task.commands, ["make deps"]);
}

#[test]
fn only_the_result_of_the_command_that_is_due_is_taken() {
    let mut task = proposed();
    task.start(accept()).unwrap();
    task.work(&task.proceed().unwrap()["work"]);
    let mut command = task.proceed().unwrap()["work"]["command"].take();
    task.record_command(&command, true).and(task.record_command(&command, true)).unwrap();
    command["command"] = "true".into();
    assert_eq!(outcome(task.record_command(&command, true)), "not-owed");
    assert_eq!(task.records("command").len(), 1);
}

#[test]
fn no_command_of_a_cloned_log_runs_before_this_machines_user_has_accepted_it() {
    let mut origin = proposed();
    origin.start(json!({"acceptChecks": true, "sandbox": false})).unwrap();
    let own = json!({"commands": ["tox"], "projectChecks": {"checks": ["tox"], "lints": []}});
    for flags in [
        json!({}),
        json!({"checks": ["tox"]}),
        json!({"setup": "tox"}),
        json!({"lints": [""]}),
        json!({"sandbox": false}),
        json!({"base": base("older"), "from": "implementation-planning"}),
    ] {
        let mut clone = origin.cloned_elsewhere();
        clone.machine["permits"] = own.clone();
        assert_eq!(clone.run(flags.clone())["checks"]["needs"], "confirmation", "{flags}");
        assert!(clone.commands.is_empty());
        assert_eq!(clone.machine["permits"]["projectChecks"]["checks"], json!(["tox"]));
    }
    let mut clone = origin.cloned_elsewhere();
    clone.machine["hasSandbox"] = false.into();
    assert_eq!(clone.run(accept())["checks"]["needs"], "consent-to-no-sandbox");
}

#[test]
fn a_cloned_set_up_does_not_run_with_the_projects_own_checks() {
    let mut origin = Driver::described(&["a"]);
    origin.start(json!({"setup": "fetch it"})).unwrap();
    let mut clone = origin.cloned_elsewhere();
    clone.machine["permits"] =
        json!({"commands": ["tox"], "projectChecks": {"checks": ["tox"], "lints": []}});
    assert_eq!(clone.go_on()["checks"]["needs"], "confirmation");
    assert!(clone.commands.is_empty());
}

#[test]
fn a_folder_is_linked_only_after_consent() {
    let mut task = Driver::described(&["a"]).with_git();
    task.machine["syncFolders"] = json!(["venv"]);
    task.go_on();
    assert_eq!(task.machine["worktree"]["linked"], json!([]));
    task.run(accept());
    assert_eq!(task.machine["worktree"]["linked"], json!(["venv"]));
}

#[test]
fn a_host_without_git_is_asked_only_for_calls_even_where_the_log_has_a_base() {
    let mut task = Driver::on(proposed().disk.restarted());
    assert_eq!(stop(&task.go_on()), AT_SELECTION);
    assert_eq!(task.machine["worktree"], Value::Null);
}
