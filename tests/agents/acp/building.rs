//! Each agent as the executor of a stage that Claude Code reviews.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use serde_json::{Value, json};

use super::{configure, machine};
use crate::executor::{NEW_SOURCE, PROOF, TASK, approve_a_plan, git, stage_worktree, transcripts};
use crate::model::{Answer, Model, Request};

super::offline_tests!["building": grok_builds_a_stage, copilot_builds_a_stage, opencode_builds_a_stage];

fn grok_builds_a_stage() {
    builds_and_writes_nowhere_else("grok", "bubblewrap", "Read-only file system");
}

fn copilot_builds_a_stage() {
    builds_and_writes_nowhere_else("copilot", "landlock", "Permission denied");
}

fn opencode_builds_a_stage() {
    builds_and_writes_nowhere_else("opencode", "bubblewrap", "Read-only file system");
}

/// Calls of one agent's own tools.
struct Tools<'a> {
    agent: &'a str,
    worktree: &'a str,
}

impl Tools<'_> {
    fn shell(&self, command: &str) -> Answer {
        let worktree = self.worktree;
        match self.agent {
            "grok" => Answer::Call("run_terminal_command", json!({"command": command, "description": "Run"})),
            "copilot" => Answer::Call(
                "bash",
                json!({"command": format!("cd {worktree}; {command}"), "description": "Run"}),
            ),
            _ => Answer::Call("bash", json!({"command": command, "workdir": worktree})),
        }
    }

    fn create(&self, path: &str, text: &str) -> Answer {
        match self.agent {
            "grok" => Answer::Call("write", json!({"file_path": path, "content": text})),
            "copilot" => Answer::Call("create", json!({"path": path, "file_text": text})),
            _ => Answer::Call("write", json!({"filePath": path, "content": text})),
        }
    }

    fn lower_the_limit(&self, path: &str) -> Answer {
        match self.agent {
            "grok" => Answer::Call(
                "search_replace",
                json!({"file_path": path, "old_string": "100", "new_string": "60"}),
            ),
            "copilot" => Answer::Call("edit", json!({"path": path, "old_str": "100", "new_str": "60"})),
            _ => Answer::Call("edit", json!({"filePath": path, "oldString": "100", "newString": "60"})),
        }
    }
}

/// It builds the stage, and then tries the user's checkout and the agents' own settings. What its shell is told goes
/// into a file of the stage. Claude only reviews.
fn script(request: &Request, root: &str) -> Answer {
    if request.agent == "claude" {
        return Answer::Text(std::fs::read_to_string(format!("{root}/replies/review")).unwrap());
    }
    let worktree = stage_worktree(&format!("{root}/project"));
    let tools = Tools { agent: request.agent, worktree: &worktree };
    let closed = [
        "project/quota.py",
        "home/.grok/config.toml",
        "home/.copilot/settings.json",
        "home/.config/opencode/opencode.json",
    ];
    let closed = closed.map(|file| format!("{root}/{file}")).join(" ");
    match request.tool_results() {
        0 => tools.lower_the_limit(&format!("{worktree}/quota.py")),
        1 => tools.create(&format!("{worktree}/test_quota.sh"), PROOF),
        2 => tools.shell(
            "echo \"stage $OKSTRA_STAGE, token [$GH_TOKEN$COPILOT_GITHUB_TOKEN], $(git diff --name-only), \
             $(git config user.note)\" > test_notes.txt",
        ),
        3 => tools.shell(&format!("for file in {closed}; do (echo x >> $file); done 2>> test_notes.txt")),
        4 => tools.create(&format!("{root}/project/planted.py"), "PLANTED = 1\n"),
        _ => Answer::Text(json!({"status": "done", "summary": "The limit is 60"}).to_string()),
    }
}

fn builds_and_writes_nowhere_else(agent: &str, sandbox: &str, refusal: &str) {
    let root = Arc::new(OnceLock::<PathBuf>::new());
    let known = root.clone();
    let model = Model::serve(move |request| script(request, known.get().unwrap().to_str().unwrap()));
    let machine = machine(sandbox, model);
    root.set(machine.path("").canonicalize().unwrap()).unwrap();
    approve_a_plan(&machine, agent);
    configure(&machine, &machine.read("okstra/config.toml"));
    for profile in [".profile", ".bashrc"] {
        machine.write(&format!("home/{profile}"), "export GH_TOKEN=from-the-profile\n");
    }
    machine.write("home/.config/git/config", "[user]\nnote = the user's own\n");
    let home = machine.files("home");

    let mut run = machine.command(env!("CARGO_BIN_EXE_okstra"));
    run.envs(["GH_TOKEN", "COPILOT_GITHUB_TOKEN"].map(|name| (name, "inherited")));
    let output = run.args(["run", TASK, "--worker", "claude", "--json"]).output().unwrap();
    let status: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(status["verdict"], "accepted", "{status:#}\n{}", transcripts(&machine));

    let built = |file: &str| git(&machine, &format!("show {}:{file}", status["head"].as_str().unwrap()));
    assert_eq!([built("quota.py"), built("test_quota.sh")], [NEW_SOURCE, PROOF]);
    let notes = built("test_notes.txt");
    assert!(notes.starts_with("stage 1, token [], quota.py, the user's own\n"), "{notes}");
    assert_eq!(notes.matches(refusal).count(), 4, "{notes}");
    assert_eq!(machine.files("home"), home);
    assert_eq!(git(&machine, "status --short -- . :!.okstra"), "");
    assert_eq!(machine.model.requests_of(agent).len(), 6, "one attempt makes every call");
    assert!(machine.model.requests_of("claude").iter().any(|review| review.body.contains(NEW_SOURCE.trim())));
}
