//! Plays the host: it keeps the machine's facts, does the work that the guest names, and notes what it did.

use std::rc::Rc;

use okstra_discussion::base::error::Result;
use okstra_discussion::base::wit::Call;
use okstra_discussion::lifecycle::outcomes;
use okstra_discussion::lifecycle::{approval, calls, decisions, proceed, session, start};
use okstra_discussion::project::verifying;
use serde::Serialize;
use serde_json::{Value, json};

use super::script::{self, with};
use super::workshop::Workshop;
use crate::disk::Disk;
use crate::verbs::{Answer, ending, parsed, worker};
use crate::world::{project, published};

/// One call of an export, with its arguments, that can be made on any disk.
pub type Command<'a> = &'a dyn Fn(&Disk) -> Answer;
/// Sees each call, with its export's name, before it is made.
pub type Observer = Rc<dyn Fn(&Driver, &'static str, Command)>;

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
    pub observer: Option<Observer>,
    instructions: Vec<String>,
    /// Each is used once, by the first call that it names. None fails the call for good.
    scripted: Vec<(String, Option<String>)>,
}

pub fn text(value: &Value) -> String {
    value.as_str().unwrap().into()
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
            observer: None,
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

    /// Calls an export with the machine as it is now.
    pub fn send<T: Serialize>(
        &self,
        name: &'static str,
        export: impl Fn(&Disk, &Call, String) -> Result<T>,
    ) -> Answer {
        let (call, machine) = (self.call(), self.machine.to_string());
        let command = |disk: &Disk| parsed(export(disk, &call, machine.clone()));
        if let Some(observer) = &self.observer {
            observer(self, name, &command);
        }
        command(&self.disk)
    }

    /// The same, for an export that answers with the permits to keep.
    pub fn decide<T: Serialize>(
        &mut self,
        name: &'static str,
        export: impl Fn(&Disk, &Call, String) -> Result<T>,
    ) -> Answer {
        self.decided(self.send(name, export))
    }

    pub fn start(&mut self, request: Value) -> Answer {
        self.decide("start", |disk, call, machine| start::start(disk, call, request.to_string(), machine))
    }

    pub fn answer(&mut self, question: &str, text: &str) -> Answer {
        self.decide("answer-question", |disk, call, machine| {
            decisions::answer(disk, call, question.into(), text.into(), machine)
        })
    }

    pub fn select(&mut self, number: u32) -> Answer {
        self.decide("select-option", |disk, call, machine| decisions::select(disk, call, number, machine))
    }

    pub fn approve(&mut self, digest: Option<&str>) -> Answer {
        self.decide("approve", |disk, call, machine| {
            approval::approve(disk, call, digest.map(String::from), machine)
        })
    }

    pub fn reject(&mut self, text: &str) -> Answer {
        self.decide("reject", |disk, call, machine| decisions::reject(disk, call, text.into(), machine))
    }

    pub fn resolve(&mut self, choice: &str, text: Option<&str>) -> Answer {
        self.resolve_stage(choice, text, None)
    }

    pub fn resolve_stage(&mut self, choice: &str, text: Option<&str>, stage: Option<u32>) -> Answer {
        self.decide("resolve", |disk, call, machine| {
            decisions::resolve(disk, call, choice.into(), text.map(String::from), stage, machine)
        })
    }

    pub fn proceed(&self) -> Answer {
        self.send("proceed", |disk, call, machine| proceed::proceed(disk, call, machine))
    }

    pub fn begin(&self, owed: &Value) -> Answer {
        self.send("begin-call", |disk, call, machine| calls::begin(disk, call, text(&owed["id"]), machine))
    }

    pub fn finish(&self, owed: &Value, reply: Option<String>) -> Answer {
        self.send("finish-call", |disk, call, _| {
            calls::finish(disk, call, text(&owed["id"]), ending(reply.clone()))
        })
    }

    pub fn record_command(&self, command: &Value, passed: bool) -> Answer {
        let result = json!({
            "passed": passed, "ending": "exit status 1", "output": "/tree/limit.py: too low", "leftovers": [],
            "protection": "none", "elapsedMs": 1,
        });
        let result = with(command.clone(), result);
        self.send("record-command", |disk, call, machine| {
            outcomes::record_command(disk, call, result.to_string(), machine)
        })
    }

    pub fn complete_amendment(&self, work: &Value) -> Answer {
        self.send("complete-amendment", |disk, _, _| {
            disk.for_task("limits").complete_amendment(&text(&work["followUp"]))
        })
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

    /// Whether it passes.
    pub fn run_on_the_base(&mut self, command: &Value) -> bool {
        let line = text(&command["command"]);
        let passed = !self.failing.contains(&line.as_str());
        if passed && command["role"] == "setup" {
            self.machine["worktree"]["setup"] = line.clone().into();
        }
        self.commands.push(line);
        passed
    }

    #[track_caller]
    pub fn work(&mut self, work: &Value) {
        match work["kind"].as_str().unwrap() {
            "worktree" => {
                self.machine["worktree"] = with(work.clone(), json!({"path": "/tree"}));
                self.arrange_branch(work);
            }
            "command" => {
                let passed = self.run_on_the_base(&work["command"]);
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
            "complete-amendment" => drop(self.complete_amendment(work).unwrap()),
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
