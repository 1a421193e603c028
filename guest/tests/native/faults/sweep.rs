//! What a command leaves behind under each fault at each of its import calls.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::disk::{Disk, Fault, Step};
use crate::verbs::Answer;

pub type Stored = BTreeMap<String, String>;

/// All that lasts, but for the torn tails that were moved aside.
pub fn stored(disk: &Disk) -> Stored {
    let files = disk.durable_files().into_iter().filter(|(path, _)| !path.contains(".torn-"));
    files
        .map(|(path, bytes)| (path, String::from_utf8_lossy(&bytes).into()))
        .chain(disk.memory_book())
        .collect()
}

#[track_caller]
pub fn assert_same(found: &Stored, expected: &Stored, case: &str) {
    for path in found.keys().chain(expected.keys()) {
        assert_eq!(found.get(path), expected.get(path), "{case}: {path}");
    }
}

#[track_caller]
pub fn assert_no_record_is_lost(before: &Disk, after: &Disk, case: &str) {
    for log in before.files().keys().filter(|path| path.ends_with(".jsonl")) {
        let old = before.text(log);
        let whole_lines = old.trim_end_matches(|last| last != '\n');
        assert!(after.text(log).starts_with(whole_lines), "{case}: {log} lost records");
    }
}

pub struct Interruption {
    /// The fault and its place, for a failing test's message.
    pub case: String,
    /// What the command answered, where it went through in spite of the fault.
    pub acknowledged: Option<Value>,
    /// The files as the next process finds them.
    pub after: Disk,
    /// Many faults leave the same bytes, and the rules have no other state, so only the first need be followed up.
    pub is_new: bool,
}

/// `steps` are those of the command where nothing fails.
pub fn interruptions(
    before: &Disk,
    steps: Vec<Step>,
    command: impl Fn(&Disk) -> Answer,
) -> impl Iterator<Item = Interruption> {
    let (mut seen, mut given_up) = (Vec::new(), None::<Disk>);
    let at_each_step = steps.into_iter().enumerate();
    let cases =
        at_each_step.flat_map(|(number, step)| step.faults().iter().map(move |fault| (number, *fault)));
    cases.map(move |(number, fault)| {
        // A command that makes no call after a refused one has run just as if it had crashed there.
        let (acknowledged, after) = match given_up.take().filter(|_| fault == Fault::Crash(0)) {
            Some(refused) => (None, refused.without_the_unsynced()),
            None => {
                let failing = before.failing_at(number, fault);
                let acknowledged = command(&failing).ok().filter(|_| !failing.is_dead());
                given_up = (fault == Fault::Refuse && failing.calls() == number + 1).then(|| failing.clone());
                (acknowledged, failing.restarted())
            }
        };
        let left = (after.files(), after.memory_book());
        let is_new = !seen.contains(&left);
        seen.extend(is_new.then_some(left));
        Interruption { case: format!("{fault:?} at call {number}"), acknowledged, after, is_new }
    })
}
