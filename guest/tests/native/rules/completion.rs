//! Confirming, publishing and reopening.

use serde_json::json;

use crate::disk::Disk;
use crate::verbs::confirmation;
use crate::world::*;

/// The publication's record never reached the log.
fn interrupted() -> (Disk, String) {
    let disk = complete();
    let version = disk.draft_version();
    disk.publish().unwrap();
    let log = disk.text(RECORDS);
    disk.put(RECORDS, &log[..=log.trim_end().rfind('\n').unwrap()]);
    (disk, version)
}

#[test]
fn each_missing_part_is_named_and_stops_the_publication() {
    let disk = project();
    disk.prepare("Limit requests", &["a"]).unwrap();
    disk.add_scope("excluded", "Billing").unwrap();
    disk.ask("When?").unwrap();
    disk.address("a", "Why?").unwrap();
    disk.dispatch(failing(&["a"]));
    disk.collect_answer("Q-0002").unwrap();
    assert_eq!(
        disk.status()["completionErrors"],
        json!([
            "The subject is not confirmed.",
            "There is no requirement.",
            "There is no in-scope entry.",
            "No research cycle has been closed.",
            "Q-0001 waits for the user's answer.",
            "Q-0002 waits for a participant's answer.",
            "Failure X-0001 waits for a choice.",
        ])
    );
    assert_eq!(outcome(disk.publish()), "incomplete");
}

#[test]
fn a_withdrawn_entry_does_not_complete_a_draft() {
    let disk = complete();
    disk.withdraw("B-0002", "Unsure").unwrap();
    assert_eq!(disk.status()["completionErrors"], json!(["There is no excluded entry."]));
}

#[test]
fn a_confirmation_holds_only_for_the_draft_that_it_names() {
    let disk = complete();
    let seen = disk.draft_version();
    disk.decide("Soon").unwrap();
    assert_eq!(outcome(disk.confirm(&seen, "Count")), "stale-draft");
    assert_eq!(disk.revisions().unwrap()["revisions"], json!([]));
}

#[test]
fn a_completed_discussion_takes_only_the_resend_of_its_confirmation() {
    let disk = complete();
    let seen = disk.draft_version();
    let send =
        |version, direction, risks| outcome(disk.confirm_with(confirmation(version, direction, risks)));
    assert_eq!(send(&seen, "Count", "None"), "new");
    assert_eq!(send(&seen, "Count", "None"), "resent");
    assert_eq!(send(&seen, "Queue", "None"), "completed");
    assert_eq!(send(&seen, "Count", "Some"), "completed");
    assert_eq!(send(&disk.draft_version(), "Count", "None"), "completed");
    assert_eq!(outcome(disk.decide("Soon")), "completed");
}

#[test]
fn a_late_resend_returns_its_own_revision() {
    let disk = complete();
    let seen = disk.draft_version();
    let first = disk.publish().unwrap();
    assert!(first["next"].as_str().unwrap().ends_with("--follow-up api"), "{first}");
    disk.revise(|disk| disk.decide("Soon"));
    assert_eq!(disk.confirm(&seen, "Count").unwrap()["revisionId"], first["revisionId"]);
}

#[test]
fn an_interrupted_publication_is_finished_without_a_second_confirmation() {
    let (disk, seen) = interrupted();
    assert_eq!(disk.status()["phase"], "awaiting-choice");
    assert_eq!(outcome(disk.confirm(&seen, "Count")), "new");
    assert_eq!(disk.files(), published().files());
}

#[test]
fn a_record_after_an_interrupted_publication_needs_a_new_confirmation() {
    let (disk, seen) = interrupted();
    let unpublished = disk.text(&revision_file(1));
    disk.decide("Soon").unwrap();
    assert_eq!(outcome(disk.confirm(&seen, "Count")), "stale-draft");

    disk.publish().unwrap();
    assert_eq!(each(&disk.revision("1").unwrap()["decisions"], "text"), ["Soon"]);
    assert!(disk.files().values().any(|bytes| *bytes == unpublished.as_bytes()));
}

#[test]
fn only_the_latest_revision_is_reopened_and_only_once() {
    assert_eq!(outcome(complete().reopen(None, "Costly")), "not-completed");
    let disk = published();
    disk.revise(|disk| disk.decide("Soon"));
    assert_eq!(outcome(disk.reopen(Some("1"), "Costly")), "not-latest");
    assert_eq!(outcome(disk.reopen(Some("2"), "Costly")), "new O-0002");
    assert_eq!(outcome(disk.reopen(None, "Costly")), "resent O-0002");
    assert_eq!(outcome(disk.reopen(None, "Useless")), "not-completed");
}

#[test]
fn a_revision_is_named_by_its_number_or_its_id_in_this_task() {
    let disk = published();
    disk.revise(|disk| disk.decide("Soon"));
    for name in ["1", "Revision-001", "shop:main:limits/revision-001"] {
        assert_eq!(disk.revision(name).unwrap()["sequence"], 1);
    }
    for name in ["3", "first", "shop:main:search/revision-001"] {
        assert_eq!(outcome(disk.revision(name)), "unknown-revision");
    }
}

#[test]
fn a_revision_that_was_edited_is_not_shown() {
    let disk = published();
    disk.edit(&revision_file(1), "Allow 100", "Allow 900");
    assert_eq!(outcome(disk.revision("1")), "damaged");
    assert_eq!(disk.verify().unwrap()["ok"], false);
}

#[test]
fn a_revision_whose_records_are_gone_is_not_written_over() {
    let disk = complete();
    let older_log = disk.text(RECORDS);
    disk.publish().unwrap();
    disk.put(RECORDS, older_log);
    disk.decide("Soon").unwrap();
    let before = disk.durable_files();
    assert_eq!(outcome(disk.publish()), "damaged");
    assert_eq!(disk.durable_files(), before);
    assert_eq!(disk.verify().unwrap()["ok"], false);
}

#[test]
fn either_placeholder_stops_the_publication() {
    let disk = complete();
    for (direction, risks) in [("DIRECTION", "None"), ("Count", "RISKS YOU ACCEPT")] {
        let confirmed = disk.confirm_with(confirmation(&disk.draft_version(), direction, risks));
        assert_eq!(outcome(confirmed), "empty-text");
    }
}
