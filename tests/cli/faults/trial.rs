//! One command, sent once for each way in which it can be cut short, and then sent again.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex_lite::Regex;

use super::files::{Files, Kept};
use super::power_cut::Unsynced;
use super::small_disk;
use super::trace::{self, Call, KILLED};
use crate::support::{Ran, Shop, assert_has};

pub struct Trial<'a> {
    shop: &'a Shop,
    line: &'a str,
    /// A command that reads what this one writes.
    reader: &'a str,
    /// The code with which a resend says that there is nothing left to do.
    done_already: Option<&'a str>,
    is_new_each_time: bool,
}

/// The files before the command, and what is kept before and after an undisturbed one.
struct Ends {
    start: Files,
    before: Kept,
    after: Kept,
}

impl<'a> Trial<'a> {
    pub fn of(shop: &'a Shop, line: &'a str) -> Self {
        Self { shop, line, reader: "discussion verify limits", done_already: None, is_new_each_time: false }
    }

    pub fn read_by(self, reader: &'a str) -> Self {
        Self { reader, ..self }
    }

    pub fn refused_once_done(self, code: &'a str) -> Self {
        Self { done_already: Some(code), ..self }
    }

    /// For a command whose resend is a second run or a second entry.
    pub fn new_each_time(self) -> Self {
        Self { is_new_each_time: true, ..self }
    }

    /// Leaves the shop as the undisturbed command does.
    pub fn run(self) {
        let start = Files::of(self.shop);
        let (ran, calls) = self.send(None);
        ran.exits(0);
        assert_eq!(Unsynced::from(&start).follow(&calls), Some(vec![]), "{}: not synced", self.line);
        let end = Files::of(self.shop);
        let ends = Ends { before: self.kept(&start), after: self.kept(&end), start };

        let points = trace::points(self.shop, &calls);
        assert!(points.len() > 3, "{}: the trace was not understood", self.line);
        for point in &points {
            for fault in ["error=ENOSPC", "signal=KILL"] {
                let injection = format!("{point}:{fault}");
                ends.start.restore(self.shop);
                let (ran, calls) = self.send(Some(injection.clone()));
                let struck = ran.status == KILLED || calls.iter().any(|call| call.line.contains("INJECTED"));
                assert!(struck, "{}: {injection} did not strike in\n{}", self.line, trace::listing(&calls));
                self.judge(&ends, &injection, ran, &calls);
            }
        }
        let needed = (0..).find(|free| {
            ends.start.restore(self.shop);
            let (ran, calls) = small_disk::nearly_full(*free, || self.send(None));
            let was_enough =
                !ran.stderr.contains("No space") && !calls.iter().any(|call| call.line.contains("ENOSPC"));
            self.judge(&ends, &format!("{free} free blocks"), ran, &calls);
            was_enough
        });
        eprintln!("{:.60}: {} calls, {} sizes of disk", self.line, points.len(), needed.unwrap());
        end.restore(self.shop);
    }

    /// An entry that is new each time has another id each time.
    fn kept(&self, files: &Files) -> Kept {
        static ID: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[0-9a-f]{16}").unwrap());
        let steady =
            |text: String| if self.is_new_each_time { ID.replace_all(&text, "#").into() } else { text };
        files.kept().into_iter().map(|(path, text)| (steady(path), steady(text))).collect()
    }

    fn send(&self, injection: Option<String>) -> (Ran, Vec<Call>) {
        trace::run(self.shop, self.line, injection)
    }

