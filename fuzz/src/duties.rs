//! The scenes in which a task's worker owes a reply: one for each duty, and for each use of one.

use serde_json::{Value, json};

use crate::driver::Driver;
use crate::scene::{Scene, model_written};
use crate::script::{
    diagnosis, discovery, evidence, option, plan, review, review_with_a_defect, usual, verdict, with,
};
use crate::workshop::tested;

/// Works until a call of this duty is owed, and begins it.
fn begun(name: &'static str, mut task: Driver, duty: &str, replies: Vec<Value>) -> Scene<Driver> {
    let call = loop {
        let work = task.proceed().unwrap()["work"].take();
        if work["calls"][0]["duty"] == duty {
            // Its reply is then the last one that is missing.
            let mut others = work.clone();
            let call = others["calls"].as_array_mut().unwrap().remove(0);
            task.work(&others);
            if duty == "implement" {
                task.edit(&work["site"]);
            }
            break call;
        }
        assert!(!work.is_null(), "{name}: the task stops before that call");
        task.work(&work);
    };
    task.begin(&call).unwrap();
    task.forget_what_it_did();
    for reply in &replies {
        let ended = task.fork().finish(&call, Some(reply.to_string())).unwrap();
        assert_eq!(ended["status"], "completed", "{name}: {ended}");
    }
    Scene { name, state: task, call, replies }
}

fn with_checks(task: Driver, request: Value) -> Driver {
    let mut task = task.with_workshop();
    task.start(with(request, json!({"checks": ["make test"]}))).unwrap();
    task
}

/// The first entries of each list, since libFuzzer does better with a short input.
fn shortened(mut reply: Value) -> Value {
    reply
        .as_object_mut()
        .unwrap()
        .values_mut()
        .flat_map(Value::as_array_mut)
        .for_each(|list| list.truncate(1));
    reply
}

fn question() -> Value {
    json!({"questions": [{"text": "For each key?", "options": ["Yes", "No"], "recommended": "Yes"}]})
}

fn plans() -> Vec<Value> {
    let second = json!({
        "id": "P-2", "dependsOn": ["Stage 1"], "files": ["./part2.py", "/shop/docs/", "Cargo.lock"], "proof": null,
        "noProof": "Only words", "changesTests": "The limit moves",
    });
    let third = json!({"dependsOn": "1, 2", "proof": ["make", "prove 3"], "tests": ["tests/"]});
    vec![
        plan(&[tested(1, json!({}))]),
        with(
            plan(&[tested(3, third), tested(1, json!({})), tested(2, second)]),
            json!({"rollback": "Revert"}),
        ),
        json!({"outcome": "direction-invalidated", "reason": "The gateway keeps no state"}),
    ]
}

fn before_a_plan() -> Vec<Scene<Driver>> {
    let described = || with_checks(Driver::described(&["a", "b"]), json!({}));
    let findings = vec![usual("research", "c"), shortened(model_written("research-ada"))];
    let mut ballot = shortened(model_written("verify-ada"));
    ballot["verdicts"][0]["finding"] = "F-002".into();
    let criticised = with_checks(Driver::pinned(&["a", "b"]), json!({"critic": {"provider": "c"}}));
    let in_error = with_checks(Driver::described(&["a"]), json!({"from": "error-analysis"}));
    let options = json!({
        "options": [option("Count", &["N-0001", "n-2"]), with(option("Queue", &[]), json!({"beyond": ["A page"]}))],
        "rejected": [{"title": "Block", "reason": "Too hard"}],
    });
    vec![
        begun("research", described(), "research", findings.clone()),
        begun(
            "merge",
            described(),
            "merge",
            vec![json!({"findings": [[2, 1]]}), json!({"conflicts": [[1, 2]]})],
        ),
        begun("verify", described(), "verify", vec![verdict("F-002", "disagree"), ballot]),
        begun("critique", criticised, "critique", findings),
        begun(
            "discover",
            Driver::described(&["a"]).with_workshop(),
            "discover",
            vec![usual("discover", "a"), with(discovery("error-analysis"), question())],
        ),
        begun("diagnose", in_error, "diagnose", vec![with(diagnosis(evidence()), question())]),
        begun("options", described(), "options", vec![options]),
    ]
}

fn of_a_plan() -> Vec<Scene<Driver>> {
    let planning = || {
        let mut task = with_checks(Driver::before_planning(&["a", "b"]), json!({}));
        task.reply("plan", &plans()[1]);
        task
    };
    let objections = vec![verdict("P-001, P-003", "disagree"), verdict("Stage 2: Part 2", "agree")];
    let verifying = begun("verify-plan", planning(), "verify", objections);
    let objected = verifying.state.fork();
    objected.finish(&verifying.call, Some(verifying.replies[0].to_string())).unwrap();
    vec![
        begun("plan", with_checks(Driver::before_planning(&["a"]), json!({})), "plan", plans()),
        verifying,
        begun("amend", objected, "plan", plans()),
    ]
}

/// With one analyser, whose review alone decides.
fn after_an_approval() -> Vec<Scene<Driver>> {
    let mut task = with_checks(Driver::before_planning(&["a"]), json!({}));
    task.reply("plan", &plans()[0]).go_on();
    task.approve(None).unwrap();
    task.machine["focus"] = json!({"stage": 1});
    let mut built = task.fork();
    built.go_on();
    built.machine["focus"] = Value::Null;
    let reviews = [review(&[]), review(&[("N-0001", "unmet")]), review_with_a_defect(evidence())];
    let reviews = Vec::from(reviews.map(shortened));
    let blocked =
        json!({"status": "blocked", "summary": "I stopped", "reason": "The test contradicts N-0001"});
    vec![
        begun("implement", task.fork(), "implement", vec![usual("implement", "a"), blocked]),
        begun("review", task, "review", reviews.clone()),
        begun("final-review", built, "review", reviews),
    ]
}

pub fn scenes() -> Vec<Scene<Driver>> {
    [before_a_plan(), of_a_plan(), after_an_approval()].into_iter().flatten().collect()
}
