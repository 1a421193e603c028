//! `run` in a terminal, where it asks at each stop.

use std::io::Write;
use std::process::Stdio;

use serde_json::json;

use crate::planners::{CHECK, discovery, option};
use crate::support::{Ran, Shop, assert_has, prints};

/// `script` gives the command a terminal as its input. Its output is a pipe, so that it reads whole lines.
fn in_terminal(shop: &Shop, line: &str, replies: &[&str]) -> String {
    let command = format!("{} {line} | cat", env!("CARGO_BIN_EXE_okstra"));
    let mut script = shop.program(which::which("script").expect("install util-linux for these tests"));
    script
        .args(["-qec", &command, "/dev/null"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = script.spawn().unwrap();
    let mut keyboard = child.stdin.take().unwrap();
    // A command that asks more than it should is left, and does not wait for ever.
    keyboard.write_all(format!("{}\n/leave\n", replies.join("\n")).as_bytes()).unwrap();
    Ran::from(child.wait_with_output().unwrap()).exits(0).stdout
}

#[test]
fn one_command_goes_through_every_stop_to_an_approved_plan() {
    let shop = Shop::ready_to_run();
    let mut discovery = discovery();
    discovery["questions"] = json!([{"text": "For each client?", "options": ["By key", "By address"]}]);
    let options = json!({"options": [option("A token bucket"), option("A sliding window")]});
    shop.planner("a", &[("discover", prints(&discovery)), ("options", prints(&options))]);
    let replies = ["", "y", "2", "9", "2", "s", "r", "Smaller, please", "9", "a"];
    let shown = in_terminal(&shop, "run limits-api --max-calls 5", &replies);
    assert_has(
        &shown,
        &[CHECK, "2. By address", "There is no option 9", "Keep a counter for each client", "A higher limit"],
    );
    assert_has(
        &shop.instruction("a", "plan"),
        &["Answer: By address", "A sliding window", "Smaller, please"],
    );
    let status = shop.ok("task status limits-api");
    assert_eq!((&status["plan"]["approved"], &status["calls"]), (&json!(true), &json!(8)), "{shown}");
}

#[test]
fn enter_approves_nothing_and_the_commands_can_be_edited() {
    let shop = Shop::ready_to_run();
    let shown = in_terminal(&shop, "run limits-api", &["e", "", "false", "", "", "a", "", ""]);
    assert_has(&shown, &["`false` failed", "The task waits as it is"]);
    let status = shop.ok("task status limits-api");
    assert_eq!((&status["waitsFor"], &status["checks"]["allowed"]), (&json!("approval"), &json!(["false"])));
}

#[test]
fn a_newer_revision_is_adopted_at_the_prompt() {
    let shop = Shop::planned();
    shop.lower_the_limit();
    assert_has(&in_terminal(&shop, "run limits-api", &["a", "a"]), &["+ N-0004"]);
    assert_eq!(shop.ok("discussion links limits")["links"][0]["state"], "current");
}
