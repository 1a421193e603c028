//! Random commands with resends and crashes, held against a small model and the promises that matter.
//! `OKSTRA_SEED=N` runs one seed, and `OKSTRA_SEEDS=N` runs that many.

use std::collections::BTreeMap;

use okstra_discussion::bindings::exports::okstra::discussion::inputs::Reply;
use okstra_discussion::commands::{attempts, briefs, cycles, inputs, links, prepare, publish, replay, views};
use okstra_discussion::error::Result;
use serde_json::Value;

use crate::disk::{Disk, FAULTS};
use crate::world::*;

const STEPS: usize = 150;

pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }

    pub fn pick<'a, T>(&mut self, choices: &'a [T]) -> &'a T {
        &choices[self.below(choices.len())]
    }
}

/// What the user has said, kept without any of the guest's code.
#[derive(Default)]
struct Model {
    /// Every requirement's text by its number; none once it is withdrawn.
    requirements: Vec<Option<String>>,
    decisions: Vec<String>,
    is_completed: bool,
    revisions: Vec<String>,
    pins: BTreeMap<String, usize>,
}

struct Simulation {
    disk: Disk,
    random: Random,
    model: Model,
}

impl Simulation {
    /// Sends a command, sometimes after the same one met a fault or already went through.
    fn send(&mut self, command: impl Fn(&Disk) -> Result<String>) -> Option<Value> {
        if self.random.below(3) == 0 {
            let failing = self.disk.failing_at(self.random.below(14), *self.random.pick(&FAULTS));
            let _ = command(&failing);
            self.disk = failing.restarted();
        }
        match command(&self.disk) {
            Err(error) if ["damaged", "unknown-format", "io"].contains(&error.code.as_str()) => {
                panic!("{error:?}")
            }
            answer => answer.ok().map(|answer| serde_json::from_str(&answer).unwrap()),
        }
    }

    fn research(&mut self) {
        let Some(step) = self.send(|disk| cycles::advance(disk, &call())) else { return };
        if ["continue", "prepare-run"].contains(&step["action"].as_str().unwrap()) {
            let roster = *self.random.pick(&[&["a", "b"][..], &["a", "a", "c"], &["b"]]);
            self.send(|disk| prepare::discussion(disk, &call(), run(TASK, roster)));
        }
        for invocation in owed(&self.disk) {
            let id = || invocation["id"].as_str().unwrap().to_string();
            let verdict = *self.random.pick(&["agree", "disagree", "unverifiable"]);
            let reply = (self.random.below(8) > 0).then(|| reply(&invocation, verdict));
            self.send(|disk| attempts::begin(disk, &call(), id(), false)).unwrap();
            self.send(|disk| attempts::finish(disk, &call(), id(), ending(reply.clone()))).unwrap();
        }
    }

