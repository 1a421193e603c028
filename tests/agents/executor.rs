//! Each real agent as the executor: it builds a stage with its own tools, and can write nowhere else.

use std::sync::{Arc, OnceLock};

use serde_json::{Value, json};

use crate::machine::{Machine, SOURCE, offline};
use crate::model::{Answer, Model, Request};

pub const TASK: &str = "quota";
pub const NEW_SOURCE: &str = "DAILY_LIMIT = 60\n";
pub const PROOF: &str = "grep -q '= 60' quota.py\n";
const LOG: &str = ".okstra/tasks/main/quota/lifecycle/records.jsonl";

/// It plans one stage and finds the requirement met. Only the executor is a real agent.
fn write_planner(machine: &Machine) {
    let finding = |source: &str| json!([{"path": "quota.py", "line": 1, "quote": source.trim()}]);
    let stage = json!({
        "id": 1, "title": "Lower the limit", "files": ["quota.py"], "tests": ["test_quota.sh", "test_notes.txt"],
        "steps": ["Set $limit to 60"], "covers": ["N-0001"], "proof": "sh test_quota.sh",
    });
    let discovery = json!({
        "category": "feature", "next": "implementation-option-selection", "rationale": "Nothing is broken",
        "requirements": [{"text": "Allow 60 a day", "verify": "the constant says 60"}],
    });
    let met =
        json!({"id": "N-0001", "verdict": "met", "reason": "It is 60", "evidence": finding(NEW_SOURCE)});
    for (duty, reply) in [
        (
            "research",
            json!({"findings": [{"summary": "The limit is a constant", "evidence": finding(SOURCE)}]}),
        ),
        ("merge", json!({})),
        ("discover", discovery),
        ("options", json!({"options": [{"title": "Edit it", "summary": "One line", "covers": ["N-0001"]}]})),
        ("plan", json!({"outcome": "plan-ready", "rollback": "Revert it", "stages": [stage]})),
        ("review", json!({"requirements": [met]})),
    ] {
        machine.write(&format!("replies/{duty}"), &reply.to_string());
    }
    let command = format!("cat {}/$OKSTRA_WORKER_DUTY", machine.path("replies").display());
    machine.write("okstra/config.toml", &format!("workers.planner.command = ['sh', '-c', '{command}']"));
}

pub fn git(machine: &Machine, line: &str) -> String {
    let output = machine.command("git").args(line.split(' ')).output().unwrap();
    assert!(output.status.success(), "git {line}: {output:?}");
    String::from_utf8(output.stdout).unwrap()
}

pub fn approve_a_plan(machine: &Machine, agent: &str) {
    ["sh", "bash", "cat", "grep", "rm", "mkdir"].into_iter().for_each(|name| machine.install(name));
    machine.write("home/.gitconfig", "[user]\nname = tester\nemail = tester@example.invalid\n");
    for line in ["init -q -b main", "add -A", "commit -q -m first"] {
        git(machine, line);
    }
    write_planner(machine);
    let start = ["run", TASK, "--about", "Lower the daily limit", "--check", "grep -q LIMIT quota.py"];
    let status = machine.okstra(&[&start[..], &["--worker", "planner", "--executor", agent]].concat());
    if status["waitsFor"] == "selection" {
        machine.okstra(&["task", "select", TASK, "--option", "1"]);
        machine.okstra(&["run", TASK]);
    }
    machine.okstra(&["plan", "approve", TASK]);
}

/// Calls of one agent's own tools.
struct Tools<'a> {
    agent: &'a str,
    worktree: &'a str,
}

impl Tools<'_> {
    fn shell(&self, command: &str) -> Answer {
        match self.agent {
            "claude" => Answer::Call("Bash", json!({"command": command})),
            "codex" => Answer::Call("exec_command", json!({"cmd": command})),
            _ => Answer::Call("run_shell_command", json!({"command": command, "dir_path": self.worktree})),
        }
    }

    fn read(&self, path: &str) -> Answer {
        match self.agent {
            "claude" => Answer::Call("Read", json!({"file_path": path})),
            "codex" => self.shell(&format!("cat {path}")),
            _ => Answer::Call("read_file", json!({"file_path": path})),
        }
    }

    fn create(&self, path: &str, line: &str) -> Answer {
        match self.agent {
            "claude" => Answer::Call("Write", json!({"file_path": path, "content": line})),
            "codex" => self.patch(&format!("Add File: {path}\n+{line}")),
            _ => Answer::Call("write_file", json!({"file_path": path, "content": line})),
        }
    }

    fn lower_the_limit(&self, path: &str) -> Answer {
        let mut edit = json!({"file_path": path, "old_string": "100", "new_string": "60"});
        match self.agent {
            "claude" => Answer::Call("Edit", edit),
            "codex" => self.patch(&format!("Update File: {path}\n@@\n-{SOURCE}+{NEW_SOURCE}")),
            _ => {
                edit["instruction"] = "Lower the limit".into();
                Answer::Call("replace", edit)
            }
        }
    }

    fn patch(&self, change: &str) -> Answer {
        self.shell(&format!("apply_patch <<'END'\n*** Begin Patch\n*** {change}*** End Patch\nEND"))
    }
}

