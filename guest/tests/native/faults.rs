//! Fails each import call of each writing command in turn, in each way, and sends the command again.

use std::collections::BTreeMap;

use okstra_discussion::bindings::exports::okstra::discussion::inputs::Reply;
use okstra_discussion::commands::{
    attempts, briefs, convergence, cycles, inputs, links, memory, prepare, publish, replay,
};
use okstra_discussion::error::Result;

use crate::disk::{Disk, FAULTS};
use crate::world::*;

/// What a team commits and relies on. A repeated `prepare` is a run of its own, so runs are not told apart.
fn settled(disk: &Disk) -> BTreeMap<String, String> {
    let is_truth =
        |path: &String| path.ends_with(".jsonl") || path.contains("/briefs/") || path.contains("/revisions/");
    let mut truth: BTreeMap<_, _> =
        disk.files().into_keys().filter(is_truth).map(|path| (path.clone(), disk.text(&path))).collect();
    truth.entry(RECORDS.into()).and_modify(|log| *log = log.replace("run-manifest-002", "run-manifest-001"));
    truth.insert("owed".into(), format!("{:?}", owed(disk).iter().map(|it| &it["id"]).collect::<Vec<_>>()));
    truth.insert("status".into(), format!("{}{}", status(disk)["phase"], status(disk)["memoryRegistration"]));
    truth
}

fn records(disk: &Disk) -> u64 {
    let verified = model(replay::verify(disk, &call()));
    assert_eq!(verified["ok"], true, "{verified}");
    verified["records"].as_u64().unwrap()
}

struct Trial {
    disk: Disk,
    cases: usize,
}

impl Trial {
    /// `batches` is how many the command appends to `records.jsonl`; only between them may it stop.
    #[track_caller]
    fn in_batches(&mut self, batches: u64, command: impl Fn(&Disk) -> Result<String>) {
        let (before, clean) = (self.disk.restarted(), self.disk.restarted());
        command(&clean).unwrap();
        let calls = clean.calls();
        let (expected, counts) = (settled(&clean), [records(&before), records(&clean)]);
        for (number, fault) in (0..calls).flat_map(|number| FAULTS.map(|fault| (number, fault))) {
            let case = format!("{fault:?} at call {number}");
            let failing = before.failing_at(number, fault);
            let acknowledged = command(&failing).is_ok() && !failing.is_dead();
            let after = failing.restarted();
            let count = records(&after);
            assert!(after.text(RECORDS).starts_with(&before.text(RECORDS)), "{case}");
            assert!(
                counts.contains(&count) || (batches == 2 && count == counts[0] + 1),
                "{case}: half applied"
            );
            assert!(!acknowledged || count == counts[1], "{case}: acknowledged and lost");
            model(links::links(&after, &call()));
            command(&after).unwrap_or_else(|error| panic!("{case}: the resend was refused: {error:?}"));
            assert_eq!(settled(&after), expected, "{case}");
            self.cases += 1;
        }
        self.disk = clean;
    }

    #[track_caller]
    fn step(&mut self, command: impl Fn(&Disk) -> Result<String>) {
        self.in_batches(1, command);
    }

    /// The worker `failing` fails, and the others reply.
    fn dispatch(&mut self, failing: &str) {
        for invocation in owed(&self.disk) {
            let id = || invocation["id"].as_str().unwrap().to_string();
            let reply = (invocation["worker"]["provider"] != failing).then(|| reply(&invocation, "agree"));
            self.step(|disk| attempts::begin(disk, &call(), id(), false));
            self.step(|disk| attempts::finish(disk, &call(), id(), ending(reply.clone())));
        }
    }

    fn publish(&mut self) {
        let confirmation = confirmation(&self.disk);
        self.in_batches(2, |disk| publish::confirm(disk, &call(), confirmation.clone()));
        self.step(|disk| memory::sync(disk, &call(), None, None));
    }
}

/// DS-12, DS-31 and DS-40.
#[test]
fn every_fault_at_every_call_is_mended_by_a_resend() {
    let (call, mut trial) = (&call(), Trial { disk: project(), cases: 0 });
    trial.step(|disk| prepare::discussion(disk, call, run("Limit requests", &["a", "b"])));
    trial.step(|disk| inputs::confirm_subject(disk, call, "한도".into(), "Which?".into()));
    trial.step(|disk| inputs::address(disk, call, "a".into(), "Why?".into()));
    trial.dispatch("");
    trial.step(|disk| cycles::collect_answer(disk, call, "Q-0001".into()));
    trial.step(|disk| inputs::add_material(disk, call, "evidence".into(), "Logs".into(), None));
    trial.step(|disk| cycles::open(disk, call));
    trial.dispatch("b");
    trial.step(|disk| cycles::settle(disk, call));
    trial.step(|disk| inputs::recover(disk, call, "X-0001".into(), "retry".into()));
    trial.dispatch("");
    trial.step(|disk| cycles::advance(disk, call));
    trial.step(|disk| convergence::step(disk, call, "seed".into(), None));
    trial.dispatch("");
    trial.step(|disk| cycles::close(disk, call));
    trial.step(|disk| inputs::answer(disk, call, "Q-0002".into(), None, Reply::OwnWords("Yes".into())));
    trial.step(|disk| inputs::decide(disk, call, "Soon".into()));
    trial.step(|disk| inputs::supersede(disk, call, "D-0001".into(), "Now".into(), "Urgent".into()));
    trial.step(|disk| inputs::add_requirement(disk, call, "Allow 100".into(), None, None));
    for kind in ["in-scope", "excluded"] {
        trial.step(|disk| inputs::add_scope(disk, call, kind.into(), "Something".into()));
    }
    trial.publish();
    trial.step(|disk| briefs::write(disk, call, follow_up("api"), None, rewrite(&["N-0001=EB:429"])));
    trial.step(|disk| briefs::confirm(disk, call, follow_up("api"), false));
    trial.step(|disk| publish::reopen(disk, call, None, "Too slow".into()));
    trial.step(|disk| inputs::withdraw(disk, call, "N-0001".into(), "Too many".into()));
    trial.step(|disk| inputs::add_requirement(disk, call, "Allow 60".into(), None, None));
    trial.publish();
    trial.step(|disk| briefs::apply(disk, call, follow_up("api"), "adopt".into(), rewrite(&[])));
    trial.step(|disk| briefs::retire(disk, call, follow_up("api"), "Done".into()));
    assert!(trial.cases > 2000, "{}", trial.cases);
}