    fn act(&mut self) {
        let (call, draft) = (&call(), model(views::draft(&self.disk, &call())));
        let text = self.random.pick(&["one", "two", "셋", "four\n## five"]).to_string();
        let (label, was_completed) = (*self.random.pick(&["api", "docs"]), self.model.is_completed);
        let id = |list: &str| draft[list][0]["id"].as_str().unwrap_or("X-9999").to_string();
        match self.random.below(22) {
            0 => drop(self.send(|disk| inputs::confirm_subject(disk, call, text.clone(), "Which?".into()))),
            1 => drop(self.send(|disk| inputs::ask(disk, call, text.clone(), None, Vec::new(), None))),
            2 => drop(self.send(|disk| inputs::address(disk, call, "a-analyser".into(), text.clone()))),
            3..=5 => {
                let question =
                    status(&self.disk)["nextQuestion"]["id"].as_str().unwrap_or("Q-0001").to_string();
                let reply = if self.random.below(2) == 0 { Reply::Deferred } else { Reply::OwnWords(text) };
                self.send(|disk| inputs::answer(disk, call, question.clone(), None, reply.clone()));
            }
            6 => {
                assert_eq!(
                    self.send(|disk| inputs::decide(disk, call, text.clone())).is_none(),
                    was_completed
                );
                if !was_completed && !self.model.decisions.contains(&text) {
                    self.model.decisions.push(text);
                }
            }
            7 => {
                assert_eq!(
                    self.send(|disk| inputs::add_requirement(disk, call, text.clone(), None, None)).is_none(),
                    was_completed
                );
                if !was_completed && !self.model.requirements.contains(&Some(text.clone())) {
                    self.model.requirements.push(Some(text));
                }
            }
            8 => {
                let number = self.random.below(4);
                self.send(|disk| inputs::withdraw(disk, call, format!("N-{}", number + 1), text.clone()));
                self.model.requirements.get_mut(number).filter(|_| !was_completed).map(Option::take);
            }
            9 => {
                for kind in ["in-scope", "excluded"] {
                    self.send(|disk| inputs::add_scope(disk, call, kind.into(), text.clone()));
                }
            }
            10 | 11 => {
                let choice = *self.random.pick(&["retry", "replace", "reduce"]);
                self.send(|disk| inputs::recover(disk, call, id("pendingFailures"), choice.into()));
            }
            12..=16 => self.research(),
            17 | 18 => {
                let confirmation = confirmation(&self.disk);
                let published =
                    self.send(|disk| publish::confirm(disk, call, confirmation.clone())).is_some();
                assert_eq!(
                    published,
                    !was_completed && draft["completionErrors"].as_array().unwrap().is_empty()
                );
                if published {
                    self.model.revisions.push(publish::show(&self.disk, call, None).unwrap());
                    self.model.is_completed = true;
                }
            }
            19 => {
                self.model.is_completed &=
                    self.send(|disk| publish::reopen(disk, call, None, text.clone())).is_none()
            }
            20 => {
                if self.send(|disk| briefs::write(disk, call, follow_up(label), None, rewrite(&[]))).is_some()
                {
                    self.model.pins.entry(label.into()).or_insert(self.model.revisions.len());
                }
            }
            _ => {
                let choice = *self.random.pick(&["keep", "adopt"]);
                if self
                    .send(|disk| briefs::apply(disk, call, follow_up(label), choice.into(), rewrite(&[])))
                    .is_some()
                    && choice == "adopt"
                {
                    self.model.pins.insert(label.into(), self.model.revisions.len());
                }
            }
        }
    }

    fn check(&self) {
        let (expected, live) = (&self.model, model(views::draft(&self.disk, &call())));
        let texts = |list: &str| {
            live[list].as_array().unwrap().iter().map(|it| it["text"].as_str().unwrap()).collect::<Vec<_>>()
        };
        assert_eq!(texts("requirements"), expected.requirements.iter().flatten().collect::<Vec<_>>());
        assert_eq!(texts("decisions"), expected.decisions);
        assert_eq!(live["phase"] == "completed", expected.is_completed);
        for claim in live["claims"].as_array().unwrap() {
            let authors = claim["discoveredBy"].as_array().unwrap();
            assert!(
                claim["verdicts"].as_array().unwrap().iter().all(|vote| !authors.contains(&vote["verifier"]))
            );
        }
        for (number, bytes) in (1..).zip(&expected.revisions) {
            assert_eq!(
                self.disk.text(&format!("{TASK_FOLDER}discussion/revisions/revision-{number:03}.json")),
                *bytes
            );
        }
        let linked = model(links::links(&self.disk, &call()));
        let pin = |link: &Value| {
            (
                link["followUp"].as_str().unwrap().into(),
                link["revisionId"].as_str().unwrap().rsplit('-').next().unwrap().parse().unwrap(),
            )
        };
        assert_eq!(
            linked["links"].as_array().unwrap().iter().map(pin).collect::<BTreeMap<_, _>>(),
            expected.pins
        );
        let replayed = model(replay::replay(&self.disk.text(RECORDS), None));
        assert_eq!(replayed["revisions"], Value::from(expected.revisions.clone()));
        assert!(replayed["draft"].as_object().unwrap().iter().all(|(key, value)| live[key] == *value));
    }
}

#[test]
fn random_histories_keep_every_promise() {
    let number = |name| std::env::var(name).ok().map(|value| value.parse::<u64>().unwrap());
    let seeds = number("OKSTRA_SEED").map_or(0..number("OKSTRA_SEEDS").unwrap_or(8), |seed| seed..seed + 1);
    let mut revisions = 0;
    for seed in seeds.clone() {
        println!("seed {seed}");
        let mut simulation = Simulation { disk: project(), random: Random(seed), model: Model::default() };
        simulation.send(|disk| prepare::discussion(disk, &call(), run("Limit requests", &["a", "b"])));
        for _ in 0..STEPS {
            simulation.act();
            simulation.check();
        }
        revisions += simulation.model.revisions.len();
    }
    assert!(revisions >= seeds.count() / 2, "the histories hardly ever publish: {revisions}");
}
