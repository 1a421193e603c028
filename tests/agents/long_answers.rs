//! A real agent passes our longest answers on to its model without cutting them.

use serde_json::json;

use crate::lead::{complete_a_draft, register};
use crate::machine::{Machine, offline};
use crate::model::{Answer, Model};

const LINES: usize = 1_500;

fn handle_in(body: &str) -> String {
    let after = body.rsplit_once(r#"handle\":\""#).map_or("", |(_, after)| after);
    after.chars().take_while(char::is_ascii_hexdigit).collect()
}

/// The draft takes a cut answer and two pages, and the model must have got every line of it.
fn reads_a_long_draft(agent: &str, [draft, more]: [&'static str; 2], filler: &str, command: &str) {
    let model = Model::serve(move |request| match request.tool_results() {
        0 => Answer::Call(draft, json!({})),
        page @ (1 | 2) => Answer::Call(more, json!({"handle": handle_in(&request.body), "page": page})),
        _ => Answer::Text("Over to you.".into()),
    });
    let machine = Machine::new("bubblewrap", model);
    complete_a_draft(&machine);
    let decision: String = (0..LINES).map(|number| format!("<{number:04}>{filler}")).collect();
    machine.okstra(&["discussion", "decide", "--text", &decision]);
    register(&machine, agent);
    let words = shlex::split(command).unwrap();
    let output = machine.command(machine.path("bin").join(agent)).args(&words).output().unwrap();
    assert!(output.status.success(), "{output:?}");

    let body = machine.model.requests_of(agent).pop().unwrap().body;
    let arrived = (0..LINES).filter(|number| body.contains(&format!("<{number:04}>{filler}"))).count();
    // A long text comes in pieces of 5,000 bytes, and each seam may part one line.
    assert!(arrived >= LINES - decision.len() / 5_000, "{agent} got {arrived} lines");
}

#[test]
fn codex_gets_all_of_a_long_korean_draft() {
    offline("long_answers::codex_gets_all_of_a_long_korean_draft", || {
        let command = "exec --skip-git-repo-check --sandbox danger-full-access --model gpt-5.5 Read";
        reads_a_long_draft("codex", ["mcp__okstra.draft", "mcp__okstra.more"], &"한".repeat(12), command);
    });
}

#[test]
fn gemini_cli_gets_all_of_a_long_english_draft() {
    offline("long_answers::gemini_cli_gets_all_of_a_long_english_draft", || {
        let command = "--skip-trust --approval-mode yolo --model scripted -p Read";
        reads_a_long_draft("gemini", ["mcp_okstra_draft", "mcp_okstra_more"], &"limit-".repeat(6), command);
    });
}
