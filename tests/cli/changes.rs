//! What a newer revision does to the follow-ups.

use serde_json::{Value, json};

use crate::support::*;

const API: &str = ".okstra/briefs/main/limits-api.md";
const ADOPT: &str = "discussion apply limits --follow-up api --choice adopt";
const AMEND: &str = "discussion complete-amendment limits --follow-up api";

fn links(shop: &Shop, key: &str) -> Value {
    column(&shop.ok("discussion links limits")["links"], key)
}

/// DS-38 and DS-57.
#[test]
fn only_the_follow_up_that_the_user_adopts_moves() {
    let shop = Shop::linked();
    let before = shop.files(".okstra/briefs");
    assert_eq!(shop.refused(ADOPT), "already-current");
    shop.lower_the_limit();
    assert_eq!(
        (links(&shop, "state"), links(&shop, "affected")),
        (json!(["needs-impact-review", "needs-impact-review"]), json!([true, false]))
    );
    assert_eq!(shop.refused("discussion follow-up-brief --follow-up api"), "pinned");
    assert_eq!(shop.files(".okstra/briefs"), before);
    let diff = "  - N-0001 (api): Allow 100 requests a minute — verify: one more gets 429\n  \
                + N-0004 (api): Allow 60 requests a minute — verify: one more gets 429\n    Reason: Load tests failed\n";
    assert_has(
        &shop.run("discussion impact").exits(0).stdout,
        &["Reopened because: The database is too slow", diff],
    );
    assert_eq!(
        column(&shop.ok("discussion impact --follow-up docs")["requirements"]["carried"], "id"),
        json!(["N-0002", "N-0003"])
    );

    assert_eq!((&shop.ok(ADOPT)["created"], &shop.ok(ADOPT)["created"]), (&json!(true), &json!(false)));
    assert_eq!(shop.refused("discussion apply --follow-up api --choice keep"), "already-chosen");
    shop.ok("discussion apply --follow-up docs --choice keep");
    assert_eq!(links(&shop, "state"), json!(["current", "kept"]));
    assert_eq!(
        links(&shop, "revisionId"),
        json!([format!("{KEY}/revision-002"), format!("{KEY}/revision-001")])
    );
    assert!(shop.files(".okstra/tasks").values().any(|kept| *kept == before[&shop.root.join(API)]));
}

#[test]
fn common_requirements_scope_and_direction_affect_every_follow_up_and_a_decision_none() {
    for (change, direction, affected) in [
        ("add-requirement --text Log", "A token bucket", true),
        ("add-scope --kind excluded --text Admin", "A token bucket", true),
        ("decide --text Soon", "A sliding window", true),
        ("decide --text Soon", "A token bucket", false),
    ] {
        let shop = Shop::linked();
        shop.ok("discussion reopen --reason More");
        shop.ok(&format!("discussion {change}"));
        shop.ok(&shop.confirmation().replace("A token bucket", direction));
        assert_eq!(links(&shop, "affected"), json!([affected, affected]), "{change}");
        shop.run("discussion check").exits(affected.into());
    }
}

/// DS-55.
#[test]
fn choices_at_once_record_one_and_the_brief_follows_it() {
    let shop = Shop::linked();
    shop.lower_the_limit();
    let ran = shop.run_together(
        ["keep", "adopt"]
            .repeat(3)
            .iter()
            .map(|choice| format!("discussion apply --follow-up api --choice {choice} --json")),
    );
    let recorded: Vec<_> = ran.iter().map(Ran::json).filter(|it| it["created"] == true).collect();
    assert_eq!((recorded.len(), ran.iter().filter(|ran| ran.status == 1).count()), (1, 3));
    assert_eq!(shop.read(API).contains("revision-002"), recorded[0]["result"] == "adopted");
}

