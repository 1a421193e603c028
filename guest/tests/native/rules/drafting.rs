//! The editor's list: its accounts, its acceptance, and what a revision keeps of it.

use okstra_discussion::base::wit::{EntryChange, ItemFields, UserReply};
use okstra_discussion::discussion::editor::replies::DRAFT_EXAMPLE;
use serde_json::{Value, json};

use crate::disk::Disk;
use crate::edited::*;
use crate::verbs::{NO_FIELDS, editor, new_text};
use crate::world::*;

fn step(disk: &Disk) -> Value {
    disk.status()["nextStep"]["kind"].take()
}

fn cautions(disk: &Disk) -> Vec<Value> {
    each(&disk.draft()["cautions"], "kind")
}

fn with(key: &str, value: Value) -> Value {
    let mut list = list();
    list[key] = value;
    list
}

#[test]
fn the_instruction_numbers_every_proposal_and_has_the_answers_but_no_author() {
    let disk = answered();
    disk.decide("No new service").unwrap();
    assert_eq!((step(&disk), disk.owed()), (json!("propose"), Vec::new()));
    disk.propose(true).unwrap();
    let instruction = disk.next_instruction();
    for part in [
        "P3 (requirement): Limit only after an opt-in",
        "P4 (in-scope): The gateway\n- P5 (in-scope): The gateway",
        "P7 (excluded): Invoices",
        "A-0001, answer: On",
        "D-0001: No new service",
        "The limit is a single constant",
    ] {
        assert!(instruction.contains(part), "{part}: {instruction}");
    }
    assert!(!instruction.contains("-analyser"));
}

#[test]
fn the_list_takes_the_place_of_the_proposals_and_enters_the_draft_only_when_accepted() {
    let disk = listed(list());
    let draft = disk.draft();
    assert_eq!(
        each(&draft["proposals"]["requirements"], "text"),
        ["Every client is limited", "Log each refusal"]
    );
    assert_eq!(
        (&draft["proposals"]["excluded"], &draft["requirements"]),
        (&json!(["Billing and invoices"]), &json!([]))
    );
    assert_eq!(draft["proposals"]["dropped"][0]["text"], "Limit only after an opt-in");
    assert_eq!((&draft["proposals"]["unaccounted"], step(&disk)), (&json!([]), json!("accept")));
    assert_eq!(outcome(disk.propose(true)), "resent");

    assert_eq!(disk.accept(&[4]).unwrap()["added"], json!(["N-0001", "N-0002", "B-0001", "B-0002"]));
    assert_eq!(disk.accept(&[4]).unwrap()["added"][3], "B-0002");
    assert_eq!(
        (outcome(disk.accept(&[4])), outcome(disk.accept(&[]))),
        ("resent AC-0001".into(), "already-accepted".into())
    );
    assert_eq!((&disk.draft()["proposals"]["entries"], step(&disk)), (&json!([]), json!("confirm")));
}

#[test]
fn a_wrong_number_or_an_older_version_accepts_nothing() {
    let disk = listed(list());
    let seen = disk.draft_version();
    disk.add_scope("in-scope", "The gateway").unwrap();
    let before = disk.text(RECORDS);
    assert_eq!(outcome(disk.accept_with(Some(&seen), Vec::new())), "stale-draft");
    for number in [0, 6] {
        assert_eq!(outcome(disk.accept(&[number])), "no-such-entry");
    }
    assert_eq!(disk.text(RECORDS), before);
    assert_eq!(outcome(framed(&["a"]).accept(&[])), "nothing-proposed");
    assert_eq!(outcome(framed(&["a"]).propose(true)), "unfinished");
}

#[test]
fn what_the_editor_forgot_is_listed() {
    let disk = listed(json!({"requirements": [{"text": "Every client is limited", "from": "P1, p2"}]}));
    let unaccounted = &disk.draft()["proposals"]["unaccounted"];
    assert_eq!(each(unaccounted, "id"), ["P3", "P4", "P5", "P6", "P7", "A-0001"]);
    assert_eq!(
        (&unaccounted[0]["text"], &unaccounted[5]["text"]),
        (&json!("Limit only after an opt-in"), &json!("On by default? On"))
    );
}

