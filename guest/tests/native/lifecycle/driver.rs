//! Plays the host: it keeps the machine's facts, does the work that the guest names, and notes what it did.

use okstra_discussion::base::wit::Call;
use okstra_discussion::lifecycle::outcomes;
use okstra_discussion::lifecycle::{approval, calls, decisions, proceed, session, start};
use okstra_discussion::project::verifying;
use serde_json::{Value, json};

use super::script::{self, with};
use super::workshop::Workshop;
use crate::disk::Disk;
use crate::verbs::{Answer, ending, parsed, worker};
use crate::world::{project, published};

#[derive(Clone)]
pub struct Driver {
    pub disk: Disk,
    pub machine: Value,
    pub now: &'static str,
    /// The commands that fail.
    pub failing: Vec<&'static str>,
    /// Each call as its duty and its worker, such as `verify-plan b`.
    pub calls: Vec<String>,
    pub commands: Vec<String>,
    /// Without one, the task is left at its approved plan.
    pub workshop: Option<Workshop>,
    instructions: Vec<String>,
    /// Each is used once, by the first call that it names. None fails the call for good.
    scripted: Vec<(String, Option<String>)>,
}

pub fn base(name: &str) -> Value {
    json!({"commit": format!("commit-{name}"), "tree": format!("tree-{name}"), "name": name})
}

pub fn choice(spec: &str) -> Value {
    json!({"provider": worker(spec).provider, "model": worker(spec).model})
}

pub fn roster(specs: &[&str]) -> Value {
    json!({"workers": Vec::from_iter(specs.iter().copied().map(choice))})
}

fn machine_with_git() -> Value {
    json!({"head": base("main"), "hasSandbox": true})
}

fn name_of(call: &Value) -> String {
    let is_on_a_plan = call["id"].as_str().unwrap().contains("-stages");
    let duty = if is_on_a_plan { "verify-plan" } else { call["duty"].as_str().unwrap() };
    let model = call["worker"]["model"].as_str().map(|model| format!(":{model}")).unwrap_or_default();
    format!("{duty} {}{model}", call["worker"]["provider"].as_str().unwrap())
}

fn is_named(call: &str, name: &str) -> bool {
    call == name || call.split(' ').next() == Some(name)
}

impl Driver {
    /// On a host without git, which is asked only for calls.
    pub fn on(disk: Disk) -> Self {
        Self {
            disk,
            machine: json!({}),
            now: "2026-01-01T00:00:00Z",
            failing: Vec::new(),
            calls: Vec::new(),
            commands: Vec::new(),
            workshop: None,
            instructions: Vec::new(),
            scripted: Vec::new(),
        }
    }

    pub fn described(workers: &[&str]) -> Self {
        let mut driver = Self::on(project());
        driver.start(with(roster(workers), json!({"about": "Limit requests"}))).unwrap();
        driver
    }

    /// The follow-up `api` of a published discussion, with the requirements N-0001 and N-0003.
    pub fn pinned(workers: &[&str]) -> Self {
        let discussion = published();
        discussion.write_brief("api", &[]).unwrap();
        let mut driver = Self::on(discussion.for_task("limits-api"));
        driver.start(roster(workers)).unwrap();
        driver
    }

    /// Its requirement is N-0001.
    pub fn before_planning(workers: &[&str]) -> Self {
        let mut driver = Self::described(workers);
        driver.start(json!({"from": "implementation-planning"})).unwrap();
        driver
    }

    pub fn planned() -> Self {
        let mut driver = Self::before_planning(&["a"]);
        assert_eq!(driver.go_on()["waitsFor"], "approval");
        driver
    }

    pub fn with_git(self) -> Self {
        Self { machine: machine_with_git(), ..self }
    }

    /// The same machine, with a copy of the files.
    pub fn fork(&self) -> Self {
        Self { disk: self.disk.restarted(), ..self.clone() }
    }

    /// A copy of the files on a machine whose user has allowed nothing.
    pub fn cloned_elsewhere(&self) -> Self {
        Self::on(self.disk.restarted()).with_git()
    }

