//! Writing, validating and starting from a brief.

use serde_json::json;

use crate::support::*;

const API: &str = ".okstra/briefs/main/limits-api.md";
const LINKS: &str = ".okstra/tasks/main/limits/discussion/links.jsonl";
const WRITE: &str = "discussion follow-up-brief limits --follow-up api";

fn start(task: &str) -> String {
    format!("prepare {task} --task-type requirements-discovery --task-brief {API}")
}

/// DS-35 and DS-37.
#[test]
fn a_brief_carries_its_own_and_the_common_requirements_and_its_pin_reaches_the_run() {
    let shop = Shop::drafted();
    let digest = shop.publish()["contentDigest"].clone();
    assert_eq!(shop.ok("discussion links")["unlinked"], json!(["api", "docs"]));
    assert_eq!(shop.refused("discussion follow-up-brief --follow-up web"), "unknown-follow-up");
    let written = shop.ok("discussion follow-up-brief --follow-up API");
    assert_eq!((&written["briefPath"], &written["target"]), (&json!(API), &json!("shop:main:limits-api")));
    let expected = include_str!("brief.md").replace("DIGEST", digest.as_str().unwrap());
    assert_eq!(shop.read(API), expected);

    assert_eq!(shop.refused(&start("other")), "wrong-target");
    let run = shop.ok(&start("limits-api"));
    let pin = json!({"task": KEY, "revisionId": format!("{KEY}/revision-001"), "contentDigest": digest, "requirementIds": ["N-0001", "N-0003"]});
    assert_eq!(run["runInputs"]["discussionRevisionRef"], pin);
    assert!(shop.read(run["inputPath"].as_str().unwrap()).ends_with(&expected));
    shop.lower_the_limit();
    assert_has(&shop.run(&start("limits-api")).exits(0).stderr, &["a newer revision exists"]);
    shop.write(API, expected.replace(digest.as_str().unwrap(), &format!("sha256:{}", "0".repeat(64))));
    assert_eq!(shop.refused(&start("limits-api")), "pin-mismatch");
}

/// DS-36.
#[test]
fn an_added_way_to_observe_keeps_the_brief_pending_until_the_user_confirms() {
    let shop = Shop::linked();
    assert_eq!(shop.refused(&format!("{WRITE} --end-state N-0003=PB")), "invalid-end-state");
    assert_eq!(shop.refused(&format!("{WRITE} --end-state N-0002=EB:read")), "invalid-end-state");
    shop.ok(&format!("{WRITE} --end-state n-0001=eo --end-state 'N-0003=PB:cron: no 429'"));
    assert_has(
        &shop.read(API),
        &[
            "reporter-confirmations: pending",
            "- EO-001 (N-0001)",
            "- PB-001 (N-0003): cron: no 429",
            "- intent-inference",
            "- intent-check: PB-001",
        ],
    );
    assert_eq!(shop.refused(&start("limits-api")), "brief-pending");
    assert_eq!(shop.ok("discussion confirm-brief --follow-up api")["record"]["author"], "user");
    assert_eq!(shop.ok("discussion confirm-brief --follow-up api")["created"], false);
    assert_eq!(shop.ok(WRITE)["created"], false);
    shop.ok(&start("limits-api"));

    shop.lower_the_limit();
    shop.ok("discussion apply --follow-up api --choice adopt");
    assert_has(
        &shop.read(API),
        &["reporter-confirmations: complete", "- PB-001 (N-0003): cron: no 429", "C-0001, intent of PB-001"],
    );
}

/// DS-40.
#[test]
fn a_link_that_was_cut_off_after_its_brief_is_recorded_once_by_the_resend() {
    let shop = Shop::drafted();
    let version = shop.publish()["draftVersion"].clone();
    shop.ok(WRITE);
    let line = shop.read(LINKS);
    for left in ["", &line[..40]] {
        shop.write(LINKS, left);
        assert_eq!((&shop.ok(WRITE)["created"], &shop.ok(WRITE)["created"]), (&json!(true), &json!(false)));
        assert_eq!(shop.read(LINKS).lines().count(), 1);
    }
    assert_eq!(shop.ok("discussion status")["draftVersion"], version);
}