#[test]
fn a_list_that_refers_to_what_was_not_listed_is_a_failure_that_blocks_nothing() {
    for (said, fault) in [
        (with("excluded", json!([{"text": "Tax", "from": ["P8"]}])), "come from P8"),
        (with("excluded", json!([{"text": "Tax", "from": ["A-0002"]}])), "come from A-0002"),
        (with("excluded", json!([{"text": "Tax", "from": ["somewhere"]}])), "neither a proposal"),
        (with("dropped", json!([{"proposal": "A-0001"}])), "drops A-0001"),
        (with("withdraw", json!([{"item": "N-0001"}])), "withdraws N-0001"),
        (with("conflicts", json!([{"between": ["A-0001"]}])), "two of the listed answers"),
        (with("requirements", json!([{"text": "Tax", "endState": "maybe"}])), "EB, PB or EO"),
        (DRAFT_EXAMPLE.replace("30 MB", "40 MB").parse().unwrap(), "copy"),
    ] {
        let disk = answered();
        let proposed = disk.write_list(said.clone()).unwrap();
        let failure = &proposed["failure"];
        assert!(failure["reason"].as_str().is_some_and(|reason| reason.contains(fault)), "{said}: {failure}");
        assert_eq!(
            (&failure["attempts"], &proposed["proposals"]["requirements"][0]["text"]),
            (&json!(2), &json!("Limit by default"))
        );
        assert_eq!((&disk.draft()["failures"], step(&disk)), (&json!([]), json!("accept")));
    }
}

#[test]
fn a_retry_makes_up_for_a_failure() {
    let disk = listed(Value::Null);
    assert_eq!(disk.draft()["editor"]["failures"][0]["duty"], "draft");
    assert_eq!(disk.propose(false).unwrap()["action"], "closed");
    assert_eq!(disk.write_list(list()).unwrap()["proposals"]["editedBy"], "e-editor");
    assert_eq!(disk.draft()["editor"]["failures"], json!([]));
}

#[test]
fn two_questions_are_queued_and_those_of_the_next_list_only_listed() {
    let asking = |texts: &[&str]| with("questions", texts.iter().map(|text| json!({"text": text})).collect());
    let disk = listed(asking(&["Per key?", "Bursts?", "Headers?"]));
    assert_eq!(each(&disk.draft()["questions"], "text"), ["On by default?", "Per key?", "Bursts?"]);
    assert_eq!(outcome(disk.accept(&[])), "new AC-0001");
    disk.answer("Q-0002", "Yes").unwrap();
    disk.defer("Q-0003").unwrap();
    assert_eq!((&disk.draft()["proposals"]["stale"], step(&disk)), (&json!(true), json!("propose")));
    assert_eq!(cautions(&disk), ["older-requirements"]);

    disk.write_list(asking(&["Which header?"])).unwrap();
    let draft = disk.draft();
    assert_eq!(each(&draft["unaskedQuestions"], "text"), ["Which header?"]);
    assert_eq!((&draft["proposals"]["entries"], step(&disk)), (&json!([]), json!("confirm")));
    assert_eq!(cautions(&disk), ["unused-answer"]);
}

#[test]
fn a_reply_to_older_answers_is_never_taken_for_the_list() {
    let disk = answered();
    disk.propose(true).unwrap();
    disk.dispatch(|_| Some(list().to_string()));
    disk.supersede("A-0001", "Off").unwrap();
    assert_eq!(disk.propose(false).unwrap()["action"], "dispatch");
    assert!(disk.next_instruction().contains("A-0002, answer: Off"));
}

#[test]
fn a_requirement_says_whose_words_it_is_and_which_answer_it_comes_from() {
    let disk = listed(list());
    disk.accept_with(None, vec![EntryChange { number: 3, fields: new_text("The edge") }]).unwrap();
    disk.add_requirement("Keep it quick", None, None).unwrap();
    disk.add_requirement("Limit only after an opt-in", None, None).unwrap();
    disk.publish().unwrap();
    let revision = disk.revision("1").unwrap();
    let requirements = &revision["requirements"];
    assert_eq!(each(requirements, "wordedBy"), ["e-editor", "a-analyser", "user", "b-analyser"]);
    assert_eq!(
        (&requirements[0]["from"], &requirements[0]["proposedBy"]),
        (&json!(["P1", "A-0001"]), &json!(["a-analyser"]))
    );
    assert_eq!(
        (&revision["scope"][0]["wordedBy"], &revision["scope"][0]["from"]),
        (&json!("user"), &json!(["P4", "P5"]))
    );
    assert_eq!((&revision["format"], &disk.verify().unwrap()["ok"]), (&json!(2), &json!(true)));
}

