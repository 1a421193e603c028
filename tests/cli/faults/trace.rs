//! Runs okstra under `strace`, which lists the calls that change the disk and can fail or kill at any of them.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex_lite::Regex;

use super::small_disk;
use crate::support::{Ran, Shop};

/// A pattern, because the calls' names differ by architecture.
const TRACED: &str =
    "trace=/^(open|p?write|mkdir|rename|link|unlink|f?chmod|ftruncate|fsync|fdatasync|syncfs)";

pub const KILLED: i32 = -1;

pub struct Call {
    thread: String,
    pub name: String,
    /// Its place among one thread's calls of this name, which is how `strace` counts.
    nth: usize,
    /// The files that it names, in the order of its arguments.
    pub paths: Vec<PathBuf>,
    pub succeeded: bool,
    pub line: String,
}

impl Call {
    pub fn prints(&self) -> bool {
        self.line.starts_with("write(1<")
    }

    fn changes(&self, shop: &Shop) -> bool {
        let is_ours = |path: &PathBuf| path.starts_with(&shop.root) || path.starts_with(&shop.home);
        let only_reads = self.name.starts_with("open") && !self.line.contains("O_CREAT");
        self.succeeded && !only_reads && self.paths.iter().any(is_ours)
    }
}

/// Where a command can be cut short, as `NAME:when=N`: at each change to the disk, and at its answer.
pub fn points(shop: &Shop, calls: &[Call]) -> BTreeSet<String> {
    let points = calls.iter().filter(|call| call.changes(shop) || call.prints());
    let point = |call: &Call| {
        let point = format!("{}:when={}", call.name, call.nth);
        let shares_it = |other: &&Call| (&other.name, other.nth) == (&call.name, call.nth);
        let first = calls.iter().find(shares_it).unwrap();
        assert!(first.thread == call.thread, "{point} strikes another thread first in\n{}", listing(calls));
        point
    };
    points.map(point).collect()
}

pub fn listing(calls: &[Call]) -> String {
    calls.iter().map(|call| format!("{} {:3} {}\n", call.thread, call.nth, call.line)).collect()
}

/// `injection` is in the words of `strace -e inject=`. Other programs that okstra starts are left alone.
pub fn run(shop: &Shop, line: &str, injection: Option<String>) -> (Ran, Vec<Call>) {
    let log = tempfile::NamedTempFile::new_in(small_disk::room()).unwrap();
    let mut strace = shop.program(which::which("strace").expect("strace is missing: run scripts/setup"));
    strace.args(["-f", "-b", "execve", "-qq", "-y", "-s0", "-e", "status=successful,failed", "-e", TRACED]);
    strace.args(injection.map(|injection| format!("--inject={injection}"))).arg("-o").arg(log.path());
    strace.arg(env!("CARGO_BIN_EXE_okstra")).args(shlex::split(line).unwrap());
    let ran = strace.env("TMPDIR", small_disk::room()).output().unwrap().into();
    (ran, parse(&std::fs::read_to_string(log).unwrap(), &shop.root))
}

fn parse(log: &str, current_folder: &Path) -> Vec<Call> {
    static CALL: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^(\d+) +((\w+)\((.*)\) += (.*))").unwrap());
    /// A descriptor with its path, a name, or a name below a descriptor.
    static PATH: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"<([^>]*)>(?:, "([^"]+)")?|"([^"]+)""#).unwrap());
    let mut counts = HashMap::new();
    let call = |found: regex_lite::Captures| {
        let [thread, line, name, arguments, result] = found.extract().1.map(String::from);
        let path = |parts: regex_lite::Captures| {
            parts.iter().skip(1).flatten().fold(current_folder.to_owned(), |path, it| path.join(it.as_str()))
        };
        let paths = PATH.captures_iter(&arguments).map(path).collect();
        let nth = *counts.entry((thread.clone(), name.clone())).and_modify(|count| *count += 1).or_insert(1);
        Call { thread, name, nth, paths, succeeded: !result.starts_with(['-', '?']), line }
    };
    log.lines().filter_map(|line| CALL.captures(line)).map(call).collect()
}
