//! Random commands with resends and crashes, held against a small model and the promises that matter.

mod acts;
mod model;
pub mod seeds;

use std::collections::{BTreeMap, BTreeSet};

use okstra_discussion::discussion::publication::replay;
use serde_json::Value;

use self::model::Model;
use self::seeds::Random;
use crate::disk::{Disk, FAULTS};
use crate::verbs::{Answer, parsed};
use crate::world::*;

const STEPS: usize = 150;
const SEEDS: [u64; 6] = [0, 1, 2, 3, 4, 5];

struct Simulation {
    disk: Disk,
    random: Random,
    model: Model,
    accepted_verbs: BTreeSet<&'static str>,
}

impl Simulation {
    /// Sends a command, sometimes after the same one met a fault or already went through.
    fn send(&mut self, verb: &'static str, command: impl Fn(&Disk) -> Answer) -> Option<Value> {
        if self.random.below(3) == 0 {
            let calls = self.random.pick(&[8, 16, 48]);
            let failing = self.disk.failing_at(self.random.below(calls), self.random.pick(&FAULTS));
            let _ = command(&failing);
            self.disk = failing.restarted();
        }
        let answer = command(&self.disk).inspect_err(|error| {
            assert!(!["damaged", "unknown-format", "io"].contains(&error.code.as_str()), "{verb}: {error:?}");
        });
        self.accepted_verbs.extend(answer.is_ok().then_some(verb));
        answer.ok()
    }

    #[track_caller]
    fn expect(&mut self, verb: &'static str, is_accepted: bool, command: impl Fn(&Disk) -> Answer) -> bool {
        assert_eq!(self.send(verb, &command).is_some(), is_accepted, "{verb}: {:?}", command(&self.disk));
        is_accepted
    }

    fn check_draft(&self) {
        let (expected, live) = (&self.model, self.disk.draft());
        assert_eq!(live["subject"]["subject"].as_str(), expected.subject.as_deref());
        assert_eq!(each(&live["requirements"], "text"), expected.requirements.standing());
        assert_eq!(each(&live["scope"], "text"), expected.scope.standing());
        assert_eq!(each(&live["decisions"], "text"), expected.decisions.standing());
        assert_eq!(each(&live["materials"], "text"), expected.materials.standing());
        let answered = live["questions"].as_array().unwrap().iter();
        let answered = answered.filter(|it| it["to"] == "user" && it["state"] == "answered");
        let words = |text: &Value| text.as_str().unwrap().to_string();
        let answers: BTreeMap<_, _> =
            answered.map(|it| (words(&it["id"]), words(&it["answer"]["text"]))).collect();
        assert_eq!(answers, expected.answers);
        assert_eq!(live["phase"] == "completed", expected.is_completed);
        for claim in live["claims"].as_array().unwrap() {
            let authors = claim["discoveredBy"].as_array().unwrap();
            assert!(each(&claim["verdicts"], "verifier").iter().all(|verifier| !authors.contains(verifier)));
        }
        let replayed = parsed(replay::replay(&self.disk.text(RECORDS), None)).unwrap();
        assert_eq!(replayed["revisions"], Value::from(expected.revisions.clone()));
        assert!(replayed["draft"].as_object().unwrap().iter().all(|(key, value)| live[key] == *value));
    }

    fn check_publications(&self) {
        let (expected, latest) = (&self.model, self.model.revisions.len());
        for (number, bytes) in (1..).zip(&expected.revisions) {
            assert_eq!(self.disk.text(&revision_file(number)), *bytes);
        }
        assert_eq!(self.disk.memory_book().len(), expected.registered_revisions);
        let links = self.disk.links().unwrap();
        assert_eq!(links["links"].as_array().unwrap().len(), expected.follow_ups.len());
        for link in links["links"].as_array().unwrap() {
            let follow_up =
                &expected.follow_ups[link["followUp"].as_str().or(link["exportFormat"].as_str()).unwrap()];
            assert_eq!(link["revisionId"], format!("{TASK}/revision-{:03}", follow_up.pin));
            assert_eq!(link["state"], follow_up.state(latest), "{link}");
        }
    }
}

/// Returns the verbs that were accepted.
fn history(seed: u64) -> BTreeSet<&'static str> {
    let (random, model) = (Random(seed), Model::default());
    let mut simulation = Simulation { disk: project(), random, model, accepted_verbs: BTreeSet::new() };
    simulation.expect("prepare", true, |disk| disk.prepare("Limit requests", &["a", "b"]));
    for _ in 0..STEPS {
        simulation.act();
        simulation.check_draft();
        simulation.check_publications();
    }
    simulation.accepted_verbs
}

#[test]
fn random_histories_keep_every_promise() {
    seeds::run(&SEEDS, 0, acts::VERBS, history);
}
