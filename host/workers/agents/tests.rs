//! Streams recorded from the tested versions against the scripted model server.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

use super::*;
use crate::workers::Usage;
use crate::workers::process::Stream;

fn recording(name: &str) -> String {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("host/workers/agents/recorded");
    std::fs::read_to_string(folder.join(name).with_extension("jsonl")).unwrap()
}

/// Feeds the stream in pieces that end in the middle of lines.
fn replay(agent: &str, stdout: &str, stderr: &str, exit: i32) -> (Result<String, Failure>, Vec<Event>) {
    let agent = named(agent).unwrap();
    let Protocol::Lines(format) = &agent.protocol else { panic!("{} prints no lines", agent.name) };
    let mut transcript = Transcript::new(format, agent.advice(), Path::new("/dev/null"));
    let mut events = Vec::new();
    let mut emit = |event: &Event| events.push(event.clone());
    let reply = (stdout.as_bytes().chunks(100))
        .try_for_each(|piece| transcript.read(Stream::Stdout, piece, &mut emit))
        .and_then(|()| transcript.read(Stream::Stderr, stderr.as_bytes(), &mut emit))
        .and_then(|()| transcript.finish(ExitStatus::from_raw(exit << 8), &mut emit));
    (reply, events)
}

#[test]
fn a_run_with_tools_gives_its_progress_its_reply_and_its_usage() {
    let usage = |input, output, cost_usd, model: Option<&str>| Usage {
        input_tokens: Some(input),
        output_tokens: Some(output),
        cost_usd,
        model: model.map(Into::into),
    };
    let claude =
        ["Read /project/quota.py", "Write /project/x", "denied: No such tool", "Read /", "denied: Read"];
    let gemini = ["read_file /project/quota.py", "write_file /project/x", "denied: Tool \"write_file\""];
    for (agent, progress, usage) in [
        ("claude", &claude[..], usage(480, 28, Some(0.002176), Some("claude-opus-5-6"))),
        ("codex", &["shell /bin/bash -lc 'cat quota.py'"], usage(360, 21, None, None)),
        ("gemini", &gemini, usage(360, 21, None, Some("gemini-2.5-pro"))),
    ] {
        let (reply, events) = replay(agent, &recording(&format!("{agent}-tools")), "", 0);
        assert_eq!(reply.unwrap(), "The limit is 100.");
        let shown: Vec<_> = events.iter().filter_map(Event::progress).collect();
        assert!(
            progress.iter().enumerate().all(|(index, start)| shown[index].starts_with(start)),
            "{shown:#?}"
        );
        assert!(events.iter().any(|event| matches!(event, Event::ToolResult { failed: false, .. })));
        assert!(events.contains(&Event::Usage(usage)), "{events:#?}");
    }
}

#[test]
fn each_recorded_failure_has_its_cause() {
    for (name, exit, cause) in [
        ("claude-401", 1, Cause::NotLoggedIn),
        ("claude-no-login", 1, Cause::NotLoggedIn),
        ("claude-429", 1, Cause::RateLimit),
        ("claude-500", 1, Cause::ServerError),
        ("claude-down", 1, Cause::Unreachable),
        ("claude-empty", 0, Cause::EmptyReply),
        ("codex-400", 1, Cause::Rejected),
        ("codex-401", 1, Cause::NotLoggedIn),
        ("codex-429", 1, Cause::RateLimit),
        ("codex-500", 1, Cause::ServerError),
        ("codex-down", 1, Cause::Unreachable),
        ("codex-empty", 0, Cause::EmptyReply),
        ("gemini-400", 144, Cause::Rejected),
        ("gemini-401", 145, Cause::NotLoggedIn),
        ("gemini-429", 173, Cause::RateLimit),
        ("gemini-500", 244, Cause::ServerError),
        ("gemini-down", 1, Cause::Unreachable),
        ("gemini-empty", 0, Cause::EmptyReply),
    ] {
        let (reply, _) = replay(name.split('-').next().unwrap(), &recording(name), "", exit);
        // The attempt refuses a blank reply, whatever kind of worker gave it.
        let found =
            reply.map(|text| assert_eq!(text, "")).err().map_or(Cause::EmptyReply, |failure| failure.cause);
        assert_eq!(found, cause, "{name}");
    }
}