#[test]
fn a_brief_has_its_own_scope_and_end_states_and_what_was_weighed() {
    let disk = listed(list());
    disk.accept(&[]).unwrap();
    disk.add_material("alternative", "A proxy").unwrap();
    disk.address("a", "Who calls it?").unwrap();
    disk.dispatch(|_| Some("Only the gateway.".into()));
    disk.collect_answer("Q-0002").unwrap();
    disk.publish().unwrap();
    disk.write_brief("logs", &[]).unwrap();
    disk.export("madr", false).unwrap();
    let (brief, record) = (disk.text(&brief_file("logs")), disk.text("docs/decisions/0001-limits.md"));
    for part in [
        "## Scope\n\n- B-0002: The log\n\n",
        "for follow-up `api`: The gateway (B-0001)",
        "- PB-001 (N-0002): the log has it",
    ] {
        assert!(brief.contains(part), "{part}: {brief}");
    }
    for part in ["A proxy", "Alternative: Queue the requests", "Who calls it?", "Only the gateway."] {
        assert!(brief.contains(part) && record.contains(part), "{part}: {brief}{record}");
    }

    disk.write_brief("api", &[]).unwrap();
    disk.revise(|disk| disk.edit_item("B-0001", new_text("The edge")));
    assert_eq!(each(&disk.links().unwrap()["links"], "affected")[..2], [false, true]);
}

#[test]
fn an_edit_keeps_all_that_it_does_not_name() {
    let disk = listed(list());
    disk.accept(&[]).unwrap();
    assert_eq!(outcome(disk.edit_item("N-0002", new_text("Log each refusal"))), "resent N-0002");
    assert_eq!(outcome(disk.edit_item("N-0002", new_text("Log all refusals"))), "new N-0003");
    assert_eq!(outcome(disk.edit_item("N-0002", new_text("Log all refusals"))), "resent N-0003");
    assert_eq!(outcome(disk.edit_item("N-0002", new_text("Log nothing"))), "already-withdrawn");
    let edited = disk.draft()["requirements"][1].take();
    let kept = ["text", "endState", "appliesTo", "from", "wordedBy"].map(|key| edited[key].clone());
    assert_eq!(
        json!(kept),
        json!(["Log all refusals — verify: the log has it", "PB", "logs", ["P2"], "user"])
    );

    let cleared = ItemFields { verify: Some("".into()), applies_to: Some("".into()), ..NO_FIELDS };
    let record = disk.edit_item("N-0001", cleared.clone()).unwrap()["record"].take();
    assert_eq!(
        json!([record["text"], record["appliesTo"], record["wordedBy"]]),
        json!(["Every client is limited", null, "e-editor"])
    );
    assert_eq!(
        outcome(disk.edit_item("B-0001", ItemFields { verify: Some("Look".into()), ..cleared })),
        "usage"
    );
}

#[test]
fn a_changed_end_state_affects_the_follow_up_and_reaches_its_brief() {
    let disk = listed(list());
    disk.accept(&[]).unwrap();
    disk.publish().unwrap();
    disk.write_brief("api", &[]).unwrap();
    disk.revise(|disk| disk.edit_item("N-0001", ItemFields { end_state: Some("pb".into()), ..NO_FIELDS }));
    assert_eq!(disk.links().unwrap()["links"][0]["affected"], true);
    disk.apply("api", "adopt").unwrap();
    assert!(disk.text(&brief_file("api")).contains("PB-001 (N-0003)"));
}

#[test]
fn behaviour_to_preserve_is_said_to_be_so_even_without_a_way_to_verify_it() {
    let disk = complete();
    disk.add_item("requirement", ItemFields { end_state: Some("PB".into()), ..new_text("Logins work") })
        .unwrap();
    disk.publish().unwrap();
    disk.write_brief("api", &[]).unwrap();
    assert!(
        disk.text(&brief_file("api")).contains("How will N-0004 be observed? It is behaviour to preserve.")
    );
}

