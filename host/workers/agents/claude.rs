//! Claude Code, with its three reading tools, and as the executor also those that edit and its shell. It runs on the
//! user's own settings, which it cannot write.

use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::{fs, io};

use serde::Deserialize;
use serde_json::Value;

use super::lenient::{self, Lenient};
use super::{Agent, LineFormat, Protocol, Source, gist, main_model};
use crate::workers::launch::{Context, Launch};
use crate::workers::{Event, Protection, Usage};

pub const AGENT: Agent = Agent {
    name: "claude",
    program: "claude",
    fronts_any_provider: false,
    source: Source::Npm { package: "@anthropic-ai/claude-code", tested_version: "2.1.358" },
    login_remedy: "Run `claude` and log in with /login, or set a valid ANTHROPIC_API_KEY. Claude Code as the lead \
                   does not pass CLAUDE_CODE_OAUTH_TOKEN on.",
    sees_login: |context| {
        context.has_any(&["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"])
            || login_folder(context).join(LOGIN).is_file()
    },
    variables: &[
        "ANTHROPIC_API_KEY",
        "ANTHROPIC_AUTH_TOKEN",
        "ANTHROPIC_BASE_URL",
        "ANTHROPIC_*",
        "CLAUDE_CODE_OAUTH_TOKEN",
        "CLAUDE_CODE_MAX_RETRIES",
        "CLAUDE_CODE_USE_*",
        "CLAUDE_CODE_SKIP_*",
        "CLAUDE_CODE_CLIENT_*",
        "CLAUDE_CONFIG_DIR",
        LOGIN_FOLDER_VARIABLE,
        "CLOUD_ML_REGION",
        "VERTEX_REGION_*",
    ],
    prepare,
    protocol: Protocol::Lines(LineFormat {
        events,
        stderr_event: Event::Diagnostic,
        cause_of_exit: |_| None,
        finding: |_| None,
    }),
};

const LOGIN: &str = ".credentials.json";
const LOGIN_FOLDER_VARIABLE: &str = "CLAUDE_SECURESTORAGE_CONFIG_DIR";
const READING_TOOLS: &str = "Read,Grep,Glob";
const BUILDING_TOOLS: &str = "Read,Grep,Glob,Edit,Write,NotebookEdit,Bash";

fn prepare(launch: &mut Launch, context: &Context) -> io::Result<()> {
    launch.args(["-p", "--output-format", "stream-json", "--verbose", "--no-session-persistence"]);
    launch.args(["--permission-mode", "dontAsk"]);
    if context.is_executor() {
        allow_building(launch, context)?;
    } else {
        launch.args(["--tools", READING_TOOLS]);
    }
    // `--safe-mode` alone would still run the project's `apiKeyHelper`.
    launch.args([
        "--setting-sources",
        "user",
        "--safe-mode",
        "--strict-mcp-config",
        "--disable-slash-commands",
    ]);
    // Without this, an `@path` in quoted text would inline that file, even from outside the project.
    launch.set("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1");
    // Five retries take about 15 s in all, where Claude Code's default of ten takes three minutes.
    launch.set_default("CLAUDE_CODE_MAX_RETRIES", "5", context);
    launch.set("CLAUDE_CODE_TMPDIR", context.temporary_folder());

    // To refresh its login, Claude Code creates lock files beside it. That folder also holds the user's hooks and
    // must stay read-only, so the agent gets either those few files or a copy of the login elsewhere.
    let folder = login_folder(context);
    match context.protection {
        Protection::Audit | Protection::Unconfined => {}
        Protection::Seatbelt => {
            let beside = [LOGIN, ".oauth_refresh.lock", ".oauth_refresh.lock.owner", ".storage-write.lock"];
            launch.writable.extend(beside.map(|name| folder.join(name)));
            launch.writable.push(folder.with_added_extension("lock"));
            launch.writable.push(context.user_home().join("Library/Keychains"));
        }
        Protection::Bubblewrap | Protection::Landlock => {
            if folder.join(LOGIN).is_file() {
                let lent = launch.share_login(&folder.join(LOGIN), context)?;
                launch.set(LOGIN_FOLDER_VARIABLE, lent);
            }
        }
    }
    Ok(())
}

