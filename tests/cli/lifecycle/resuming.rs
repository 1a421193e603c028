//! A kill, a Ctrl-C, a budget, and two commands at once.

use std::fs;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use crate::planners::{option, verdict};
use crate::support::{LIMIT_PY, Ran, Shop, assert_has, prints};

/// Sends the signal once `is_waiting` holds.
fn interrupt(shop: &Shop, line: &str, signal: Signal, is_waiting: impl Fn() -> bool) -> Ran {
    let mut child = shop.command(line).spawn().unwrap();
    while !is_waiting() {
        assert!(child.try_wait().unwrap().is_none(), "it ended by itself");
        std::thread::sleep(Duration::from_millis(20));
    }
    kill_process(Pid::from_child(&child), signal).unwrap();
    child.wait_with_output().unwrap().into()
}

#[test]
fn after_a_kill_or_ctrl_c_only_the_unfinished_call_is_made_again() {
    for signal in [Signal::KILL, Signal::INT] {
        let shop = Shop::ready_to_run();
        shop.planner("c", &[("verify", "sleep 600".into())]);
        let ledgers =
            shop.root.join(".okstra/tasks/main/limits-api/runs/implementation-planning/worker-results");
        // A ledger is written under a temporary name first, and a kill would still lose that one.
        let has_replied = || {
            let paths = fs::read_dir(&ledgers).into_iter().flatten().map(|entry| entry.unwrap().path());
            let mut stored = paths.filter(|path| path.extension().is_some_and(|it| it == "json"));
            stored.any(|path| fs::read_to_string(path).unwrap().contains("It would work"))
        };
        let ended = interrupt(&shop, "run limits-api --no-checks", signal, || {
            !shop.calls("c").is_empty() && !shop.calls("b").is_empty() && has_replied()
        });
        if signal == Signal::INT {
            assert_has(&ended.exits(130).stderr, &["hint: okstra run shop:main:limits-api"]);
        }
        shop.planner("c", &[]);
        let status = shop.ok("run limits-api");
        assert_eq!((&status["waitsFor"], &status["calls"]), (&json!("approval"), &json!(6)));
        assert_eq!(["a", "b", "c"].map(|name| shop.calls(name).len()), [3, 1, 2]);
    }
}

#[test]
fn a_check_that_was_killed_runs_again_on_the_base_as_it_is() {
    let shop = Shop::ready_to_run();
    let check = "grep -q LIMIT src/limit.py && echo half > src/limit.py && (test -e $HOME/go || sleep 600)";
    let file = shop.home.join("worktrees/shop/main/limits-api/src/limit.py");
    let is_half_done = || fs::read_to_string(&file).is_ok_and(|text| text == "half\n");
    interrupt(&shop, &format!("run limits-api --check '{check}'"), Signal::KILL, is_half_done);
    fs::write(shop.outside.path().join("go"), "").unwrap();
    assert_eq!(shop.ok("run limits-api")["waitsFor"], "approval");
    assert_eq!(fs::read_to_string(&file).unwrap(), LIMIT_PY);
}

#[test]
fn the_budget_is_a_hard_limit_that_no_resume_resets() {
    let shop = Shop::ready_to_run();
    shop.planner("b", &[("verify", "echo nonsense".into())]);
    let calls = || ["a", "b", "c"].map(|name| shop.calls(name).len()).iter().sum::<usize>();
    for line in ["run limits-api --no-checks --max-calls 5", "run limits-api"] {
        let status = shop.ok(line);
        assert_eq!((&status["waitsFor"], &status["calls"], calls()), (&json!("budget"), &json!(5), 5));
    }
    shop.planner("b", &[("verify", prints(&verdict("agree", "Now it reads")))]);
    assert_eq!(shop.ok("run limits-api --max-calls 7")["waitsFor"], "approval");
}

#[test]
fn two_commands_at_once_pay_for_each_call_once() {
    let shop = Shop::ready_to_run();
    for ran in shop.run_together(["run limits-api --accept-checks --json"; 3].map(String::from)) {
        assert_eq!(ran.exits(0).json()["calls"], 5);
    }
    assert_eq!(shop.calls("a"), ["discover", "options", "plan"]);
}

#[test]
fn the_same_command_line_with_from_resumes_and_other_options_can_be_asked_for() {
    let shop = Shop::ready_to_run();
    shop.planner("a", &[("options", prints(&json!({"options": [option("One"), option("Two")]})))]);
    let line = "run limits-api --no-checks --from implementation-option-selection";
    assert_eq!([shop.ok(line)["calls"].take(), shop.ok(line)["calls"].take()], [1, 1]);
    for created in [true, false] {
        assert_eq!(
            shop.ok("task resolve limits-api --choice retry --text 'No new service'")["created"],
            created
        );
    }
    assert_eq!(shop.ok(line)["waitsFor"], "selection");
    assert_has(&shop.instruction("a", "options"), &["No new service"]);
    shop.ok("task select limits-api --option 2");
    let status = shop.ok(line);
    assert_eq!((&status["waitsFor"], &status["calls"]), (&json!("approval"), &json!(5)));
}
