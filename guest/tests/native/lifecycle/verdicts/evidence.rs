//! The body of a pull request.

use okstra_discussion::lifecycle::session::fold;
use okstra_discussion::lifecycle::state::Lifecycle;
use okstra_discussion::lifecycle::verifying::evidence::body;
use okstra_discussion::model::lifecycle::Requirement;
use okstra_discussion::store::tasks::task_folder;
use serde_json::{Value, json};

use crate::lifecycle::driver::{Driver, assert_has};
use crate::lifecycle::script::{evidence, plan, review, with};
use crate::lifecycle::workshop::{HONEST, tested};

fn sent(driver: &Driver) -> String {
    driver.prepare_handoff(json!({"action": "pr"})).unwrap()["body"].as_str().unwrap().into()
}

/// The rows under a heading.
fn section(driver: &Driver, heading: &str) -> Vec<String> {
    let body = sent(driver);
    let rows = body.lines().skip_while(|line| *line != format!("## {heading}")).skip(2);
    rows.map_while(|row| row.strip_prefix("- ")).map(String::from).collect()
}

fn state_of(driver: &Driver) -> Lifecycle {
    let (task, folder) = task_folder(&driver.disk, &driver.call()).unwrap();
    fold(&folder, &task).unwrap().0
}

#[test]
fn it_has_each_stage_of_what_was_verified_and_no_other() {
    let second = tested(2, json!({"title": "Tell @all", "proof": null, "noProof": "Only a | b"}));
    let mut driver = Driver::approved(&[tested(1, json!({"steps": ["A dead end"]}))]);
    driver.reply("implement", json!({"status": "blocked"})).go_on();
    driver.resolve("replan", None).unwrap();
    driver
        .reply("plan", with(plan(&[tested(1, json!({})), second]), json!({"rollback": "Revert it"})))
        .go_on();
    driver.approve(None).unwrap();
    let status = driver.go_on();
    assert_eq!(
        sent(&driver),
        "okstra verified commit3 in a fresh checkout, with reviews by a-analyser, b-analyser.\n\n\
         ## Stages\n\n- 1: Part 1 (commit1)\n- 2: Tell `@all` (commit2)\n\n\
         ## Checks that pass\n\n- `make test`\n- `make lint`\n\n\
         ## The way back\n\n- Revert it\n- Stage 1 (commit1) reverts cleanly.\n- Stage 2 (commit2) reverts cleanly.\n\n\
         ## Requirements\n\n| Requirement | Stage | Commit | Proof | Verdict |\n|---|---|---|---|---|\n\
         | N-0001: Limit requests | 1, 2 | commit1, commit2 | `prove 1` failed before, and passes; None: Only a \\\\| b | met |\n"
    );

    let mut group = driver.fork();
    group.machine["focus"] = json!({"group": [1]});
    group.go_on();
    assert_eq!(section(&group, "Stages"), ["1: Part 1 (commit1)"]);

    driver.machine["branch"]["head"] = driver.workshop().commit_on(&status["head"], &[("notes.md", "mine")]);
    driver.go_on();
    assert_eq!(
        section(&driver, "Waivers and exceptions"),
        ["commit4 was made outside okstra, so only final verification has judged it."]
    );
}

#[test]
fn it_names_all_that_the_user_accepted_in_place_of_evidence() {
    let mut driver = Driver::of_one_stage(json!({"changesTests": "The limit moves"}));
    driver.disk.put("count.py", "count += 2\n");
    let defects = json!({"defects": [
        {"summary": "It is too low", "evidence": evidence()},
        {"summary": "It counts twice", "evidence": [{"path": "count.py", "line": 1, "quote": "count += 2"}]},
    ]});
    let unmet = review(&[("N-0001", "unmet")]);
    driver.reply("review b", &unmet).reply("review a", with(unmet, defects));
    driver.insists_on(&[HONEST[0], ("tests/test_part1.py", "skip")]).go_on();
    driver.resolve("allow", None).unwrap();
    driver.insists_on(&[]).go_on();
    driver.resolve("allow", Some("They misread it")).unwrap();
    driver.go_on();
    for (kind, id) in [("requirement", "N-0001"), ("defect", "D-0001"), ("defect", "D-0002")] {
        driver.waive(kind, id).unwrap();
    }
    assert_eq!(
        section(&driver, "Waivers and exceptions"),
        [
            "D-0001 (It is too low) is waived: It can wait",
            "D-0002 (It counts twice) is waived: It can wait",
            "N-0001 is waived: It can wait",
            "Stage 1 was allowed past `proof-before`",
            "Stage 1 was allowed past `review` (N-0001 is not met: See the limit): They misread it",
            "Stage 1 may change tests that existed: The limit moves",
        ]
    );
    assert_has(sent(&driver), "| `prove 1` passes, and did before | waived |");
}

#[test]
fn a_set_up_that_passes_is_no_run_of_a_proof() {
    let mut driver = Driver::of_one_stage(json!({"proof": null, "noProof": "Only words"}));
    assert_ne!(driver.run(json!({"setup": "make deps"}))["stages"][0]["commit"], Value::Null);
    assert_eq!(state_of(&driver).builds[0].proof_runs().map(|run| run.is_some()), [false, false]);
}

#[test]
fn its_table_ends_before_the_row_that_would_make_it_too_long_for_github() {
    let mut driver = Driver::of_one_stage(json!({}));
    driver.go_on();
    let mut state = state_of(&driver);
    let mut with_texts_of = |lengths: &[usize]| {
        let requirement =
            |length: &usize| Requirement { id: "N".into(), text: "x".repeat(*length), verify: None };
        state.verifications[0].begun.target.requirements = lengths.iter().map(requirement).collect();
        body(&state, &state.verifications[0])
    };
    // Three line ends are not counted.
    let longest = 60_003 - (with_texts_of(&[1, 1]).len() - 1);
    assert!(with_texts_of(&[1, longest, 1, 1]).ends_with("|\n\n2 more are in the task's report.\n"));
    assert!(with_texts_of(&[1, longest + 1, 1, 1]).ends_with("|\n\n3 more are in the task's report.\n"));
}
