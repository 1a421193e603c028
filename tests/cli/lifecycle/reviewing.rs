//! `okstra review` of a branch that a person wrote.

use serde_json::json;

use crate::builders::{OLD_TEST, RUN_TESTS, all_met, part, unmet, with_defect};
use crate::support::{Shop, assert_has, column};

/// Commits one file on the branch `mine`, and goes back to `main`.
fn commit_on_the_branch(shop: &Shop, path: &str, content: &str) {
    shop.git("switch -q mine");
    shop.write(path, content);
    shop.commit_the_source();
    shop.git("switch -q main");
}

fn with_a_branch() -> Shop {
    let shop = Shop::ready_to_build(&[part(1, &[])]);
    shop.git("branch mine");
    commit_on_the_branch(&shop, "src/counter.py", "COUNTS = {}\n");
    shop
}

fn review(flags: &str) -> String {
    format!("review limits-api --head mine --check '{RUN_TESTS}' {flags}")
}

#[test]
fn a_branch_is_accepted_with_no_plan_and_one_call_of_each_analyser() {
    let shop = with_a_branch();
    shop.write("src/later.py", "LATER = 1\n");
    shop.commit_the_source();
    let refs = shop.git("for-each-ref");

    let ran = shop.run(&review("")).exits(0);
    assert_has(&ran.stderr, &["Expect 3 calls, up to the verdict."]);
    assert_has(
        &ran.stdout,
        &["Verdict   accepted", "N-0001  met     Allow 100 requests a minute", "N-0003  met"],
    );
    let instruction = shop.instruction("b", "review");
    assert!(instruction.contains("+COUNTS = {}") && !instruction.contains("LATER"), "{instruction}");

    let status = shop.ok(&review(""));
    assert_eq!(status["verification"]["commit"], shop.git("rev-parse mine").trim());
    assert_eq!(["a", "b", "c"].map(|name| shop.calls(name)), [["review"]; 3]);
    assert_eq!(shop.git("for-each-ref"), refs);
    assert_eq!(shop.refused("task handoff limits-api --action keep"), "not-accepted");
}

#[test]
fn a_rejection_exits_with_1_and_says_why_and_a_new_commit_is_judged_anew() {
    let shop = with_a_branch();
    shop.one_reviews("a", None, &[unmet("N-0003", "Internal callers are counted too"), all_met()]);
    shop.one_reviews("b", None, &[with_defect("The limit is never read"), all_met()]);
    assert_has(
        &shop.run(&review("")).exits(1).stdout,
        &[
            "Verdict   rejected",
            "N-0003  unmet   Leave internal callers unlimited",
            "a-analyser: Internal callers are counted too",
            "D-0001  defect  The limit is never read (src/limit.py:1)",
        ],
    );
    let status = shop.run(&review("--json")).exits(1).json();
    assert_eq!(column(&status["requirements"], "verdict"), json!(["met", "unmet"]));
    assert_has(&shop.run("status").stdout, &["Next: okstra review shop:main:limits-api --head mine"]);

    commit_on_the_branch(&shop, "src/counter.py", "COUNTS = {}\nINTERNAL = None\n");
    assert_eq!(shop.ok("review limits-api --head mine")["verdict"], "accepted");
}

#[test]
fn a_waiver_turns_the_verdict_without_another_call() {
    let shop = with_a_branch();
    shop.reviews(None, &[unmet("N-0003", "Internal callers are counted too")]);
    shop.run(&review("")).exits(1);
    shop.ok("task waive limits-api --requirement N-0003 --reason 'There are none yet'");
    assert_has(&shop.run(&review("")).exits(0).stdout, &["N-0003  waived", "There are none yet"]);
    assert_eq!(shop.review_rounds(None).len(), 3);
}

#[test]
fn a_failing_check_rejects_with_its_output_and_no_reviewer_is_paid() {
    let shop = with_a_branch();
    commit_on_the_branch(&shop, "src/limit.py", "LIMIT = 100\n");
    assert_has(
        &shop.run(&review("")).exits(1).stdout,
        &["sh run-tests.sh: exit status 1", &format!("| {OLD_TEST} has failed"), "Its whole output: "],
    );
    assert!(shop.review_rounds(None).is_empty());
}

#[test]
fn a_review_that_reaches_no_verdict_does_not_pass() {
    let shop = with_a_branch();
    let waits_for = |line: &str| shop.run(&format!("{line} --json")).exits(1).json()["waitsFor"].take();
    assert_eq!(waits_for("review limits-api --head mine"), "checks");
    assert_has(
        &shop.run("review limits-api --head mine").stdout,
        &["okstra review shop:main:limits-api --head mine"],
    );
    assert_eq!(waits_for(&review("--max-calls 1")), "budget");
    shop.builder("c", &[("review", "echo nonsense".into())]);
    assert_eq!(waits_for(&review("--max-calls 20")), "recovery");
    shop.ok(&review("--worker a --worker b"));
}

#[test]
fn the_branch_that_is_checked_out_is_judged_against_a_brief_as_in_ci() {
    let shop = with_a_branch();
    shop.commit();
    shop.git("switch -q mine");
    shop.git("merge -q --no-edit main");
    shop.git("clone -q . ../ci");
    let line = format!(
        "review --project-root ../ci --brief .okstra/briefs/main/limits-api.md --head HEAD \
         --base-ref origin/main --worker b --check '{RUN_TESTS}'"
    );
    assert_eq!(shop.ok(&line)["verdict"], "accepted");
    assert_has(&shop.instruction("b", "review"), &["+COUNTS = {}"]);
    assert!(shop.calls("a").is_empty());
}

#[test]
fn uncommitted_work_is_said_to_be_left_out_of_the_branch_that_is_checked_out() {
    const LEFT_OUT: &str = "uncommitted work in 1 file. Only the commit is reviewed.";
    let shop = with_a_branch();
    shop.write("src/limit.py", "LIMIT = 100\n");
    assert!(!shop.run(&review("")).exits(0).stderr.contains(LEFT_OUT));
    shop.git("switch -q mine");
    assert_has(&shop.run(&review("")).exits(0).stderr, &[LEFT_OUT]);
}

#[test]
fn a_review_leaves_the_tasks_own_run_as_it_is() {
    let shop = with_a_branch();
    shop.plan_and_approve("");
    let own = shop.ok("run limits-api");
    shop.reviews(None, &[unmet("N-0001", "Nothing counts")]);
    let told = shop.run("review limits-api --head mine --base-ref main").exits(1).stdout;
    assert!(!told.contains("Stage 1"), "{told}");
    let after = shop.ok("run limits-api");
    for key in ["waitsFor", "verdict", "head", "base", "stages", "requirements"] {
        assert_eq!(after[key], own[key], "{key}");
    }
}

#[test]
fn what_cannot_be_reviewed_is_refused_before_any_call() {
    let shop = with_a_branch();
    for (line, status, told) in [
        ("review limits-api", 2, "--head"),
        ("review limits-api --head nowhere --no-checks", 1, "another with --head"),
        ("review limits-api --head mine --base-ref nowhere --no-checks", 1, "nowhere"),
        ("review limits-api --head mine --worker scout --no-checks", 1, "scout"),
        ("review limits --head mine --no-checks", 1, "limits-api"),
    ] {
        assert_has(&shop.run(line).exits(status).stderr, &[told]);
    }
    assert!(shop.review_rounds(None).is_empty());
}
