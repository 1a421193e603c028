//! When research runs, who takes part, and what follows a failure.

use serde_json::{Value, json};

use crate::disk::Disk;
use crate::world::*;

/// The phase, and what `cycle-open` then does.
fn standing(disk: &Disk) -> [Value; 2] {
    [disk.status()["phase"].take(), disk.restarted().open_cycle().unwrap()["action"].take()]
}

fn owing(disk: &Disk) -> Vec<Value> {
    disk.owed().iter().map(|invocation| invocation["worker"]["id"].clone()).collect()
}

fn after_failure(workers: &[&str], failed: &[&str]) -> Disk {
    let disk = framed(workers);
    assert_eq!(disk.research(failing(failed)), "await-recovery");
    disk
}

#[test]
fn research_waits_for_the_subject_then_the_user_then_the_participants() {
    let disk = project();
    disk.prepare("Limit requests", &["a"]).unwrap();
    assert_eq!(disk.status()["phase"], "framing");
    assert_eq!(outcome(disk.open_cycle()), "no-subject");

    disk.confirm_subject("Limits", "Which?").unwrap();
    disk.address("a", "Why?").unwrap();
    disk.ask("When?").unwrap();
    assert_eq!(standing(&disk), ["awaiting-user", "await-user"]);
    disk.answer("Q-0002", "Now").unwrap();
    assert_eq!(standing(&disk), ["awaiting-participant", "await-participant"]);
    disk.dispatch(agreeing);
    disk.collect_answer("Q-0001").unwrap();
    assert_eq!(standing(&disk), ["ready-for-research", "dispatch"]);
}

#[test]
fn a_cycle_is_opened_and_closed_once() {
    let disk = framed(&["a"]);
    assert_eq!(outcome(disk.open_cycle()), "new R-0001");
    assert_eq!(outcome(disk.open_cycle()), "resent R-0001");
    assert_eq!(standing(&disk), ["researching", "dispatch"]);
    disk.dispatch(agreeing);
    disk.settle().unwrap();
    assert_eq!(outcome(disk.close_cycle()), "new E-0001");
    assert_eq!(outcome(disk.close_cycle()), "resent E-0001");
}

#[test]
fn only_what_tells_research_something_new_asks_for_another_run() {
    let disk = researched();
    disk.decide("Soon").unwrap();
    disk.ask("When?").unwrap();
    disk.defer("Q-0001").unwrap();
    assert_eq!(standing(&disk), ["awaiting-choice", "present-options"]);

    let news: [fn(&Disk) -> _; 3] = [
        |disk| disk.answer("Q-0001", "Now"),
        |disk| disk.add_material("evidence", "Logs"),
        |disk| disk.confirm_subject("Quotas", "Which?"),
    ];
    for tell in news {
        let disk = disk.restarted();
        tell(&disk).unwrap();
        assert_eq!(standing(&disk), ["ready-for-research", "prepare-run"]);
        disk.prepare(TASK, &[]).unwrap();
        assert_eq!(outcome(disk.open_cycle()), "new R-0002");
    }
}

#[test]
fn a_completed_discussion_researches_nothing_even_with_a_cycle_left_open() {
    let disk = complete();
    disk.prepare("And quotas", &[]).unwrap();
    disk.open_cycle().unwrap();
    disk.publish().unwrap();
    assert_eq!(standing(&disk), ["completed", "completed"]);
    assert_eq!(owing(&disk), NOTHING);
}

#[test]
fn a_new_run_resumes_the_open_cycle_only_with_the_same_roster() {
    for (roster, opened) in [(["a", "b"], "resent R-0001"), (["a", "c"], "new R-0002")] {
        let disk = framed(&["a", "b"]);
        disk.open_cycle().unwrap();
        disk.prepare(TASK, &roster).unwrap();
        assert_eq!(outcome(disk.open_cycle()), opened);
    }
}

