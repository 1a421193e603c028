//! The recorded logs, replayed by the rules as native code, and what the recordings must cover.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use okstra_discussion::model::Versioned;
use okstra_discussion::model::lifecycle::LifecycleEvent;
use okstra_discussion::model::{Event, Phase};
use okstra_discussion::project::verifying::replay;
use okstra_discussion::store::io::compact;
use serde_json::Value;

use self::fixtures::Fixture;

#[path = "../../tests/fixtures/replay.rs"]
mod fixtures;

fn all() -> Vec<Fixture> {
    fixtures::all(&Path::new(env!("CARGO_MANIFEST_DIR")).join(".."))
}

fn log(fixture: &Fixture) -> String {
    String::from_utf8_lossy(&fs::read(&fixture.records).unwrap()).into()
}

fn expected_outputs() -> impl Iterator<Item = Value> {
    all().into_iter().flat_map(|fixture| fixture.stops).map(|stop| stop.expected.parse().unwrap())
}

#[track_caller]
fn assert_covers(found: impl Iterator<Item = Value>, words: &[&str]) {
    let found: BTreeSet<_> = found.filter_map(|word| word.as_str().map(String::from)).collect();
    let missing: Vec<_> = words.iter().filter(|word| !found.contains(**word)).collect();
    assert!(missing.is_empty(), "No fixture has {missing:?}. Add a story to tests/fixtures/record.sh.");
}

#[test]
fn the_native_rules_replay_every_fixture() {
    for fixture in all() {
        for stop in &fixture.stops {
            fixture.assert_gives(
                stop,
                &(compact(&Versioned::new(replay(&log(&fixture), stop.until.clone()).unwrap())) + "\n"),
            );
        }
    }
}

/// A log holds the digests of its revisions and of its approved plans, so renewing the expected outputs cannot hide a
/// change to their bytes.
#[test]
fn every_recorded_revision_is_rebuilt() {
    for output in expected_outputs() {
        assert_eq!(output["problems"], Value::Array(Vec::new()));
    }
}

#[test]
fn the_fixtures_hold_every_kind_of_record() {
    let logs: Vec<_> = all().iter().map(log).collect();
    // A torn last line is no record.
    let records = logs.iter().flat_map(|log| log.lines()).flat_map(str::parse::<Value>);
    assert_covers(
        records.map(|record| record["kind"].clone()),
        &[Event::KINDS, LifecycleEvent::KINDS].concat(),
    );
}

#[test]
fn the_fixtures_stop_in_every_phase() {
    assert_covers(expected_outputs().map(|output| output["draft"]["phase"].clone()), Phase::WORDS);
}