#[test]
fn a_refused_key_ends_the_attempt_before_the_agent_gives_up() {
    let (reply, events) = replay("codex", &recording("codex-401"), "", 1);
    assert!(reply.unwrap_err().remedy.starts_with("Run `codex login`"));
    assert!(matches!(events[..], [Event::Retry(_), Event::Retry(_), Event::Retry(_)]), "{events:#?}");
}

#[test]
fn a_stream_that_breaks_off_is_no_reply() {
    let whole = recording("gemini-tools");
    let (without_result, _) = whole.trim_end().rsplit_once('\n').unwrap();
    assert_eq!(replay("gemini", without_result, "", 0).0.unwrap_err().cause, Cause::EmptyReply);
}

#[test]
fn a_reply_after_commands_that_the_agents_own_sandbox_never_started_is_a_failure() {
    let command = |exit: i32, output: &str| {
        let item =
            serde_json::json!({"type": "command_execution", "exit_code": exit, "aggregated_output": output});
        format!("{}\n", serde_json::json!({"type": "item.completed", "item": item}))
    };
    let end = r#"{"type": "item.completed", "item": {"type": "agent_message", "text": "Yes"}}
        {"type": "turn.completed", "usage": {}}"#;
    let refused = command(71, "sandbox-exec: sandbox_apply: Operation not permitted");
    let reply = |commands: &str| replay("codex", &format!("{commands}{end}"), "", 0).0.map_err(|it| it.cause);

    assert_eq!(reply(&refused), Err(Cause::Misconfigured));
    assert_eq!(reply(&(refused + &command(0, "LIMIT = 100"))), Ok("Yes".into()));
    assert_eq!(reply(&command(1, "cat: absent.py: No such file or directory")), Ok("Yes".into()));
}

#[test]
fn odd_lines_and_fields_do_not_cost_the_reply() {
    let claude = r#"
        {"type": "assistant", "message": {"model": 4, "content": [7, {"type": "new"}, {"type": "text", "text": "Yes"}]}}
        {"type": "result", "is_error": null, "errors": {}, "usage": {"input_tokens": "many", "output_tokens": 2}}"#;
    let codex = r#"
        {"type": "item.completed", "item": {"type": "agent_message", "text": "Yes", "new": []}}
        {"type": "turn.completed", "usage": {"input_tokens": -1, "output_tokens": 2}}"#;
    let gemini = r#"
        {"type": "message", "role": "assistant", "content": "Yes"}
        {"type": "result", "status": "success", "error": "none", "stats": {"output_tokens": 2, "models": []}}"#;
    let odd_lines = r#"{}
        7
        ["result"]
        {"type": 3}
        {"type": "new"}
        {"type": "system", "subtype": 0}"#;
    for (agent, lines) in [("claude", claude), ("codex", codex), ("gemini", gemini)] {
        let (reply, events) = replay(agent, &format!("{odd_lines}{lines}"), "", 0);
        assert_eq!(reply.unwrap(), "Yes");
        let usage = Usage { output_tokens: Some(2), ..Usage::default() };
        assert_eq!(events[1..], [Event::Usage(usage), Event::Result(Ok(()))], "{agent}");
    }
}

#[test]
fn an_agent_that_never_starts_its_stream_is_quoted() {
    let old = replay("claude", "", "error: unknown option '--safe-mode'\n", 1).0.unwrap_err();
    assert!(
        old.reason.ends_with("unknown option '--safe-mode'") && old.remedy.ends_with("@2.1.358"),
        "{old:?}"
    );
    let no_key = "When using Gemini API, you must specify the GEMINI_API_KEY environment variable.\n";
    assert_eq!(replay("gemini", "", no_key, 41).0.unwrap_err().cause, Cause::NotLoggedIn);
}

#[test]
fn the_tested_versions_are_the_ones_that_the_tests_install() {
    let manifests = [
        include_str!("../../../tests/agents/package.json"),
        include_str!("../../../tests/agents/acp/package.json"),
    ];
    let manifests = manifests.map(|text| serde_json::from_str::<Value>(text).unwrap());
    // Kimi needs a newer Node.js than the tests do.
    for agent in ALL.into_iter().filter(|agent| agent.name != "kimi") {
        if let Source::Npm { package, tested_version } = agent.source {
            assert_eq!(manifests[usize::from(agent.speaks_acp())]["dependencies"][package], tested_version);
        }
    }
}