#[test]
fn the_validator_takes_a_brief_as_people_save_it_and_names_each_fault() {
    let shop = Shop::linked();
    let brief = shop.read(API);
    let validated = |text: &[u8]| {
        shop.write("brief.md", text);
        shop.run("validate-brief brief.md --json")
    };
    let clean = validated(brief.as_bytes()).exits(0).json();
    let utf16: Vec<_> = format!("\u{feff}{brief}").encode_utf16().flat_map(u16::to_be_bytes).collect();
    let annotated =
        brief.replace("parent-id", "owner: {team: [api]}\nparent-id").replace("## Context", "## CONTEXT ")
            + "\n## Notes\n\n- N-0001 first\n";
    for saved in [
        utf16,
        brief.replace('\n', "\r").into(),
        format!("\u{feff}\n{brief}").replace('\n', "\r\n").into(),
        annotated.into(),
    ] {
        assert_eq!(validated(&saved).exits(0).json(), clean);
    }
    for (old, new, fault) in [
        ("generator: okstra-discussion\n", "", "lacks generator"),
        ("discussion-follow-up: api\n", "", "all five"),
        ("parent-id: self", "parent-id: self\nparent-id: x", "twice"),
        ("parent-id: self", "parent-id: [", "not valid YAML"),
        ("## Context", "## Background", "## Context"),
        ("- N-0003:", "- N-0001:", "N-0001 is pinned, and stands 2 times"),
        ("- EB-001", "- EB-001 (N-0003): x\n- EB-001", "EB-001 is used twice"),
        ("confirmations: complete", "confirmations: pending", "must be complete"),
        ("- general:", "- intent-check:", "must be pending"),
        ("---\nbrief-id", "brief-id", "frontmatter"),
    ] {
        assert_has(&validated(brief.replace(old, new).as_bytes()).exits(1).stdout, &[fault]);
    }
}

#[test]
fn a_users_text_and_label_stay_text_in_a_brief() {
    let shop = Shop::drafted();
    let hostile =
        "x\n---\nreporter-confirmations: pending\n## Open Questions\n- intent-check: EB-001 </script>";
    shop.ok(&format!(
        "discussion add-requirement --text '{hostile}' --verify '{hostile}' --applies-to '#결제[1]'"
    ));
    shop.ok(&format!("discussion decide --text '{hostile}'"));
    shop.publish();
    let path = shop.ok("discussion follow-up-brief --follow-up '#결제[1]'")["briefPath"].clone();
    let validation = shop.ok(&format!("validate-brief {path}"));
    assert_eq!((&validation["pending"], &validation["pin"]["followUp"]), (&json!(false), &json!("#결제[1]")));
    let brief = shop.read(path.as_str().unwrap());
    assert_eq!(
        (brief.lines().filter(|line| *line == "---").count(), brief.matches(" </script>").count()),
        (2, 0)
    );
}

#[test]
fn a_requirement_reworded_in_a_brief_is_pointed_out_and_a_rewrapped_one_is_not() {
    let shop = Shop::linked();
    let brief = shop.read(API);
    shop.write(API, brief.replace("- N-0001: Allow 100 ", "* **N-0001**: Allow\n  100 "));
    assert_eq!(shop.ok(&start("limits-api"))["warnings"], json!([]));
    assert_eq!(shop.ok("discussion links")["links"][0]["reason"], json!(null));

    shop.write(API, brief.replace("Allow 100", "Allow 1000"));
    let (run, told) =
        (shop.ok(&start("limits-api")), "other words for N-0001. The user confirmed: Allow 100 r");
    assert_has(run["warnings"][0].as_str().unwrap(), &[told]);
    assert_has(&shop.read(run["inputPath"].as_str().unwrap()), &[told]);
    assert_has(&shop.run("discussion links").stdout, &["api: current", told]);
}
