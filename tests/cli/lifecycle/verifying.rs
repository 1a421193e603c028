//! Final verification, and the user's ways on from a rejection.

use std::fs;

use serde_json::{Value, json};

use crate::builders::{all_met, honest_work_and, part, stage_row, unmet, with_defect};
use crate::support::{Shop, assert_has, column};

#[track_caller]
fn assert_rejected(status: &Value) {
    assert_eq!(
        (&status["waitsFor"], &status["verdict"]),
        (&json!("decision"), &json!("rejected")),
        "{status}"
    );
}

fn verdicts(status: &Value) -> Value {
    column(&status["requirements"], "verdict")
}

#[test]
fn stages_that_pass_alone_and_fail_together_are_rejected_and_a_further_stage_mends_them() {
    let shop = Shop::approved(&[part(1, &[]), part(2, &[])]);
    let clash = "echo '! grep -H clash src/part_2.py' >> tests/test_1.sh";
    shop.executes(1, &[&honest_work_and(&format!("sed -i 's/$/ || exit 1/' tests/test_1.sh; {clash}"))]);
    shop.executes(2, &[&honest_work_and("echo '# clash' >> src/part_2.py")]);
    let told = shop.run("run limits-api").exits(0).stdout;
    assert_has(
        &told,
        &[
            "Verdict   rejected",
            "sh run-tests.sh: exit status 1",
            "| src/part_2.py:# clash",
            "Its whole output: ",
        ],
    );
    assert!(shop.review_rounds(None).is_empty());
    assert_eq!(shop.refused("task waive limits-api --requirement N-0001 --reason Fine"), "nothing-to-waive");
    assert_eq!(shop.refused("task resolve limits-api --choice allow --text Fine"), "nothing-to-resolve");
    assert_eq!(shop.refused("task handoff limits-api --action keep"), "not-accepted");

    // The first retry only runs the commands again.
    for waits_for in ["decision", "approval"] {
        assert_eq!(shop.ok("task resolve limits-api --choice retry")["created"], true);
        assert_eq!(shop.ok("run limits-api")["waitsFor"], waits_for);
    }
    shop.ok("plan approve limits-api");
    shop.executes(3, &["sed -i /clash/d src/part_2.py"]);
    assert_eq!(shop.ok("run limits-api")["verdict"], "accepted");
}

#[test]
fn a_check_that_has_passed_in_a_stage_runs_again_and_a_retry_gets_past_an_outage() {
    let shop = Shop::ready_to_build(&[part(1, &[])]);
    shop.plan_and_approve("--check 'test ! -e $HOME/outage'");
    shop.ok("run limits-api --stage 1");
    let outage = shop.outside.path().join("outage");
    fs::write(&outage, "").unwrap();
    assert_rejected(&shop.ok("run limits-api"));

    fs::remove_file(outage).unwrap();
    assert_rejected(&shop.ok("run limits-api"));
    shop.ok("task resolve limits-api --choice retry");
    let status = shop.ok("run limits-api");
    assert_eq!((&status["verdict"], column(&status["stages"], "id")), (&json!("accepted"), json!([1])));
}

#[test]
fn one_reviewers_unmet_rejects_and_the_mending_stage_waits_for_approval() {
    let shop = Shop::approved(&[part(1, &[])]);
    shop.one_reviews("c", None, &[unmet("N-0003", "Internal callers are counted too"), all_met()]);
    let told = shop.run("run limits-api").exits(0).stdout;
    assert_has(
        &told,
        &["N-0001  met", "N-0003  unmet", "c-analyser: Internal callers are counted too", "task waive"],
    );
    let rejected = shop.ok("run limits-api");
    assert_rejected(&rejected);

    shop.ok("task resolve limits-api --choice retry");
    let status = shop.ok("run limits-api");
    assert_eq!((&status["waitsFor"], &status["calls"]), (&json!("approval"), &rejected["calls"]));
    assert_has(
        &shop.run("task status limits-api").stdout,
        &["Stage 1: Add part 1 (done already)", "Stage 2: Mend"],
    );
    shop.ok("plan approve limits-api");
    shop.executes(2, &["echo 'INTERNAL = None' >> src/part_1.py"]);
    let status = shop.ok("run limits-api");
    assert_eq!((&status["verdict"], shop.rounds(1).len()), (&json!("accepted"), 1));
    assert_has(&shop.rounds(2)[0], &["Internal callers are counted too"]);
    assert_has(&shop.git("show feature/limits-api:src/part_1.py"), &["INTERNAL"]);
}

#[test]
fn met_counts_only_with_a_citation_that_is_in_the_commit() {
    let shop = Shop::approved(&[part(1, &[])]);
    shop.write("src/uncommitted.py", "INTERNAL = None\n");
    let mut review = all_met();
    let cites = |path: &str, quote: &str| json!([{"path": path, "line": 1, "quote": quote}]);
    review["requirements"][0]["evidence"] = cites("src/part_1.py", "PART = 'built'");
    review["requirements"][2]["evidence"] = cites("src/uncommitted.py", "INTERNAL = None");
    shop.reviews(None, &[review]);
    let status = shop.ok("run limits-api");
    assert_rejected(&status);
    assert_eq!(verdicts(&status), json!(["met", "unverifiable"]));
    assert_has(&shop.run("task status limits-api").stdout, &["cites nothing that is in the code"]);
}

