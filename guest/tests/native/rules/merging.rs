//! Who the editor is, and what comes of its merge.

use okstra_discussion::base::wit::{DiscussionRun, EditorChoice};
use okstra_discussion::discussion::editor::replies::MERGE_EXAMPLE;
use okstra_discussion::discussion::prepare;
use serde_json::{Value, json};

use crate::disk::Disk;
use crate::edited::*;
use crate::verbs::{editor, run, worker};
use crate::world::*;

fn researched_and_settled() -> Disk {
    let disk = framed_with_editor(&["a", "b"]);
    disk.advance().unwrap();
    disk.dispatch(workers(grouping(), "agree"));
    disk.advance().unwrap();
    disk
}

/// `c` has finding 5, in words of its own, and every verifier disagrees.
fn with_a_third(grouping: Value) -> impl Fn(&Value) -> Option<String> {
    let others = workers(grouping, "disagree");
    move |invocation| {
        let is_third = invocation["worker"]["id"] == "c-analyser" && invocation["duty"] == "research";
        if is_third { agreeing(invocation) } else { others(invocation) }
    }
}

#[test]
fn the_editor_is_the_named_one_or_the_configured_one_or_the_first_agent() {
    let disk = project();
    let id = |workers: &[&str], choice| {
        disk.prepare_with("Limit", workers, choice).unwrap()["editor"]["id"].take()
    };
    let configured = || EditorChoice { configured: Some(worker("c")), ..editor(None) };

    assert_eq!(id(&["a"], editor(None)), Value::Null);
    assert_eq!(id(&["a", "claude:opus"], editor(None)), "claude-editor");
    assert_eq!(id(&[], configured()), "c-editor");
    assert_eq!(id(&[], editor(Some("e"))), "e-editor");
    assert_eq!(id(&["claude"], configured()), "e-editor");
    assert_eq!(id(&[], editor(Some("none"))), Value::Null);
    assert_eq!(id(&["claude"], editor(None)), Value::Null);
    assert_eq!(outcome(disk.prepare_with("Limit", &[], editor(Some("scout")))), "invalid-roster");
}

#[test]
fn a_host_that_knows_no_editor_gets_none() {
    let disk = framed_with_editor(&["claude", "b"]);
    assert_eq!(disk.prepare(TASK, &[]).unwrap()["editor"], Value::Null);
    assert_eq!(disk.research(agreeing), "closed");
}

#[test]
fn the_merge_is_numbered_and_names_no_author() {
    let instruction = researched_and_settled().next_instruction();
    for part in [
        "\n3. The limit is a single constant [limit.py:1]",
        "\n2. Must a user opt in?\n   - Option 1 (recommended): Opt-in",
        "\n1. A queue",
    ] {
        assert!(instruction.contains(part), "{part}: {instruction}");
    }
    assert!(!instruction.contains("-analyser"));
}

#[test]
fn a_group_is_one_claim_in_its_first_members_words_and_needs_no_vote() {
    let draft = merged(grouping(), "agree").draft();
    let claims = &draft["claims"];
    assert_eq!(
        each(claims, "summary"),
        ["The limit is a single constant", "Nothing reads the limit", "The gateway reads the limit"]
    );
    let group = &claims[0];
    assert_eq!(
        (&group["originAuthor"], &group["discoveredBy"]),
        (&json!("b-analyser"), &json!(["a-analyser", "b-analyser"]))
    );
    assert_eq!(group["otherWordings"], json!(["One constant holds the limit"]));
    assert_eq!(
        (&group["classification"], &group["verdicts"], &group["providers"]),
        (&json!("agreed"), &json!([]), &json!(2))
    );
    assert_eq!(each(&claims[1]["verdicts"], "verifier"), ["b-analyser"]);
    assert_eq!(each(&draft["questions"], "recommended"), ["On"]);
    assert_eq!(
        draft["alternatives"],
        json!([{"text": "Queue the requests", "proposedBy": ["a-analyser", "b-analyser"]}])
    );
}

#[test]
fn a_group_without_a_true_quote_goes_to_the_other_analysers() {
    let disk = framed_with_editor(&["a", "b", "c"]);
    disk.put("limit.py", "Nothing that anybody quotes");
    disk.research(with_a_third(json!({"findings": [[1, 3]]})));
    assert_eq!(each(&disk.draft()["claims"][0]["verdicts"], "verifier"), ["c-analyser"]);
}

#[test]
fn analysers_of_one_provider_count_as_one() {
    let disk = framed_with_editor(&["a", "a"]);
    disk.research(workers(grouping(), "agree"));
    assert_eq!(each(&disk.draft()["claims"], "providers"), [1, 1, 1]);
}

#[test]
fn claims_in_conflict_are_both_contested_unless_one_is_refuted() {
    let conflicting = || json!({"findings": [[1, 3]], "conflicts": [[2, 4], [1, 4]]});
    let draft = merged(conflicting(), "agree").draft();
    assert_eq!(each(&draft["claims"], "classification"), ["contested"; 3]);
    assert_eq!(
        draft["disagreements"][1]["objections"],
        json!(["It conflicts with K-0003: The gateway reads the limit"])
    );

    // The only analyser that makes finding 4 meets two objections, and the other findings have two authors.
    let disk = framed_with_editor(&["a", "b", "c"]);
    disk.research(with_a_third(json!({"findings": [[1, 3], [2, 5]], "conflicts": [[2, 4]]})));
    assert_eq!(each(&disk.draft()["claims"], "classification"), ["agreed", "agreed", "refuted"]);
}

