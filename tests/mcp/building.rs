//! Stages, verdicts and reviews through a task's tools, and the user's word on what fails.

use serde_json::{Value, json};

use crate::builders::{
    RUN_TESTS, all_met, gives_up, honest_work, honest_work_and, part, stage_row, unmet, with_defect,
};
use crate::client::{Client, PROTOCOLS, answer, refusal};
use crate::consent::{paste, records, withhold};
use crate::lifecycle::{agree, api, assert_stop};
use crate::support::{Shop, assert_has, column};
use crate::{accepted, text};

fn allow(stage: u32) -> Value {
    json!({"task": "limits-api", "choice": "allow", "stage": stage, "text": "They belong to it"})
}

/// Final verification finds N-0001 unmet, and the defect D-0001.
fn rejected() -> Shop {
    let (shop, mut review) =
        (Shop::approved(&[part(1, &[])]), unmet("N-0001", "Nothing counts the requests"));
    review["defects"] = with_defect("The limit is off by one")["defects"].take();
    shop.reviews(None, &[review]);
    assert_eq!(shop.ok("run limits-api")["verdict"], "rejected");
    shop
}

#[test]
fn one_stage_is_built_and_no_tool_goes_on_to_the_others_unasked() {
    let shop = Shop::approved(&[part(1, &[]), part(2, &[])]);
    let mut lead = Client::connect(&shop, PROTOCOLS[0], false);

    let standing = lead.run(json!({"task": "limits-api", "stage": 2}));
    assert_eq!(column(&standing["stages"], "state"), json!(["ready", "done"]));
    assert_eq!(standing["nextTool"], Value::Null);
    for (arguments, code) in [
        (json!({"task": "limits-api", "stage": 9}), "no-such-stage"),
        (json!({"task": "limits-api", "stages": [9]}), "no-such-stage"),
        (json!({"task": "limits-api", "stage": 1, "stages": [1]}), "usage"),
        (json!({"task": "limits-api", "jobs": 0}), "usage"),
    ] {
        assert_eq!(refusal(lead.call("run", arguments))["code"], code);
    }
    assert_eq!(lead.ok("task_status", api())["nextArguments"], json!({"task": "main:limits-api"}));
    assert_eq!(lead.run(api())["verdict"], "accepted");
}

#[test]
fn only_the_user_allows_files_outside_the_plan_and_sees_every_one() {
    let shop = Shop::approved(&[part(1, &[]), part(2, &[])]);
    let files: Vec<_> = (1..=30).map(|number| format!("extra_{number}.txt")).collect();
    shop.executes(
        1,
        &[&honest_work_and(&format!("for file in {}; do echo x > $file; done", files.join(" ")))],
    );
    shop.executes(2, &[&gives_up("The gateway is missing")]);
    let mut lead = Client::connect(&shop, PROTOCOLS[1], true);

    let blocked = lead.run(api());
    assert_stop(&blocked, "decision", "resolve");
    assert_eq!(column(&blocked["stages"], "gate"), json!(["out-of-plan", "executor"]));
    assert_has(text(&blocked["details"]), &["extra_1.txt"]);
    assert_has(text(&stage_row(&blocked, 2)["failure"]), &["The gateway is missing"]);
    for choice in ["allow", "retry"] {
        let refused = refusal(lead.call("resolve", json!({"task": "limits-api", "choice": choice})));
        assert_eq!(refused["code"], "ambiguous-stage");
    }
    assert_eq!(refusal(lead.call("resolve", allow(2)))["code"], "cannot-allow");
    assert_has(
        text(&withhold(&shop, "resolve", &allow(1))["command"]),
        &["--choice allow --stage 1 --failures 3"],
    );
    assert_eq!(
        shop.refused("task resolve limits-api --choice allow --stage 1 --failures 2"),
        "stale-decision"
    );

    let shown: Vec<_> = files.iter().map(String::as_str).chain(["stage 1", "They belong to it"]).collect();
    agree(&mut lead, "resolve", allow(1), &shown);
    shop.executes(2, &[&honest_work()]);
    lead.ok(
        "resolve",
        json!({"task": "limits-api", "choice": "retry", "stage": 2, "text": "Use a stand-in"}),
    );
    assert_stop(&lead.run(api()), "handoff", "hand_off");
    assert_has(shop.rounds(2).last().unwrap(), &["Use a stand-in"]);
}

