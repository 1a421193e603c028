//! `wizard`, for a person and step by step.

use serde_json::{Value, json};

use crate::support::{KEY, RECORDS, Shop, assert_has, column};

const API_BRIEF: &str = ".okstra/briefs/main/limits-api.md";

/// Follows each step's own `next` command, as a lead does. Gives every output.
fn walk(shop: &Shop, flags: &str, answers: &[&str]) -> Vec<Value> {
    let mut outputs = vec![shop.ok(&format!("wizard init {flags}"))];
    for answer in answers {
        let next = outputs.last().unwrap()["next"].as_str().unwrap();
        let before = next.strip_prefix("okstra ").and_then(|it| it.strip_suffix("'ANSWER'")).unwrap();
        outputs.push(shop.ok(&format!("{before}{}", shlex::try_quote(answer).unwrap())));
    }
    outputs
}

fn step_ids(outputs: &[Value]) -> Vec<&str> {
    outputs.iter().filter_map(|output| output["step"]["id"].as_str()).collect()
}

/// DS-10, DS-52
#[test]
fn a_new_discussion_is_asked_for_its_start_input_and_not_for_a_brief() {
    let shop = Shop::new();
    let outputs = walk(&shop, "--task-type discussion", &["", "-Limit the user's calls\n한도", ""]);

    assert_eq!(step_ids(&outputs), ["task", "start", "roster"]);
    assert_eq!(outputs[3]["done"], true);
    assert_eq!(outputs[3]["runInputs"]["discussionStart"], "-Limit the user's calls\n한도");
    assert_eq!(column(&outputs[3]["workers"], "id"), json!(["scout-analyser"]));
}

/// DS-10
#[test]
fn an_existing_task_offers_to_continue_then_briefs_then_direct_input() {
    let shop = Shop::linked();
    shop.ok("discussion reopen limits --reason 'Think again'");
    let records = shop.read(RECORDS);
    let outputs = walk(&shop, "", &["2", "discussion", "", ""]);

    assert_eq!(step_ids(&outputs), ["task", "task-type", "start-pick", "roster"]);
    assert_eq!(outputs[1]["answers"], json!([KEY]));
    assert_eq!(
        column(&outputs[2]["step"]["options"], "value"),
        json!(["continue", API_BRIEF, ".okstra/briefs/main/limits-docs.md", "direct"])
    );
    assert_eq!(column(&outputs[4]["workers"], "id"), json!(["a-analyser"]));
    assert_eq!(shop.read(RECORDS), records);

    let from_brief = walk(&shop, "--task-type discussion", &["second", "1", "scout"]);
    assert_eq!(from_brief[3]["runInputs"]["discussionStart"], API_BRIEF);
}

/// DS-51
#[test]
fn every_entry_prepares_the_same_run() {
    let entries = [
        (
            "prepare limits --task-type discussion --discussion-start 'Limit calls' --worker scout --worker codex:o3",
            "",
        ),
        ("wizard init --task-type discussion", "limits\nLimit calls\nscout codex:o3\n"),
        ("wizard", "limits\n1\nLimit calls\nscout, codex:o3\n"),
        (
            "wizard step --answer limits --answer discussion --answer 'Limit calls' --answer 'scout codex:o3'",
            "",
        ),
    ];
    let inputs = entries.map(|(command, replies)| {
        let shop = Shop::new();
        assert_has(&shop.run_with(command, replies).exits(0).stdout, &["Prepared discussion run 1 of", KEY]);
        let mut files = shop.files(".okstra/tasks").into_iter();
        let (_, run_inputs) = files.find(|(path, _)| path.to_string_lossy().contains("run-inputs")).unwrap();
        (String::from_utf8(run_inputs).unwrap(), shop.read(".okstra/tasks/main/limits/discussion/input.md"))
    });

    assert_has(&inputs[0].0, &["Limit calls", "codex-analyser"]);
    assert!(inputs.iter().all(|it| *it == inputs[0]), "{inputs:#?}");
}

/// DS-10, DS-37
#[test]
fn a_follow_up_is_asked_for_its_brief() {
    let shop = Shop::linked();
    let outputs = walk(&shop, "", &["main:limits-docs", "", ""]);

    assert_eq!(step_ids(&outputs), ["task", "task-type", "brief"]);
    assert_eq!(outputs[3]["taskType"], "requirements-discovery");
    assert_eq!(
        outputs[3]["runInputs"]["discussionRevisionRef"]["requirementIds"],
        json!(["N-0002", "N-0003"])
    );
}

/// DS-9, DS-14
#[test]
fn a_refused_or_abandoned_wizard_writes_nothing() {
    let shop = Shop::drafted();
    let before = shop.files(".okstra");
    let step = |answers: &str| {
        format!("wizard step --task-type discussion --answer {}", answers.replace(' ', " --answer "))
    };

    assert_eq!(shop.refused(&step(&format!("other {KEY} scout"))), "invalid-start");
    assert_eq!(shop.refused(&step("other Idea nobody")), "unknown-worker");
    assert_eq!(shop.refused(&step("9")), "invalid-choice");
    assert_eq!(shop.refused(&step("..")), "invalid-name");
    shop.run(&step("other Idea scout surplus")).exits(2);
    assert_has(&shop.run_with("wizard", "other\n\nIdea\n").exits(0).stdout, &["Nothing was prepared."]);
    shop.run_with("wizard", "\n".repeat(20)).exits(1);
    assert_eq!(shop.files(".okstra"), before);
}

#[test]
fn a_follow_up_is_started_as_run_starts_it_and_no_worker_is_called_yet() {
    let shop = Shop::ready_to_run();
    let outputs = walk(&shop, "", &["main:limits-api", "4", "", "a b"]);

    assert_eq!(step_ids(&outputs), ["task", "task-type", "run-from", "run-roster"]);
    assert_eq!(
        column(&outputs[1]["step"]["options"], "value"),
        json!(["discussion", "requirements-discovery", "implementation-planning", "run"])
    );
    assert_eq!(outputs[2]["step"]["default"], API_BRIEF);
    assert_eq!((&outputs[4]["done"], &outputs[4]["calls"]), (&json!(true), &json!(0)));

    let ran = shop.ok(outputs[4]["next"].as_str().unwrap().strip_prefix("okstra ").unwrap());
    assert_eq!(ran["waitsFor"], "checks");
    assert_eq!(column(&ran["roster"]["analysers"], "provider"), json!(["a", "b"]));
}

#[test]
fn a_description_is_started_and_can_be_continued() {
    let shop = Shop::ready_to_run();
    let said = shop.run_with("wizard", "export\nrun\n\nThe export loses its last page\nb\n").exits(0).stdout;
    assert_has(&said, &["The export loses its last page", "Next: okstra run shop:main:export"]);

    let again = walk(&shop, "", &["export", "run", "", ""]);
    assert_eq!(again[2]["step"]["default"], "continue");
    assert_eq!(again[4]["subject"], "The export loses its last page");
    assert_eq!(column(&again[4]["roster"]["analysers"], "provider"), json!(["b"]));
}

#[test]
fn a_run_that_cannot_start_writes_nothing() {
    let shop = Shop::ready_to_run();
    let before = shop.files(".okstra");
    let step = |answers: &str| format!("wizard step --answer {}", answers.replace(' ', " --answer "));

    assert_eq!(shop.refused(&step("export run direct Idea scout")), "invalid-roster");
    assert_eq!(shop.refused(&step("limits run")), "invalid-choice");
    shop.run(&step("export run direct Idea a surplus")).exits(2);
    assert_eq!(shop.files(".okstra"), before);
}
