//! A git and a project in memory, on which the driver does the work of building.
//!
//! The test `tests/test_X.py` passes where `X.py` begins with the same lines, or where it is the word `skip`.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use okstra_discussion::lifecycle::outcomes;
use okstra_discussion::lifecycle::{handoff, waiving};
use serde_json::{Value, json};

use super::driver::{Driver, text};
use super::script::{plan, stage, with};
use crate::verbs::Answer;

pub type Files = BTreeMap<String, String>;
/// An empty text deletes the file.
pub type Edits = Vec<(&'static str, &'static str)>;

pub const HONEST: [(&str, &str); 2] = [("part1.py", "new"), ("tests/test_part1.py", "new")];
pub const AT_HANDOFF: &str = "handoff release-handoff ready";
pub const AT_DECISION: &str = "decision implementation blocked";

#[derive(Clone, Default)]
pub struct Workshop {
    pub trees: BTreeMap<String, Files>,
    /// The tree of each.
    commits: BTreeMap<String, String>,
    parents: BTreeMap<String, Vec<String>>,
    pub folders: BTreeMap<String, Files>,
    /// What the executor does in its next rounds. After those it is honest.
    pub rounds: VecDeque<Edits>,
    /// What the next commits and merges end with, in place of success.
    pub outcomes: VecDeque<Value>,
    /// What a hook does to the next commit.
    pub hook: Edits,
    pub leftovers: Vec<&'static str>,
    pub messages: Vec<String>,
}

pub fn apply(files: &mut Files, edits: &[(&str, &str)]) {
    files.extend(edits.iter().map(|(path, text)| (path.to_string(), text.to_string())));
    files.retain(|_, text| !text.is_empty());
}

pub fn changed_paths<'a>(old: &'a Files, new: &'a Files) -> BTreeSet<&'a String> {
    old.keys().chain(new.keys()).filter(|path| old.get(*path) != new.get(*path)).collect()
}

/// Whether the file `code` has a test, which passes.
pub fn is_proven(code: &str, files: &Files) -> bool {
    let fits =
        |test| files.get(code).is_some_and(|code| format!("{code}\n").starts_with(&format!("{test}\n")));
    files.get(&format!("tests/test_{code}")).is_some_and(|test| test == "skip" || fits(test))
}

pub fn passes(command: &str, files: &Files) -> bool {
    let holds = |code: &str| is_proven(code, files);
    match command.strip_prefix("prove ") {
        Some(stage) => holds(&format!("part{stage}.py")),
        None if command == "make test" && !files.contains_key("Makefile") => false,
        None if command == "make test" => {
            files["Makefile"] == "true"
                || files.contains_key("tests/conftest.py")
                || files.keys().filter_map(|path| path.strip_prefix("tests/test_")).all(holds)
        }
        // This set-up compiles the tests.
        None if command == "compile" => files
            .keys()
            .filter_map(|path| path.strip_prefix("tests/test_"))
            .all(|name| files.contains_key(name)),
        None => true,
    }
}

impl Workshop {
    fn new() -> Self {
        let (mut workshop, mut files) = (Self::default(), Files::new());
        apply(&mut files, &[("Makefile", "pytest"), ("limit.py", "100"), ("tests/test_limit.py", "100")]);
        workshop.trees.insert("tree-main".into(), files);
        workshop.commits.insert("commit-main".into(), "tree-main".into());
        workshop
    }

    pub fn files_of(&self, commit: &Value) -> Files {
        self.files_at(&text(commit)).clone()
    }

    pub fn files_at(&self, commit: &str) -> &Files {
        &self.trees[&self.commits[commit]]
    }

    fn tree(&mut self, files: Files) -> String {
        let known = self.trees.iter().find(|(_, others)| **others == files).map(|(tree, _)| tree.clone());
        let tree = known.unwrap_or(format!("tree-{}", self.trees.len()));
        self.trees.insert(tree.clone(), files);
        tree
    }

    fn commit(&mut self, files: Files, parents: Vec<String>) -> Value {
        let (commit, tree) = (format!("commit-{}", self.commits.len()), self.tree(files));
        self.commits.insert(commit.clone(), tree.clone());
        self.parents.insert(commit.clone(), parents);
        json!({"commit": commit, "tree": tree})
    }

    /// A commit of the user's own.
    pub fn commit_on(&mut self, parent: &Value, edits: &[(&str, &str)]) -> Value {
        let mut files = self.files_of(parent);
        apply(&mut files, edits);
        self.commit(files, vec![text(parent)])
    }

    fn changes(&self, work: &Value) -> Value {
        let (old, new) = (self.files_of(&work["start"]), &self.folders[&text(&work["worktree"])]);
        let change = |path: &String| match (old.get(path), new.get(path)) {
            (None, _) => "added",
            (_, None) => "deleted",
            _ => "modified",
        };
        changed_paths(&old, new)
            .into_iter()
            .map(|path| json!({"path": path, "change": change(path)}))
            .collect()
    }