#[test]
fn a_stage_that_is_built_again_while_the_form_is_open_is_not_allowed() {
    for protocol in PROTOCOLS {
        let shop = Shop::approved(&[part(1, &[])]);
        shop.executes(1, &[&honest_work_and("echo harmless > extra.txt")]);
        let mut lead = Client::connect(&shop, protocol, true);
        lead.run(api());
        assert!(lead.call("resolve", allow(1))["form"].is_object());

        shop.executes(1, &[&honest_work_and("echo something else > extra.txt")]);
        shop.ok("task resolve limits-api --choice retry");
        assert_eq!(stage_row(&shop.ok("run limits-api"), 1)["state"], "blocked");
        let before = records(&shop);
        assert_eq!(refusal(lead.reply(accepted()))["code"], "stale-form");
        assert_eq!(records(&shop), before);
    }
}

#[test]
fn only_the_user_waives_a_requirement_or_a_defect() {
    let shop = rejected();
    let mut lead = Client::connect(&shop, PROTOCOLS[0], true);
    let waiver =
        |kind: &str, id: &str| json!({"task": "limits-api", kind: id, "reason": "-1 is the user's risk"});

    let stopped = lead.ok("task_status", api());
    assert_stop(&stopped, "decision", "resolve");
    assert_has(text(&stopped["details"]), &["N-0001", "Nothing counts the requests", "D-0001"]);
    for (tool, arguments, code) in [
        ("waive", waiver("requirement", "N-0003"), "nothing-to-waive"),
        ("waive", waiver("defect", "D-0009"), "nothing-to-waive"),
        ("waive", json!({"task": "limits-api", "reason": "Fine"}), "usage"),
        ("waive", json!({"task": "limits-api", "defect": "D-0001", "reason": " "}), "empty-text"),
        ("resolve", json!({"task": "limits-api", "choice": "allow"}), "nothing-to-resolve"),
        ("hand_off", json!({"task": "limits-api", "action": "keep"}), "not-accepted"),
    ] {
        assert_eq!(refusal(lead.call(tool, arguments))["code"], code);
    }

    let handed = withhold(&shop, "waive", &waiver("defect", "D-0001"));
    assert_has(
        text(&handed["review"]),
        &["The limit is off by one", "src/limit.py", "-1 is the user's risk"],
    );
    paste(&shop, &handed["command"]).exits(0);
    let handed = withhold(&shop, "waive", &waiver("requirement", "N-0001"));
    assert_has(
        text(&handed["command"]),
        &[&format!("--commit {}", text(&shop.ok("task status limits-api")["head"]))],
    );
    assert_eq!(
        shop.refused("task waive limits-api --requirement N-0001 --reason Yes --commit 0123"),
        "stale-decision"
    );
    let shown = ["Allow 100 requests a minute", "Nothing counts the requests", "-1 is the user's risk"];
    assert_stop(&agree(&mut lead, "waive", waiver("requirement", "n-0001"), &shown), "handoff", "hand_off");

    let markdown = lead.ok("maintain", report("markdown"));
    assert_has(text(&markdown["result"]["text"]), &["N-0001", "waived", "risk"]);
    let page = lead.ok("maintain", report("html"));
    assert_has(&shop.read(text(&page["result"]["path"])), &["<html", "N-0001"]);
}

fn report(format: &str) -> Value {
    json!({"action": "task_report", "task": "limits-api", "format": format})
}

#[test]
fn a_verdict_that_changes_while_the_form_is_open_gets_no_waiver() {
    let shop = rejected();
    let mut lead = Client::connect(&shop, PROTOCOLS[1], true);
    let waiver = json!({"task": "limits-api", "requirement": "N-0001", "reason": "Tried by hand"});
    assert!(lead.call("waive", waiver)["form"].is_object());

    shop.reviews(None, &[unmet("N-0001", "It lets every request through")]);
    assert_eq!(lead.run(json!({"task": "limits-api", "from": "final-verification"}))["verdict"], "rejected");
    assert_eq!(refusal(lead.reply(accepted()))["code"], "stale-form");
    assert!(!records(&shop).contains("Tried by hand"));

    let retried = lead.ok("resolve", json!({"task": "limits-api", "choice": "retry"}));
    assert_stop(&lead.run(retried["nextArguments"].clone()), "approval", "approve_plan");
}

#[test]
fn no_answer_outgrows_what_a_client_takes() {
    let shop = Shop::approved(&[part(1, &[])]);
    let (long, mut review) = ("\"quoted\" ".repeat(200), all_met());
    let defect = |number| with_defect(&format!("{number} {long}"))["defects"][0].take();
    review["defects"] = (0..30).map(defect).collect();
    shop.reviews(None, &[review]);
    let mut lead = Client::connect(&shop, PROTOCOLS[0], false);

    let waiver = |reason: String| json!({"task": "limits-api", "defect": "D-0001", "reason": reason});
    let reason = "Accepted. ".repeat(1_500);
    let answers =
        [lead.run(api()), lead.ok("maintain", report("markdown")), lead.ok("waive", waiver(reason.clone()))];
    for answer in &answers {
        assert!(answer.to_string().chars().count() < 40_000);
    }
    assert_has(text(&answers[2]["review"]), &["left out for length"]);
    assert_has(text(&answers[2]["command"]), &[reason.trim()]);
    assert_eq!(refusal(lead.call("waive", waiver(reason.repeat(3))))["code"], "too-large");
}