#[test]
fn a_split_question_shows_each_recommendation_and_has_none_of_its_own() {
    let disk = merged(json!({"questions": [[1, 2]], "split": [2]}), "agree");
    let question = &disk.status()["nextQuestion"];
    assert_eq!(question["options"], json!(["On", "Off", "Opt-in"]));
    assert_eq!((&question["split"], &question["recommended"]), (&json!(["On", "Opt-in"]), &Value::Null));
}

#[test]
fn a_recommendation_that_the_editor_finds_among_the_options_is_not_offered_twice() {
    for (option, options) in [(2, json!(["On", "Off"])), (9, json!(["On", "Off", "Opt-in"]))] {
        let disk = merged(json!({"questions": [[1, 2]], "split": [1], "recommends": [[2, option]]}), "agree");
        let question = &disk.status()["nextQuestion"];
        assert_eq!(
            (&question["options"], &question["split"][1]),
            (&options, options.as_array().unwrap().last().unwrap())
        );
    }
}

#[test]
fn a_reply_that_does_not_fit_the_lists_is_asked_for_again() {
    for (said, fault) in [
        (json!({"findings": [[1, 5]]}), "names finding 5, and 4 are listed"),
        (json!({"findings": [[0, 1]]}), "names finding 0"),
        (json!({"findings": [[1, 3], [3, 4]]}), "finding 3 is in two groups"),
        (json!({"questions": [[1, 3]]}), "names question 3"),
        (json!({"split": [3]}), "names question 3"),
        (json!({"alternatives": [[1, 2], [2]]}), "alternative 2 is in two groups"),
        (json!({"conflicts": [[1, 9]]}), "names finding 9"),
        (json!({"findings": [[1, 3]], "conflicts": [[1, 3]]}), "two findings of different groups"),
        (json!({"findings": [["first", 3]]}), "\"first\" is not one of the listed numbers"),
        (json!({"conflicts": [[1, 2, 3, 4]]}), "a pair is asked for"),
        (MERGE_EXAMPLE.parse().unwrap(), "copy"),
        (MERGE_EXAMPLE.replace("29", "28").parse().unwrap(), "copy"),
    ] {
        let disk = researched_and_settled();
        disk.dispatch(|_| Some(said.to_string()));
        let instruction = disk.next_instruction();
        let (_, added) =
            instruction.split_once("Your last reply was unusable").unwrap_or_else(|| panic!("{said}"));
        assert!(added.contains(fault), "{said}: {added}");
    }
}

#[test]
fn an_editor_may_find_nothing_to_merge_and_may_quote_its_numbers() {
    for (said, claims) in [
        (json!({}), 4),
        (json!({"conflicts": [2, 4]}), 4),
        (json!({"findings": null}), 4),
        (json!({"findings": [["1", "3"]]}), 3),
    ] {
        let draft = merged(said, "agree").draft();
        assert_eq!((each(&draft["claims"], "id").len(), &draft["editor"]["failures"]), (claims, &json!([])));
    }
}

#[test]
fn a_failed_merge_blocks_nothing_and_can_be_tried_again_without_research() {
    let disk = merged(Value::Null, "agree");
    let draft = disk.draft();
    assert_eq!((each(&draft["claims"], "id").len(), &draft["failures"]), (4, &json!([])));
    assert_eq!(
        (&draft["phase"], &draft["editor"]["failures"][0]["duty"]),
        (&json!("awaiting-user"), &json!("merge"))
    );

    assert_eq!((outcome(disk.merge_again()), outcome(disk.merge_again())), ("new".into(), "resent".into()));
    let again = workers(grouping(), "agree");
    let closed =
        disk.research(|invocation| again(invocation).inspect(|_| assert_ne!(invocation["duty"], "research")));
    let draft = disk.draft();
    assert_eq!((closed, each(&draft["claims"], "id").len()), (json!("closed"), 3));
    assert_eq!((each(&draft["questions"], "id").len(), &draft["editor"]["failures"]), (2, &json!([])));
}

#[test]
fn a_leads_grouping_takes_the_place_of_the_merge_even_when_it_is_empty() {
    for (groups, claims) in [(r#"[["a-analyser:2", "b-analyser:2"]]"#, 3), ("[]", 4)] {
        let disk = researched_and_settled();
        assert_eq!(disk.converge("seed", None).unwrap()["stopReason"], Value::Null);
        assert_eq!(each(&json!(disk.owed()), "duty"), ["merge"]);
        disk.converge("seed", Some(&format!(r#"{{"groups": {groups}}}"#))).unwrap();
        assert_eq!(each(&json!(disk.owed()), "duty"), ["verify", "verify"]);
        disk.research(workers(grouping(), "agree"));
        assert_eq!(each(&disk.draft()["claims"], "id").len(), claims);
        assert_eq!(disk.converge("validate", None).unwrap()["ok"], true);
    }
}

#[test]
fn a_lead_that_plans_a_round_for_its_own_sessions_gets_verifiers() {
    let disk = project();
    let led = DiscussionRun { lead: Some("claude-code".into()), ..run("Limit", &["claude", "claude"]) };
    prepare::with_editor(&disk, &disk.as_call(), led, editor(None)).unwrap();
    disk.confirm_subject("Limits", "Which?").unwrap();
    disk.advance().unwrap();
    disk.dispatch(agreeing);
    disk.settle().unwrap();
    assert_eq!(each(&disk.converge("plan-round", None).unwrap()["assignments"], "round"), [1, 1]);
}