#[test]
fn a_failure_takes_one_choice_and_a_retry_asks_only_the_failed_worker() {
    let disk = after_failure(&["a", "b"], &["b"]);
    assert_eq!(standing(&disk), ["awaiting-recovery", "await-recovery"]);
    assert_eq!(outcome(disk.recover("X-0001", "retry")), "new P-0001");
    assert_eq!(outcome(disk.recover("X-0001", "retry")), "resent P-0001");
    assert_eq!(outcome(disk.recover("X-0001", "reduce")), "already-chosen");
    assert_eq!(owing(&disk), ["b-analyser"]);
}

#[test]
fn the_first_research_cannot_be_reduced_to_nobody() {
    let disk = after_failure(&["a", "b", "c"], &["a", "b", "c"]);
    assert_eq!(outcome(disk.recover("X-0001", "reduce")), "new P-0001");
    assert_eq!(outcome(disk.recover("X-0002", "reduce")), "new P-0002");
    let refusal = disk.recover("X-0003", "reduce").unwrap_err();
    assert_eq!(refusal.code, "invalid-choice");
    assert!(refusal.hints[1].ends_with("--choice replace"), "{refusal:?}");
}

#[test]
fn the_last_worker_can_be_dropped_where_earlier_research_stands() {
    let closed = researched();
    closed.prepare("And quotas", &["c"]).unwrap();
    closed.research(failing(&["c"]));
    assert_eq!(outcome(closed.recover("X-0001", "reduce")), "new P-0001");

    let carried = after_failure(&["a", "b"], &["b"]);
    carried.recover("X-0001", "replace").unwrap();
    carried.prepare(TASK, &["c"]).unwrap();
    carried.research(failing(&["c"]));
    assert_eq!(outcome(carried.recover("X-0002", "reduce")), "new P-0002");
}

#[test]
fn a_failed_direct_question_is_dropped_and_can_be_put_again() {
    let disk = framed(&["a"]);
    disk.address("a", "Why?").unwrap();
    disk.dispatch(failing(&["a"]));
    assert_eq!(outcome(disk.collect_answer("Q-0001")), "new X-0001");
    assert_eq!(outcome(disk.collect_answer("Q-0001")), "resent X-0001");
    let refusal = disk.recover("X-0001", "replace").unwrap_err();
    assert!(refusal.hints[1].ends_with("--choice reduce"), "{refusal:?}");

    disk.recover("X-0001", "retry").unwrap();
    assert_eq!(each(&disk.draft()["questions"], "state"), ["open"]);
    disk.research(failing(&["a"]));
    disk.recover("X-0002", "reduce").unwrap();
    disk.address("a", "Why?").unwrap();
    assert_eq!(each(&disk.draft()["questions"], "state"), ["dropped", "open"]);
}

#[test]
fn a_replacement_pays_only_for_the_new_worker() {
    let disk = after_failure(&["a", "b"], &["b"]);
    disk.recover("X-0001", "replace").unwrap();
    assert_eq!(standing(&disk), ["awaiting-new-run", "prepare-run"]);

    disk.prepare(TASK, &["c", "a"]).unwrap();
    assert_eq!(disk.open_cycle().unwrap()["record"]["carried"], json!(["W-0001"]));
    assert_eq!(owing(&disk), ["c-analyser"]);
    disk.research(agreeing);
    assert_eq!(each(&disk.draft()["claims"], "originAuthor"), ["c-analyser", "a-analyser"]);
}

#[test]
fn after_new_input_a_worker_that_stays_researches_again_and_one_that_left_is_carried() {
    let disk = after_failure(&["a", "b", "c"], &["c"]);
    disk.recover("X-0001", "replace").unwrap();
    disk.add_material("evidence", "Logs").unwrap();
    disk.prepare(TASK, &["a"]).unwrap();
    assert_eq!(disk.open_cycle().unwrap()["record"]["carried"], json!(["W-0002"]));
    assert_eq!(owing(&disk), ["a-analyser"]);
}

