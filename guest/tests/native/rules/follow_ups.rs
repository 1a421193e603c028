//! Where a brief goes, when it is written over, and where its follow-up stands.

use okstra_discussion::base::wit::{FollowUp, OtherProject};
use okstra_discussion::followup::brief::validate::validate;
use serde_json::{Value, json};

use crate::disk::Disk;
use crate::verbs::follow_up;
use crate::world::*;

fn linked() -> Disk {
    let disk = published();
    disk.write_brief("api", &[]).unwrap();
    disk
}

fn behind() -> Disk {
    let disk = linked();
    disk.revise(|disk| disk.add_requirement("Allow bursts", None, Some("api")));
    disk
}

fn link(disk: &Disk) -> Value {
    disk.links().unwrap()["links"][0].take()
}

/// The first follow-up's state, its revision's number, and whether `check` passes.
fn standing(disk: &Disk) -> Value {
    let link = link(disk);
    let number = link["revisionId"].as_str().map(|id| &id[id.len() - 3..]);
    json!([link["state"], number, disk.check().unwrap()["ok"]])
}

/// The verb of each command that `links` offers.
fn ways_on(disk: &Disk) -> Vec<String> {
    let verb = |command: &Value| command.as_str().unwrap().split(' ').nth(2).unwrap().into();
    link(disk)["next"].as_array().unwrap().iter().map(verb).collect()
}

fn targeted(target: &str, root: Option<&str>) -> FollowUp {
    let project = root.map(|root| OtherProject { root: root.into(), name: "site".into() });
    FollowUp { target: Some(target.into()), project, ..follow_up("api") }
}

#[test]
fn a_brief_has_its_labels_requirements_and_the_common_ones() {
    let disk = published();
    let written = disk.write_brief("API", &[]).unwrap();
    assert_eq!(written["briefPath"], brief_file("api"));
    assert_eq!(written["record"]["requirementIds"], json!(["N-0001", "N-0003"]));
    assert!(disk.text(&brief_file("api")).contains("# Limits: api\n\n## Context\n\n- Question: Which?\n"));
    assert_eq!(outcome(disk.write_brief("api", &[])), "resent L-0001");
    assert_eq!(outcome(disk.write_brief("search", &[])), "unknown-follow-up");
    assert_eq!(disk.links().unwrap()["unlinked"], json!(["docs"]));
}

#[test]
fn each_target_of_a_label_gets_a_brief_of_its_own() {
    let disk = linked();
    let path = |follow_up| disk.write_brief_for(follow_up).unwrap()["briefPath"].take();
    assert_eq!(path(targeted("mobile", None)), brief_file("api-mobile"));
    assert_eq!(path(follow_up("docs")), brief_file("docs"));
    assert_eq!(path(targeted("mobile", Some("../site"))), brief_file("api"));
    assert_eq!(outcome(disk.retire("api")), "ambiguous-target");
    let roots = each(&disk.links().unwrap()["links"], "targetProjectRoot");
    assert_eq!(Vec::from_iter(roots.iter().filter_map(Value::as_str)), ["../site"]);
}

