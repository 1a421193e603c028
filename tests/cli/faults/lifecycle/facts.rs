//! All that a lifecycle has left behind, as lines that can be compared with those of another.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::planners::{LOG, TASK_FOLDER};
use crate::support::Shop;

/// Keys whose values are times, are random, or say when a worktree was last made.
const PASSING: [&str; 7] = ["at", "elapsedMs", "logPath", "stem", "checkout", "seenIn", "setUpOn"];
/// Keys of a record that depend on which stage or which worker was first.
const OF_THE_ORDER: [&str; 5] = ["id", "seq", "batch", "run", "phaseRun"];

pub struct Facts {
    command: String,
    lines: Vec<String>,
    /// The attempts that a kill has cut short.
    pub interrupted: usize,
    /// Those that the log has counted, and those that the workers have seen.
    pub calls_recorded: usize,
    pub calls_seen: usize,
}

/// A gate's worktree is made anew after a kill, and so it is set up anew.
pub fn is_a_set_up(record: &str) -> bool {
    [r#""kind":"gate-command""#, r#""role":"setup""#, r#""passed":true"#].iter().all(|it| record.contains(it))
}

/// A gate that fails after a set-up on another tree is run again after one on its own. In a worktree that is made
/// anew, there is no need for that.
fn is_tried_again(record: &Value, later: &[Value]) -> bool {
    let next = later.iter().find(|it| it["owner"] == record["owner"]);
    let is_the_same = |next: &Value| ["command", "tree"].iter().all(|key| next[key] == record[key]);
    record["kind"] == "gate-command"
        && record["passed"] == false
        && record["setUpOn"] != record["tree"]
        && next.is_some_and(is_the_same)
}

fn lasting_part_of(mut record: Value) -> Value {
    without_passing_keys(&mut record);
    // What a gate is seen to leave depends on what has run before it in its worktree.
    if record["kind"] == "gate-command" {
        record["leftovers"].take();
    }
    record.as_object_mut().unwrap().retain(|key, _| !OF_THE_ORDER.contains(&key.as_str()));
    record
}

fn without_passing_keys(value: &mut Value) {
    if let Some(object) = value.as_object_mut() {
        object.retain(|key, _| !PASSING.contains(&key.as_str()));
        object.values_mut().for_each(without_passing_keys);
    }
}

/// Without its stem, such as `run003-65baa3`.
fn lasting_name(invocation: &Value) -> String {
    invocation.as_str().unwrap().splitn(3, '-').last().unwrap().into()
}

fn files_below(folder: &Path) -> Vec<PathBuf> {
    let mut walk = ignore::WalkBuilder::new(folder);
    let entries = walk.standard_filters(false).sort_by_file_name(Ord::cmp).build().flatten();
    entries.map(|entry| entry.into_path()).filter(|path| path.is_file()).collect()
}

fn names_in(folder: &Path) -> Vec<String> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut names: Vec<String> = entries.map(|entry| entry.file_name().to_string_lossy().into()).collect();
    names.sort();
    names
}

impl Facts {
    /// `statuses` are the answers of the processes that have run `command`.
    pub fn of(shop: &Shop, command: &str, statuses: &[Value]) -> Self {
        let calls_seen = ["a", "b", "c"].iter().map(|worker| shop.calls(worker).len()).sum();
        let mut facts = Self {
            command: command.into(),
            lines: Vec::new(),
            interrupted: 0,
            calls_recorded: 0,
            calls_seen,
        };
        let mut answers: Vec<_> = statuses
            .iter()
            .map(|it| {
                ["waitsFor", "verdict", "branch", "head", "handoff"].map(|key| it[key].to_string()).join(" ")
            })
            .collect();
        answers.dedup();
        facts.add("answer", &answers.join("\n"));
        facts.add_records_and_replies(shop);
        facts.add_repository(shop);
        facts.add_checkout(shop);
        for (label, file) in [("push", "forge/pushes"), ("pull request", "forge/pull-requests")] {
            facts.add(label, &fs::read_to_string(shop.outside(file)).unwrap_or_default());
        }
        facts
    }

    fn add(&mut self, label: &str, text: &str) {
        self.lines.extend(text.lines().map(|line| format!("{label}: {line}")));
    }

