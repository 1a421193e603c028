//! A user who pastes the commands that a stop names, and who also meddles at any time.

use serde_json::{Value, json};

use super::Simulation;
use super::host::{KILLED, Reply};
use super::model::{Allowance, CHECKS, Consent, Plan, Terms};
use crate::disk::Disk;
use crate::lifecycle::driver::{Driver, choice, text};
use crate::verbs::Answer;
use crate::world::brief_file;

/// Ways on that only show something, or that change the checks, the base or the reviewers that the model knows.
const PASSED_OVER: [&str; 9] = [
    " show ",
    " impact ",
    " report ",
    " clean ",
    "--no-checks",
    "--base-ref",
    "--worker",
    "--fix-cycle",
    "--setup",
];

/// A command line, with what the user saw when they typed it and what they meant to permit.
#[derive(Clone)]
pub struct Decision {
    line: String,
    status: Value,
    consents: Vec<Consent>,
}

pub fn ways_on(status: &Value) -> Vec<String> {
    let mut others: Vec<_> = status["otherWaysOn"].as_array().unwrap().iter().map(text).collect();
    others.retain(|way| PASSED_OVER.iter().all(|part| !way.contains(part)));
    [vec![text(&status["next"])], others].concat()
}

impl Decision {
    fn words(&self) -> Vec<String> {
        shlex::split(&self.line).unwrap()
    }

    fn flag(&self, name: &str) -> Option<String> {
        self.words().into_iter().skip_while(|word| word != name).nth(1)
    }

    fn number(&self, name: &str) -> Option<u32> {
        self.flag(name).map(|number| number.parse().unwrap())
    }

    fn verb(&self) -> String {
        let words = self.words();
        words[if words[1] == "run" { 1 } else { 2 }].clone()
    }

    fn stage_row(&self) -> Option<&Value> {
        let id = self.number("--stage")?;
        self.status["stages"].as_array()?.iter().find(|row| row["id"] == id)
    }

    fn request(&self) -> Value {
        let named = |role| self.flag(role).map(|_| choice("c"));
        let checks = |command| Vec::from_iter(self.flag("--check").map(|_| command));
        json!({
            "acceptChecks": self.line.contains("--accept-checks"), "checks": checks(CHECKS[0]), "lints": checks(CHECKS[1]),
            "maxCalls": self.number("--max-calls"), "from": self.flag("--from"),
            "editor": named("--editor"), "executor": named("--executor"),
        })
    }

    fn send(&self, host: &mut Driver) -> Answer {
        let (words, failures) = (self.flag("--text"), self.stage_row().map(|row| &row["failures"]));
        host.machine["shown"] =
            json!({"failures": failures, "commit": self.status["verification"]["commit"]});
        match self.verb().as_str() {
            "run" => host.start(self.request()),
            "answer" => host.answer(&self.flag("--question").unwrap(), &words.unwrap()),
            "select" => host.select(self.number("--option").unwrap()),
            "approve" => host.approve(self.status["plan"]["digest"].as_str()),
            "reject" => host.reject(&words.unwrap()),
            "resolve" => {
                host.resolve_stage(&self.flag("--choice").unwrap(), words.as_deref(), self.number("--stage"))
            }
            "waive" => match self.flag("--defect") {
                Some(defect) => host.waive("defect", &defect),
                None => host.waive("requirement", &self.flag("--requirement").unwrap()),
            },
            _ => panic!("there is no way on with {:?}", self.line),
        }
    }
}

impl Simulation {
    fn shown_plan(&self) -> Plan {
        serde_json::from_value(self.host.shown_plan().unwrap()).unwrap()
    }

