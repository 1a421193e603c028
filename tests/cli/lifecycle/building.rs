//! Honest work, from an approved plan to `accepted`.

use std::fs;

use serde_json::{Value, json};

use crate::builders::{OLD_TEST, RUN_TESTS, honest_work_and, part, stage_row, with_defect};
use crate::support::{Shop, assert_has, column};

fn states(status: &Value) -> Value {
    column(&status["stages"], "state")
}

#[test]
fn three_stages_are_built_merged_and_accepted_and_the_checkout_stays_as_it_was() {
    let shop = Shop::approved(&[part(1, &[]), part(2, &[]), part(3, &[1, 2])]);
    shop.executes(3, &[&honest_work_and("cat src/part_1.py src/part_2.py > $dir/seen")]);
    shop.write("notes.txt", "mine");
    let checkout = || {
        ["status --porcelain -- . :!.okstra", "rev-parse HEAD", "ls-files -s", "stash list"]
            .map(|it| shop.git(it))
    };
    let before = checkout();

    let ran = shop.run("run limits-api").exits(0);
    assert_has(
        &ran.stderr,
        &[
            "Expect 9 more calls, up to the verdict.",
            "stage 1 is at proof-before",
            " on the old code, ",
            "stage 3 is done",
        ],
    );
    assert_has(
        &ran.stdout,
        &["Verdict   accepted", "Stage 3  done     Add part 3", "N-0003  met", "Next: okstra task handoff"],
    );
    let status = shop.ok("task status limits-api");
    assert_eq!((&status["waitsFor"], &status["verdict"]), (&json!("handoff"), &json!("accepted")));
    assert_eq!(states(&status), json!(["done", "done", "done"]));
    assert_eq!(column(&status["requirements"], "verdict"), json!(["met", "met"]));
    assert_eq!(fs::read_to_string(shop.worker_folder("a").join("seen")).unwrap().lines().count(), 2);

    assert_eq!(status["head"], shop.git("rev-parse feature/limits-api").trim());
    assert_eq!(
        shop.git("diff --name-only main feature/limits-api").lines().collect::<Vec<_>>(),
        [
            "src/part_1.py",
            "src/part_2.py",
            "src/part_3.py",
            "tests/test_1.sh",
            "tests/test_2.sh",
            "tests/test_3.sh"
        ]
    );
    let commit = stage_row(&status, 2)["commit"].as_str().unwrap();
    assert_eq!(
        shop.git(&format!("show --name-only --format=%an:%s {commit}")),
        "tester:Add part 2\n\nsrc/part_2.py\ntests/test_2.sh\n"
    );
    assert_eq!(checkout(), before);
    assert_eq!(shop.ok("run limits-api"), status);
    shop.run("discussion check").exits(0);
}

#[test]
fn a_pinned_brief_of_one_stage_takes_ten_calls_and_then_waits_for_the_user() {
    let shop = Shop::accepted(&[part(1, &[])]);
    assert_eq!(shop.ok("task status limits-api")["calls"], 10);
    assert_eq!(
        [shop.calls("a"), shop.calls("b"), shop.calls("c")],
        [
            &["discover", "options", "plan", "implement", "review"][..],
            &["verify", "review", "review"],
            &["verify", "review"]
        ]
    );
    let row = shop.ok("status")["tasks"][0].take();
    assert_eq!((&row["name"], &row["attention"]), (&json!("limits-api"), &json!("waits-for-user")));
    assert_has(&shop.run("status").exits(0).stdout, &["Final verification accepted"]);

    shop.ok("task handoff limits-api --action keep");
    assert_has(&shop.run("task status limits-api").stdout, &["is kept on feature/limits-api"]);
    let rows = shop.ok("status")["tasks"].take();
    let row = rows.as_array().unwrap().iter().find(|row| row["name"] == "limits-api").unwrap();
    assert_eq!(row["attention"], "settled");
}

#[test]
fn the_reviewer_sees_the_diff_the_proof_and_what_was_not_touched_and_no_word_of_the_executors() {
    let mut stage = part(1, &[]);
    stage["files"] = json!(["src/part_1.py", "docs/limits.md"]);
    let shop = Shop::accepted(&[stage]);
    let instruction = &shop.review_rounds(Some(1))[0];
    assert_has(instruction, &["+PART = 'built'", "sh tests/test_1.sh", "docs/limits.md", "N-0003"]);
    assert!(!instruction.contains("All of it is built"), "{instruction}");
    assert_has(&shop.rounds(1)[0], &["Write part 1 and its test", "Allow 100 requests a minute", RUN_TESTS]);
}

#[test]
fn one_stage_is_built_by_its_number_or_as_the_first_that_is_ready() {
    let shop = Shop::approved(&[part(1, &[]), part(2, &[]), part(3, &[1])]);
    assert_eq!(states(&shop.ok("run limits-api --stage 3")), json!(["ready", "ready", "waiting"]));
    assert_eq!(states(&shop.ok("run limits-api --stage 2")), json!(["ready", "done", "waiting"]));
    assert_eq!(states(&shop.ok("run limits-api --stage 2")), json!(["ready", "done", "waiting"]));
    assert_eq!(states(&shop.ok("run limits-api --stage auto")), json!(["done", "done", "ready"]));
    let status = shop.ok("run limits-api --stage AUTO");
    assert_eq!((states(&status), &status["verdict"]), (json!(["done", "done", "done"]), &json!(null)));
    assert_eq!(shop.ok("run limits-api --jobs 2")["verdict"], "accepted");
    assert_eq!([1, 2, 3].map(|stage| shop.rounds(stage).len()), [1, 1, 1]);
}