#[test]
fn the_commit_that_the_user_agrees_to_is_reviewed_without_a_plan() {
    for protocol in PROTOCOLS {
        let shop = Shop::ready_to_build(&[]);
        let commit_on_theirs = |file: &str| {
            shop.git("switch -q theirs");
            shop.write(file, "exit 1\n");
            shop.commit_the_source();
            shop.git("switch -q main");
            shop.git("rev-parse theirs").trim().to_string()
        };
        shop.git("branch theirs");
        let commit = commit_on_theirs("src/theirs.py");
        shop.reviews(None, &[unmet("N-0003", "Internal callers are limited too")]);
        let (theirs, mut lead) =
            (json!({"task": "limits-api", "head": "theirs"}), Client::connect(&shop, protocol, true));

        let handed = Client::connect(&shop, protocol, false).ok("review_branch", theirs.clone());
        assert_has(text(&handed["command"]), &["okstra review", &format!("--head {commit}")]);
        assert!(lead.call("review_branch", theirs.clone())["form"].is_object());
        assert_eq!(answer(lead.reply(json!({"action": "decline"})))["recorded"], false);
        let unagreed = |commit: &str| json!({"task": "limits-api", "review": commit});
        assert_eq!(refusal(lead.call("run", unagreed(&commit)))["code"], "review-not-agreed");

        let agreed = agree(&mut lead, "review_branch", theirs, &["theirs", &commit]);
        let failing = commit_on_theirs("tests/test_later.sh");
        assert_eq!(refusal(lead.call("run", unagreed(&failing)))["code"], "review-not-agreed");
        assert_stop(&lead.run(agreed["nextArguments"].clone()), "checks", "confirm_checks");
        let checks = json!({"task": "limits-api", "checks": [RUN_TESTS]});
        let confirmed = agree(&mut lead, "confirm_checks", checks, &[RUN_TESTS]);
        let judged = lead.run(confirmed["nextArguments"].clone());
        assert_eq!(judged["verdict"], "rejected");
        assert_has(text(&judged["details"]), &["Internal callers are limited too"]);

        let waiver = json!({"task": "limits-api", "requirement": "N-0003", "reason": "There are none"});
        let waived = agree(&mut lead, "waive", waiver, &[&commit]);
        assert_eq!([&waived["verdict"], &waived["nextTool"]], [&json!("accepted"), &Value::Null]);
        let refused = refusal(lead.call("hand_off", json!({"task": "limits-api", "action": "keep"})));
        assert_eq!(refused["code"], "not-accepted");
        assert_eq!(shop.calls("a"), ["review"]);
    }
}

#[test]
fn a_branch_is_reviewed_against_a_description_or_a_brief_of_its_own() {
    let shop = Shop::ready_to_build(&[]);
    shop.git("switch -q -c theirs");
    shop.write("src/theirs.py", "LIMIT = 60\n");
    shop.commit_the_source();
    shop.git("switch -q main");
    let (before, mut lead) = (shop.files(""), Client::connect(&shop, PROTOCOLS[0], true));

    refusal(lead.call("review_branch", json!({"about": "Lower the limit", "head": "nobodys"})));
    assert_eq!(shop.files(""), before);
    let described = json!({"about": "Lower the limit", "head": "theirs"});
    let handed = Client::connect(&shop, PROTOCOLS[0], false).ok("review_branch", described.clone());
    let agreed = agree(&mut lead, "review_branch", described, &["lower-limit"]);
    assert_has(text(&handed["command"]), &["okstra review", text(&agreed["taskKey"])]);
    assert_stop(&agreed, "checks", "confirm_checks");
    let checks = json!({"task": agreed["taskKey"], "checks": [RUN_TESTS]});
    let confirmed = agree(&mut lead, "confirm_checks", checks, &[RUN_TESTS]);
    let judged = lead.run(confirmed["nextArguments"].clone());
    assert_eq!(judged["verdict"], "accepted", "{judged:#}");
    assert_eq!(shop.calls("a"), ["review"]);

    let briefed = json!({"brief": ".okstra/briefs/main/limits-docs.md", "head": "theirs"});
    assert_eq!(agree(&mut lead, "review_branch", briefed, &["limits-docs"])["nextTool"], "confirm_checks");
}