    fn judge(&self, ends: &Ends, fault: &str, ran: Ran, calls: &[Call]) {
        let last = calls.iter().rfind(|call| call.line.contains("ENOSPC")).or(calls.last());
        let case = format!("{:.60}, with {fault}, near {}\n{}", self.line, last.unwrap().line, ran.stderr);
        assert!([0, 3, KILLED].contains(&ran.status), "{case}exit {}", ran.status);
        assert!(ran.status != 3 || ran.stderr.contains("No space left"), "{case}the cause is not named");

        let mut unsynced = Unsynced::from(&ends.start);
        let at_risk = unsynced.follow(calls);
        let left = self.kept(&Files::of(self.shop));
        self.assert_whole(ends, &left, &case);
        if ran.stderr.contains("(cannot-start)") {
            // The fault struck a worker's start. That is the worker's failure, and the user chooses what follows.
            self.shop.ok("discussion research");
            let failure = &self.shop.ok("discussion draft")["pendingFailures"][0];
            return assert_has(failure["reason"].as_str().expect(&case), &["No space left"]);
        }
        if ran.status == 0 {
            // The run index and the Memory Book may lag behind the project, with a warning.
            let is_personal = |path: &str| {
                path.starts_with(self.shop.home.to_str().unwrap()) || path.contains("/discussion/memory")
            };
            // So may the final report behind a revision. The resend below has to make up for both.
            let is_excused = |path: &str| {
                ran.stderr.contains("warning") && is_personal(path)
                    || ran.stderr.contains("final report was not written")
                        && path.contains("/runs/discussion")
            };
            let mut missing = differences(&left, &ends.after);
            missing.extend(at_risk.unwrap().iter().map(|path| format!("{} is not synced", path.display())));
            missing.retain(|path| !is_excused(path));
            assert!(missing.is_empty(), "{case}acknowledged, but: {missing:#?}");
        }
        let read = self.shop.run(self.reader);
        assert!(read.status == 0, "{case}{}: {}{}", self.reader, read.stdout, read.stderr);

        let (resent, calls) = trace::run(self.shop, &format!("{} --json", self.line), None);
        assert_eq!(unsynced.follow(&calls), Some(vec![]), "{case}the resend answered before a sync");
        if resent.status != 0 {
            assert_eq!(resent.json()["error"]["code"].as_str(), self.done_already, "{case}{}", resent.stdout);
        }
        let found = differences(&self.settled(&self.kept(&Files::of(self.shop))), &self.settled(&ends.after));
        assert!(found.is_empty(), "{case}after the resend: {found:#?}");
        let stray = self.shop.git("ls-files --others --exclude-standard *.tmp");
        assert_eq!(stray, "", "{case}left for git to find");
    }

    /// Each file is as it was or as it will be. A log may stop between its records.
    fn assert_whole(&self, ends: &Ends, left: &Kept, case: &str) {
        let lost: Vec<_> = ends.before.keys().filter(|path| !left.contains_key(*path)).collect();
        assert!(lost.is_empty(), "{case}lost {lost:?}");
        for (path, text) in left {
            let [before, after] = [&ends.before, &ends.after].map(|kept| kept.get(path).map_or("", |it| it));
            let is_whole = if text == before || text == after {
                !text.is_empty() || path.ends_with(".jsonl")
            } else if path.ends_with(".jsonl") {
                let whole_lines = &before[..before.rfind('\n').map_or(0, |last| last + 1)];
                text.starts_with(whole_lines) && after.starts_with(text) && text.ends_with('\n')
            } else {
                // These two pass through a state of their own: an open attempt, and a pending registration.
                ["/worker-results/", "/memory/"].iter().any(|folder| path.contains(folder))
                    && serde_json::from_str::<serde_json::Value>(text).is_ok()
            };
            assert!(is_whole, "{case}{path} is half written:\n{text:.2000}");
        }
    }

    /// Without what a resend may rightly add: another attempt and, for some commands, a second run or entry.
    fn settled(&self, kept: &Kept) -> Kept {
        static ATTEMPTS: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r#"\{[^{}]*"status": "interrupted"[^{}]*\},\s*"#).unwrap());
        static NUMBERS: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\d+").unwrap());
        let settle = |text: &str| {
            if self.is_new_each_time {
                NUMBERS.replace_all(text, "#").into_owned()
            } else {
                ATTEMPTS.replace_all(text, "").into_owned()
            }
        };
        let file = |(path, text): (&String, &String)| {
            let mut lines: Vec<_> = settle(text).lines().map(String::from).collect();
            if self.is_new_each_time && path.ends_with("/index.jsonl") {
                lines.dedup();
            }
            (settle(path), lines.join("\n"))
        };
        kept.iter().map(file).collect()
    }
}

fn differences(found: &Kept, expected: &Kept) -> Vec<String> {
    let paths: BTreeSet<_> = found.keys().chain(expected.keys()).collect();
    let paths = paths.into_iter().filter(|path| found.get(*path) != expected.get(*path));
    paths.map(|path| format!("{path} is {:.3000}", format!("{:?}", found.get(path)))).collect()
}