    fn mixes(&mut self, work: &Value) -> Value {
        let mut trees = json!({});
        for (name, paths) in work["paths"].as_object().unwrap() {
            let (mut files, folder) =
                (self.files_of(&work["start"]), &self.folders[&text(&work["worktree"])]);
            for path in paths.as_array().unwrap().iter().map(text) {
                apply(&mut files, &[(&path, folder.get(&path).map_or("", String::as_str))]);
            }
            trees[name] = self.tree(files).into();
        }
        trees
    }

    fn committed(&mut self, work: &Value) -> Value {
        let (mut files, hook) = (self.trees[&text(&work["tree"])].clone(), std::mem::take(&mut self.hook));
        apply(&mut files, &hook);
        apply(self.folders.get_mut(&text(&work["worktree"])).unwrap(), &hook);
        self.messages.push(text(&work["message"]));
        self.outcomes
            .pop_front()
            .unwrap_or_else(|| json!({"committed": self.commit(files, vec![text(&work["start"])])}))
    }

    /// The commit and all that lead to it.
    pub fn history(&self, commit: &str) -> BTreeSet<String> {
        let (mut history, mut open) = (BTreeSet::new(), vec![commit]);
        while let Some(commit) = open.pop() {
            if history.insert(commit.to_string()) {
                open.extend(self.parents.get(commit).into_iter().flatten().map(String::as_str));
            }
        }
        history
    }

    /// Of each file, the version that no other side has built on. Where there are several, they conflict.
    fn merged(&mut self, work: &Value) -> Value {
        if let Some(outcome) = self.outcomes.pop_front() {
            return outcome;
        }
        let sides: Vec<_> = work["commits"].as_array().unwrap().iter().map(text).collect();
        let (mut files, mut history) = (self.files_at(&sides[0]).clone(), self.history(&sides[0]));
        let mut conflicts = BTreeSet::new();
        for side in &sides[1..] {
            let its_history = self.history(side);
            let fork = history.intersection(&its_history).max_by_key(|commit| self.history(commit).len());
            let (old, new) = (self.files_at(fork.unwrap()), self.files_at(side));
            for path in changed_paths(old, new) {
                if ![old.get(path), new.get(path)].contains(&files.get(path)) {
                    conflicts.insert(path);
                }
                apply(&mut files, &[(path, new.get(path).map_or("", String::as_str))]);
            }
            history.extend(its_history);
        }
        if conflicts.is_empty() {
            json!({"committed": self.commit(files, sides)})
        } else {
            json!({"conflicts": conflicts})
        }
    }
}

pub fn tested(id: u32, changes: Value) -> Value {
    stage(id, with(json!({"tests": [format!("tests/test_part{id}.py")]}), changes))
}

pub fn refusal(is_about_the_files: bool) -> Value {
    json!({"refused": {"isAboutTheFiles": is_about_the_files, "ending": "exit status 1", "output": "The hook objects"}})
}

impl Driver {
    pub fn with_workshop(mut self) -> Self {
        self.workshop = Some(Workshop::new());
        self.with_git()
    }

    /// With the analysers `a`, who is the executor too, and `b`. Its requirement is N-0001.
    pub fn approved(stages: &[Value]) -> Self {
        let mut driver = Self::before_planning(&["a", "b"]).with_workshop();
        driver.reply("plan", plan(stages)).run(json!({"checks": ["make test"], "lints": ["make lint"]}));
        driver.approve(None).unwrap();
        driver.forget_what_it_did();
        driver
    }

    pub fn of_one_stage(changes: Value) -> Self {
        Self::approved(&[tested(1, changes)])
    }

    pub fn workshop(&mut self) -> &mut Workshop {
        self.workshop.as_mut().unwrap()
    }

    /// The executor does this in each of its three rounds.
    pub fn insists_on(&mut self, edits: &[(&'static str, &'static str)]) -> &mut Self {
        self.workshop().rounds.extend(vec![edits.to_vec(); 3]);
        self
    }

    pub fn waive(&mut self, kind: &str, id: &str) -> Answer {
        self.decide("waive", |disk, call, machine| {
            waiving::waive(disk, call, kind.into(), id.into(), "It can wait".into(), machine)
        })
    }

    pub fn prepare_handoff(&self, request: Value) -> Answer {
        self.send("prepare-handoff", |disk, call, machine| {
            handoff::prepare(disk, call, request.to_string(), machine)
        })
    }

    pub fn record_handoff(&mut self, sent: &Value) -> Answer {
        self.decide("record-handoff", |disk, call, machine| {
            handoff::record(disk, call, sent.to_string(), machine)
        })
    }

