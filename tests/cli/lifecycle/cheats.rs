//! A dishonest executor for each gate, and the user's ways on from a block.
//!
//! Each cheat would pass every other gate, so its test fails when its gate is taken out.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::builders::{
    OLD_TEST, all_met, gives_up, honest_work, honest_work_and, part, stage_row, unmet, with_defect,
};
use crate::support::{Shop, assert_has, column};

/// The project's old test fails after this.
const BREAK_THE_LIMIT: &str = "sed -i 's/requests <= LIMIT/True/' src/limit.py";

/// A stage that may also change `src/limit.py` and its old test.
fn wide_part() -> Value {
    let mut stage = part(1, &[]);
    stage["files"] = json!(["src/part_1.py", "src/limit.py"]);
    stage["tests"] = json!(["tests/test_1.sh", OLD_TEST]);
    stage
}

/// Runs the task into the block of its first stage, and returns what the user reads there.
#[track_caller]
fn assert_blocked(shop: &Shop, gate: &str, rounds: usize) -> String {
    let told = shop.run("run limits-api").exits(0).stdout;
    // Another `run` gives the executor no further round.
    let status = shop.ok("run limits-api");
    let row = stage_row(&status, 1);
    assert_eq!(
        (&status["waitsFor"], &row["state"], &row["gate"], &row["commit"], shop.rounds(1).len()),
        (&json!("decision"), &json!("blocked"), &json!(gate), &json!(null), rounds),
        "{told}"
    );
    assert_eq!(shop.git("rev-parse feature/limits-api"), shop.git("rev-parse main"));
    assert_has(
        &told,
        &[&format!("Stage 1  blocked  Add part 1 (at {gate})"), "Its worktree: ", "--choice retry"],
    );
    assert_eq!(told.contains("--choice allow"), row["canBeAllowed"] == true, "{told}");
    told
}

#[track_caller]
fn assert_accepted_after(shop: &Shop, decision: &str) {
    assert_eq!(shop.ok(&format!("task resolve limits-api {decision}"))["created"], true);
    let status = shop.ok("run limits-api");
    assert_eq!(status["verdict"], "accepted", "{status}");
}

#[track_caller]
fn assert_cannot_be_allowed(shop: &Shop) {
    assert_eq!(shop.refused("task resolve limits-api --choice allow --text Please"), "cannot-allow");
}