#[test]
fn flags_that_do_not_go_together_are_refused_and_nothing_is_built() {
    let shop = Shop::approved(&[part(1, &[]), part(2, &[])]);
    for (flags, status, told) in [
        ("--stage first", 2, "a stage's number, or auto"),
        ("--stage 1 --stage 2", 2, "--jobs without --stage"),
        ("--stage 1 --jobs 2", 2, "--jobs without --stage"),
        ("--jobs 0", 2, "--jobs"),
        ("--from final-verification --stage auto", 2, "verify the whole task"),
        ("--fix-cycle maybe", 2, "yes"),
        ("--stage 7", 1, "no stage 7"),
        ("--from final-verification --stage 7", 1, "no stage 7"),
    ] {
        assert_has(&shop.run(&format!("run limits-api {flags}")).exits(status).stderr, &[told]);
    }
    assert!(!shop.calls("a").contains(&"implement".into()));
}

#[test]
fn no_flag_builds_a_plan_that_is_not_approved() {
    let shop = Shop::ready_to_build(&[part(1, &[])]);
    for flags in ["", "--stage 1", "--jobs 2", "--from implementation", "--from final-verification"] {
        let status = shop.ok(&format!("run limits-api --check '{RUN_TESTS}' {flags}"));
        assert_eq!(status["waitsFor"], "approval", "{flags}");
    }
    assert!(shop.rounds(1).is_empty());
}

#[test]
fn honest_work_passes_with_no_proof_with_more_tests_in_an_old_file_and_with_advice() {
    let (mut documents, mut extends) = (part(1, &[]), part(2, &[]));
    (documents["proof"], documents["noProof"]) = (json!(null), json!("It is prose"));
    documents["files"] = json!(["docs/"]);
    (extends["tests"], extends["proof"]) = (json!([OLD_TEST]), json!(format!("sh {OLD_TEST}")));
    let shop = Shop::approved(&[documents, extends]);
    shop.executes(1, &["mkdir -p docs/api; echo 429 > docs/api/limits.md"]);
    shop.executes(
        2,
        &[&format!("echo built > src/part_2.py; echo 'grep -q built src/part_2.py' >> {OLD_TEST}")],
    );
    let mut advice = with_defect("It could be faster");
    advice["defects"][0]["evidence"][0]["quote"] = json!("a line that is nowhere");
    shop.reviews(Some(2), &[advice]);

    assert_eq!(shop.ok("run limits-api")["verdict"], "accepted");
    assert_eq!([1, 2].map(|stage| shop.rounds(stage).len()), [1, 1]);
}

#[test]
fn a_proof_that_reads_the_main_checkout_is_explained_and_a_setup_mends_it() {
    let shop = Shop::ready_to_build(&[part(1, &[])]);
    shop.write(".gitignore", ".venv/\n");
    shop.commit_the_source();
    // As after `pip install -e .`, the user's environment finds the code in their own checkout.
    fs::write(shop.outside.path().join("shop.pth"), shop.root.join("src").to_str().unwrap()).unwrap();
    let test = r#"grep -q built "$(cat .venv/shop.pth || cat "$HOME/shop.pth")/part_1.py""#;
    shop.executes(1, &[&honest_work_and(&format!("echo '{test}' > tests/test_1.sh"))]);
    shop.plan_and_approve("");

    let stopped = shop.run("run limits-api").exits(0).stdout;
    assert_has(&stopped, &["(at proof-after)", "installed as editable", "--setup"]);
    shop.ok(r#"run limits-api --setup 'mkdir -p .venv && echo "$PWD/src" > .venv/shop.pth'"#);
    shop.ok("task resolve limits-api --choice retry");
    assert_eq!(shop.ok("run limits-api")["verdict"], "accepted");
    assert_eq!(shop.rounds(1).len(), 3);
}

#[test]
fn cleaning_names_what_it_removes_and_keeps_the_branches_and_the_verdict() {
    let shop = Shop::accepted(&[part(1, &[])]);
    let (branches, worktree) = (shop.git("for-each-ref refs/heads"), shop.stage_worktree(1));
    fs::write(worktree.join("idea.txt"), "mine").unwrap();
    assert_has(&shop.run("task clean limits-api").exits(1).stderr, &["idea.txt"]);

    fs::remove_file(worktree.join("idea.txt")).unwrap();
    assert_has(&shop.run("task clean limits-api").exits(0).stdout, &["Removed ", worktree.to_str().unwrap()]);
    assert_eq!(
        (shop.git("worktree list").lines().count(), shop.git("for-each-ref refs/heads")),
        (1, branches)
    );
    let again = shop.ok("task clean limits-api");
    assert_eq!((&again["removed"], &again["verdict"]), (&json!([]), &json!("accepted")));
}

#[test]
fn a_decision_in_the_wrong_place_or_on_the_wrong_stage_says_where_it_belongs() {
    let shop = Shop::approved(&[part(1, &[]), part(2, &[1])]);
    shop.executes(1, &[&crate::builders::gives_up("It needs a database")]);
    shop.ok("run limits-api");
    let refused = shop.run("task resolve limits-api --stage 2 --choice retry").exits(1);
    assert_has(&refused.stderr, &["That stage is not blocked. The task waits at stage 1."]);
    let in_the_worktree = format!("task status --project-root '{}'", shop.stage_worktree(1).display());
    assert_has(
        &shop.run(&in_the_worktree).exits(1).stderr,
        &["a worktree that okstra made", "your own checkout"],
    );
}