/// DS-39 and DS-58.
#[test]
fn a_planned_follow_up_moves_only_once_its_amended_plan_is_approved() {
    let shop = Shop::linked();
    let add_plan = |text: &str| shop.run_with("plan add limits-api --file - --json", text).exits(0).json();
    let first = add_plan("Count for N-0001");
    shop.ok("plan approve limits-api");
    shop.ok("discussion reopen --reason More");
    shop.ok("discussion add-requirement --text 'Log each refusal' --applies-to api");
    shop.publish();
    shop.lower_the_limit();
    let brief = shop.read(API);
    assert_eq!(shop.refused(AMEND), "not-routed");
    assert_eq!(shop.ok(ADOPT)["record"]["planReportSeq"], 1);
    assert_eq!(
        (shop.refused(AMEND), &links(&shop, "state")[0]),
        ("plan-not-approved".into(), &json!("amendment-pending"))
    );
    let second = add_plan("Count to 60 for n-0005");
    assert_eq!(
        (&second["approved"], shop.refused(AMEND), shop.read(API)),
        (&json!(false), "plan-not-approved".into(), brief)
    );
    assert_has(
        &shop.run("discussion check").exits(1).stdout,
        &["is not approved", "okstra plan approve shop:main:limits-api"],
    );

    shop.ok("plan approve limits-api");
    assert_eq!(links(&shop, "amendedPlan")[0], second["planPath"]);
    let manifest = second["runManifest"].as_str().unwrap();
    let sound = shop.read(manifest);
    shop.write(manifest, "{");
    assert_eq!(links(&shop, "state")[0], "unknown");
    shop.write(manifest, sound);

    let plan = second["planPath"].as_str().unwrap();
    shop.write(plan, "Edited since");
    assert_eq!(shop.refused(AMEND), "plan-changed");
    shop.write(plan, "Count to 60 for n-0005");
    let old_brief = shop.read(API);
    assert_eq!(shop.ok(AMEND)["unmentionedRequirements"], json!(["N-0004"]));
    shop.write(API, old_brief);
    assert_eq!(shop.ok(&format!("{AMEND} --replace"))["created"], false);
    assert_eq!(
        (&links(&shop, "state")[0], &links(&shop, "amendmentRecord")[0]),
        (&json!("current"), &json!("Z-0001"))
    );
    assert_eq!(shop.read(first["planPath"].as_str().unwrap()), "Count for N-0001");
}

/// DS-41.
#[test]
fn a_brief_edited_by_hand_is_replaced_only_on_request_and_a_broken_pin_is_unknown() {
    let shop = Shop::linked();
    let brief = shop.read(API);
    for broken in [
        brief.replace("revision-001", "revision-007"),
        brief.replace("[N-0001, ", "["),
        brief.replace("follow-up: api", "follow-up: docs"),
        String::new(),
    ] {
        shop.write(API, &broken);
        assert_eq!(links(&shop, "state"), json!(["unknown", "current"]));
        assert_eq!(
            (shop.refused("discussion follow-up-brief --follow-up api"), shop.read(API)),
            ("edited".into(), broken)
        );
    }
    let noted = format!("{brief}\n## Notes\n\nMine\n");
    shop.write(API, &noted);
    assert_eq!(links(&shop, "state")[0], "current");
    shop.lower_the_limit();
    assert_eq!((shop.refused(ADOPT), shop.read(API)), ("edited".into(), noted.clone()));
    shop.ok(&format!("{ADOPT} --replace"));
    assert!(shop.files(".okstra/tasks").values().any(|kept| kept == noted.as_bytes()));
}

/// DS-41.
#[test]
fn a_target_in_another_project_is_read_back_and_unknown_when_it_is_gone() {
    let shop = Shop::linked();
    std::fs::create_dir(shop.root.with_file_name("gateway")).unwrap();
    let written = shop.ok(
        "discussion follow-up-brief --follow-up api --target edge:limit --target-project-root ../gateway",
    );
    assert_eq!(
        (&written["target"], &written["briefPath"]),
        (&json!("gateway:edge:limit"), &json!(".okstra/briefs/edge/limits-api.md"))
    );
    shop.ok(&format!(
        "prepare limit --task-type requirements-discovery --task-brief {} --project-root ../gateway",
        written["briefPath"]
    ));
    shop.lower_the_limit();
    assert_eq!(shop.refused(ADOPT), "ambiguous-target");
    shop.ok(&format!("{ADOPT} --target gateway:edge:limit"));
    assert_eq!(links(&shop, "state"), json!(["needs-impact-review", "needs-impact-review", "current"]));
    shop.ok(&format!("{ADOPT} --target limits-api"));

    std::fs::remove_dir_all(shop.root.with_file_name("gateway")).unwrap();
    assert_eq!(links(&shop, "state")[2], "unknown");
    shop.run("discussion check").exits(1);
    shop.run("discussion check --local").exits(0);
    shop.ok("discussion retire --follow-up api --target limit --reason Dropped");
    assert_eq!(
        (&links(&shop, "state")[2], &shop.ok("discussion check")["ok"]),
        (&json!("retired"), &json!(true))
    );
}