#[test]
fn the_verdict_turns_only_when_each_objection_is_waived_with_a_reason() {
    let shop = Shop::approved(&[part(1, &[])]);
    shop.one_reviews("a", None, &[unmet("N-0003", "Internal callers are counted too")]);
    shop.one_reviews("b", None, &[with_defect("The limit is never read")]);
    assert_has(
        &shop.run("run limits-api").stdout,
        &["D-0001  defect  The limit is never read (src/limit.py:1)"],
    );
    let calls = shop.ok("task status limits-api")["calls"].take();
    for (flags, code) in [
        ("--requirement N-0001 --reason Fine", "nothing-to-waive"),
        ("--requirement N-0009 --reason Fine", "unknown-record"),
        ("--defect D-0002 --reason Fine", "unknown-record"),
    ] {
        assert_eq!(shop.refused(&format!("task waive limits-api {flags}")), code);
    }
    shop.run("task waive limits-api --defect D-0001 --reason ' '").exits(1);
    for flags in ["--defect D-0001", "--reason Fine", "--defect D-0001 --requirement N-0003 --reason Fine"] {
        shop.run(&format!("task waive limits-api {flags}")).exits(2);
    }

    for created in [true, false] {
        let status = shop.ok("task waive limits-api --requirement n-3 --reason 'There are none yet'");
        assert_rejected(&status);
        assert_eq!((&status["created"], verdicts(&status)), (&json!(created), json!(["met", "waived"])));
    }
    assert_has(
        &shop.run("task waive limits-api --defect D-0001 --reason 'The gateway reads it'").exits(0).stdout,
        &[
            "Verdict   accepted",
            "N-0003  waived",
            "There are none yet",
            "D-0001  waived  The gateway reads it",
        ],
    );
    let status = shop.ok("run limits-api");
    assert_eq!((&status["waitsFor"], &status["calls"]), (&json!("handoff"), &calls));
}

#[test]
fn one_stage_or_a_group_is_verified_with_what_it_depends_on_and_without_the_rest() {
    let mut stages = [part(1, &[]), part(2, &[1]), part(3, &[]), part(4, &[])];
    stages[0]["covers"] = json!(["N-0001"]);
    let shop = Shop::approved(&stages);
    let sources = |status: &Value| {
        let commit = status["verification"]["commit"].as_str().unwrap();
        shop.git(&format!("diff --name-only main {commit} -- src")).replace('\n', " ")
    };

    let one = shop.ok("run limits-api --from final-verification --stage 1");
    assert_eq!((&one["verdict"], verdicts(&one)), (&json!("accepted"), json!(["met", null])));
    assert_eq!(one["verification"]["commit"], stage_row(&one, 1)["commit"]);
    let line = "run limits-api --from final-verification --stage 2 --stage 3";
    assert_has(&shop.run(line).exits(0).stdout, &["(stages 1, 2, 3)", "Stage 4  ready"]);
    assert_eq!(sources(&shop.ok(line)), "src/part_1.py src/part_2.py src/part_3.py ");

    assert_eq!(shop.ok("task status limits-api")["verdict"], json!(null));
    assert_eq!(shop.refused("task handoff limits-api --action keep"), "not-accepted");
    let whole = shop.ok("run limits-api");
    assert_eq!((&whole["verdict"], &whole["verification"]["scope"]), (&json!("accepted"), &json!("task")));
}

#[test]
fn a_rejected_stage_has_a_way_on_that_works() {
    let shop = Shop::approved(&[part(1, &[]), part(2, &[])]);
    shop.reviews(None, &[with_defect("The limit is never read")]);
    let rejected = shop.ok("run limits-api --from final-verification --stage 1");
    assert_rejected(&rejected);
    let next = rejected["next"].as_str().unwrap();
    assert_eq!(shop.ok(next.strip_prefix("okstra ").unwrap())["created"], true, "{next}");
}

#[test]
fn going_back_to_final_verification_asks_the_reviewers_again() {
    let shop = Shop::accepted(&[part(1, &[])]);
    shop.reviews(None, &[with_defect("The limit is never read")]);
    assert_rejected(&shop.ok("run limits-api --from final-verification"));
    assert_eq!((shop.review_rounds(None).len(), shop.rounds(1).len()), (6, 1));
}

#[test]
fn stages_that_conflict_are_named_with_their_files() {
    let shop = Shop::approved(&[part(1, &[]), part(2, &[])]);
    [1, 2]
        .into_iter()
        .for_each(|stage| shop.executes(stage, &[&honest_work_and("echo $OKSTRA_STAGE > NEWS")]));
    shop.ok("run limits-api");
    for stage in [1, 2] {
        shop.ok(&format!("task resolve limits-api --stage {stage} --choice allow --text 'It is news'"));
    }
    assert_has(&shop.run("run limits-api").exits(0).stdout, &["conflict in `NEWS`", "--choice replan"]);
    assert_eq!(shop.git("rev-parse feature/limits-api"), shop.git("rev-parse main"));
}
