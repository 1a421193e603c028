//! Every command that writes, under every fault at every import call.

pub mod sweep;
mod trial;

use okstra_discussion::base::wit::{DiscussionRun, FollowUp, OtherProject};
use serde_json::json;

use self::trial::{Kind, Trial};
use crate::disk::{Disk, SECRET};
use crate::edited;
use crate::verbs::{Answer, follow_up, new_text, run, worker};
use crate::world::*;

/// DS-12, DS-31 and DS-40.
#[test]
fn every_fault_at_every_call_is_mended_by_a_resend() {
    let mut trial = Trial { disk: project() };
    trial.step_of(Kind::Repeatable, |disk| disk.prepare("Limit requests", &["a", "b"]));
    trial.step(|disk| disk.confirm_subject("한도", "Which?"));
    trial.step(|disk| disk.address("a", "Why?"));
    trial.dispatch(agreeing);
    trial.step(|disk| disk.collect_answer("Q-0001"));
    trial.step(|disk| disk.add_material("evidence", "Logs"));
    trial.step(Disk::open_cycle);
    trial.dispatch(failing(&["b"]));
    trial.step(Disk::settle);
    trial.step(|disk| disk.recover("X-0001", "retry"));
    trial.dispatch(|invocation| Some(reply_with_question(invocation, "agree")));
    trial.step(Disk::advance);
    trial.dispatch(agreeing);
    trial.step(Disk::close_cycle);
    trial.step(|disk| disk.answer("Q-0002", "Yes"));
    trial.step(|disk| disk.ask("When?"));
    trial.step(|disk| disk.defer("Q-0003"));
    trial.step(|disk| disk.decide("Soon"));
    trial.step(|disk| disk.supersede("D-0001", "Now"));
    trial.step(|disk| disk.supersede("A-0002", "No"));
    trial.step(|disk| disk.add_requirement("Allow 100", None, None));
    trial.step(|disk| disk.add_scope("in-scope", "The gateway"));
    trial.step(|disk| disk.add_scope("excluded", "Billing"));
    trial.publish();
    trial.step(|disk| disk.write_brief("api", &["N-0001=EB:429"]));
    trial.step(|disk| disk.confirm_brief("api"));
    trial.step(|disk| disk.reopen(None, "Too slow"));
    trial.step(|disk| disk.withdraw("N-0001", "Too many"));
    trial.disk.add_requirement("Allow 60", None, None).unwrap();
    trial.publish();
    trial.step(|disk| disk.apply("api", "adopt"));
    trial.step(|disk| disk.retire("api"));
}

#[test]
fn the_editor_fails_merges_and_drafts_and_the_user_accepts() {
    let mut trial = Trial { disk: edited::merged(serde_json::Value::Null, "agree") };
    trial.step(Disk::merge_again);
    trial.dispatch(edited::workers(edited::grouping(), "disagree"));
    trial.disk.research(edited::workers(edited::grouping(), "disagree"));
    trial.disk.answer("Q-0001", "On").unwrap();
    trial.step(|disk| disk.settle_claim("K-0006", "holds"));
    trial.step(|disk| disk.propose(true));
    trial.dispatch(|_| Some(edited::list().to_string()));
    trial.step(|disk| disk.propose(false));
    trial.step(|disk| disk.accept(&[4]));
    trial.step(|disk| disk.edit_item("N-0001", new_text("Allow 60")));
}

#[test]
fn a_start_file_is_never_taken_for_a_description() {
    let mut trial = Trial { disk: project() };
    trial.step_of(Kind::Repeatable, |disk| disk.prepare("limit.py", &["a"]));
}

#[test]
fn a_new_roster_keeps_the_replies_that_had_come_in() {
    let mut trial = Trial { disk: framed(&["a", "b"]) };
    trial.disk.open_cycle().unwrap();
    trial.disk.dispatch(failing(&["b"]));
    trial.step_of(Kind::Repeatable, |disk| disk.prepare(TASK, &["a", "c"]));
    trial.step(Disk::advance);
}

