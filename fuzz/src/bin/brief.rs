//! The input is a brief, an exported file with a pin, and a plan in prose.

#![no_main]

use std::collections::BTreeSet;

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use okstra_discussion::followup::brief::render::yaml_text;
use okstra_discussion::followup::brief::validate::validate;
use okstra_discussion::followup::export::pin::ExportPin;
use okstra_discussion::model::Name;
use okstra_discussion::store::io::{Folder, compact};
use okstra_fuzz::disk::Disk;
use okstra_fuzz::driver::{Driver, roster};
use okstra_fuzz::project;
use okstra_fuzz::script::with;
use okstra_fuzz::variants::{lot, resaved, stretched};
use okstra_fuzz::world::each;
use serde_json::json;

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    okstra_fuzz::edits::mutate(data, size, max_size, seed)
});

fuzz_target!(|input: &[u8]| {
    let text = String::from_utf8_lossy(input);
    let brief = text.trim_start_matches('\u{feff}');
    // A carriage return of its own would make another file of it, not another form of the same.
    let plain = brief.replace('\r', "");
    assert_eq!(outcome(&resaved(plain.as_bytes(), "\r\n")), outcome(plain.as_bytes()));
    let validation = validate(&String::from_utf8_lossy(&stretched(input).unwrap_or(input.into())));
    assert!(validation.problems.concat().len() < 8 << 20, "the problems outgrow the brief");

    if let Ok(pin) = export_pin(input) {
        assert_eq!(export_pin(pin.line().as_bytes()), Ok(pin));
    }
    if let Ok(label) = Name::parse(brief.lines().last().unwrap_or_default()) {
        assert_label_reads_back(&label);
    }
    // A task costs more than all the rest.
    match lot(input) % 16 {
        0 => check_as_a_prose_plan(&text),
        1..4 => check_as_a_tasks_brief(&text),
        _ => {}
    }
});

fn check_as_a_tasks_brief(text: &str) {
    let mut task = Driver::on(project::fresh().for_task("limits-api"));
    task.disk.put("brief.md", text);
    let brief = json!({"brief": {"path": "brief.md", "text": text}});
    let Ok(started) = task.start(with(roster(&["a"]), brief)) else { return };
    let ids = each(&started["status"]["requirements"], "id");
    assert_eq!(BTreeSet::from_iter(ids.iter().map(|id| id.as_str())).len(), ids.len(), "{ids:?}");
    if let Some(call) = task.proceed().expect("a task that has started can go on")["work"]["calls"].get(0) {
        task.begin(call).unwrap();
    }
}

fn check_as_a_prose_plan(text: &str) {
    let task = Driver::before_planning(&["a"]);
    if task.disk.add_plan(text).is_ok() {
        task.shown_plan().expect("a plan that was added can be shown");
        let begun = task.begin(&task.proceed().unwrap()["work"]["calls"][0]).unwrap();
        let (_, quoted) = begun["instruction"].as_str().unwrap().split_once("turned into stages\n").unwrap();
        let mut lines = quoted.trim_start().lines().take_while(|line| !line.is_empty());
        assert!(lines.all(|line| line.starts_with('>')), "the plan has left its quotation: {quoted}");
    }
}

fn outcome(file: &[u8]) -> (String, Result<ExportPin, String>) {
    (compact(&validate(&String::from_utf8_lossy(file))), export_pin(file))
}

fn export_pin(file: &[u8]) -> Result<ExportPin, String> {
    let disk = Disk::new("limits");
    disk.put("spec.md", file);
    ExportPin::read(&Folder::source(&disk).unwrap(), "spec.md").map_err(|error| error.message)
}

fn assert_label_reads_back(label: &Name) {
    let brief = include_str!("../../../tests/cli/brief.md")
        .replace("DIGEST", &format!("sha256:{:064}", 0))
        .replace("follow-up: api", &format!("follow-up: {}", yaml_text(label.as_str())));
    assert_eq!(validate(&brief).pin.unwrap().follow_up.as_str(), label.as_str());
}