#[test]
fn check_works_in_a_fresh_clone_without_a_home_and_writes_nothing() {
    let mut shop = Shop::linked();
    shop.lower_the_limit();
    shop.ok("prepare sound --task-type discussion --discussion-start idea");
    shop.commit();
    shop.git("clone -q . ../clone");
    shop.root.set_file_name("clone");
    let before = shop.files("");
    let checked = Ran::from(shop.command("discussion check").env_clear().output().unwrap()).exits(1).stdout;
    assert_has(
        &checked,
        &[
            "api: needs-impact-review",
            "Allow 100",
            "Allow 60",
            "Load tests failed",
            "--choice adopt",
            "Checked 2 discussions: 1 failed",
        ],
    );
    assert!(!checked.contains("docs") && shop.files("") == before);
}

/// DS-56.
#[test]
fn one_project_goes_from_a_description_to_one_adopted_follow_up() {
    let shop = Shop::new();
    let reply =
        json!({"findings": [finding("One constant", "LIMIT = 100")], "questions": [{"text": "Per client?"}]});
    let objection =
        json!({"verdicts": [{"finding": "F-001", "verdict": "disagree", "reason": "Not for logins"}]});
    shop.worker("a", &[("research", prints(&reply))]);
    shop.worker("b", &[("research", prints(&json!({"findings": []}))), ("verify", prints(&objection))]);
    shop.ok("prepare limits --task-type discussion --discussion-start 'Limit the requests'");
    assert_eq!(shop.refused("discussion research"), "no-subject");
    shop.frame(&[]);
    assert_eq!(shop.ok("discussion research")["phase"], "awaiting-user");
    shop.ok(&format!("prepare limits --task-type discussion --discussion-start {KEY}"));
    assert_eq!(shop.ok("discussion status")["nextQuestion"]["text"], "Per client?");
    let answers =
        [0, 1].map(|_| shop.ok("discussion answer --question Q-0001 --text Yes")["created"].clone());
    let cycles = [0, 1].map(|_| shop.ok("discussion research")["action"].clone());
    assert_eq!((json!(answers), json!(cycles)), (json!([true, false]), json!(["closed", "present-options"])));
    for item in [
        "requirement --text 'Allow 100' --applies-to api",
        "requirement --text Explain --applies-to docs",
        "scope --kind in-scope --text API",
        "scope --kind excluded --text Billing",
    ] {
        shop.ok(&format!("discussion add-{item}"));
    }
    assert_eq!(shop.publish()["memoryRegistration"][0]["state"], "registered");
    assert_eq!(shop.ok("discussion revision-show")["disagreements"][0]["classification"], "contested");
    for label in ["api", "docs"] {
        let brief = shop.ok(&format!("discussion follow-up-brief limits --follow-up {label}"));
        let run = shop.ok(&format!(
            "prepare limits-{label} --task-type requirements-discovery --task-brief {}",
            brief["briefPath"]
        ));
        assert_eq!(run["runInputs"]["discussionRevisionRef"]["revisionId"], brief["revisionId"]);
    }
    shop.lower_the_limit();
    shop.ok(ADOPT);
    assert_eq!(links(&shop, "state"), json!(["current", "needs-impact-review"]));
    assert_eq!(shop.git("status --short"), "?? .okstra/\n");
}