#[test]
fn a_lead_drives_native_sessions_and_each_step_of_convergence() {
    let mut trial = Trial { disk: framed(&["a", "b", "c"]) };
    trial.disk.open_cycle().unwrap();
    // The instruction is that of the cycle's opening, which does not have this.
    trial.disk.add_material("evidence", "Logs").unwrap();
    let invocation = trial.disk.owed().remove(0);
    trial.step(|disk| disk.begin(&invocation, true));
    trial.step(|disk| disk.finish(&invocation, agreeing(&invocation)));
    trial.disk.dispatch(agreeing);
    trial.disk.settle().unwrap();
    trial.step(|disk| disk.converge("plan-round", None));
    trial.step(|disk| disk.converge("seed", Some(r#"{"groups": [["a-analyser:1", "b-analyser:1"]]}"#)));
    let disagreeing = |invocation: &_| match agreeing(invocation) {
        _ if invocation["worker"]["provider"] == "a" => Some(reply(invocation, "disagree").to_string()),
        other => other,
    };
    trial.disk.dispatch(disagreeing);
    trial.step(|disk| disk.converge("apply-round", None));
    trial.disk.dispatch(agreeing);
    trial.step(|disk| disk.converge("finalize", None));
    trial.step(Disk::advance);
}

#[test]
fn an_unusable_reply_costs_one_attempt() {
    let mut trial = Trial { disk: framed(&["a"]) };
    trial.disk.open_cycle().unwrap();
    trial.dispatch(|_| Some("I could not do it.".into()));
    trial.dispatch(agreeing);
}

#[test]
fn a_publication_that_records_overtook_is_moved_aside() {
    let mut trial = Trial { disk: published() };
    let log = trial.disk.text(RECORDS);
    trial.disk.put(RECORDS, &log[..=log.trim_end().rfind('\n').unwrap()]);
    trial.disk.decide("Soon").unwrap();
    trial.publish();
}

#[test]
fn a_torn_tail_is_moved_aside_before_the_next_record() {
    let mut trial = Trial { disk: framed(&["a"]) };
    let whole = trial.disk.text(RECORDS);
    trial.disk.put(RECORDS, whole + r#"{"format":1,"id":"D-00"#);
    trial.step(|disk| disk.decide("Soon"));
}

#[test]
fn a_report_is_written_and_finalized() {
    let mut trial = Trial { disk: published() };
    let with_writer = || DiscussionRun { report_writer: Some(worker("w")), ..run(TASK, &[]) };
    trial.step_of(Kind::Repeatable, |disk| disk.prepare_run(with_writer()));
    let invocation = trial.disk.owed_report().remove(0);
    trial.step_of(Kind::Repeatable, |disk| disk.begin(&invocation, false));
    trial.step(|disk| disk.finish(&invocation, Some("We count requests.".into())));
    trial.disk.revise(|disk| disk.decide("Soon"));
    // The page shows what could not be read as unknown, and the component does not store it.
    trial.step(|disk| disk.finalize_report().map(|report| report["discussion"].clone()));
}

#[test]
fn the_memory_book_gets_one_entry_with_the_users_summary() {
    let mut trial = Trial { disk: published() };
    trial.step_of(Kind::Registration, |disk| disk.sync_memory(None));

    trial.disk = complete();
    trial.disk.confirm(&trial.disk.draft_version(), SECRET).unwrap();
    trial.step_of(Kind::Registration, |disk| disk.sync_memory(None));
    let refused = trial.disk.restarted();
    trial.step_of(Kind::Registration, |disk| disk.sync_memory(Some("We count requests.")));

    // The user's summary is stored and still pending, and a later sync does not name it again.
    let is_waiting = |disk: &Disk| disk.status()["memoryRegistration"][0]["state"] == "pending";
    let mut interrupted = (0..).map(|call| {
        let failing = refused.failing_at(call, crate::disk::Fault::Crash(0));
        failing.sync_memory(Some("We count requests.")).unwrap_err();
        failing.restarted()
    });
    trial.disk = interrupted.find(is_waiting).unwrap();
    trial.step_of(Kind::Registration, |disk| disk.sync_memory(None));
    assert_eq!(Vec::from_iter(trial.disk.memory_book().into_values()), ["We count requests."]);
}

#[test]
fn a_brief_is_replaced_kept_restored_and_written_into_another_project() {
    let mut trial = Trial { disk: published() };
    let project = Some(OtherProject { root: "../site".into(), name: "site".into() });
    trial.step(|disk| disk.write_brief_for(FollowUp { project: project.clone(), ..follow_up("docs") }));
    trial.disk.write_brief("api", &[]).unwrap();
    let first = trial.disk.text(&brief_file("api"));
    trial.disk.put(&brief_file("api"), first.clone() + "A note.\n");
    trial.step(|disk| disk.rewrite_brief("api", "1", true));
    trial.disk.revise(|disk| disk.decide("Soon"));
    trial.step(|disk| disk.apply("docs", "keep"));
    trial.disk.apply("api", "adopt").unwrap();

    // A checkout brings the older brief back.
    trial.disk.put(&brief_file("api"), first);
    trial.step(|disk| disk.apply_replacing("api"));
}

#[test]
fn a_planned_follow_up_is_prepared_routed_and_amended() {
    let mut trial = Trial { disk: published() };
    trial.disk.write_brief("api", &[]).unwrap();
    let (brief, target) = (trial.disk.text(&brief_file("api")), |disk: &Disk| disk.for_task("limits-api"));
    for task_type in ["requirements-discovery", "implementation-planning"] {
        trial.step_of(Kind::Repeatable, |disk| target(disk).prepare_from(task_type, brief.clone()));
    }
    trial.step_of(Kind::Repeatable, |disk| target(disk).add_plan("Count them."));
    trial.step(|disk| target(disk).approve_plan());
    trial.disk.revise(|disk| disk.add_requirement("Allow bursts", None, Some("api")));
    trial.step(|disk| disk.apply("api", "adopt"));
    target(&trial.disk).add_plan("Count them, and meet N-0004.").unwrap();
    target(&trial.disk).approve_plan().unwrap();
    trial.step(|disk| disk.complete_amendment("api"));
}

#[test]
fn an_export_is_written_replaced_kept_moved_and_retired() {
    let mut trial = Trial { disk: published() };
    for format in ["madr", "speckit", "openspec"] {
        trial.step(|disk| disk.export(format, false));
    }
    trial.disk.edit("specs/001-limits/spec.md", "Keep the logs", "Drop the logs");
    trial.step(|disk| disk.export("speckit", true));
    trial.disk.revise(|disk| disk.add_requirement("Allow bursts", None, None));
    trial.step(|disk| disk.keep_export("speckit"));
    trial.step(|disk| disk.export("openspec", false));
    let (written, renumbered) = ("docs/decisions/0001-limits.md", "docs/decisions/0007-limits.md");
    trial.disk.put(renumbered, trial.disk.text(written));
    trial.disk.remove(written);
    trial.step(|disk| disk.export("madr", false));
    trial.step(|disk| disk.retire_export("madr"));
}

/// As git leaves two branches that both added to a file's end, or both made it.
pub fn merged(ours: &Disk, theirs: &Disk) -> Disk {
    let merged = ours.restarted();
    for path in theirs.durable_files().into_keys() {
        let (our, their) = (ours.text(&path), theirs.text(&path));
        if their.starts_with(&our) {
            merged.put(&path, their);
        } else if !our.starts_with(&their) {
            let lines = our.split_inclusive('\n').zip(their.split_inclusive('\n'));
            let shared: String = lines.map_while(|(our, their)| (our == their).then_some(our)).collect();
            let (our, their) = (&our[shared.len()..], &their[shared.len()..]);
            merged.put(&path, format!("{shared}<<<<<<< ours\n{our}=======\n{their}>>>>>>> theirs\n"));
        }
    }
    merged
}

#[test]
fn a_repair_keeps_one_branch_throughout() {
    let (ours, theirs) = (published(), published());
    for (branch, label, roster) in [(&ours, "api", ["a"]), (&theirs, "docs", ["b"])] {
        branch.write_brief(label, &[]).unwrap();
        branch.reopen(None, label).unwrap();
        branch.prepare(label, &roster).unwrap();
        branch.decide(label).unwrap();
    }
    theirs.publish().unwrap();
    let mut trial = Trial { disk: merged(&ours, &theirs) };
    trial.step_of(Kind::Repair, Disk::repair);
    assert_eq!(trial.disk.verify().unwrap()["ok"], true);
    assert_eq!(each(&trial.disk.draft()["decisions"], "text"), ["docs", "api"]);
    assert_eq!(each(&trial.disk.links().unwrap()["links"], "followUp"), ["docs", "api"]);
}

#[test]
fn a_repair_carries_accepted_items_and_rulings_but_no_list() {
    let ours = edited::merged(edited::grouping(), "disagree");
    let theirs = ours.restarted();
    ours.ask("When?").unwrap();
    ours.answer("Q-0002", "Soon").unwrap();
    ours.settle_claim("K-0002", "holds").unwrap();
    theirs.answer("Q-0001", "On").unwrap();
    theirs.settle_claim("K-0002", "does-not-hold").unwrap();
    theirs.settle_claim("K-0003", "holds").unwrap();
    theirs.write_list(edited::list()).unwrap();
    theirs.accept(&[]).unwrap();
    let disk = merged(&ours, &theirs);
    disk.repair().unwrap();

    let draft = disk.draft();
    assert_eq!(draft["requirements"][0]["from"], serde_json::json!(["P1", "A-0002"]));
    assert_eq!(draft["requirements"][0]["wordedBy"], "e-editor");
    assert_eq!(each(&each(&draft["settledClaims"], "ruling").into(), "judgement"), ["holds", "holds"]);
    assert_eq!(draft["nextStep"]["kind"], "propose");
}

#[test]
fn a_repair_does_not_carry_a_requirement_whose_answer_lost() {
    let ours = edited::merged(edited::grouping(), "agree");
    let theirs = ours.restarted();
    ours.answer("Q-0001", "Off").unwrap();
    theirs.answer("Q-0001", "On").unwrap();
    theirs.write_list(edited::list()).unwrap();
    theirs.accept(&[]).unwrap();
    let disk = merged(&ours, &theirs);
    assert!(disk.repair().unwrap().to_string().contains("It refers to A-0001, which was not carried over."));
    assert_eq!(each(&disk.draft()["requirements"], "appliesTo"), ["logs"]);
}

#[test]
fn a_discussion_is_renamed_discarded_and_restored() {
    let mut trial = Trial { disk: published() };
    // The answer shows follow-ups that could not be read as unknown, and the component does not store that.
    let filed = |answer: Answer| answer.map(|it| json!([it["name"], it["discarded"], it["created"]]));
    trial.step(|disk| filed(disk.rename("quota")));
    trial.step(|disk| filed(disk.discard()));
    trial.step(|disk| filed(disk.restore()));
}

#[test]
fn a_changed_revision_is_written_again_and_its_bytes_are_kept() {
    let mut trial = Trial { disk: published() };
    trial.disk.put(&RECORDS.replace("records.jsonl", "revisions/revision-001.json"), "{}");
    trial
        .step_of(Kind::Repair, |disk| disk.restore_revisions().map(|it| json!({"restored": it["restored"]})));
}
