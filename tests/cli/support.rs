//! A fresh project, home and `PATH` for each test, and the real binary run in them.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

pub const LIMIT_PY: &str = "LIMIT = 100\n\ndef allow(requests):\n    return requests <= LIMIT\n";
pub const KEY: &str = "shop:main:limits";
pub const RECORDS: &str = ".okstra/tasks/main/limits/discussion/records.jsonl";
pub const REVISION_1: &str = ".okstra/tasks/main/limits/discussion/revisions/revision-001.json";
/// All that a test can find on its `PATH`, so no agent of this machine is ever run.
const PROGRAMS: [&str; 9] = ["sh", "cat", "sleep", "git", "grep", "sed", "mkdir", "rm", "yes"];

pub struct Shop {
    /// Holds the project, the home and anything that must lie outside both.
    pub outside: TempDir,
    pub root: PathBuf,
    pub home: PathBuf,
}

pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            status: output.status.code().unwrap_or(-1),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "\nstdout: {}\nstderr: {}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|cause| panic!("{cause}: {}{}", self.stdout, self.stderr))
    }
}

#[track_caller]
pub fn assert_has(text: &str, expected: &[&str]) {
    for part in expected {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

/// One key of each object in a list.
pub fn column(list: &Value, key: &str) -> Value {
    list.as_array().unwrap().iter().map(|row| row[key].clone()).collect()
}

/// A finding that cites the first line of `src/limit.py`, truly where the quote is `LIMIT = 100`.
pub fn finding(summary: &str, quote: &str) -> Value {
    json!({"summary": summary, "evidence": [{"path": "src/limit.py", "line": 1, "quote": quote}]})
}

/// A shell command that prints this reply.
pub fn prints(reply: &Value) -> String {
    format!("printf '%s\\n' {}", shlex::try_quote(&reply.to_string()).unwrap())
}

impl Shop {
    /// A git repository named `shop`, with one source file.
    pub fn new() -> Self {
        let outside = TempDir::new().unwrap();
        let base = outside.path().canonicalize().unwrap();
        let shop = Self { root: base.join("shop"), home: base.join("home"), outside };
        fs::create_dir(base.join("bin")).unwrap();
        for program in PROGRAMS {
            std::os::unix::fs::symlink(which::which(program).unwrap(), base.join("bin").join(program))
                .unwrap();
        }
        fs::write(base.join(".gitconfig"), "[user]\nname = tester\nemail = tester@example.invalid\n")
            .unwrap();
        shop.write("src/limit.py", LIMIT_PY);
        shop.git("init -q -b main");
        shop.commit();
        shop
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        // A released okstra made its revisions read-only.
        let _ = fs::remove_file(&path);
        fs::write(path, content).unwrap();
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    /// Every file below a folder of the project.
    pub fn files(&self, folder: &str) -> BTreeMap<PathBuf, Vec<u8>> {
        let entries =
            ignore::WalkBuilder::new(self.root.join(folder)).standard_filters(false).build().flatten();
        entries
            .filter(|entry| entry.path().is_file())
            .map(|entry| (entry.path().into(), fs::read(entry.path()).unwrap()))
            .collect()
    }

    pub fn program(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(&self.root).env_clear().stdin(Stdio::null());
        command
            .env("PATH", self.outside.path().join("bin"))
            .env("HOME", self.outside.path())
            .env("OKSTRA_HOME", &self.home);
        command
    }

    #[track_caller]
    pub fn git(&self, line: &str) -> String {
        Ran::from(self.program("git").args(shlex::split(line).unwrap()).output().unwrap()).exits(0).stdout
    }

    pub fn commit(&self) {
        self.git("add -A");
        self.git("commit -q -m work");
    }

    /// `line` is split as a shell would split it.
    pub fn command(&self, line: &str) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_okstra"));
        command.args(shlex::split(line).unwrap()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, line: &str) -> Ran {
        self.command(line).output().unwrap().into()
    }

    pub fn run_with(&self, line: &str, stdin: impl AsRef<[u8]>) -> Ran {
        let mut child = self.command(line).stdin(Stdio::piped()).spawn().unwrap();
        // The command may rightly end before it has read all of it.
        let _ = child.stdin.take().unwrap().write_all(stdin.as_ref());
        child.wait_with_output().unwrap().into()
    }

    /// Starts them all, and then waits for each.
    pub fn run_together(&self, lines: impl IntoIterator<Item = String>) -> Vec<Ran> {
        let children: Vec<_> = lines.into_iter().map(|line| self.command(&line).spawn().unwrap()).collect();
        children.into_iter().map(|child| child.wait_with_output().unwrap().into()).collect()
    }

    /// The JSON of a command that succeeds.
    #[track_caller]
    pub fn ok(&self, line: &str) -> Value {
        self.run(&format!("{line} --json")).exits(0).json()
    }

    /// The error code of a command that is refused.
    #[track_caller]
    pub fn refused(&self, line: &str) -> String {
        self.run(&format!("{line} --json")).exits(1).json()["error"]["code"].as_str().unwrap().into()
    }

    pub fn configure(&self, toml: &str) {
        fs::create_dir_all(&self.home).unwrap();
        writeln!(
            fs::File::options().create(true).append(true).open(self.home.join("config.toml")).unwrap(),
            "{toml}"
        )
        .unwrap();
    }

    /// A command worker that runs one shell command for each duty. `$dir` is a folder that it may write, where it
    /// notes each call and keeps its last instruction of each duty.
    pub fn worker(&self, name: &str, duties: &[(&str, String)]) {
        let folder = self.worker_folder(name);
        let cases: String = duties.iter().map(|(duty, command)| format!("{duty}) {command} ;;\n")).collect();
        let script = format!(
            "dir='{}'\necho \"$OKSTRA_WORKER_DUTY\" >> \"$dir/calls\"\ncat > \"$dir/$OKSTRA_WORKER_DUTY\"\n\
             case $OKSTRA_WORKER_DUTY in\n{cases}verify) echo '{{\"verdicts\": []}}' ;;\nesac\n",
            folder.display()
        );
        let is_new = !folder.exists();
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join("worker.sh"), script).unwrap();
        if is_new {
            self.configure(&format!(
                "[workers.{name}]\ncommand = [\"sh\", {:?}]\nwritable = [{folder:?}]",
                folder.join("worker.sh")
            ));
        }
    }

    pub fn worker_folder(&self, name: &str) -> PathBuf {
        self.root.with_file_name("workers").join(name)
    }

    /// The duties that a worker was called for, in order.
    pub fn calls(&self, name: &str) -> Vec<String> {
        fs::read_to_string(self.worker_folder(name).join("calls"))
            .unwrap_or_default()
            .lines()
            .map(String::from)
            .collect()
    }

    pub fn instruction(&self, name: &str, duty: &str) -> String {
        fs::read_to_string(self.worker_folder(name).join(duty)).unwrap()
    }

    /// The discussion `limits` with these workers, and its subject confirmed.
    pub fn frame(&self, workers: &[&str]) -> Value {
        let workers: String = workers.iter().map(|worker| format!(" --worker {worker}")).collect();
        let prepared = self.ok(&format!(
            "prepare limits --task-type discussion --discussion-start 'Limit the requests'{workers}"
        ));
        self.ok("discussion confirm-subject limits --subject 'Rate limits' --question 'Which limit?'");
        prepared
    }

    /// A complete draft of `limits`: N-0001 for `api`, N-0002 for `docs`, and N-0003 for both.
    pub fn drafted() -> Self {
        let shop = Self::new();
        shop.worker(
            "a",
            &[(
                "research",
                prints(&json!({"findings": [finding("The limit is one constant", "LIMIT = 100")]})),
            )],
        );
        shop.frame(&["a"]);
        shop.ok("discussion research limits");
        shop.ok("discussion add-requirement limits --text 'Allow 100 requests a minute' --verify 'one more gets 429' --applies-to api");
        shop.ok("discussion add-requirement limits --text 'Document the 429 reply' --applies-to docs");
        shop.ok("discussion add-requirement limits --text 'Leave internal callers unlimited'");
        shop.ok("discussion add-scope limits --kind in-scope --text 'The public API'");
        shop.ok("discussion add-scope limits --kind excluded --text Billing");
        shop
    }

    /// The command that confirms the draft as it is now.
    pub fn confirmation(&self) -> String {
        let status = self.ok("discussion status limits");
        format!(
            "discussion confirm-completion limits --draft-version {} --direction 'A token bucket' --risk-confirmation Accepted",
            status["draftVersion"]
        )
    }

    pub fn publish(&self) -> Value {
        self.ok(&self.confirmation())
    }

    /// The first revision, with briefs for `api` and `docs`.
    pub fn linked() -> Self {
        let shop = Self::drafted();
        shop.publish();
        shop.ok("discussion follow-up-brief limits --follow-up api");
        shop.ok("discussion follow-up-brief limits --follow-up docs");
        shop
    }

    /// A second revision, in which N-0004 with 60 requests replaces N-0001.
    pub fn lower_the_limit(&self) -> Value {
        self.ok("discussion reopen limits --reason 'The database is too slow'");
        self.ok("discussion withdraw limits --item N-0001 --reason 'Load tests failed'");
        self.ok("discussion add-requirement limits --text 'Allow 60 requests a minute' --verify 'one more gets 429' --applies-to api");
        self.publish()
    }
}