    fn allowances(&self, row: &Value) -> Vec<Consent> {
        let stage = self.shown_plan().stages.into_iter().find(|stage| row["id"] == stage.id).unwrap();
        let items = row["failure"]["items"].as_array().unwrap().iter().map(text);
        let allowances = match row["gate"].as_str().unwrap() {
            "out-of-plan" => items.map(Allowance::StrayFile).collect(),
            "old-tests" => items.map(Allowance::ChangedTest).collect(),
            "proof-before" => vec![Allowance::WeakProof],
            "review" => {
                let (_, files, _) = self.model.reviews.iter().rfind(|(of, ..)| *of == stage).unwrap();
                vec![Allowance::Objections(files.clone())]
            }
            gate => panic!("the user is offered to allow {gate}"),
        };
        allowances.into_iter().map(|allowance| Consent::Allowance(stage.clone(), allowance)).collect()
    }

    fn consents(&self, decision: &Decision) -> Vec<Consent> {
        if decision.verb() == "approve" {
            vec![Consent::Approval(self.shown_plan())]
        } else if let Some(row) = decision.stage_row().filter(|_| decision.line.contains("--choice allow")) {
            self.allowances(row)
        } else if let Some(id) = decision.flag("--defect") {
            let defects = decision.status["verification"]["defects"].as_array().unwrap().iter();
            defects.filter(|it| it["id"] == id).map(|it| Consent::Waiver(text(&it["summary"]))).collect()
        } else {
            let budget = decision.number("--max-calls").map(|most| Consent::Budget(most as usize));
            budget.into_iter().chain(decision.flag("--requirement").map(Consent::Waiver)).collect()
        }
    }

    /// Sends a command line that was typed with this status in sight.
    pub fn take(&mut self, line: String, status: &Value) -> Reply {
        self.story.0.push(line.clone());
        let mut decision = Decision { line, status: status.clone(), consents: Vec::new() };
        match decision.verb().as_str() {
            "apply" => return self.apply(&decision.flag("--choice").unwrap()),
            "handoff" => return self.hand_off(&decision.flag("--action").unwrap()),
            _ => decision.consents = self.consents(&decision),
        }
        self.decisions.push(decision.clone());
        self.decide(decision)
    }

    fn decide(&mut self, decision: Decision) -> Reply {
        let reply = self.send(&self.host.machine.clone(), |host| decision.send(host));
        if reply.as_ref().is_err_and(|code| code != KILLED) {
            return reply;
        }
        if let Ok(decided) = &reply {
            self.host.machine["permits"] = decided["permits"].clone();
            let name = decision.flag("--choice").unwrap_or(decision.verb());
            if matches!(name.as_str(), "reject" | "replan") {
                self.model.withdraw_approvals();
            }
            self.reach(name);
        }
        decision.consents.into_iter().for_each(|consent| self.model.take(consent, reply.is_ok()));
        reply
    }

    fn apply(&mut self, choice: &str) -> Reply {
        let applied = self.host.discussion().apply("api", choice).map_err(|refusal| refusal.code)?;
        let brief = self.host.disk.text(&brief_file("api"));
        let is_wanted =
            |number: &usize| choice == "adopt" || brief.contains(&format!("/revision-{:03}", number + 1));
        self.model.terms = self.revisions[(0..self.revisions.len()).rfind(is_wanted).unwrap()].clone();
        self.reach(choice);
        Ok(applied)
    }

    pub fn check_handoff(&mut self, commit: &str) {
        assert_eq!(self.host.machine["branch"]["head"]["commit"], commit, "the branch has moved on");
        let (digest, workshop) = (self.shown_plan().digest, self.host.workshop());
        let (files, history) = (workshop.files_at(commit), workshop.history(commit));
        self.model.check_handoff(self.model.check_approval(&digest), commit, files, &history);
    }

    fn hand_off(&mut self, action: &str) -> Reply {
        let machine = self.host.machine.clone();
        let order = self.send(&machine, |host| host.prepare_handoff(json!({"action": action})))?;
        self.check_handoff(&text(&order["commit"]));
        self.model.handed_off.insert(text(&order["commit"]));
        self.send(&machine, |host| host.record_handoff(&order))
    }

