//! The shapes in which models write each reply.

use okstra_discussion::engine::citation::Source;
use okstra_discussion::engine::ledger::Duties;
use okstra_discussion::lifecycle::replies::{diagnose, discover, findings, options, plan as planning};
use okstra_discussion::model::lifecycle::Duty;
use okstra_discussion::store::io::Folder;
use serde_json::{Value, json};

use super::driver::assert_has;
use super::script::*;
use crate::world::{each, project};

/// What the reply holds, without the name of its form.
fn read(duty: Duty, printed: impl ToString) -> Result<Value, String> {
    let mut source = Source::new(Folder::source(&project()).unwrap());
    source.root = "/shop".into();
    let reply = json!(duty.read_reply(&printed.to_string(), &mut source)?);
    Ok(reply.as_object().unwrap().values().next().unwrap().clone())
}

const FORMS: [(Duty, &str, &str); 5] = [
    (Duty::Critique, "critique", findings::EXAMPLE),
    (Duty::Discover, "discover", discover::EXAMPLE),
    (Duty::Diagnose, "diagnose", diagnose::EXAMPLE),
    (Duty::Options, "options", options::EXAMPLE),
    (Duty::Plan, "plan", planning::EXAMPLE),
];

#[test]
fn a_reply_is_found_among_prose_and_after_an_echo_of_the_example() {
    for (duty, name, example) in FORMS {
        let reply = usual(name, "a");
        for printed in [
            format!("I read {{the code}}.\n\n```json\n{reply:#}\n```\nThat is all."),
            format!("\u{feff}{reply:#}").replace('\n', "\r\n"),
            format!("The form is:\n{example}\nMine is:\n{reply}"),
        ] {
            assert_eq!(read(duty, &printed), Ok(read(duty, &reply).unwrap()), "{printed}");
        }
        assert_has(read(duty, example).unwrap_err(), "copy of the example");
        assert!(read(duty, "I could not do it.").is_err());
    }
}

#[test]
fn an_honest_reply_may_share_the_examples_commands_and_words() {
    let discovery = with(discovery("error-analysis"), json!({"category": "bugfix"}));
    let stage = json!({
        "title": "Add a CSV export of invoices", "files": ["src/export.py"], "tests": ["tests/test_export.py"],
        "proof": "pytest tests/test_export.py",
    });
    for (duty, reply) in [
        (Duty::Discover, discovery),
        (Duty::Discover, json!({"category": "bugfix", "next": "error-analysis", "checks": ["make test"]})),
        (Duty::Plan, with(plan_of_one(stage), json!({"rollback": "Revert the commit"}))),
        (Duty::Options, json!({"options": [option("Stream rows to the export file", &["N-0001"])]})),
    ] {
        assert_eq!(read(duty, &reply).err(), None, "{reply}");
    }
}

#[test]
fn a_stage_is_read_in_each_shape_whose_meaning_is_plain() {
    let mut misread = Vec::new();
    for (key, written, wanted) in [
        ("id", json!("P-1"), json!(1)),
        ("id", json!("Stage 1"), json!(1)),
        ("id", json!("stage-01"), json!(1)),
        ("dependsOn", json!(null), json!([])),
        ("dependsOn", json!("none"), json!([])),
        ("dependsOn", json!(2), json!([2])),
        ("dependsOn", json!(["P-002", "Stage 3"]), json!([2, 3])),
        ("dependsOn", json!("2, 3"), json!([2, 3])),
        ("files", json!("./a.py"), json!(["a.py"])),
        ("files", json!(["/shop/a.py", "a.py", "docs//"]), json!(["a.py", "docs/"])),
        ("files", json!(["Bearer 9fQ2xZ7kLm4Rt8Vb"]), json!(["Bearer [secret: authorization-header]"])),
        ("tests", json!(null), json!([])),
        ("tests", json!(""), json!([])),
        ("tests", json!(["N/A"]), json!([])),
        ("tests", json!("none"), json!([])),
        ("steps", json!("Count"), json!(["Count"])),
        ("covers", json!("N-0001"), json!(["N-0001"])),
        ("proof", json!("None"), json!(null)),
        ("proof", json!(false), json!(null)),
        ("proof", json!(["tox"]), json!("tox")),
        ("proof", json!(["tox", "ruff"]), json!("tox && ruff")),
        ("noProof", json!(false), json!(null)),
        ("changesTests", json!(false), json!(null)),
        ("changesTests", json!([]), json!(null)),
        ("changesTests", json!("No."), json!(null)),
        ("changesTests", json!("false"), json!(null)),
        ("changesTests", json!("No test allows 60"), json!("No test allows 60")),
    ] {
        let found = read(Duty::Plan, plan_of_one(json!({key: written})))
            .map(|it| it["map"]["stages"][0][key].clone());
        misread.extend((found != Ok(wanted)).then(|| format!("{key}: {written} gave {found:?}")));
    }
    assert_eq!(misread, [""; 0]);
}

#[test]
fn a_discovery_is_read_in_each_shape_whose_meaning_is_plain() {
    let written = json!({
        "category": "Bug fix", "next": "Error Analysis", "requirements": ["Allow 60"], "questions": null,
        "setup": ["uv venv", "uv sync"], "checks": "tox", "lints": ["none"],
    });
    let found = read(Duty::Discover, written).unwrap()["discovery"].take();
    assert_eq!(
        [&found["category"], &found["next"], &found["requirements"][0]["text"]],
        ["bugfix", "error-analysis", "Allow 60"]
    );
    assert_eq!(
        found["proposedChecks"],
        json!({"setup": "uv venv && uv sync", "checks": ["tox"], "lints": []})
    );
    assert_has(read(Duty::Discover, json!({"category": "chore"})).unwrap_err(), "not one of bugfix");
    assert_has(read(Duty::Discover, json!({"category": "ops", "checks": ["a\nb"]})).unwrap_err(), "one line");
}

#[test]
fn a_single_entry_or_null_stands_for_a_list() {
    let option = with(option("Count", &[]), json!({"covers": "N-0001", "beyond": "none", "risks": null}));
    let found =
        read(Duty::Options, json!({"options": option, "rejected": null})).unwrap()["options"][0].take();
    assert_eq!([&found["covers"], &found["beyond"]], [&json!(["N-0001"]), &json!([])]);

    let written = with(diagnosis(json!("limit.py:1: LIMIT = 100")), json!({"reproductionGap": "None."}));
    let found = read(Duty::Diagnose, written).unwrap()["diagnosis"].take();
    assert_eq!(found["hypotheses"][0]["evidence"][0]["line"], 1);
    assert_eq!(found["reproductionGap"], Value::Null);
}

#[test]
fn no_objection_is_lost_to_the_spelling_of_its_stage() {
    let stages = |id| each(&read(Duty::Verify, verdict(id, "disagree")).unwrap(), "finding");
    for id in [
        "P-002",
        "p2",
        "2",
        "Stage 2",
        "### P-002: Count",
        "P-002 (Count 3, 4)",
        "Stage 2 - Count",
        "P-002.1",
    ] {
        assert_eq!(stages(id), ["P-002"], "{id}");
    }
    assert_eq!(stages("P-001, P-002"), ["P-001", "P-002"]);
    for stray in ["N-0001", "F-002", "P-000", "rollback", "2fa"] {
        assert_eq!(stages(stray), [""; 0], "{stray}");
    }
    assert_has(read(Duty::Verify, verdict("P-001", "hmm")).unwrap_err(), "not every verdict");
}
