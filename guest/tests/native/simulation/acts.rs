//! One random command, and what the model makes of it.

use okstra_discussion::base::wit::DiscussionRun;
use serde_json::Value;

use super::Simulation;
use crate::disk::Disk;
use crate::verbs::{Answer, run, worker};
use crate::world::*;

/// Each must go through at least once in the seeds that CI runs.
pub const VERBS: &str = "prepare confirm-subject ask address answer defer decide supersede-decision supersede-answer \
    add-material add-requirement add-scope withdraw recover advance begin begin-native finish cycle-open settle \
    collect-answer seed plan-round apply-round finalize validate cycle-close confirm-completion reopen sync-memory \
    finalize-report repair write-brief replace-brief confirm-brief prepare-follow-up add-plan approve-plan keep adopt \
    complete-amendment retire export keep-export retire-export";

impl Simulation {
    pub fn act(&mut self) {
        let (is_published, roll) = (!self.model.revisions.is_empty(), self.random.below(20));
        match roll {
            0..=2 => self.publish_or_reopen(),
            3 => self.keep_house(),
            4..=9 if is_published => self.follow_up(),
            10 if is_published => self.export(),
            11..=17 if self.model.is_completed => self.follow_up(),
            _ => match self.random.below(5) {
                0 | 1 => self.record(),
                2 => self.converse(),
                _ => self.research(),
            },
        }
    }