/// The tools are allowed by name, because `bypassPermissions` is refused to root and by many organisations' settings.
fn allow_building(launch: &mut Launch, context: &Context) -> io::Result<()> {
    launch.args(["--tools", BUILDING_TOOLS, "--allowedTools", BUILDING_TOOLS]);
    if context.protection.is_sandbox() {
        // The user may have turned on Claude Code's own sandbox, which cannot start inside every one of ours.
        launch.args(["--settings", r#"{"sandbox": {"enabled": false}}"#]);
    }
    for variable in ["BASH_DEFAULT_TIMEOUT_MS", "BASH_MAX_TIMEOUT_MS"] {
        launch.set_default(variable, context.command_timeout.as_millis().to_string(), context);
    }
    // The attempt ends with the model's turn, so it must not end that to wait for a command.
    launch.set("CLAUDE_CODE_DISABLE_BACKGROUND_TASKS", "1");
    if context.places.installed("bash").is_some() {
        // Claude Code tells the kind of a shell by its name.
        let shell = context.scratch.join("bash");
        fs::write(&shell, include_str!("plain-bash.sh"))?;
        fs::set_permissions(&shell, fs::Permissions::from_mode(0o700))?;
        launch.set("CLAUDE_CODE_SHELL", shell);
    }
    Ok(())
}

fn login_folder(context: &Context) -> PathBuf {
    let named = context.variable(LOGIN_FOLDER_VARIABLE).or_else(|| context.variable("CLAUDE_CONFIG_DIR"));
    named.map_or_else(|| context.user_home().join(".claude"), PathBuf::from)
}

/// One line of `--output-format stream-json`.
#[derive(Default, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Line {
    Assistant {
        message: Lenient<Message>,
    },
    User {
        message: Lenient<Message>,
    },
    System(Lenient<SystemLine>),
    Result(ResultLine),
    #[default]
    #[serde(other)]
    Unknown,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Message {
    model: Lenient<String>,
    /// A list of [`Block`]s.
    content: Value,
}

#[derive(Default, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Block {
    Text {
        text: Lenient<String>,
    },
    ToolUse {
        name: Lenient<String>,
        #[serde(default)]
        input: Value,
    },
    ToolResult {
        is_error: Lenient<bool>,
        #[serde(default)]
        content: Value,
    },
    #[default]
    #[serde(other)]
    Unknown,
}

#[derive(Default, Deserialize)]
#[serde(tag = "subtype", rename_all = "snake_case")]
enum SystemLine {
    PermissionDenied {
        tool_name: Lenient<String>,
    },
    ApiRetry {
        error: Lenient<String>,
        error_status: Lenient<Option<u64>>,
    },
    #[default]
    #[serde(other)]
    Unknown,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ResultLine {
    is_error: Lenient<bool>,
    subtype: Lenient<String>,
    result: Lenient<Option<String>>,
    /// A list of messages.
    errors: Value,
    api_error_status: Lenient<Option<u64>>,
    usage: Lenient<Tokens>,
    total_cost_usd: Lenient<Option<f64>>,
    /// A [`ModelUsage`] under each model's name.
    #[serde(rename = "modelUsage")]
    model_usage: Value,
}

#[derive(Default, Deserialize)]
struct Tokens {
    input_tokens: Lenient<Option<u64>>,
    cache_read_input_tokens: Lenient<u64>,
    cache_creation_input_tokens: Lenient<u64>,
    output_tokens: Lenient<Option<u64>>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct ModelUsage {
    output_tokens: Lenient<Option<u64>>,
}

fn events(line: &Value) -> Vec<Event> {
    match lenient::read(line) {
        // Claude Code also reports an error as a message of the assistant, which the model never wrote.
        Line::Assistant { message } if message.0.model.0 == "<synthetic>" => Vec::new(),
        Line::Assistant { message } => {
            lenient::read_list(&message.0.content).filter_map(Block::event).collect()
        }
        Line::User { message } => lenient::read_list(&message.0.content)
            .filter(|block| !matches!(block, Block::Text { .. }))
            .filter_map(Block::event)
            .collect(),
        Line::System(Lenient(SystemLine::PermissionDenied { tool_name })) => vec![Event::Denial(tool_name.0)],
        Line::System(Lenient(SystemLine::ApiRetry { error, error_status })) => {
            vec![Event::Retry(with_status(error.0, error_status.0))]
        }
        Line::Result(result) => vec![Event::Usage(result.usage()), Event::Result(result.outcome())],
        Line::System(Lenient(SystemLine::Unknown)) | Line::Unknown => Vec::new(),
    }
}

impl Block {
    fn event(self) -> Option<Event> {
        match self {
            Self::Text { text } => Some(Event::Text(text.0)),
            Self::ToolUse { name, input } => Some(Event::ToolCall { tool: name.0, input: gist(&input) }),
            Self::ToolResult { is_error, content } => {
                let output = content.as_str().map_or_else(|| content.to_string(), str::to_owned);
                if output.starts_with("<tool_use_error>Error: No such tool") {
                    let why = output.replace("<tool_use_error>Error: ", "").replace("</tool_use_error>", "");
                    return Some(Event::Denial(why));
                }
                Some(Event::ToolResult { failed: is_error.0, output })
            }
            Self::Unknown => None,
        }
    }
}

impl ResultLine {
    /// Only `is_error` decides, because `subtype` says `success` even after an API error.
    fn outcome(self) -> Result<(), String> {
        if !self.is_error.0 {
            return Ok(());
        }
        let first_error: Option<String> = lenient::read_list(&self.errors).next().flatten();
        Err(with_status(self.result.0.or(first_error).unwrap_or(self.subtype.0), self.api_error_status.0))
    }

    fn usage(&self) -> Usage {
        let tokens = &self.usage.0;
        let cached = tokens.cache_read_input_tokens.0.saturating_add(tokens.cache_creation_input_tokens.0);
        Usage {
            input_tokens: tokens.input_tokens.0.map(|fresh| fresh.saturating_add(cached)),
            output_tokens: tokens.output_tokens.0,
            cost_usd: self.total_cost_usd.0,
            model: main_model(&self.model_usage, |usage: ModelUsage| usage.output_tokens.0),
        }
    }
}

fn with_status(message: String, status: Option<u64>) -> String {
    match status {
        Some(status) => format!("{message} (status {status})"),
        None => message,
    }
}