    pub fn discussion(&self) -> Disk {
        self.disk.for_task("limits")
    }

    pub fn log_path(&self) -> String {
        format!(".okstra/tasks/main/{}/lifecycle/records.jsonl", self.disk.task())
    }

    pub fn log(&self) -> String {
        self.disk.text(&self.log_path())
    }

    pub fn records(&self, kind: &str) -> Vec<Value> {
        let log = self.log();
        log.lines()
            .map(|line| line.parse::<Value>().unwrap())
            .filter(|record| record["kind"] == kind)
            .collect()
    }

    /// `call` is a duty, or a duty and a worker.
    pub fn reply(&mut self, call: &str, reply: impl ToString) -> &mut Self {
        self.scripted.push((call.into(), Some(reply.to_string())));
        self
    }

    pub fn fail(&mut self, call: &str) -> &mut Self {
        self.scripted.push((call.into(), None));
        self
    }

    pub fn forget_what_it_did(&mut self) {
        (self.calls, self.instructions, self.commands) = Default::default();
    }

    pub fn count(&self, call: &str) -> usize {
        self.calls.iter().filter(|made| is_named(made, call)).count()
    }

    #[track_caller]
    pub fn last_instruction(&self, call: &str) -> &str {
        &self.instructions[self.calls.iter().rposition(|made| is_named(made, call)).unwrap()]
    }

    pub fn call(&self) -> Call {
        Call { now: self.now.into(), ..self.disk.as_call() }
    }

    pub fn decided(&mut self, answer: Answer) -> Answer {
        answer.inspect(|decided| self.machine["permits"] = decided["permits"].clone())
    }

    pub fn start(&mut self, request: Value) -> Answer {
        self.decided(parsed(start::start(
            &self.disk,
            &self.call(),
            request.to_string(),
            self.machine.to_string(),
        )))
    }

    pub fn answer(&mut self, question: &str, text: &str) -> Answer {
        let machine = self.machine.to_string();
        self.decided(parsed(decisions::answer(
            &self.disk,
            &self.call(),
            question.into(),
            text.into(),
            machine,
        )))
    }

    pub fn select(&mut self, number: u32) -> Answer {
        self.decided(parsed(decisions::select(&self.disk, &self.call(), number, self.machine.to_string())))
    }

    pub fn approve(&mut self, digest: Option<&str>) -> Answer {
        let (digest, machine) = (digest.map(String::from), self.machine.to_string());
        self.decided(parsed(approval::approve(&self.disk, &self.call(), digest, machine)))
    }

    pub fn reject(&mut self, text: &str) -> Answer {
        self.decided(parsed(decisions::reject(
            &self.disk,
            &self.call(),
            text.into(),
            self.machine.to_string(),
        )))
    }

    pub fn resolve(&mut self, choice: &str, text: Option<&str>) -> Answer {
        self.resolve_stage(choice, text, None)
    }

    pub fn resolve_stage(&mut self, choice: &str, text: Option<&str>, stage: Option<u32>) -> Answer {
        let (text, machine) = (text.map(String::from), self.machine.to_string());
        self.decided(parsed(decisions::resolve(
            &self.disk,
            &self.call(),
            choice.into(),
            text,
            stage,
            machine,
        )))
    }

    pub fn proceed(&self) -> Answer {
        parsed(proceed::proceed(&self.disk, &self.call(), self.machine.to_string()))
    }

    pub fn begin(&self, call: &Value) -> Answer {
        parsed(calls::begin(
            &self.disk,
            &self.call(),
            call["id"].as_str().unwrap().into(),
            self.machine.to_string(),
        ))
    }

    pub fn finish(&self, call: &Value, reply: Option<String>) -> Answer {
        parsed(calls::finish(&self.disk, &self.call(), call["id"].as_str().unwrap().into(), ending(reply)))
    }