    /// Publishes a revision. One in five leaves the task's terms as they are.
    fn revise(&mut self) {
        let (before, words) = (self.revisions.last().unwrap().clone(), self.fresh("Allow"));
        let (discussion, mut terms): (Disk, Terms) = (self.host.discussion(), before.clone());
        let id_of = |added: Answer| text(&added.unwrap()["record"]["id"]);
        let last = terms.keys().next_back().unwrap().clone();
        discussion.reopen(None, &words).unwrap();
        match self.random.below(5) {
            0 => drop(discussion.add_requirement(&words, None, Some("docs")).unwrap()),
            1 => drop(terms.insert(id_of(discussion.add_scope("excluded", &words)), words)),
            2 if last != "N-0001" => drop((terms.remove(&last), discussion.withdraw(&last, &words).unwrap())),
            _ => drop(terms.insert(id_of(discussion.add_requirement(&words, None, Some("api"))), words)),
        }
        discussion.publish().unwrap();
        self.story.0.push(format!("A revision has {terms:?}"));
        if terms != before {
            self.model.terms = terms.clone();
        }
        self.revisions.push(terms);
    }

    /// Somebody commits on the task's branch, and may break it.
    fn move_the_branch(&mut self) {
        let (head, line) = (self.host.machine["branch"]["head"]["commit"].clone(), self.fresh("line"));
        if head.is_string() {
            let path = self.random.pick(&["notes.md", "notes.md", "limit.py", "part1.py"]);
            let moved = self.host.workshop().commit_on(&head, &[(path, &line)]);
            self.story.0.push(format!("The branch moves to {moved}, with {path} changed"));
            self.host.machine["branch"]["head"] = moved;
            if self.hand_off("push").is_err_and(|code| code == "branch-moved") {
                self.reach("branch-moved");
            }
        }
    }

    fn claim_a_handoff(&mut self) {
        let branch = self.host.machine["branch"].clone();
        if branch["head"]["commit"].as_str().is_some_and(|commit| !self.model.was_checked_out(commit)) {
            let sent = json!({"action": "push", "commit": branch["head"]["commit"], "branch": branch["name"], "stages": []});
            let recorded = self.send(&self.host.machine.clone(), |host| host.record_handoff(&sent));
            assert!(recorded.is_err(), "the hand-off of a commit is recorded that was never verified");
        }
    }

    fn resend(&mut self) {
        let decision = self.decisions[self.random.below(self.decisions.len())].clone();
        self.story.0.push(format!("Once more: {}", decision.line));
        if self.decide(decision).is_err_and(|code| code.starts_with("stale-")) {
            self.reach("stale-command");
        }
    }

    /// Something that nothing has asked for. The guest may refuse it.
    pub fn meddle(&mut self) {
        let line = match self.random.below(16) {
            0..=2 => return self.revise(),
            3 => return self.move_the_branch(),
            4 => return self.claim_a_handoff(),
            5 => return self.kill_the_host(),
            6..=8 if !self.decisions.is_empty() => return self.resend(),
            9 if self.host.machine["permits"].is_object() => {
                return self.host.machine["permits"]["plans"] = json!([]);
            }
            10 => "task handoff TASK --action push".into(),
            11 => "run TASK --from final-verification".into(),
            12 => {
                self.random.pick(&["plan reject TASK --text No", "task resolve TASK --choice replan"]).into()
            }
            _ => format!(
                "run TASK --max-calls {}",
                (self.model.calls + self.random.below(5)).saturating_sub(1)
            ),
        };
        let _ = self.take(format!("okstra {line}"), &Value::Null);
    }

    /// What happens while the user looks at an accepted verdict matters most.
    pub fn dawdle(&mut self, status: &Value) -> bool {
        match self.random.below(6) {
            0 | 1 if status["verdict"] == "accepted" => self.move_the_branch(),
            2 if !self.decisions.is_empty() => self.resend(),
            3 if status["verdict"] == "accepted" => self.meddle(),
            _ => return false,
        }
        true
    }
}