    fn words(&mut self) -> &'static str {
        self.random.pick(&["one", "two", "셋", "four\n## five"])
    }

    /// Sends what every draft accepts, and no completed discussion.
    fn draft_takes(&mut self, verb: &'static str, command: impl Fn(&Disk) -> Answer) -> bool {
        self.expect(verb, !self.model.is_completed, command)
    }

    fn record(&mut self) {
        let (text, index, is_draft) = (self.words(), self.random.below(5), !self.model.is_completed);
        let roll = if self.model.subject.is_none() { 0 } else { self.random.below(11) };
        match roll {
            0 => {
                if self.draft_takes("confirm-subject", |disk| disk.confirm_subject(text, "Which?")) {
                    self.model.subject = Some(text.into());
                }
            }
            1 => {
                if self.draft_takes("decide", |disk| disk.decide(text)) {
                    self.model.decisions.add(text);
                }
            }
            2 => {
                let index = index / 3;
                if self
                    .send("supersede-decision", |disk| disk.supersede(&format!("D-{}", index + 1), text))
                    .is_some()
                {
                    self.model.decisions.supersede(index, text);
                }
            }
            3 => {
                if self.draft_takes("add-material", |disk| disk.add_material("evidence", text)) {
                    self.model.materials.add(text);
                }
            }
            4..=6 => {
                if self.draft_takes("add-requirement", |disk| disk.add_requirement(text, None, None)) {
                    self.model.requirements.add(text);
                }
            }
            7..=9 => {
                for kind in ["in-scope", "excluded"] {
                    let text = format!("{kind} {text}");
                    if self.draft_takes("add-scope", |disk| disk.add_scope(kind, &text)) {
                        self.model.scope.add(&text);
                    }
                }
            }
            _ => {
                let prefix = self.random.pick(&['N', 'B']);
                let list = if prefix == 'N' { &mut self.model.requirements } else { &mut self.model.scope };
                let was_standing = is_draft && list.remove(index);
                let answer =
                    self.send("withdraw", |disk| disk.withdraw(&format!("{prefix}-{}", index + 1), text));
                assert!(answer.is_some() || !was_standing);
            }
        }
    }

    fn converse(&mut self) {
        let (text, draft) = (self.words(), self.disk.draft());
        let waiting = self.disk.status()["nextQuestion"]["id"].as_str().map(String::from);
        let said = self.model.answers.keys().next().cloned();
        match (waiting, said, self.random.below(3)) {
            (Some(question), _, 0) => _ = self.draft_takes("defer", |disk| disk.defer(&question)),
            (Some(question), ..) => {
                if self.draft_takes("answer", |disk| disk.answer(&question, text)) {
                    self.model.answers.insert(question, text.into());
                }
            }
            (None, Some(question), 0) => {
                let exchange = draft["questions"].as_array().unwrap().iter().find(|it| it["id"] == *question);
                let answer = exchange.unwrap()["answer"]["id"].as_str().unwrap();
                if self.draft_takes("supersede-answer", |disk| disk.supersede(answer, text)) {
                    self.model.answers.insert(question, text.into());
                }
            }
            (None, _, 1) => drop(self.send("address", |disk| disk.address("a-analyser", text))),
            (None, ..) => _ = self.draft_takes("ask", |disk| disk.ask(text)),
        }
    }

    fn research(&mut self) {
        let draft = self.disk.draft();
        if let Some(failure) = draft["pendingFailures"][0]["id"].as_str() {
            let choice = self.random.pick(&["retry", "replace", "reduce"]);
            self.send("recover", |disk| disk.recover(failure, choice));
        }
        let is_by_steps = self.random.below(2) == 0;
        let opened = if is_by_steps {
            self.send("cycle-open", Disk::open_cycle)
        } else {
            self.send("advance", Disk::advance)
        };
        if opened.is_some_and(|it| it["action"] == "continue" || it["action"] == "prepare-run") {
            let roster = self.random.pick(&[&["a", "b"][..], &["a", "a", "c"], &["b"]]);
            let with_writer = || DiscussionRun { report_writer: Some(worker("w")), ..run(TASK, roster) };
            self.expect("prepare", true, |disk| disk.prepare_run(with_writer()));
        }
        self.attempt(self.disk.owed());
        if is_by_steps {
            let mut questions = draft["questions"].as_array().unwrap().iter();
            if let Some(direct) = questions.find(|it| it["state"] == "open" && it["to"] != "user") {
                self.send("collect-answer", |disk| disk.collect_answer(direct["id"].as_str().unwrap()));
            }
            self.send("settle", Disk::settle);
            self.converge();
        }
    }

    fn converge(&mut self) {
        let groups = self.random.pick(&[None, Some(r#"{"groups": [["a-analyser:1", "b-analyser:1"]]}"#)]);
        self.send("seed", |disk| disk.converge("seed", groups));
        self.send("plan-round", |disk| disk.converge("plan-round", None));
        self.attempt(self.disk.owed());
        self.send("apply-round", |disk| disk.converge("apply-round", None));
        if self.send("finalize", |disk| disk.converge("finalize", None)).is_some() {
            self.expect("cycle-close", true, Disk::close_cycle);
            assert_eq!(self.send("validate", |disk| disk.converge("validate", None)).unwrap()["ok"], true);
        }
    }

    fn attempt(&mut self, invocations: Vec<Value>) {
        for invocation in invocations {
            let verdict = self.random.pick(&["agree", "disagree", "unverifiable"]);
            let reply = (self.random.below(8) > 0).then(|| reply_with_question(&invocation, verdict));
            let (verb, native) = self.random.pick(&[("begin", false), ("begin-native", true)]);
            self.expect(verb, true, |disk| disk.begin(&invocation, native));
            self.expect("finish", true, |disk| disk.finish(&invocation, reply.clone()));
        }
    }

    fn publish_or_reopen(&mut self) {
        if self.model.is_completed {
            let reason = self.words();
            self.model.is_completed = !self.expect("reopen", true, |disk| disk.reopen(None, reason));
            return;
        }
        let (status, model) = (self.disk.status(), &self.model);
        let has_scope = |kind| model.scope.standing().iter().any(|text| text.starts_with(kind));
        let has_items =
            has_scope("in-scope") && has_scope("excluded") && !model.requirements.standing().is_empty();
        let is_complete = has_items && status["completionErrors"].as_array().unwrap().is_empty();
        let version = status["draftVersion"].as_str().unwrap();
        if self.expect("confirm-completion", is_complete, |disk| disk.confirm(version, "Count")) {
            self.model.revisions.push(self.disk.text(&revision_file(self.model.revisions.len() + 1)));
            self.model.is_completed = true;
        }
    }

    /// None of these changes a record.
    fn keep_house(&mut self) {
        let logs = |disk: &Disk| [RECORDS, LINKS].map(|log| disk.text(log));
        let before = logs(&self.disk);
        self.expect("sync-memory", true, |disk| disk.sync_memory(None));
        self.model.registered_revisions = self.model.revisions.len();
        self.attempt(self.disk.owed_report());
        let outcome = if self.model.is_completed { "revision" } else { "draft" };
        assert_eq!(
            self.send("finalize-report", Disk::finalize_report).unwrap()["discussion"]["outcome"],
            outcome
        );
        assert_eq!(self.send("repair", Disk::repair).unwrap()["sound"], true);
        assert_eq!(logs(&self.disk), before);
    }

    fn follow_up(&mut self) {
        let (label, latest) = (self.random.pick(&["api", "docs"]), self.model.revisions.len());
        let target = |disk: &Disk| disk.for_task(&format!("limits-{label}"));
        let expected = self.model.follow_ups.entry(label).or_default();
        match if expected.pin == 0 { 0 } else { self.random.below(14) } {
            0 => {
                let is_free = expected.write_brief(latest);
                self.expect("write-brief", is_free, |disk| disk.write_brief(label, &[]));
            }
            1 => {
                let pin = expected.pin;
                expected.move_to(pin);
                self.edit_and_replace(label, &pin.to_string());
            }
            2 if expected.pin == latest => {
                expected.move_to(latest);
                self.add_end_state(label);
            }
            2..=6 => {
                let choice = self.random.pick(&["keep", "adopt", "adopt"]);
                let is_open = expected.apply(latest, choice == "keep");
                self.expect(choice, is_open, |disk| disk.apply(label, choice));
            }
            7 => {
                expected.is_retired = true;
                self.expect("retire", true, |disk| disk.retire(label));
            }
            8..=11 if label == "api" => {
                expected.plans += 1;
                let is_approved = self.random.below(4) > 0;
                if is_approved {
                    expected.approved_plan = expected.plans;
                }
                self.expect("add-plan", true, |disk| target(disk).add_plan("Count them."));
                if is_approved {
                    self.expect("approve-plan", true, |disk| target(disk).approve_plan());
                }
                self.complete_amendment(label);
            }
            _ => self.complete_amendment(label),
        }
    }

    fn complete_amendment(&mut self, label: &'static str) {
        let latest = self.model.revisions.len();
        let is_amended = self.model.follow_ups.get_mut(label).unwrap().complete_amendment(latest);
        self.expect("complete-amendment", is_amended, |disk| disk.complete_amendment(label));
    }

    fn edit_and_replace(&mut self, label: &str, pin: &str) {
        let edited = self.disk.text(&brief_file(label)) + "A note.\n";
        self.disk.put(&brief_file(label), edited.clone());
        self.expect("write-brief", false, |disk| disk.rewrite_brief(label, pin, false));
        self.expect("replace-brief", true, |disk| disk.rewrite_brief(label, pin, true));
        assert_ne!(self.disk.text(&brief_file(label)), edited);
        assert!(self.disk.files().values().any(|bytes| *bytes == edited.as_bytes()), "the edit is lost");
    }

    /// DS-36.
    fn add_end_state(&mut self, label: &str) {
        let revision: Value = self.model.revisions.last().unwrap().parse().unwrap();
        let end_state =
            format!("{}=EB:{}", revision["requirements"][0]["id"].as_str().unwrap(), self.random.0);
        let prepare = |disk: &Disk| {
            let brief = disk.text(&brief_file(label));
            disk.for_task(&format!("limits-{label}")).prepare_from("requirements-discovery", brief)
        };
        self.expect("write-brief", true, |disk| disk.write_brief(label, &[&end_state]));
        self.expect("prepare-follow-up", false, prepare);
        self.expect("confirm-brief", true, |disk| disk.confirm_brief(label));
        self.expect("prepare-follow-up", true, prepare);
    }

    fn export(&mut self) {
        let (format, latest) = (self.random.pick(&["madr", "openspec"]), self.model.revisions.len());
        let expected = self.model.follow_ups.entry(format).or_default();
        match if expected.pin == 0 { 0 } else { self.random.below(4) } {
            0 => {
                expected.move_to(latest);
                self.expect("export", true, |disk| disk.export(format, false));
            }
            1 => {
                expected.is_retired = true;
                self.expect("retire-export", true, |disk| disk.retire_export(format));
            }
            _ => {
                let is_behind = expected.keep_export(latest);
                self.expect("keep-export", is_behind, |disk| disk.keep_export(format));
            }
        }
    }
}