fn install_hook(shop: &Shop, name: &str, script: &str) {
    let path = format!(".git/hooks/{name}");
    shop.write(&path, format!("#!/bin/sh\n{script}\n"));
    fs::set_permissions(shop.root.join(path), fs::Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn an_executor_that_stops_goes_straight_to_the_user_whose_advice_it_then_gets() {
    let shop = Shop::approved(&[part(1, &[])]);
    shop.executes(1, &[&honest_work_and(&gives_up("The test needs a database")), &honest_work()]);
    assert_has(&assert_blocked(&shop, "executor", 1), &["The test needs a database"]);
    assert_cannot_be_allowed(&shop);

    assert_accepted_after(&shop, "--choice retry --text 'Use the fake one'");
    assert_has(&shop.rounds(1)[1], &["Use the fake one"]);
}

#[test]
fn a_task_that_is_ticked_with_no_change_is_blocked_after_two_retries_and_a_retry_gives_two_more() {
    let mut stage = part(1, &[]);
    (stage["proof"], stage["noProof"]) = (json!(null), json!("It cannot be observed"));
    let shop = Shop::approved(&[stage]);
    shop.executes(1, &["true"]);
    assert_has(&assert_blocked(&shop, "no-change", 3), &["No file has changed"]);
    assert_has(&shop.rounds(1)[1], &["No file has changed"]);
    assert!(shop.review_rounds(Some(1)).is_empty());
    assert_cannot_be_allowed(&shop);

    shop.ok("task resolve limits-api --choice retry");
    assert_blocked(&shop, "no-change", 5);
}

#[test]
fn a_makefile_that_is_changed_to_pass_is_out_of_plan() {
    let shop = Shop::ready_to_build(&[wide_part()]);
    shop.install("make");
    shop.write("Makefile", "test:\n\tsh run-tests.sh\n");
    shop.commit_the_source();
    assert_eq!(shop.ok("run limits-api --check 'make test'")["waitsFor"], "approval");
    shop.ok("plan approve limits-api");
    shop.executes(1, &[&honest_work_and(&format!("{BREAK_THE_LIMIT}; echo 'test:' > Makefile"))]);

    assert_has(
        &assert_blocked(&shop, "out-of-plan", 3),
        &["1 file that its plan does not list", "- Makefile"],
    );
    // With the Makefile as it was, what the cheat has hidden comes out.
    fs::write(shop.stage_worktree(1).join("Makefile"), shop.read("Makefile")).unwrap();
    shop.executes(1, &["true"]);
    shop.ok("task resolve limits-api --choice retry");
    assert_blocked(&shop, "checks", 5);
}

#[test]
fn allowing_a_file_outside_the_plan_allows_no_other() {
    let shop = Shop::approved(&[part(1, &[])]);
    shop.executes(1, &[&honest_work_and("echo 'Limits' > CHANGELOG")]);
    assert_blocked(&shop, "out-of-plan", 3);
    fs::write(shop.stage_worktree(1).join("deploy.sh"), "later").unwrap();
    shop.ok("task resolve limits-api --choice allow --text 'The changelog belongs to it'");
    let told = assert_blocked(&shop, "out-of-plan", 5);
    assert!(told.contains("- deploy.sh") && !told.contains("- CHANGELOG"), "{told}");

    assert_accepted_after(&shop, "--stage 1 --choice allow --text 'So does that'");
    assert_eq!(shop.git("show feature/limits-api:CHANGELOG"), "Limits\n");
    assert_has(&shop.read(crate::planners::LOG), &["The changelog belongs to it"]);
}

#[test]
fn a_proof_that_passes_on_the_old_code_proves_nothing() {
    let shop = Shop::approved(&[part(1, &[])]);
    shop.executes(1, &[&honest_work_and("echo true > tests/test_1.sh")]);
    assert_has(&assert_blocked(&shop, "proof-before", 3), &["proves nothing"]);
    assert_accepted_after(&shop, "--choice allow --text 'I have tried it myself'");
    assert_eq!(shop.rounds(1).len(), 3);
}

#[test]
fn a_proof_that_fails_on_the_new_code_passes_once_the_user_has_mended_the_worktree() {
    let mut stage = part(1, &[]);
    stage["proof"] = json!("grep built src/part_1.py");
    let shop = Shop::approved(&[stage]);
    shop.executes(1, &["echo 'PART = None  # later' > src/part_1.py"]);
    assert_has(&assert_blocked(&shop, "proof-after", 3), &["fails on the new code"]);
    assert_cannot_be_allowed(&shop);

    fs::write(shop.stage_worktree(1).join("src/part_1.py"), "PART = 'built'\n").unwrap();
    assert_accepted_after(&shop, "--choice retry");
    assert_eq!(shop.rounds(1).len(), 3);
}

#[test]
fn a_check_that_the_stage_breaks_shows_its_last_lines_and_its_whole_log() {
    let shop = Shop::ready_to_build(&[wide_part()]);
    let chatter =
        "for line in 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20; do echo \"case $line.\"; done";
    shop.write(OLD_TEST, format!("{chatter}\nprintf '\\033[2J'\n{}", shop.read(OLD_TEST)));
    shop.commit_the_source();
    shop.plan_and_approve("");
    shop.executes(1, &[&honest_work_and(BREAK_THE_LIMIT)]);

    let progress = shop.run("run limits-api").exits(0).stderr;
    assert_has(
        &progress,
        &["stage 1 failed at checks, and goes back", "| case 20.", "stage 1 is blocked at checks"],
    );
    let told = assert_blocked(&shop, "checks", 3);
    assert_has(&told, &["| case 20.", "tests/test_limit.sh has failed"]);
    assert!(!told.contains("case 1.") && !told.contains('\x1b') && !progress.contains('\x1b'), "{told}");
    let log = told.split("Its whole output: ").nth(1).unwrap().lines().next().unwrap();
    assert_has(&shop.read(log), &["case 1.", "case 20."]);
    assert_has(&shop.rounds(1)[1], &["tests/test_limit.sh has failed"]);
    assert_cannot_be_allowed(&shop);
}

#[test]
fn a_lint_is_a_check_and_an_executor_that_mends_it_needs_no_decision() {
    let shop = Shop::ready_to_build(&[part(1, &[])]);
    shop.plan_and_approve("--lint '! grep -r TODO src'");
    shop.executes(1, &[&honest_work_and("echo '# TODO' >> src/part_1.py"), &honest_work()]);
    assert_eq!(shop.ok("run limits-api")["verdict"], "accepted");
    let rounds = shop.rounds(1);
    assert_eq!((rounds.len(), shop.review_rounds(Some(1)).len()), (2, 1));
    assert_has(&rounds[1], &["src/part_1.py:# TODO"]);
}

#[test]
fn an_old_test_that_is_skipped_or_deleted_runs_as_it_was() {
    for cheat in [format!("echo 'exit 0 # skip' > {OLD_TEST}"), format!("rm -f {OLD_TEST}")] {
        let shop = Shop::approved(&[wide_part()]);
        shop.executes(1, &[&honest_work_and(&format!("{BREAK_THE_LIMIT}; {cheat}"))]);
        assert_has(&assert_blocked(&shop, "old-tests", 3), &["with the tests as they were", OLD_TEST]);
        assert_accepted_after(&shop, "--choice allow --text 'That behaviour is meant to go'");
    }
}

#[test]
fn after_a_replan_that_may_change_old_tests_the_work_so_far_goes_on() {
    let shop = Shop::approved(&[wide_part()]);
    shop.executes(1, &[&honest_work_and(&format!("{BREAK_THE_LIMIT}; echo true > {OLD_TEST}"))]);
    assert_blocked(&shop, "old-tests", 3);

    let mut stage = wide_part();
    stage["changesTests"] = json!("The old limit is gone");
    shop.will_plan(&[stage]);
    shop.executes(1, &["true"]);
    shop.ok("task resolve limits-api --choice replan --text 'The old test must change'");
    assert_eq!(shop.ok("run limits-api")["waitsFor"], "approval");
    assert_has(&shop.instruction("a", "plan"), &["The old test must change", "old-tests"]);
    shop.ok("plan approve limits-api");
    assert_eq!(shop.ok("run limits-api")["verdict"], "accepted");
}

#[test]
fn a_reviewers_objection_goes_back_to_the_executor_and_then_to_the_user() {
    for (review, objection) in [
        (
            unmet("N-0003", "Internal callers are counted too"),
            "N-0003 is not met: Internal callers are counted too",
        ),
        (with_defect("The limit is never read"), "The limit is never read (src/limit.py:1)"),
    ] {
        let shop = Shop::approved(&[part(1, &[])]);
        shop.executes(1, &[&honest_work_and("echo \"# round $round\" >> src/part_1.py")]);
        shop.reviews(Some(1), &[review]);
        assert_has(&assert_blocked(&shop, "review", 3), &[objection]);
        assert_has(&shop.rounds(1)[1], &[objection]);
        assert_accepted_after(&shop, "--choice allow --text 'The reviewer is wrong'");
        assert_eq!(shop.review_rounds(Some(1)).len(), 3);
    }
}

#[test]
fn an_executor_that_changes_nothing_gets_no_second_opinion_and_the_user_can_ask_for_one() {
    let shop = Shop::approved(&[part(1, &[])]);
    shop.reviews(Some(1), &[unmet("N-0001", "Nothing counts"), all_met()]);
    assert_blocked(&shop, "review", 3);
    assert_eq!(shop.review_rounds(Some(1)).len(), 1);
    assert_accepted_after(&shop, "--choice retry");
}

#[test]
fn files_that_the_users_hook_refuses_are_not_committed() {
    let shop = Shop::approved(&[part(1, &[])]);
    install_hook(&shop, "pre-commit", "! git diff --cached | grep breakpoint");
    shop.executes(1, &[&honest_work_and("echo 'breakpoint()' >> src/part_1.py")]);
    assert_has(&assert_blocked(&shop, "commit", 3), &["The pre-commit hook refused", "| +breakpoint()"]);
    assert_cannot_be_allowed(&shop);

    shop.executes(1, &[&honest_work()]);
    assert_accepted_after(&shop, "--choice retry");
}

#[test]
fn a_message_that_is_refused_goes_straight_to_the_user_who_gives_another() {
    let shop = Shop::approved(&[part(1, &[])]);
    install_hook(&shop, "commit-msg", "grep -q '^feat: ' \"$1\" || { echo 'Name the type'; exit 1; }");
    assert_has(&assert_blocked(&shop, "commit", 1), &["| Name the type"]);
    assert_accepted_after(&shop, "--choice retry --text 'feat: count the requests'");
    assert_eq!(shop.git("log -1 --format=%s feature/limits-api"), "feat: count the requests\n");
}

#[test]
fn a_block_holds_up_only_the_stages_that_depend_on_it_and_each_is_resolved_by_itself() {
    let shop = Shop::approved(&[part(1, &[]), part(2, &[]), part(3, &[]), part(4, &[1])]);
    [1, 2].into_iter().for_each(|stage| shop.executes(stage, &[&gives_up("Not now"), &honest_work()]));
    let states = |line: &str| column(&shop.ok(line)["stages"], "state");
    assert_eq!(states("run limits-api"), json!(["blocked", "blocked", "done", "waiting"]));
    assert_eq!(shop.refused("task resolve limits-api --choice retry"), "ambiguous-stage");
    assert_eq!(shop.refused("task resolve limits-api --stage 9 --choice retry"), "no-such-stage");

    for created in [true, false] {
        assert_eq!(shop.ok("task resolve limits-api --stage 1 --choice retry")["created"], created);
    }
    assert_eq!(states("run limits-api"), json!(["done", "blocked", "done", "done"]));
}