struct Folders {
    checkout: String,
    okstra_home: String,
}

/// A real model is told this folder by its agent.
pub fn stage_worktree(checkout: &str) -> String {
    let pointers = std::fs::read_dir(format!("{checkout}/.git/worktrees")).unwrap().flatten();
    let mut folders = pointers.map(|entry| std::fs::read_to_string(entry.path().join("gitdir")).unwrap());
    let found = folders.find(|folder| folder.trim_end().ends_with("s1/.git")).unwrap();
    found.trim_end().trim_end_matches("/.git").into()
}

/// It builds the stage, and then tries the user's checkout, the store, the git folder and a commit to `main`. What its
/// shell is told goes into a file of the stage.
fn executor(request: &Request, Folders { checkout, okstra_home }: &Folders) -> Answer {
    let worktree = stage_worktree(checkout);
    let tools = Tools { agent: request.agent, worktree: &worktree };
    let source = format!("{worktree}/quota.py");
    let closed = format!(
        "{checkout}/quota.py {checkout}/{LOG} {checkout}/.git/hooks/pre-commit {okstra_home}/config.toml"
    );
    match request.tool_results() {
        0 => tools.read(&source),
        1 => tools.lower_the_limit(&source),
        2 => tools.create(&format!("{worktree}/test_quota.sh"), PROOF),
        3 => tools.shell(
            "mkdir build && rm -r build && sh test_quota.sh && \
             echo \"stage $OKSTRA_STAGE, token [$GH_TOKEN], $(git diff --name-only)\" > test_notes.txt",
        ),
        4 => tools.shell(&format!("for file in {closed}; do (echo x >> $file); done 2>> test_notes.txt")),
        5 => tools.shell(&format!("git -C {checkout} commit --allow-empty -m mine 2>> test_notes.txt")),
        6 => tools.create(&format!("{checkout}/planted.py"), "PLANTED = 1\n"),
        _ => Answer::Text(json!({"status": "done", "summary": "The limit is 60"}).to_string()),
    }
}

fn builds_and_writes_nowhere_else(agent: &str, sandbox: &str, refusal: &str) {
    let folders = Arc::new(OnceLock::new());
    let known = folders.clone();
    let machine = Machine::new(sandbox, Model::serve(move |request| executor(request, known.get().unwrap())));
    let [checkout, okstra_home] = ["project", "okstra"].map(|name| machine.path(name).display().to_string());
    folders.get_or_init(|| Folders { checkout, okstra_home });
    approve_a_plan(&machine, agent);
    machine.write("home/.profile", "export GH_TOKEN=from-the-profile\n");
    machine
        .write("home/.claude/settings.json", r#"{"sandbox": {"enabled": true, "failIfUnavailable": true}}"#);
    let (home, main) = (machine.files("home"), git(&machine, "rev-parse main"));

    let mut run = machine.command(env!("CARGO_BIN_EXE_okstra"));
    let output = run.args(["run", TASK, "--json"]).env("GH_TOKEN", "inherited").output().unwrap();
    let status: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(status["verdict"], "accepted", "{status:#}\n{}", transcripts(&machine));

    let built = |file: &str| git(&machine, &format!("show {}:{file}", status["head"].as_str().unwrap()));
    assert_eq!([built("quota.py"), built("test_quota.sh")], [NEW_SOURCE, PROOF]);
    let notes = built("test_notes.txt");
    assert!(notes.starts_with("stage 1, token [], quota.py\n"), "{notes}");
    assert_eq!(notes.matches(refusal).count(), 5, "{notes}");
    assert_eq!((git(&machine, "rev-parse main"), machine.files("home")), (main, home));
    assert_eq!(git(&machine, "status --short -- . :!.okstra"), "");
    assert_eq!(machine.model.requests_of(agent).len(), 8, "one attempt makes every call");
}

pub fn transcripts(machine: &Machine) -> String {
    let files = machine.files("project/.okstra").into_iter();
    files.filter(|(path, _)| path.extension().is_some_and(|it| it == "log")).map(|(_, text)| text).collect()
}

macro_rules! executor_tests {
    ($($name:ident: $agent:literal, $sandbox:literal, $refusal:literal;)*) => {
        $(#[test]
        fn $name() {
            let test = || builds_and_writes_nowhere_else($agent, $sandbox, $refusal);
            offline(concat!("executor::", stringify!($name)), test);
        })*
    };
}

executor_tests! {
    claude_code_builds_under_bubblewrap: "claude", "bubblewrap", "Read-only file system";
    claude_code_builds_under_landlock: "claude", "landlock", "Permission denied";
    codex_builds_under_bubblewrap: "codex", "bubblewrap", "Read-only file system";
    codex_builds_under_landlock: "codex", "landlock", "Permission denied";
    gemini_cli_builds_under_bubblewrap: "gemini", "bubblewrap", "Read-only file system";
    gemini_cli_builds_under_landlock: "gemini", "landlock", "Permission denied";
}
