//! A task that changes after it is built: fix cycles, and an amended plan.

use serde_json::{Value, json};

use crate::builders::{all_met, part, stage_row};
use crate::support::{Shop, assert_has, column};

const BUG: &str = "The count survives a restart";
const REQUIREMENTS_OF_FIXES: [&str; 2] = ["N-1001", "N-2001"];

fn handed_off() -> Shop {
    let shop = Shop::accepted(&[part(1, &[])]);
    shop.ok("task handoff limits-api --action keep");
    shop
}

/// Goes through the stops before planning as a user who agrees would.
#[track_caller]
fn run_to_approval(shop: &Shop, line: &str) -> Value {
    let mut status = shop.ok(line);
    if status["waitsFor"] == "selection" {
        shop.ok("task select limits-api --option 1");
        status = shop.ok(line);
    }
    assert_eq!(status["waitsFor"], "approval", "{status}");
    status
}

/// Opens a cycle whose plan has the one stage `id`, and approves that. Returns the command line that goes on.
fn plan_a_fix(shop: &Shop, bug: &str, id: u32) -> String {
    let (mut stage, mut review) = (part(id, &[]), all_met());
    stage["covers"] = json!(REQUIREMENTS_OF_FIXES);
    for requirement in REQUIREMENTS_OF_FIXES {
        let mut met = review["requirements"][0].clone();
        met["id"] = json!(requirement);
        review["requirements"].as_array_mut().unwrap().push(met);
    }
    shop.will_plan(&[stage]);
    [Some(id), None].into_iter().for_each(|stage| shop.reviews(stage, std::slice::from_ref(&review)));
    let line = format!("run limits-api --fix-cycle yes --about '{bug}'");
    run_to_approval(shop, &line);
    shop.ok("plan approve limits-api");
    line
}

fn fix(shop: &Shop, bug: &str, id: u32) -> Value {
    // The same command line resumes, and opens no second cycle.
    let status = shop.ok(&plan_a_fix(shop, bug, id));
    assert_eq!(status["verdict"], "accepted", "{status}");
    status
}

#[test]
fn a_fix_is_built_on_top_of_what_was_handed_off_and_the_next_hand_off_closes_its_cycle() {
    let shop = handed_off();
    let before = shop.git("rev-parse feature/limits-api");
    let fixed = fix(&shop, BUG, 2);
    assert_eq!(fixed["fixCycles"], json!([{"id": "FC-0001", "state": "open", "about": BUG}]));
    assert_eq!(shop.git("rev-parse feature/limits-api~"), before);
    assert_eq!(column(&fixed["requirements"], "id"), json!(["N-0001", "N-0003", "N-1001"]));
    for instruction in
        [shop.instruction("a", "plan"), shop.rounds(2).remove(0), shop.instruction("c", "review")]
    {
        assert_has(&instruction, &[BUG]);
    }
    assert_has(&shop.run("task status limits-api").stdout, &[&format!("FC-0001, open: {BUG}")]);

    shop.ok("task handoff limits-api --action keep");
    let again = fix(&shop, "A reset forgets nobody", 3);
    assert_eq!(column(&again["fixCycles"], "state"), json!(["closed", "open"]));
    assert_has(&shop.instruction("a", "plan"), &[BUG, "A reset forgets nobody"]);
    shop.run("discussion check").exits(0);
}

#[test]
fn a_fix_stays_on_its_branch_when_the_user_has_that_checked_out() {
    let shop = handed_off();
    shop.ok("task clean limits-api");
    shop.git("switch -q feature/limits-api");
    let (before, line) = (shop.git("rev-parse HEAD"), plan_a_fix(&shop, BUG, 2));
    let refused = shop.run(&format!("{line} --json")).exits(1).json()["error"].take();
    assert_eq!((&refused["code"], shop.git("rev-parse HEAD")), (&json!("branch-checked-out"), before));

    shop.git(refused["hints"][0].as_str().unwrap().split_once(": git ").unwrap().1);
    let fixed = shop.ok(&line);
    assert_eq!((&fixed["verdict"], &fixed["branch"]), (&json!("accepted"), &json!("feature/limits-api")));
    assert_eq!(fixed["head"], shop.git("rev-parse HEAD").trim());
    assert_eq!(shop.rounds(2).len(), 1);
}

#[test]
fn only_yes_with_a_bug_enters_a_task_again_and_only_after_its_hand_off() {
    let shop = Shop::accepted(&[part(1, &[])]);
    let yes = format!("run limits-api --fix-cycle yes --about '{BUG}'");
    assert_has(&shop.run(&yes).exits(1).stderr, &["hand"]);
    let finished = shop.ok("task handoff limits-api --action keep");

    for flag in ["", "--fix-cycle no"] {
        let refused = shop.run(&format!("run limits-api --about '{BUG}' {flag}")).exits(1);
        assert_has(&refused.stderr, &["--fix-cycle yes"]);
    }
    let without_a_bug = shop.run("run limits-api --fix-cycle yes");
    assert!(
        without_a_bug.status != 0 && without_a_bug.stderr.contains("--about"),
        "{}",
        without_a_bug.stderr
    );
    let status = shop.ok("run limits-api --fix-cycle no");
    assert_eq!((&status["fixCycles"], &status["calls"]), (&json!([]), &finished["calls"]));
    assert_eq!(status["workflow"]["nextRecommendedPhase"]["status"], "terminal");
}

#[test]
fn an_amended_plan_keeps_the_finished_stage_whose_requirements_are_unchanged() {
    let mut stages = [part(1, &[]), part(2, &[])];
    (stages[0]["covers"], stages[1]["covers"]) = (json!(["N-0003"]), json!(["N-0001", "N-0004"]));
    let shop = Shop::accepted(&stages);
    let before = shop.ok("task status limits-api");
    shop.lower_the_limit();
    assert_eq!(shop.ok("run limits-api")["waitsFor"], "impact-review");
    assert_eq!(shop.refused("task handoff limits-api --action keep"), "not-accepted");

    shop.ok("discussion apply limits --follow-up api --choice adopt");
    assert_has(
        &shop.run("run limits-api").exits(0).stdout,
        &["Stage 1: Add part 1 (done already)", "Stage 2: Add part 2\n"],
    );
    shop.ok("plan approve limits-api");
    shop.executes(
        2,
        &["echo 'built for 60' > src/part_2.py; echo 'grep -q 60 src/part_2.py' > tests/test_2.sh"],
    );
    let after = shop.ok("run limits-api");
    assert_eq!(
        (&after["verdict"], column(&after["requirements"], "id")),
        (&json!("accepted"), json!(["N-0003", "N-0004"]))
    );
    assert_eq!(stage_row(&after, 1)["commit"], stage_row(&before, 1)["commit"]);
    assert_eq!([1, 2].map(|stage| shop.rounds(stage).len()), [1, 2]);
    assert_eq!(shop.git("show feature/limits-api:src/part_2.py"), "built for 60\n");
    assert_eq!(shop.ok("discussion links limits")["links"][0]["state"], "current");
}
