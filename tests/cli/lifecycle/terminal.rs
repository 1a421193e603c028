//! `run` in a terminal, where it asks at each stop.

use std::io::Write;
use std::process::Stdio;

use serde_json::json;

use crate::builders::{RUN_TESTS, all_met, gives_up, honest_work, honest_work_and, part, unmet, with_defect};
use crate::planners::{CHECK, LOG, discovery, option, plan, verdict};
use crate::support::{Ran, Shop, assert_has, column, finding, prints};

/// `script` gives the command a terminal as its input. Its output is a pipe, so that it reads whole lines.
pub(super) fn in_terminal(shop: &Shop, line: &str, replies: &[&str]) -> String {
    let command = format!("{} {line} | cat", env!("CARGO_BIN_EXE_okstra"));
    let mut script = shop.program(which::which("script").expect("install util-linux for these tests"));
    script
        .env("TERM", "xterm")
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
fn one_command_goes_through_every_stop_to_a_verdict() {
    let shop = Shop::ready_to_build(&[part(1, &[])]);
    let mut discovery = discovery();
    discovery["questions"] = json!([{"text": "For each client?", "options": ["By key", "By address"]}]);
    let options = json!({"options": [option("A token bucket"), option("A sliding window")]});
    let planned = prints(&plan(&[part(1, &[])]));
    shop.builder("a", &[("discover", prints(&discovery)), ("options", prints(&options)), ("plan", planned)]);
    let replies = ["", "y", "2", "9", "2", "s", "r", "Smaller, please", "20", "a"];
    let shown = in_terminal(&shop, "run limits-api --max-calls 5", &replies);
    assert_has(
        &shown,
        &[CHECK, "2. By address", "There is no option 9", "Write part 1 and its test", "A higher limit"],
    );
    assert_has(
        &shop.instruction("a", "plan"),
        &["Answer: By address", "A sliding window", "Smaller, please"],
    );
    let status = shop.ok("task status limits-api");
    assert_eq!((&status["waitsFor"], &status["calls"]), (&json!("handoff"), &json!(13)), "{shown}");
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

#[test]
fn a_stage_has_a_live_line_with_its_gate_and_leaves_one_line_when_it_is_done() {
    let shop = Shop::approved(&[part(1, &[])]);
    let shown = in_terminal(&shop, "run limits-api", &[]);
    assert_has(&shown, &["stage 1 executor", "stage 1 is done", "N-0003  met"]);
    assert!(!shown.contains("stage 1 is at"), "{shown}");
}

#[test]
fn each_blocked_stage_is_asked_about_and_only_a_reason_allows_one() {
    let shop = Shop::approved(&[part(1, &[]), part(2, &[])]);
    shop.executes(1, &[&gives_up("The test needs a database"), &honest_work()]);
    shop.executes(2, &[&honest_work_and("echo Limits > CHANGELOG")]);
    // Enter chooses nothing, and the first stage cannot be allowed.
    let replies = ["", "a", "r", "Use the fake one", "a", "", "The changelog belongs to it"];
    let shown = in_terminal(&shop, "run limits-api", &replies);
    assert_has(&shown, &["The executor stopped", "- CHANGELOG", "Why do you allow it?"]);
    assert_eq!(shop.ok("task status limits-api")["verdict"], "accepted", "{shown}");
    assert_has(&shop.rounds(1)[1], &["Use the fake one"]);
    assert_has(&shop.read(LOG), &["The changelog belongs to it"]);
}

#[test]
fn a_merge_that_fails_is_tried_again_or_planned_anew_at_the_prompt() {
    let shop = Shop::approved(&[part(1, &[]), part(2, &[])]);
    [1, 2]
        .into_iter()
        .for_each(|stage| shop.executes(stage, &[&honest_work_and("echo $OKSTRA_STAGE > NEWS")]));
    let replies = ["a", "It is news", "a", "It is news", "r", "p", "One after the other"];
    assert_has(
        &in_terminal(&shop, "run limits-api", &replies),
        &["conflict in `NEWS`", "r: try the merge again"],
    );
    assert_has(&shop.instruction("a", "plan"), &["One after the other", "NEWS"]);
    assert_eq!(shop.ok("task status limits-api")["waitsFor"], "approval");
}

#[test]
fn a_rejection_is_waived_and_mended_at_the_prompt() {
    let shop = Shop::approved(&[part(1, &[])]);
    shop.one_reviews("a", None, &[unmet("N-0003", "Internal callers are counted too")]);
    shop.one_reviews("b", None, &[with_defect("The limit is never read"), all_met()]);
    shop.executes(2, &["echo 'READS = True' >> src/part_1.py"]);
    let replies = ["w", "N-0001", "w", "n-0003", "There are none yet", "r", "Read it at the start", "a"];
    let shown = in_terminal(&shop, "run limits-api", &replies);
    assert_has(&shown, &["D-0001  defect", "Type one of N-0003, D-0001.", "Why do you waive N-0003?"]);
    let status = shop.ok("task status limits-api");
    assert_eq!(
        (&status["verdict"], column(&status["requirements"], "verdict")),
        (&json!("accepted"), json!(["met", "waived"])),
        "{shown}"
    );
    assert_has(&shop.rounds(2)[0], &["The limit is never read", "Read it at the start"]);
}

#[test]
fn a_review_asks_for_its_checks_and_not_about_its_verdict() {
    let shop = Shop::ready_to_build(&[part(1, &[])]);
    shop.git("switch -qc mine");
    shop.write("src/counter.py", "COUNTS = {}\n");
    shop.commit_the_source();
    shop.reviews(None, &[unmet("N-0003", "Internal callers are counted too")]);
    let shown = in_terminal(&shop, "review limits-api --head mine", &["e", "", RUN_TESTS, "", ""]);
    assert_has(&shown, &["Verdict   rejected", "N-0003  unmet"]);
    assert!(!shown.contains("w: waive"), "{shown}");
}

#[test]
fn a_proof_that_never_passes_gets_a_setup_at_the_prompt() {
    let mut stage = part(1, &[]);
    stage["proof"] = json!("grep -q built installed/part_1.py");
    let shop = Shop::ready_to_build(&[stage]);
    shop.write(".gitignore", "installed/\n");
    shop.commit_the_source();
    shop.plan_and_approve("");
    let shown = in_terminal(
        &shop,
        "run limits-api",
        &["s", "mkdir -p installed; cat src/*.py > installed/part_1.py"],
    );
    assert_has(&shown, &["editable", "s: name a set-up"]);
    assert_eq!(shop.ok("task status limits-api")["verdict"], "accepted", "{shown}");
}

/// Workers under the names of three agents, who disagree about one finding, ask one question, and then build one stage.
fn shop_of_the_readme() -> Shop {
    let mut stage = part(1, &[]);
    stage["title"] = "Count the requests of each client".into();
    let shop = Shop::new();
    shop.write("tests/all.sh", CHECK);
    shop.commit();
    shop.configure("roster = ['claude', 'codex', 'gemini']\neditor = 'claude'");

    let question = json!({
        "text": "Is the limit for each client, or shared?",
        "options": ["For each client", "Shared"],
        "recommended": "For each client",
    });
    let research = json!({"findings": [finding("Requests are limited already", "LIMIT = 100")], "questions": [question]});
    let objection = json!({"verdicts": [{"finding": "F-001", "verdict": "disagree", "reason": "Nothing calls allow()."}]});
    let list = json!({
        "requirements": [{"text": "Allow each client 100 requests a minute", "appliesTo": "api", "from": ["A-0001"]}],
        "direction": "A token bucket",
    });
    let mut discovery = discovery();
    discovery["checks"] = json!(["sh tests/all.sh"]);
    let leads = [("research", research), ("draft", list), ("discover", discovery), ("plan", plan(&[stage]))];
    shop.builder("claude", &leads.map(|(duty, reply)| (duty, prints(&reply))));

    let finds_nothing = ("research", prints(&json!({"findings": []})));
    let votes = |on_the_finding| {
        let on_the_plan = prints(&verdict("agree", "It would work"));
        (
            "verify",
            format!("if grep -q '### F-001' \"$dir/verify\"; then {on_the_finding}; else {on_the_plan}; fi"),
        )
    };
    let agreement = json!({"verdicts": [{"finding": "F-001", "verdict": "agree", "reason": "It is there"}]});
    shop.builder("codex", &[finds_nothing.clone(), votes(prints(&objection))]);
    shop.builder("gemini", &[finds_nothing, votes(prints(&agreement))]);
    shop
}

#[test]
fn the_readme_shows_what_its_two_commands_print() {
    let readme = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/README.md")).unwrap();
    let (_, example) = readme.split_once("```console\n$ okstra ").unwrap();
    let (discussing, running) = example.split_once("```").unwrap().0.split_once("$ okstra ").unwrap();
    let shop = shop_of_the_readme();

    for (step, replies) in [(discussing, &["", "", "", "1", "", "confirm"][..]), (running, &["y", "a", "k"])]
    {
        let (line, shown) = step.split_once('\n').unwrap();
        let screen = in_terminal(&shop, line, replies);
        // The README leaves lines out, cuts some at an ellipsis, and shows what is typed after a prompt.
        let printed = shown.lines().filter(|line| !line.starts_with("> "));
        printed.flat_map(|line| line.split('…')).fold(screen.as_str(), |rest, part| {
            rest.split_once(part).unwrap_or_else(|| panic!("{part:?} is not in its place in:\n{screen}")).1
        });
    }
    assert_eq!(shop.ok("task status")["verdict"], "accepted");
}
