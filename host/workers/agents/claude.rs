//! Claude Code, with its three reading tools. It runs on the user's own settings, which it cannot write.

use std::io;
use std::path::PathBuf;

use serde_json::Value;

use super::{Agent, gist, main_model, string};
use crate::workers::launch::{Context, Launch};
use crate::workers::{Event, Protection, Usage};

pub const AGENT: Agent = Agent {
    name: "claude",
    package: "@anthropic-ai/claude-code",
    tested_version: "2.1.358",
    login_remedy: "Run `claude` and log in with /login, or set a valid ANTHROPIC_API_KEY.",
    sees_login: |context| {
        context.has_any(&["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"])
            || login_folder(context).join(LOGIN).is_file()
    },
    prepare,
    events,
    stderr_event: Event::Diagnostic,
    cause_of_exit: |_| None,
};

const LOGIN: &str = ".credentials.json";
const LOGIN_FOLDER_VARIABLE: &str = "CLAUDE_SECURESTORAGE_CONFIG_DIR";

fn prepare(launch: &mut Launch, context: &Context) -> io::Result<()> {
    launch.args(["-p", "--output-format", "stream-json", "--verbose", "--no-session-persistence"]);
    launch.args(["--tools", "Read,Grep,Glob", "--permission-mode", "dontAsk"]);
    // `--safe-mode` alone would still run the project's `apiKeyHelper`.
    launch.args([
        "--setting-sources",
        "user",
        "--safe-mode",
        "--strict-mcp-config",
        "--disable-slash-commands",
    ]);
    // Else `@path` in quoted text inlines that file, even from outside the project.
    launch.set("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1");
    // About 15 s in all. Its own ten take three minutes.
    launch.set("CLAUDE_CODE_MAX_RETRIES", context.variable("CLAUDE_CODE_MAX_RETRIES").unwrap_or("5".into()));
    launch.set("CLAUDE_CODE_TMPDIR", context.temporary_folder());

    // A refresh takes locks beside the login, in the folder that also holds the user's hooks.
    let folder = login_folder(context);
    match context.protection {
        Protection::Audit => {}
        Protection::Seatbelt => {
            let beside = [LOGIN, ".oauth_refresh.lock", ".oauth_refresh.lock.owner", ".storage-write.lock"];
            launch.writable.extend(beside.map(|name| folder.join(name)));
            launch.writable.push(folder.with_added_extension("lock"));
            launch.writable.push(context.user_home().join("Library/Keychains"));
        }
        _ if folder.join(LOGIN).is_file() => {
            let lent = launch.share_login(&folder.join(LOGIN), context)?;
            launch.set(LOGIN_FOLDER_VARIABLE, lent);
        }
        _ => {}
    }
    Ok(())
}

fn login_folder(context: &Context) -> PathBuf {
    let named = context.variable(LOGIN_FOLDER_VARIABLE).or_else(|| context.variable("CLAUDE_CONFIG_DIR"));
    named.map_or_else(|| context.user_home().join(".claude"), PathBuf::from)
}

fn events(line: &Value) -> Vec<Event> {
    match (line["type"].as_str(), line["subtype"].as_str()) {
        // An error is also told as a message, which the model never wrote.
        (Some("assistant"), _) if line["message"]["model"] == "<synthetic>" => Vec::new(),
        (Some(role @ ("assistant" | "user")), _) => {
            let blocks = line["message"]["content"].as_array().into_iter().flatten();
            blocks.filter_map(|block| block_event(role, block)).collect()
        }
        (Some("system"), Some("permission_denied")) => vec![Event::Denial(string(&line["tool_name"]))],
        (Some("system"), Some("api_retry")) => {
            vec![Event::Retry(with_status(&line["error"], &line["error_status"]))]
        }
        (Some("result"), _) => vec![Event::Usage(usage(line)), Event::Result(outcome(line))],
        _ => Vec::new(),
    }
}

fn block_event(role: &str, block: &Value) -> Option<Event> {
    let output = || block["content"].as_str().map_or_else(|| block["content"].to_string(), str::to_owned);
    Some(match block["type"].as_str()? {
        "text" if role == "assistant" => Event::Text(string(&block["text"])),
        "tool_use" => Event::ToolCall { tool: string(&block["name"]), input: gist(&block["input"]) },
        "tool_result" if output().starts_with("<tool_use_error>Error: No such tool") => {
            Event::Denial(output().replace("<tool_use_error>Error: ", "").replace("</tool_use_error>", ""))
        }
        "tool_result" => Event::ToolResult { failed: block["is_error"] == true, output: output() },
        _ => return None,
    })
}

/// `subtype` says `success` even after an API error.
fn outcome(result: &Value) -> Result<(), String> {
    if result["is_error"] != true {
        return Ok(());
    }
    let said = [&result["result"], &result["errors"][0]].into_iter().find(|text| text.is_string());
    Err(with_status(said.unwrap_or(&result["subtype"]), &result["api_error_status"]))
}

fn with_status(message: &Value, status: &Value) -> String {
    status.as_u64().map_or_else(|| string(message), |status| format!("{} (status {status})", string(message)))
}

fn usage(result: &Value) -> Usage {
    let tokens = |kind: &str| result["usage"][kind].as_u64();
    let cached = ["cache_read_input_tokens", "cache_creation_input_tokens"].into_iter().filter_map(tokens);
    Usage {
        input_tokens: tokens("input_tokens").map(|fresh| cached.fold(fresh, u64::saturating_add)),
        output_tokens: tokens("output_tokens"),
        cost_usd: result["total_cost_usd"].as_f64(),
        model: main_model(&result["modelUsage"], "outputTokens"),
    }
}
