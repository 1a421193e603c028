//! The start input, the subject, questions, answers, decisions and materials.

use okstra_discussion::base::wit::UserReply;
use serde_json::json;

use crate::world::*;

#[test]
fn a_start_file_is_recorded_again_only_when_it_has_changed() {
    let disk = project();
    let starts = || each(&disk.draft()["startInputs"], "content");
    disk.prepare("limit.py", &["a"]).unwrap();
    disk.prepare("limit.py", &["a"]).unwrap();
    assert_eq!(starts(), ["LIMIT = 100\n"]);

    disk.put("limit.py", "LIMIT = 60\n");
    disk.prepare("limit.py", &["a"]).unwrap();
    assert_eq!(starts(), ["LIMIT = 100\n", "LIMIT = 60\n"]);
}

#[test]
fn only_the_current_subject_with_its_question_is_a_resend() {
    let disk = framed(&["a"]);
    assert_eq!(outcome(disk.confirm_subject("Limits", "Which?")), "resent T-0001");
    assert_eq!(outcome(disk.confirm_subject("Limits", "How high?")), "new T-0002");
    assert_eq!(outcome(disk.confirm_subject("Quotas", "How high?")), "new T-0003");
    assert_eq!(outcome(disk.confirm_subject("Limits", "Which?")), "new T-0004");
}

#[test]
fn a_question_is_a_resend_only_with_the_same_words_options_author_and_addressee() {
    let disk = framed(&["a", "b"]);
    assert_eq!(outcome(disk.ask("Why?")), "new Q-0001");
    assert_eq!(outcome(disk.ask("Why?")), "resent Q-0001");
    assert_eq!(outcome(disk.ask("When?")), "new Q-0002");
    assert_eq!(outcome(disk.ask_as("leader", "Why?", &["Load"], None)), "new Q-0003");
    assert_eq!(outcome(disk.ask_as("a", "Why?", &[], None)), "new Q-0004");
    assert_eq!(outcome(disk.address("a", "Why?")), "new Q-0005");
    assert_eq!(outcome(disk.address("b", "Why?")), "new Q-0006");
    assert_eq!(outcome(disk.address("a", "Why?")), "resent Q-0005");
}

#[test]
fn the_same_words_are_a_new_question_after_a_reopening() {
    let disk = complete();
    disk.ask("Why?").unwrap();
    disk.answer("Q-0001", "Load").unwrap();
    disk.publish().unwrap();
    disk.reopen(None, "Too slow").unwrap();
    assert_eq!(outcome(disk.ask("Why?")), "new Q-0002");
}

#[test]
fn a_recommendation_joins_the_options_once() {
    let disk = framed(&["a"]);
    for (text, options) in [("Who?", &["Shared"][..]), ("Whose?", &["Shared", "Own"])] {
        let asked = disk.ask_as("leader", text, options, Some("Own")).unwrap();
        assert_eq!(asked["record"]["options"], json!(["Shared", "Own"]));
    }
}

#[test]
fn an_answer_says_whose_words_it_is() {
    for (reply, text, basis) in [
        (UserReply::OwnWords("Both".into()), "Both", "own-words"),
        (UserReply::ChosenOption(1), "Shared", "chosen-option"),
        (UserReply::AcceptedRecommendation, "Own", "accepted-recommendation"),
    ] {
        let disk = framed(&["a"]);
        disk.ask_as("leader", "Whose?", &["Shared", "Own"], Some("Own")).unwrap();
        let record = &disk.answer_as("user", "Q-0001", reply).unwrap()["record"];
        assert_eq!([&record["text"], &record["basis"]], [text, basis]);
    }
}

#[test]
fn an_option_that_was_not_offered_is_refused() {
    let disk = framed(&["a"]);
    disk.ask_as("leader", "Whose?", &["Shared"], None).unwrap();
    for reply in [UserReply::ChosenOption(0), UserReply::ChosenOption(2), UserReply::AcceptedRecommendation] {
        assert_eq!(outcome(disk.answer_as("user", "Q-0001", reply)), "no-such-option");
    }
}

#[test]
fn only_the_addressee_answers() {
    let disk = framed(&["a", "b"]);
    disk.ask("Why?").unwrap();
    disk.address("a", "Why?").unwrap();
    let answer =
        |author, question| outcome(disk.answer_as(author, question, UserReply::OwnWords("Load".into())));
    for (author, question) in [("leader", "Q-0001"), ("a", "Q-0001"), ("user", "Q-0002"), ("b", "Q-0002")] {
        assert_eq!(answer(author, question), "not-addressee");
    }
    assert_eq!(answer("a", "Q-0002"), "new A-0001");
    assert_eq!(outcome(disk.supersede("A-0001", "Cost")), "not-the-users");
}

#[test]
fn a_deferred_question_can_be_answered_and_then_keeps_its_answer() {
    let disk = framed(&["a"]);
    disk.ask("Why?").unwrap();
    assert_eq!(outcome(disk.defer("Q-0001")), "new A-0001");
    assert_eq!(outcome(disk.defer("Q-0001")), "resent A-0001");
    assert_eq!(outcome(disk.answer("Q-0001", "Load")), "new A-0002");
    assert_eq!(outcome(disk.answer("Q-0001", "Load")), "resent A-0002");
    assert_eq!(outcome(disk.answer("Q-0001", "Cost")), "already-answered");
    assert_eq!(outcome(disk.defer("Q-0001")), "already-answered");
}

#[test]
fn an_answer_has_one_successor() {
    let disk = framed(&["a"]);
    for (question, text) in [("Q-0001", "Why?"), ("Q-0002", "When?")] {
        disk.ask(text).unwrap();
        disk.answer(question, "Unsure").unwrap();
    }
    assert_eq!(outcome(disk.supersede("A-0001", "Load")), "new A-0003");
    assert_eq!(outcome(disk.supersede("A-0001", "Load")), "resent A-0003");
    assert_eq!(outcome(disk.supersede("A-0001", "Cost")), "already-superseded");
    assert_eq!(outcome(disk.supersede("A-0003", "Cost")), "new A-0004");
    assert_eq!(disk.draft()["questions"][0]["answer"]["text"], "Cost");
}

#[test]
fn a_superseded_decision_leaves_the_draft_and_can_be_made_again() {
    let disk = framed(&["a"]);
    disk.decide("Soon").unwrap();
    assert_eq!(outcome(disk.decide("Soon")), "resent D-0001");
    assert_eq!(outcome(disk.supersede("D-0001", "Now")), "new D-0002");
    assert_eq!(outcome(disk.supersede("D-0001", "Now")), "resent D-0002");
    assert_eq!(outcome(disk.supersede("D-0001", "Never")), "already-superseded");
    assert_eq!(outcome(disk.supersede("T-0001", "Never")), "not-the-users");
    assert_eq!(each(&disk.draft()["decisions"], "text"), ["Now"]);
    assert_eq!(outcome(disk.decide("Soon")), "new D-0003");
}

#[test]
fn a_material_is_a_resend_only_with_the_same_kind_and_words() {
    let disk = framed(&["a"]);
    assert_eq!(outcome(disk.add_material("evidence", "Logs")), "new M-0001");
    assert_eq!(outcome(disk.add_material("evidence", "Logs")), "resent M-0001");
    assert_eq!(outcome(disk.add_material("alternative", "Logs")), "new M-0002");
    assert_eq!(outcome(disk.add_material("evidence", "Traces")), "new M-0003");
}
