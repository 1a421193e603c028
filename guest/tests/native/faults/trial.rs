//! Fails each import call of a command in turn, in each way, and sends the command again.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::disk::{Disk, FAULTS};
use crate::verbs::Answer;
use crate::world::*;

type Stored = BTreeMap<String, String>;

/// All that lasts, but for the torn tails that were moved aside.
fn stored(disk: &Disk) -> Stored {
    let files = disk.durable_files().into_iter().filter(|(path, _)| !path.contains(".torn-"));
    files
        .map(|(path, bytes)| (path, String::from_utf8_lossy(&bytes).into()))
        .chain(disk.memory_book())
        .collect()
}

#[track_caller]
fn assert_same(found: &Stored, expected: &Stored, case: &str) {
    for path in found.keys().chain(expected.keys()) {
        assert_eq!(found.get(path), expected.get(path), "{case}: {path}");
    }
}

fn verified_records(disk: &Disk, case: &str) -> u64 {
    let verified = disk.verify().unwrap_or_else(|error| panic!("{case}: {error:?}"));
    assert_eq!(verified["ok"], true, "{case}: {verified}");
    disk.links().unwrap_or_else(|error| panic!("{case}: {error:?}"));
    verified["records"].as_u64().unwrap()
}

/// What sets a command apart from one that appends a single batch.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    OneBatch,
    /// It may stop after its first record, which is a batch of its own.
    TwoBatches,
    /// Each send starts a run or an attempt of its own.
    Repeatable,
    /// It answers `pending` where its tool failed.
    Registration,
    /// The store does not open until it is done.
    Repair,
}

pub struct Trial {
    pub disk: Disk,
}

impl Trial {
    #[track_caller]
    pub fn step(&mut self, command: impl Fn(&Disk) -> Answer) {
        self.step_of(Kind::OneBatch, command);
    }

    #[track_caller]
    pub fn step_of(&mut self, kind: Kind, command: impl Fn(&Disk) -> Answer) {
        let (before, clean) = (self.disk.restarted(), self.disk.restarted());
        let answer = command(&clean).unwrap();
        let (calls, once) = (clean.calls(), stored(&clean));
        assert!(once != stored(&before), "the command wrote nothing");
        let resent = clean.restarted();
        command(&resent).unwrap();
        let twice = stored(&resent);
        assert_eq!(twice != once, kind == Kind::Repeatable, "whether a resend writes again");
        let counts =
            (kind != Kind::Repair).then(|| [&before, &clean].map(|disk| verified_records(disk, "no fault")));
        // Many faults leave the same bytes, and the rules have no other state, so each is followed up once.
        let mut seen = Vec::new();
        for (number, fault) in (0..calls).flat_map(|number| FAULTS.map(|fault| (number, fault))) {
            let (case, failing) = (format!("{fault:?} at call {number}"), before.failing_at(number, fault));
            let acknowledged = command(&failing).ok().filter(|_| !failing.is_dead());
            let after = failing.restarted();
            let is_pending = |it: &Value| it["memoryRegistration"][0]["state"] == "pending";
            if let Some(mut given) = acknowledged.filter(|it| kind != Kind::Registration || !is_pending(it)) {
                assert_same(&stored(&after), &once, &format!("{case}, acknowledged"));
                if kind == Kind::Repair && answer["state"].is_object() {
                    // A file that cannot be read shows in the reported state, as it does in `links` and `check`.
                    given["state"] = answer["state"].clone();
                }
                assert_eq!(given, answer, "{case}");
            }
            let left = (after.files(), after.memory_book());
            if seen.contains(&left) {
                continue;
            }
            seen.push(left);
            if let Some([old, new]) = counts {
                let count = verified_records(&after, &case);
                let is_whole = count == old || count == new || (kind == Kind::TwoBatches && count == old + 1);
                assert!(is_whole, "{case}: half applied");
                for log in [RECORDS, LINKS] {
                    let old = before.text(log);
                    let whole_lines = old.trim_end_matches(|last| last != '\n');
                    assert!(after.text(log).starts_with(whole_lines), "{case}: {log} lost records");
                }
            }
            command(&after).unwrap_or_else(|error| panic!("{case}: the resend was refused: {error:?}"));
            let mut found = stored(&after);
            if found != once {
                // A second run records what the first one did not get to, under its own name.
                if kind == Kind::Repeatable {
                    assert_eq!(
                        after.text(RECORDS).lines().count(),
                        clean.text(RECORDS).lines().count(),
                        "{case}"
                    );
                    found.entry(RECORDS.into()).and_modify(|log| *log = clean.text(RECORDS));
                }
                assert_same(&found, &twice, &format!("{case}, resent"));
            }
        }
        self.disk = clean;
    }

    /// The attempts of each owed invocation, as processes.
    #[track_caller]
    pub fn dispatch(&mut self, worker: impl Fn(&Value) -> Option<String>) {
        for invocation in self.disk.owed() {
            self.step_of(Kind::Repeatable, |disk| disk.begin(&invocation, false));
            self.step(|disk| disk.finish(&invocation, worker(&invocation)));
        }
    }

    #[track_caller]
    pub fn publish(&mut self) {
        let version = self.disk.draft_version();
        self.step_of(Kind::TwoBatches, |disk| disk.confirm(&version, "Count"));
    }
}