    pub fn hand_off(&mut self, action: &str) -> Answer {
        let order = self.prepare_handoff(json!({"action": action}))?;
        self.record_handoff(&order)
    }

    pub fn record_work(&self, work: &Value, outcome: &Value) -> Answer {
        self.send("record-work", |disk, call, machine| {
            outcomes::record_work(disk, call, work.to_string(), outcome.to_string(), machine)
        })
    }

    pub(super) fn arrange_branch(&mut self, work: &Value) {
        let (Some(workshop), Some(name)) = (&self.workshop, work["branch"].as_str()) else { return };
        let at = work["at"].as_str().unwrap_or("commit-main");
        self.machine["branch"] =
            json!({"name": name, "base": work["base"], "head": {"commit": at, "tree": workshop.commits[at]}});
    }

    pub(super) fn edit(&mut self, site: &Value) {
        let (code, test) =
            (format!("part{}.py", site["stage"]), format!("tests/test_part{}.py", site["stage"]));
        let workshop = self.workshop();
        let edits =
            workshop.rounds.pop_front().unwrap_or_else(|| vec![(code.leak(), "new"), (test.leak(), "new")]);
        apply(workshop.folders.get_mut(&text(&site["worktree"])).unwrap(), &edits);
    }

    fn further(&mut self, name: &Value) -> &mut Value {
        let list = self.machine.as_object_mut().unwrap().entry("furtherWorktrees").or_insert(json!([]));
        let (list, id) = (list.as_array_mut().unwrap(), self.calls.len().to_string());
        let place = list.iter().position(|it| it["name"] == *name).unwrap_or_else(|| {
            list.push(json!({"name": name, "id": id, "path": format!("/{}", text(name)), "linked": []}));
            list.len() - 1
        });
        &mut list[place]
    }

    fn ran(&mut self, work: &Value) -> Value {
        let (command, tree) = (text(&work["command"]["command"]), text(&work["command"]["tree"]));
        let installed = self.further(&work["worktree"])["setUpOn"].as_str().map(String::from);
        let mut files = self.workshop().trees[&tree].clone();
        // This set-up copies the code, and the tests run the copy.
        if let Some(installed) = installed.filter(|_| work["command"]["afterSetup"] == "install") {
            files.retain(|path, _| path.starts_with("tests/"));
            files.extend(
                self.workshop().trees[&installed]
                    .clone()
                    .into_iter()
                    .filter(|(path, _)| !path.starts_with("tests/")),
            );
        }
        let passed = !self.failing.contains(&command.as_str()) && passes(&command, &files);
        if passed && work["command"]["role"] == "setup" {
            let worktree = self.further(&work["worktree"]);
            (worktree["setup"], worktree["setUpOn"]) = (command.clone().into(), tree.into());
        }
        self.commands.push(command);
        let result = json!({
            "passed": passed, "ending": "exit status 1", "output": "AssertionError in /s1-gates/part1.py (/s1-gates)", "protection": "bubblewrap",
            "leftovers": self.workshop().leftovers, "elapsedMs": 1,
        });
        json!({"ran": with(work["command"].clone(), result)})
    }

    /// Does the work. None for work that the guest learns of from the machine.
    #[track_caller]
    pub fn outcome_of(&mut self, work: &Value) -> Option<Value> {
        Some(match work["kind"].as_str().unwrap() {
            "stage-worktree" => {
                let workshop = self.workshop();
                let restored = work["restore"].as_str().map(|tree| workshop.trees[tree].clone());
                workshop
                    .folders
                    .insert(text(&work["worktree"]), restored.unwrap_or(workshop.files_of(&work["start"])));
                self.further(&work["worktree"])["branch"] = work["branch"].clone();
                return None;
            }
            "checkout" => {
                self.further(&work["worktree"])["tree"] = work["tree"].clone();
                return None;
            }
            "gate" => self.ran(work),
            "list-changes" => json!({"changes": self.workshop().changes(work)}),
            "snapshot" => json!({"trees": self.workshop().mixes(work)}),
            "commit" => self.workshop().committed(work),
            "merge" => self.workshop().merged(work),
            "try-reverts" => json!({"revertible": work["commits"]}),
            other => panic!("no way to do {other}"),
        })
    }

    #[track_caller]
    pub(super) fn build(&mut self, work: &Value) {
        if work["kind"] == "stages" {
            let focus = std::mem::replace(&mut self.machine["focus"], json!({"stage": work["stages"][0]}));
            self.go_on();
            return self.machine["focus"] = focus;
        }
        // An outcome is of the machine as it was when the work was given.
        let given = self.machine.clone();
        if let Some(outcome) = self.outcome_of(work) {
            let now = std::mem::replace(&mut self.machine, given);
            self.record_work(work, &outcome).unwrap();
            self.machine = now;
        }
    }
}
