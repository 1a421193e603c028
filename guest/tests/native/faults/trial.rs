//! Fails each import call of a command in turn, in each way, and sends the command again.

use serde_json::Value;

use super::sweep::{Interruption, assert_no_record_is_lost, assert_same, interruptions, stored};
use crate::disk::Disk;
use crate::verbs::Answer;
use crate::world::*;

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
        let (steps, once) = (clean.steps(), stored(&clean));
        assert!(once != stored(&before), "the command wrote nothing");
        let resent = clean.restarted();
        command(&resent).unwrap();
        let twice = stored(&resent);
        assert_eq!(twice != once, kind == Kind::Repeatable, "whether a resend writes again");
        let counts =
            (kind != Kind::Repair).then(|| [&before, &clean].map(|disk| verified_records(disk, "no fault")));
        for Interruption { case, acknowledged, after, is_new } in interruptions(&before, steps, &command) {
            let is_pending = |it: &Value| it["memoryRegistration"][0]["state"] == "pending";
            if let Some(mut given) = acknowledged.filter(|it| kind != Kind::Registration || !is_pending(it)) {
                assert_same(&stored(&after), &once, &format!("{case}, acknowledged"));
                if kind == Kind::Repair && answer["state"].is_object() {
                    // A file that cannot be read shows in the reported state, as it does in `links` and `check`.
                    given["state"] = answer["state"].clone();
                }
                assert_eq!(given, answer, "{case}");
            }
            if !is_new {
                continue;
            }
            if let Some([old, new]) = counts {
                let count = verified_records(&after, &case);
                let is_whole = count == old || count == new || (kind == Kind::TwoBatches && count == old + 1);
                assert!(is_whole, "{case}: half applied");
                assert_no_record_is_lost(&before, &after, &case);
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
