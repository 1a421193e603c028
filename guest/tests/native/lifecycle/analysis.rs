//! Which calls an analysis makes, and the claims that it ends with.

use serde_json::{Value, json};

use super::driver::*;
use super::script::*;
use crate::world::{each, project};

fn claims(task: &Driver) -> Value {
    task.records("analysis").pop().unwrap()["claims"].take()
}

#[test]
fn a_pinned_brief_researches_nothing_and_keeps_its_requirements() {
    let mut task = Driver::pinned(&["a", "b", "c"]);
    assert_eq!(each(&task.go_on()["requirements"], "id"), ["N-0001", "N-0003"]);
    assert_eq!(task.calls, ["discover a", "options a", "plan a", "verify-plan b", "verify-plan c"]);
    assert_eq!(each(&claims(&task), "isInherited"), [true, true]);
}

#[test]
fn an_inherited_claim_is_held_against_todays_source() {
    let started = Driver::pinned(&["a"]);
    for (source, has_drifted) in
        [("LIMIT = 100\n", false), ("\n\n\n\n\n\nLIMIT = 100\n", false), ("RATE = 5\n", true)]
    {
        let mut task = started.fork();
        task.disk.put("limit.py", source);
        task.go_on();
        assert_eq!(each(&claims(&task), "hasDrifted"), [has_drifted; 2]);
        assert_eq!(task.last_instruction("plan").contains("has changed since"), has_drifted);
    }
}

#[test]
fn an_error_in_a_pinned_brief_is_researched_once() {
    let mut task = Driver::pinned(&["a", "b"]);
    task.reply("discover", discovery("error-analysis")).reply("diagnose", diagnosis(json!([]))).go_on();
    task.answer("QU-0001", "On Mondays").unwrap();
    assert_eq!(stop(&task.go_on()), AT_APPROVAL);
    assert_eq!(["research", "merge", "verify", "diagnose"].map(|duty| task.count(duty)), [2, 1, 2, 2]);
    assert_eq!(each(&claims(&task), "isInherited"), [true, true, false, false]);
}

#[test]
fn a_brief_without_a_pin_is_researched_and_its_edit_starts_afresh() {
    let text = "---\nbrief-id: b\nparent-id: none\ngenerator: me\nreporter-confirmations: complete\n\
        recommended-next-phase: requirements-discovery\n---\n# Quota\n\n## Context\n\n- Slow\n\n\
        ## Requirements\n\n- REQ-001: Allow 60\n- Log it\n\n## Reporter Confirmations\n\n- None\n";
    let mut task = Driver::on(project());
    task.disk.put("brief.md", text);
    task.reply("options", json!({"options": [option("Count", &["REQ-001", "N-0001"])]}));
    let status = task.run(with(roster(&["a"]), json!({"brief": {"path": "brief.md", "text": text}})));
    assert_eq!(stop(&status), AT_SELECTION);
    assert_eq!(each(&status["requirements"], "id"), ["REQ-001", "N-0001"]);

    task.disk.put("brief.md", format!("\u{feff}{}", text.replace('\n', "\r\n")));
    assert_eq!(task.run(json!({})), status);
    task.disk.edit("brief.md", "Allow 60", "Allow 90");
    assert_eq!(task.run(json!({}))["requirements"][0]["text"], "Allow 90");
    assert_eq!(task.count("research"), 2);
}

#[test]
fn the_critics_gaps_are_verified_like_findings() {
    let mut task = Driver::pinned(&["a", "b"]);
    task.reply("verify", on_every_finding("disagree")).reply("verify", on_every_finding("disagree"));
    task.run(json!({"critic": choice("c")}));
    assert_eq!(task.calls[..4], ["critique c", "verify a", "verify b", "discover a"]);
    assert_has(task.last_instruction("verify b"), "Found in critique by c");
    assert_eq!(claims(&task)[2]["classification"], "refuted");
}

#[test]
fn a_failed_merge_blocks_nothing() {
    let mut unusable = Driver::described(&["a", "b"]);
    let mut failed = unusable.fork();
    unusable.reply("merge", json!({"findings": [[1, 9]]})).reply("merge", "No.");
    for (task, attempts) in [(&mut unusable, 2), (failed.fail("merge"), 1)] {
        assert_eq!(stop(&task.go_on()), AT_SELECTION);
        assert_eq!(task.count("merge"), attempts);
        assert_eq!(each(&claims(task), "id"), ["F-001", "F-002"]);
    }
}

#[test]
fn a_second_round_is_only_for_what_is_contested() {
    for (verdict, verifications) in [("agree", 3), ("disagree", 5)] {
        let mut task = Driver::on(project());
        task.reply("verify c", on_every_finding(verdict));
        task.run(with(roster(&["a", "b", "c"]), json!({"about": "Limit", "rounds": 2})));
        assert_eq!(task.count("verify").min(5), verifications, "{:?}", task.calls);
    }
}

#[test]
fn scout_only_researches_and_costs_no_call() {
    let mut task = Driver::described(&["scout", "a"]);
    let status = task.go_on();
    assert_eq!(
        task.calls,
        ["research scout", "research a", "merge a", "verify a", "discover a", "options a"]
    );
    assert_eq!(status["calls"], 5);
}
