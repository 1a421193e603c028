//! The public interface, off the path that the examples take.

use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use okstra::{Discussion, Job, Recovery, Scope};

use crate::support::Shop;

const REPLY: &str = r#"{"findings": [{"summary": "The API has a section",
    "evidence": [{"path": "limits.toml", "line": 1, "quote": "[api]"}]}]}"#;

fn replies(_: &Job) -> Result<String, String> {
    Ok(REPLY.into())
}

fn framed(shop: &Shop, workers: &[&str]) -> Discussion {
    let discussion = Discussion::open(&shop.root, "limits").unwrap();
    discussion.start("Limit the requests", workers).unwrap();
    discussion.confirm_subject("Rate limits", "Which limit?").unwrap();
    discussion
}

#[test]
fn a_worker_without_a_reply_waits_for_the_users_choice() {
    for recovery in [Recovery::Retry, Recovery::Replace, Recovery::Reduce] {
        let shop = Shop::new();
        let discussion = framed(&shop, &["a", "b"]);
        discussion
            .research(|job| if job.worker == "b" { Err("No network".into()) } else { replies(job) })
            .unwrap();
        let failure = &discussion.draft().unwrap().failures[0];
        assert_eq!((failure.worker_id.as_str(), failure.reason.as_str()), ("b-analyser", "No network"));

        discussion.recover(&failure.id, recovery).unwrap();
        if recovery == Recovery::Replace {
            discussion.start(discussion.key(), &["a", "c"]).unwrap();
        }
        discussion.research(replies).unwrap();
        assert_eq!(discussion.draft().unwrap().phase, "awaiting-choice", "{recovery:?}");
    }
}

#[test]
fn a_reply_of_the_wrong_form_is_asked_for_once_more() {
    let (shop, instructions) = (Shop::new(), Mutex::new(Vec::new()));
    let discussion = framed(&shop, &["a"]);
    let rambles = |job: &Job| {
        instructions.lock().unwrap().push(job.instruction.clone());
        Ok("Some thoughts".into())
    };
    discussion.research(rambles).unwrap();

    let instructions = instructions.into_inner().unwrap();
    assert_eq!(instructions.len(), 2);
    assert_ne!(instructions[0], instructions[1]);
    assert_eq!(discussion.draft().unwrap().phase, "awaiting-recovery");
}

#[test]
fn no_job_runs_on_the_callers_thread() {
    let (shop, threads) = (Shop::new(), Mutex::new(Vec::new()));
    let noting_its_thread = |job: &Job| {
        threads.lock().unwrap().push(std::thread::current().id());
        replies(job)
    };
    framed(&shop, &["a", "b"]).research(noting_its_thread).unwrap();

    let threads = threads.into_inner().unwrap();
    assert_eq!(threads.len(), 2);
    assert!(!threads.contains(&std::thread::current().id()));
}

#[test]
fn changed_inputs_get_another_cycle() {
    let shop = Shop::new();
    let discussion = framed(&shop, &["a"]);
    discussion.research(replies).unwrap();
    discussion.confirm_subject("Rate limits", "Which limit for guests?").unwrap();
    discussion.research(replies).unwrap();

    let draft: serde_json::Value = serde_json::from_str(&discussion.draft().unwrap().json).unwrap();
    assert_eq!(draft["cycles"][1]["closed"], true);
}

#[test]
fn only_the_complete_draft_that_the_user_saw_is_published() {
    let shop = Shop::new();
    let discussion = framed(&shop, &["a"]);
    let confirm = |version: &str| discussion.confirm(version, "A token bucket", "Accepted");
    let early = discussion.draft().unwrap();
    assert!(!early.completion_errors.is_empty());
    assert_eq!(confirm(&early.version).unwrap_err().code, "incomplete");

    discussion.research(replies).unwrap();
    let first = discussion.add_requirement("Allow 100 requests", None, None).unwrap();
    discussion.add_scope(Scope::InScope, "The API").unwrap();
    discussion.add_scope(Scope::Excluded, "Billing").unwrap();
    assert_eq!(confirm(&early.version).unwrap_err().code, "stale-draft");
    assert!(confirm(&discussion.draft().unwrap().version).unwrap().path.is_file());
    discussion.write_brief("api").unwrap();

    discussion.reopen("The database is slow").unwrap();
    discussion.withdraw(&first, "Too many").unwrap();
    discussion.add_requirement("Allow 60 requests", None, None).unwrap();
    assert_eq!(discussion.decide("No burst").unwrap(), "D-0001");
    assert_eq!(confirm(&discussion.draft().unwrap().version).unwrap().id, "shop:main:limits/revision-002");
    assert_eq!(discussion.write_brief("api").unwrap_err().code, "pinned");
}

#[test]
fn a_refused_start_writes_nothing() {
    let shop = Shop::new();
    let mut discussion = Discussion::open(&shop.root, "limits").unwrap();
    assert_eq!(discussion.start("Limit the requests", &[]).unwrap_err().code, "invalid-roster");
    discussion.set_time(Some(SystemTime::UNIX_EPOCH + Duration::from_secs(1 << 50)));
    assert_eq!(discussion.start("Limit the requests", &["a"]).unwrap_err().code, "usage");

    assert!(!shop.root.join(".okstra").exists());
}

#[test]
fn a_start_that_looks_like_a_path_and_names_no_file_is_a_warning_of_the_draft() {
    let project = tempfile::tempdir().unwrap();
    let discussion = Discussion::open(project.path(), "limits").unwrap();
    discussion.start("docs/idae.md", &["mine"]).unwrap();
    let warning = "docs/idae.md is no file of the project, so it is taken as a description and is not read.";
    assert_eq!(discussion.draft().unwrap().warnings, [warning]);
}