#[test]
fn a_target_cannot_name_a_project_other_than_the_one_that_it_is_in() {
    let disk = published();
    let target = |key, root| disk.write_brief_for(targeted(key, root)).map(|mut it| it["target"].take());
    assert_eq!(outcome(target("web:main:mobile", None)), "wrong-target");
    assert_eq!(target("shop:main:mobile", None).unwrap(), "shop:main:mobile");
    assert_eq!(target("web:main:mobile", Some("../site")).unwrap(), "web:main:mobile");
    disk.put("../site/.okstra/project.json", r#"{"projectId": "blog"}"#);
    assert_eq!(outcome(target("web:main:tablet", Some("../site"))), "wrong-target");
}

#[test]
fn a_brief_that_somebody_else_wrote_is_replaced_only_on_request_and_kept() {
    for disk in [published(), linked()] {
        disk.put(&brief_file("api"), "My notes");
        assert_eq!(outcome(disk.rewrite_brief("api", "1", false)), "edited");
        disk.rewrite_brief("api", "1", true).unwrap();
        assert_eq!(standing(&disk), json!(["current", "001", true]));
        assert!(disk.files().values().any(|bytes| bytes == b"My notes"));
    }
}

#[test]
fn a_digest_confirms_only_the_intent_checks_that_were_shown_with_it() {
    let disk = published();
    let show = |how: &str| {
        disk.write_brief("api", &[&format!("N-0001=PB:{how}")]).unwrap();
        let shown = disk.intent_checks("api").unwrap();
        assert_eq!([&shown["checks"][0]["requirement"], &shown["checks"][0]["how"]], ["N-0001", how]);
        shown["briefDigest"].as_str().unwrap().to_string()
    };
    let (earlier, latest) = (show("count them"), show("never count"));

    let before = disk.files();
    assert_eq!(outcome(disk.confirm_shown_brief("api", &earlier)), "stale-brief");
    assert_eq!(disk.files(), before);
    assert_eq!(disk.confirm_shown_brief("api", &latest).unwrap()["pending"], false);
    assert_eq!(outcome(disk.confirm_shown_brief("api", &latest)), "resent C-0001");
    assert_eq!(outcome(disk.intent_checks("api")), "not-pending");
}

#[test]
fn an_added_way_to_observe_is_confirmed_once_and_carried_to_the_next_revision() {
    let disk = published();
    let written = disk.write_brief("api", &["N-0001=PB:count them"]).unwrap();
    assert!(written["next"].as_str().unwrap().contains("confirm-brief"), "{written}");
    assert_eq!(disk.confirm_brief("api").unwrap()["pending"], false);
    assert_eq!(outcome(disk.confirm_brief("api")), "resent C-0001");

    disk.revise(|disk| disk.decide("Soon"));
    disk.apply("api", "adopt").unwrap();
    let rewritten = disk.write_brief("api", &[]).unwrap();
    assert_eq!(each(&rewritten["record"]["endStates"], "how"), ["count them"]);
    assert_eq!(rewritten["pending"], false);
}

#[test]
fn a_newer_revision_fails_the_check_only_where_it_affects_the_follow_up() {
    let disk = linked();
    disk.revise(|disk| disk.add_requirement("Add examples", None, Some("docs")));
    assert_eq!(standing(&disk), json!(["needs-impact-review", "001", true]));
    assert_eq!(standing(&behind()), json!(["needs-impact-review", "001", false]));
}

#[test]
fn only_the_users_one_choice_moves_a_follow_up() {
    for (choice, other, after) in
        [("keep", "adopt", json!(["kept", "001", true])), ("adopt", "keep", json!(["current", "002", true]))]
    {
        let disk = behind();
        assert_eq!(outcome(disk.write_brief("api", &[])), "pinned");
        assert_eq!(outcome(disk.apply("api", choice)), "new Y-0001");
        assert_eq!(outcome(disk.apply("api", choice)), "resent Y-0001");
        assert_eq!(outcome(disk.apply("api", other)), "already-chosen");
        assert_eq!(standing(&disk), after);
    }
}

#[test]
fn a_resent_adoption_mends_a_brief_that_went_back_and_leaves_a_current_one_alone() {
    let disk = behind();
    let old = disk.text(&brief_file("api"));
    disk.apply("api", "adopt").unwrap();
    let edited = disk.text(&brief_file("api")) + "A note.\n";
    disk.put(&brief_file("api"), old);
    assert_eq!(standing(&disk), json!(["needs-impact-review", "001", false]));
    disk.apply_replacing("api").unwrap();
    assert_eq!(standing(&disk), json!(["current", "002", true]));

    disk.put(&brief_file("api"), edited.clone());
    disk.apply_replacing("api").unwrap();
    assert_eq!(disk.text(&brief_file("api")), edited);
}

#[test]
fn a_planned_follow_up_waits_for_a_newer_plan_that_is_approved() {
    let disk = behind();
    let target = disk.for_task("limits-api");
    assert_eq!(link(&disk)["hasPlan"], false);
    target.add_plan("Count them.").and(target.approve_plan()).unwrap();
    assert_eq!(link(&disk)["hasPlan"], true);
    assert_eq!(outcome(disk.complete_amendment("api")), "not-routed");

    disk.apply("api", "adopt").unwrap();
    target.add_plan("Count them again.").unwrap();
    assert_eq!(standing(&disk), json!(["amendment-pending", "001", false]));
    assert_eq!(outcome(disk.complete_amendment("api")), "plan-not-approved");

    target.approve_plan().unwrap();
    assert_eq!(ways_on(&disk), ["complete-amendment"]);
    assert_eq!(disk.complete_amendment("api").unwrap()["unmentionedRequirements"], json!(["N-0004"]));
    assert_eq!(standing(&disk), json!(["current", "002", true]));
}

#[test]
fn a_pin_that_does_not_fit_is_unknown_and_fails_the_check() {
    for (old, new, reason) in [
        ("revision-001", "revision-007", "not a revision"),
        (
            &linked().revisions().unwrap()["revisions"][0]["contentDigest"].as_str().unwrap()[7..],
            &*"0".repeat(64),
            "a digest",
        ),
        ("N-0003", "N-0002", "other requirements"),
        ("follow-up: api", "follow-up: docs", "the follow-up docs"),
        ("## Context", "<<<<<<< ours\n>>>>>>> theirs\n## Context", "conflict markers"),
    ] {
        let disk = linked();
        disk.edit(&brief_file("api"), old, new);
        assert_eq!(standing(&disk), json!(["unknown", null, false]));
        assert!(link(&disk)["reason"].as_str().unwrap().contains(reason), "{}", link(&disk));
        assert_eq!(link(&disk)["target"], "shop:main:limits-api");
        assert_eq!(ways_on(&disk), ["follow-up-brief", "retire"]);
    }
}

#[test]
fn a_retired_follow_up_passes_without_its_brief_until_it_is_written_again() {
    let disk = behind();
    disk.remove(&brief_file("api"));
    disk.retire("api").unwrap();
    assert_eq!(standing(&disk), json!(["retired", "001", true]));
    disk.write_brief("api", &[]).unwrap();
    assert_eq!(standing(&disk), json!(["current", "002", true]));
}

#[test]
fn a_fault_in_the_frontmatter_is_placed_alike_with_either_line_end() {
    let brief = "---\na: 1\nb: *nowhere\n---\n";
    for saved in [brief.into(), brief.replace('\n', "\r\n")] {
        let problems = validate(&saved).problems;
        assert_eq!(
            problems,
            ["Line 2 of its frontmatter is not valid YAML: while parsing node, found unknown anchor."]
        );
    }
}

#[test]
fn a_reworded_requirement_is_shown_with_the_words_that_the_user_confirmed() {
    let disk = linked();
    assert_eq!(link(&disk)["reason"], Value::Null);
    disk.put(&brief_file("api"), disk.text(&brief_file("api")).replace("Allow 100", "Allow 900"));
    assert_eq!(
        link(&disk)["reason"],
        "The brief has other words for N-0001. The user confirmed: Allow 100 requests"
    );
}