#[test]
fn after_a_reopening_the_editor_changes_only_what_a_corrected_answer_touches() {
    let disk = listed(list());
    disk.accept(&[]).unwrap();
    disk.publish().unwrap();
    disk.reopen(None, "Users complained").unwrap();
    assert_eq!(step(&disk), "confirm");
    let corrected = disk.correct_answer("A-0001", UserReply::ChosenOption(2)).unwrap()["record"].take();
    assert_eq!(
        json!([corrected["text"], corrected["basis"], corrected["supersedes"]]),
        json!(["Off", "chosen-option", "A-0001"])
    );
    assert_eq!(cautions(&disk), ["older-requirements", "against-recommendation"]);

    disk.propose(true).unwrap();
    assert!(disk.next_instruction().contains("N-0001, carried (for api): Every client is limited"));
    let change = json!({
        "requirements": [{"text": "No client is limited unasked", "appliesTo": "api", "from": ["A-0002"]}],
        "withdraw": [{"item": "N-0001", "reason": "The user said off"}],
    });
    assert_eq!(disk.write_list(change).unwrap()["proposals"]["withdraw"][0]["number"], 2);
    let keeping = disk.restarted();
    assert_eq!(disk.accept(&[]).unwrap()["withdrawn"], json!(["N-0001"]));
    assert_eq!(cautions(&disk), ["against-recommendation"]);
    assert_eq!(keeping.accept(&[2]).unwrap()["withdrawn"], json!([]));
    assert!(
        keeping.draft()["cautions"][0]["text"]
            .as_str()
            .unwrap()
            .starts_with("Requirement N-0001 was written before")
    );
}

#[test]
fn a_requirement_from_a_changed_answer_is_a_caution_also_where_the_editor_lets_it_stand() {
    let disk = listed(list());
    disk.accept(&[]).unwrap();
    disk.supersede("A-0001", "Off").unwrap();
    disk.write_list(json!({"requirements": []})).unwrap();
    let draft = disk.draft();
    assert_eq!(cautions(&disk), ["older-requirements", "unused-answer", "against-recommendation"]);
    assert!(draft["cautions"][0]["text"].as_str().unwrap().starts_with("Requirement N-0001 was"));
    assert_eq!(draft["proposals"]["direction"], "Count");
}

#[test]
fn what_the_user_turned_down_comes_back_only_for_something_that_they_said_since() {
    let disk = listed(list());
    disk.accept(&[2]).unwrap();
    disk.decide("Log them after all").unwrap();
    assert_eq!(disk.restarted().write_list(list()).unwrap()["proposals"]["entries"], json!([]));
    let again =
        json!({"requirements": [{"text": "Log each refusal", "endState": "preserve", "from": ["D-0001"]}]});
    assert_eq!(each(&disk.write_list(again).unwrap()["proposals"]["entries"], "endState"), ["PB"]);
}

#[test]
fn scope_for_a_follow_up_without_a_requirement_is_a_caution() {
    let disk = listed(list());
    disk.accept(&[2]).unwrap();
    assert_eq!(each(&disk.draft()["cautions"], "id"), ["B-0002"]);
}

#[test]
fn answers_in_conflict_are_a_caution_and_a_risk_until_one_is_corrected() {
    let disk = answered();
    disk.decide("Opt-in only").unwrap();
    disk.write_list(with(
        "conflicts",
        json!([{"between": ["A-0001", "D-0001"], "reason": "On is not opt-in"}]),
    ))
    .unwrap();
    let is_risk = |disk: &Disk| disk.draft()["unverifiedScope"].to_string().contains("On is not opt-in");
    assert_eq!((cautions(&disk), is_risk(&disk)), (vec![json!("conflicting-answers")], true));
    disk.supersede("D-0001", "On").unwrap();
    assert_eq!((cautions(&disk), is_risk(&disk)), (Vec::new(), false));
}

#[test]
fn without_an_editor_the_analysers_lists_are_accepted_and_said_to_be_older_than_the_answers() {
    let disk = answered();
    disk.prepare_with(TASK, &[], editor(Some("none"))).unwrap();
    let proposed = disk.propose(true).unwrap();
    assert_eq!((&proposed["action"], &proposed["nextStep"]["kind"]), (&json!("closed"), &json!("accept")));
    disk.accept(&[3]).unwrap();
    let draft = disk.draft();
    assert_eq!(each(&draft["requirements"], "text"), ["Limit by default", "Log each refusal"]);
    assert_eq!(
        each(&draft["cautions"], "text"),
        [
            "Requirements N-0001, N-0002 were written before you answered \"On by default?\", and may not fit that."
        ]
    );
    assert_eq!(step(&disk), "confirm");
}