#[test]
fn a_roster_has_one_to_five_workers_with_ids_of_their_own() {
    let roster = |workers: &[&str]| project().prepare("Limit requests", workers);
    assert_eq!(outcome(roster(&[])), "invalid-roster");
    assert_eq!(outcome(roster(&["a"; 6])), "invalid-roster");
    assert_eq!(
        each(&roster(&["a", "b", "a", "a", "c"]).unwrap()["workers"], "id"),
        ["a-analyser", "b-analyser", "a-analyser-2", "a-analyser-3", "c-analyser"]
    );
}

#[test]
fn a_result_stays_with_the_model_that_gave_it() {
    let disk = framed(&["a:small", "a:large"]);
    disk.research(|invocation| agreeing(invocation).filter(|_| invocation["worker"]["model"] == "large"));
    disk.recover("X-0001", "replace").unwrap();
    let ids = |workers: &[&str]| each(&disk.prepare(TASK, workers).unwrap()["workers"], "id");
    assert_eq!(ids(&["a:large", "a:large"]), ["a-analyser-2", "a-analyser"]);
    assert_eq!(ids(&["a:new", "a:small", "a:large"]), ["a-analyser", "a-analyser-3", "a-analyser-2"]);
}

#[test]
fn a_provider_names_a_worker_only_where_it_has_one() {
    let disk = framed(&["a", "a", "b"]);
    let addressee = |name| disk.address(name, "Why?").unwrap()["record"]["addressee"]["id"].take();
    assert_eq!(addressee("B"), "b-analyser");
    assert_eq!(addressee("a-analyser-2"), "a-analyser-2");
    for name in ["a", "c"] {
        assert_eq!(outcome(disk.address(name, "Why?")), "unknown-author");
    }
}

#[test]
fn a_second_round_goes_to_the_others_and_only_for_what_is_contested() {
    let disk = framed(&["a", "b"]);
    disk.advance().unwrap();
    disk.dispatch(agreeing);
    disk.advance().unwrap();
    let verdict =
        |invocation: &Value| if invocation["worker"]["provider"] == "a" { "disagree" } else { "agree" };
    disk.dispatch(|invocation| Some(reply(invocation, verdict(invocation)).to_string()));
    assert_eq!(owing(&disk), ["a-analyser"]);
    assert_eq!(disk.begin(&disk.owed()[0], false).unwrap()["findings"], json!(["F-002"]));
}

#[test]
fn a_new_roster_takes_over_an_open_cycle_even_while_a_question_waits() {
    let disk = framed(&["a"]);
    disk.open_cycle().unwrap();
    disk.ask("When?").unwrap();
    disk.prepare(TASK, &["b"]).unwrap();
    assert_eq!(outcome(disk.open_cycle()), "new R-0002");
    assert_eq!(owing(&disk), ["b-analyser"]);
}

#[test]
fn a_reopening_does_not_bring_back_a_cycle_that_was_left_open() {
    let disk = complete();
    disk.prepare("And quotas", &[]).unwrap();
    disk.open_cycle().unwrap();
    disk.publish().unwrap();
    disk.reopen(None, "Too slow").unwrap();
    assert_eq!(owing(&disk), NOTHING);
    assert_eq!(disk.status()["phase"], "ready-for-research");
}

#[test]
fn a_process_that_was_taken_over_cannot_end_its_successors_attempt() {
    let disk = framed(&["a"]);
    disk.open_cycle().unwrap();
    let invocation = disk.owed().remove(0);
    let serials = [(); 2].map(|()| disk.begin(&invocation, false).unwrap()["serial"].take());
    assert_eq!(serials, [1, 2]);
    assert_eq!(outcome(disk.finish_numbered(&invocation, 1, None)), "no-open-attempt");
    disk.finish_numbered(&invocation, 2, agreeing(&invocation)).unwrap();
    assert_eq!(disk.advance().unwrap()["action"], "closed");
}

#[test]
fn scout_takes_part_once_however_often_it_is_named() {
    let run = project().prepare("Limit requests", &["scout", "a", "Scout", "scout"]).unwrap();
    assert_eq!(each(&run["workers"], "id"), ["scout-analyser", "a-analyser"]);
}