    fn add_records_and_replies(&mut self, shop: &Shop) {
        let log = shop.read(LOG);
        let records = log.lines().filter(|line| !is_a_set_up(line));
        let records: Vec<Value> = records.map(|line| serde_json::from_str(line).unwrap()).collect();
        for (place, record) in records.iter().enumerate() {
            if record["kind"] == "call" {
                self.calls_recorded += 1;
            } else if !is_tried_again(record, &records[place + 1..]) {
                self.add("record", &lasting_part_of(record.clone()).to_string());
            }
        }
        let is_a_ledger = |file: &PathBuf| {
            file.parent().unwrap().ends_with("worker-results")
                && file.extension().is_some_and(|it| it == "json")
        };
        for file in files_below(&shop.root.join(TASK_FOLDER)).into_iter().filter(is_a_ledger) {
            let ledger: Value = serde_json::from_slice(&fs::read(file).unwrap()).unwrap();
            for attempt in ledger["attempts"].as_array().unwrap() {
                if attempt["status"] == "interrupted" {
                    self.interrupted += 1;
                } else {
                    self.add(
                        "attempt",
                        &format!("{} {}", lasting_name(&ledger["invocation"]), attempt["status"]),
                    );
                }
            }
        }
    }

    fn add_repository(&mut self, shop: &Shop) {
        self.add("ref", &shop.git("for-each-ref"));
        // A commit that was made and replaced is still in a reflog.
        let (git_folder, logs) = (shop.root.join(".git"), shop.root.join(".git/logs/refs"));
        for file in files_below(&logs) {
            let (name, log) =
                (file.strip_prefix(&logs).unwrap().display(), fs::read_to_string(&file).unwrap());
            // git writes the reflog first, so a move that it died in is there twice.
            let mut moves: Vec<_> = log.lines().filter_map(|entry| entry.split(' ').nth(1)).collect();
            moves.dedup();
            self.add("moves", &format!("{name} {moves:?}"));
        }
        self.add("worktree", &shop.git("worktree list --porcelain"));
        self.add("git folder", &names_in(&git_folder.join("worktrees")).join("\n"));
        let worktrees = shop.home.join("worktrees/shop/main");
        let names = names_in(&worktrees);
        self.add("folder", &names.join("\n"));
        for name in names.iter().filter(|name| worktrees.join(name).join(".git").exists()) {
            let status = shop.git_in(&worktrees.join(name), "--no-optional-locks status -sb");
            self.add(&format!("in {name}"), &status);
        }
        for lock in files_below(&git_folder).iter().filter(|it| it.extension().is_some_and(|it| it == "lock"))
        {
            self.add("lock", &lock.to_string_lossy());
        }
    }

    fn add_checkout(&mut self, shop: &Shop) {
        let is_a_source =
            |file: &PathBuf| ![".git", ".okstra"].iter().any(|it| file.starts_with(shop.root.join(it)));
        let sources = files_below(&shop.root).into_iter().filter(is_a_source);
        for file in sources.chain(["index", "HEAD", "config"].map(|name| shop.root.join(".git").join(name))) {
            self.add(
                "checkout",
                &format!("{} {:.16x}", file.display(), Sha256::digest(fs::read(&file).unwrap())),
            );
        }
    }

    /// The lines of one label, without it.
    pub fn about(&self, label: &str) -> Vec<&str> {
        self.lines.iter().filter_map(|line| line.strip_prefix(label)?.strip_prefix(": ")).collect()
    }

    /// The lines that only one of the two has, or has more often. Their order is not compared, since workers and stages
    /// go side by side.
    pub fn difference_from(&self, expected: &Self) -> Option<String> {
        let mut surplus = BTreeMap::<_, isize>::new();
        for (facts, weight) in [(self, 1), (expected, -1)] {
            facts.lines.iter().for_each(|line| *surplus.entry(line).or_default() += weight);
        }
        surplus.retain(|_, count| *count != 0);
        let lines: String = surplus.iter().map(|(line, count)| format!("{count:+} {line}\n")).collect();
        (!lines.is_empty()).then(|| format!("after `{}`:\n{lines}", self.command))
    }
}