    pub fn record_command(&self, command: &Value, passed: bool) -> Answer {
        let result = json!({
            "passed": passed, "ending": "exit status 1", "output": "/tree/limit.py: too low", "leftovers": [],
            "protection": "none", "elapsedMs": 1,
        });
        let result = with(command.clone(), result).to_string();
        parsed(outcomes::record_command(&self.disk, &self.call(), result, self.machine.to_string()))
    }

    #[track_caller]
    pub fn status(&self) -> Value {
        parsed(session::task_status(&self.disk, &self.call(), self.machine.to_string())).unwrap()
    }

    pub fn shown_plan(&self) -> Answer {
        parsed(approval::show(&self.disk, &self.call()))
    }

    /// The problems that `verify` finds.
    #[track_caller]
    pub fn problems(&self) -> Vec<String> {
        verifying::verify(&self.disk, &self.call()).unwrap().problems
    }

    pub fn reply_to(&mut self, call: &Value) -> Option<String> {
        let name = name_of(call);
        let (duty, worker) = name.split_once(' ').unwrap();
        match self.scripted.iter().position(|(wanted, _)| is_named(&name, wanted)) {
            Some(place) => self.scripted.remove(place).1,
            None => Some(script::usual(duty, worker).to_string()),
        }
    }

    #[track_caller]
    pub fn work(&mut self, work: &Value) {
        match work["kind"].as_str().unwrap() {
            "worktree" => {
                self.machine["worktree"] = with(work.clone(), json!({"path": "/tree"}));
                self.arrange_branch(work);
            }
            "command" => {
                let command = work["command"]["command"].as_str().unwrap();
                let passed = !self.failing.contains(&command);
                if passed && work["command"]["role"] == "setup" {
                    self.machine["worktree"]["setup"] = command.into();
                }
                self.commands.push(command.into());
                self.record_command(&work["command"], passed).unwrap();
            }
            "calls" => {
                for call in work["calls"].as_array().unwrap() {
                    let instruction = self.begin(call).unwrap()["instruction"].as_str().unwrap().into();
                    self.calls.push(name_of(call));
                    self.instructions.push(instruction);
                    if call["duty"] == "implement" {
                        self.edit(&work["site"]);
                    }
                    let reply = self.reply_to(call);
                    self.finish(call, reply).unwrap();
                }
            }
            "complete-amendment" => {
                drop(self.discussion().complete_amendment(work["followUp"].as_str().unwrap()).unwrap())
            }
            _ => self.build(work),
        }
    }

    /// Does all the work up to the next stop, and returns the status there.
    #[track_caller]
    pub fn go_on(&mut self) -> Value {
        for _ in 0..200 {
            let mut proceeding = match self.proceed() {
                Err(error) if error.code == "no-repository" => return self.status(),
                proceeding => proceeding.unwrap(),
            };
            if proceeding["work"].is_null()
                || (proceeding["work"]["kind"] == "stages" && self.workshop.is_none())
            {
                return proceeding["status"].take();
            }
            self.work(&proceeding["work"]);
        }
        panic!("the task never stops: {:?}", self.calls)
    }

    /// What `okstra run` does with these flags.
    #[track_caller]
    pub fn run(&mut self, request: Value) -> Value {
        self.start(request).unwrap();
        self.go_on()
    }
}

/// What the task waits for, and the phase and the status of its pointer.
pub fn stop(status: &Value) -> String {
    let pointer = &status["workflow"]["nextRecommendedPhase"];
    [&status["waitsFor"], &pointer["phase"], &pointer["status"]]
        .map(|it| it.as_str().unwrap_or("-"))
        .join(" ")
}

pub const AT_SELECTION: &str = "selection implementation-planning pending";
pub const AT_APPROVAL: &str = "approval implementation ready";
pub const APPROVED: &str = "- implementation ready";
pub const APPROVED_WITHOUT_GIT: &str = "- implementation blocked";

#[track_caller]
pub fn assert_has(text: impl ToString, part: &str) {
    let text = text.to_string();
    assert!(text.contains(part), "{part:?} is not in: {text}");
}
