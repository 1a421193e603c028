//! Each real agent as the lead: set up as `okstra install` says, it loads the skill and calls our tools.

use serde_json::{Value, json};

use crate::machine::{Machine, offline};
use crate::model::{Answer, Model};

/// Runs a line with the pinned agent that it begins with.
fn run(machine: &Machine, line: &str) {
    let words = shlex::split(line).unwrap();
    let output = machine.command(machine.path("bin").join(&words[0])).args(&words[1..]).output().unwrap();
    assert!(output.status.success(), "{line}: {output:?}");
}

/// The model loads the skill, reads the status of a complete draft, records a decision and tries to publish, with
/// no user there to confirm.
fn leads(agent: &str, load_skill: Answer, tools: [&'static str; 3], command: &str) {
    let Answer::Call(loader, skill) = load_skill else { panic!("a skill is loaded by a call") };
    let model = Model::serve(move |request| match request.tool_results() {
        0 => Answer::Call(loader, skill.clone()),
        1 => Answer::Call(tools[0], json!({})),
        2 => Answer::Call(tools[1], json!({"kind": "decision", "text": "No new service"})),
        3 => Answer::Call(tools[2], json!({"direction": "Keep the constant"})),
        _ => Answer::Text("Over to you.".into()),
    });
    let machine = Machine::new("bubblewrap", model);
    complete_a_draft(&machine);
    register(&machine, agent);
    run(&machine, command);

    let requests = machine.model.requests_of(agent);
    let (first, last) = (&requests[0].body, &requests[requests.len() - 1].body);
    assert!(first.contains("okstra-discussion"), "{agent} did not find the skill");
    for expected in ["Ask one question at a time**", ":main:quota", "D-0001", r#"published\":false"#] {
        assert!(last.contains(expected), "{agent} did not get {expected:?}");
    }
    let draft = machine.okstra(&["discussion", "draft"]);
    assert_eq!((&draft["decisions"][0]["text"], &draft["revisions"]), (&json!("No new service"), &json!([])));
}

pub fn register(machine: &Machine, agent: &str) {
    let registration = machine.okstra(&["install"])["mcp"][agent].take();
    match &registration {
        Value::String(line) => run(machine, line),
        _ => machine.configure_codex(&format!(
            "env_key = 'CODEX_API_KEY'\n{}",
            registration["text"].as_str().unwrap()
        )),
    }
}

pub fn complete_a_draft(machine: &Machine) {
    let draft = machine.research("Should the daily limit change?", &["scout"]);
    for question in draft["questions"].as_array().unwrap() {
        machine.okstra(&["discussion", "answer", "--question", question["id"].as_str().unwrap(), "--defer"]);
    }
    machine.okstra(&["discussion", "add-requirement", "--text", "Allow 100 a day"]);
    for kind in ["in-scope", "excluded"] {
        machine.okstra(&["discussion", "add-scope", "--kind", kind, "--text", kind]);
    }
}

/// DS-7
#[test]
fn claude_code_leads_and_cannot_publish_alone() {
    offline("lead::claude_code_leads_and_cannot_publish_alone", || {
        leads(
            "claude",
            Answer::Call("Skill", json!({"skill": "okstra-discussion"})),
            ["mcp__okstra__status", "mcp__okstra__record", "mcp__okstra__publish"],
            "claude -p 'Let us discuss the limit' --allowedTools Skill,mcp__okstra",
        );
    });
}

/// DS-7
#[test]
fn codex_leads_and_cannot_publish_alone() {
    offline("lead::codex_leads_and_cannot_publish_alone", || {
        let read =
            "while IFS= read -r line; do echo \"$line\"; done < ~/.agents/skills/okstra-discussion/SKILL.md";
        leads(
            "codex",
            Answer::Call("exec_command", json!({"cmd": read})),
            ["mcp__okstra.status", "mcp__okstra.record", "mcp__okstra.publish"],
            "codex exec --skip-git-repo-check --sandbox danger-full-access --model scripted 'Let us discuss the limit'",
        );
    });
}

/// DS-7
#[test]
fn gemini_cli_leads_and_cannot_publish_alone() {
    offline("lead::gemini_cli_leads_and_cannot_publish_alone", || {
        leads(
            "gemini",
            Answer::Call("activate_skill", json!({"name": "okstra-discussion"})),
            ["mcp_okstra_status", "mcp_okstra_record", "mcp_okstra_publish"],
            "gemini --skip-trust --approval-mode yolo --model scripted -p 'Let us discuss the limit'",
        );
    });
}
