//! The input is the reply of a task's worker. After it the other workers are honest, and the user takes every way on.

#![no_main]

use std::collections::BTreeSet;
use std::path::{Component, Path};

use libfuzzer_sys::{Corpus, fuzz_mutator, fuzz_target};
use okstra_discussion::report;
use okstra_fuzz::driver::Driver;
use okstra_fuzz::duties::scenes;
use okstra_fuzz::scene::Scene;
use okstra_fuzz::stored::{assert_no_secret, check_ending};
use okstra_fuzz::variants::{lot, stretched};
use okstra_fuzz::world::each;
use serde_json::{Value, json};

/// Enough to build a stage, have it rejected and mend it.
const STEPS_OF_A_LONG_WAY: usize = 30;

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    okstra_fuzz::edits::mutate_in_its_scene(data, size, max_size, seed)
});

thread_local!(static SCENES: Vec<Scene<Driver>> = scenes());

fuzz_target!(|input: &[u8]| -> Corpus {
    SCENES.with(|scenes| {
        let Some((scene, reply)) = Scene::named_in(scenes, input) else { return Corpus::Reject };
        if let Some(long) = stretched(reply.as_bytes()) {
            check(scene, String::from_utf8_lossy(&long).into(), 1);
        }
        // A long way costs as much as thirty inputs.
        let steps = if (lot(input) >> 8).is_multiple_of(32) { STEPS_OF_A_LONG_WAY } else { 1 };
        check(scene, reply, steps);
        Corpus::Keep
    })
});

fn check(scene: &Scene<Driver>, reply: String, steps: usize) {
    let mut task = scene.state.fork();
    let ended = task.finish(&scene.call, Some(reply)).unwrap();
    if !check_ending(&scene.state.disk, &task.disk, &ended) {
        if steps > 1 {
            let again = task.begin(&scene.call).expect("a refused reply is asked for again");
            assert_eq!(again["attempt"], 2);
        }
        return;
    }
    for _ in 0..steps {
        if !take_a_step(&mut task) {
            break;
        }
    }
    assert_eq!(task.problems(), [""; 0]);
    report::task::show(&task.disk, &task.call(), task.machine.to_string()).unwrap();

    let records: Vec<Value> = task.log().lines().map(|line| line.parse().unwrap()).collect();
    for (place, record) in records.iter().enumerate().skip(scene.state.log().lines().count()) {
        assert_no_secret(record);
        match record["kind"].as_str().unwrap() {
            "plan" => check_plan(record),
            "stage-done" => check_stage_end(&records[..place], record),
            _ => {}
        }
    }
}

/// The work that is due, or else what a user would do at the stop. False at the end.
fn take_a_step(task: &mut Driver) -> bool {
    let proceeding = task.proceed().unwrap();
    let (work, status) = (&proceeding["work"], &proceeding["status"]);
    if !work.is_null() {
        task.work(work);
        return true;
    }
    assert!(status["next"].as_str().unwrap().starts_with("okstra "), "{status}");
    let decided = match status["waitsFor"].as_str() {
        None => return task.machine["focus"].take().is_object(),
        Some("checks") => task.start(json!({"checks": ["make test"]})),
        Some("answer") => task.answer(status["nextQuestion"]["id"].as_str().unwrap(), "Yes"),
        Some("selection") => task.select(1),
        Some("approval") => {
            let shown = task.shown_plan().unwrap();
            let stages = shown["stages"].as_array().unwrap().len();
            assert_eq!(headings(&shown["overview"]).filter(|it| it.starts_with("## Stage ")).count(), stages);
            task.approve(shown["digest"].as_str())
        }
        Some("recovery" | "decision") => {
            let stages = status["stages"].as_array().unwrap();
            let blocked = stages.iter().find(|stage| stage["state"] == "blocked");
            task.resolve_stage("retry", None, blocked.map(|stage| stage["id"].as_u64().unwrap() as u32))
        }
        Some("handoff") => {
            check_acceptance(task, status);
            task.hand_off("push")
        }
        Some(other) => panic!("no reply should lead to {other}"),
    };
    decided.expect("every stop has a way on");
    true
}

/// No worker's words may move a terminal's cursor or begin a line of their own.
fn headings(page: &Value) -> impl Iterator<Item = &str> {
    let page = page.as_str().unwrap();
    assert!(!page.contains(|it: char| it.is_control() && !"\n\t".contains(it)), "{page:?}");
    page.lines().filter(|line| line.starts_with('#'))
}

fn entries(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().unwrap().iter()
}

fn check_plan(plan: &Value) {
    let mut earlier = BTreeSet::new();
    for stage in entries(&plan["stages"]) {
        // Stages in this order form no cycle.
        assert!(entries(&stage["dependsOn"]).all(|other| earlier.contains(&other.as_u64())), "{plan}");
        assert!(earlier.insert(stage["id"].as_u64()), "{plan}");
        for path in entries(&stage["files"]).chain(entries(&stage["tests"])) {
            let path = path.as_str().unwrap().to_lowercase();
            let is_plain =
                |part| matches!(part, Component::Normal(name) if name != ".git" && name != ".okstra");
            assert!(!path.is_empty() && Path::new(&path).components().all(is_plain), "{path:?}");
        }
        match stage["proof"].as_str() {
            Some(proof) => {
                assert!(!proof.trim().is_empty() && !proof.contains(char::is_control), "{proof:?}")
            }
            None => assert!(stage["noProof"].is_string(), "{stage}"),
        }
    }
    let covered: Vec<_> = entries(&plan["stages"]).flat_map(|stage| entries(&stage["covers"])).collect();
    assert!(each(&plan["requirements"], "id").iter().all(|id| covered.contains(&id)), "{plan}");
}

fn cites_the_source(entry: &Value) -> bool {
    entries(&entry["evidence"])
        .any(|citation| citation["check"] == "confirmed" || citation["check"] == "moved")
}

fn assert_no_objection(review: &Value) {
    assert!(entries(&review["requirements"]).all(|it| it["verdict"] != "unmet"), "{review}");
    assert!(!entries(&review["defects"]).any(cites_the_source), "{review}");
}

fn check_stage_end(before: &[Value], end: &Value) {
    let is_its_review = |it: &&Value| it["kind"] == "review" && it["tree"] == end["tree"];
    assert_no_objection(before.iter().rfind(is_its_review).expect("a stage that is done was reviewed"));
}

fn check_acceptance(task: &Driver, status: &Value) {
    let mut reviews = task.records("review");
    reviews.retain(|review| review["owner"] == status["verification"]["name"]);
    reviews.iter().for_each(assert_no_objection);
    let judged = reviews.iter().flat_map(|review| entries(&review["requirements"]));
    let met: Vec<_> = judged.filter(|it| it["verdict"] == "met" && cites_the_source(it)).collect();
    assert!(each(&status["requirements"], "id").iter().all(|id| met.iter().any(|it| it["id"] == *id)));

    let order = task.prepare_handoff(json!({"action": "pr"})).unwrap();
    let own = ["Stages", "Waivers and exceptions", "Checks that pass", "The way back", "Requirements"];
    assert!(headings(&order["body"]).all(|heading| own.contains(&&heading[3..])), "{order}");
}
