//! Codex. It must write its home, so it gets a private one, with the user's login and choice of model.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::Deserialize;
use serde_json::Value;
use toml::{Table, toml};

use super::lenient::{self, Lenient};
use super::{Agent, LineFormat, Protocol, Source, codex_sandbox, copy_present, home};
use crate::workers::launch::{Context, Launch};
use crate::workers::{Event, Usage};

pub const AGENT: Agent = Agent {
    name: "codex",
    program: "codex",
    fronts_any_provider: false,
    source: Source::Npm { package: "@openai/codex", tested_version: "0.177.3" },
    login_remedy: "Run `codex login`, or set a valid CODEX_API_KEY. A login in the system's keyring is out of \
                   reach: set cli_auth_credentials_store = \"file\" in Codex's config.toml first.",
    sees_login: |context| context.has_any(&["CODEX_API_KEY"]) || users_home(context).join(LOGIN).is_file(),
    variables: &["CODEX_API_KEY", "CODEX_HOME", "CODEX_CA_CERTIFICATE", "OPENAI_API_KEY", "OPENAI_*"],
    prepare,
    protocol: Protocol::Lines(LineFormat {
        events,
        stderr_event: codex_sandbox::stderr_event,
        cause_of_exit: |_| None,
        finding: |scratch| codex_sandbox::finding(&scratch.join(PRIVATE_HOME)),
    }),
};

const LOGIN: &str = "auth.json";
const PRIVATE_HOME: &str = "codex";

/// Only the settings that choose a model and reach it are copied. Hooks, rules and MCP servers are left out,
/// because they could run programs.
const KEPT_SETTINGS: [&str; 12] = [
    "model",
    "model_provider",
    "model_providers",
    "model_reasoning_effort",
    "model_verbosity",
    "model_context_window",
    "service_tier",
    "oss_provider",
    "openai_base_url",
    "chatgpt_base_url",
    "forced_login_method",
    "forced_chatgpt_workspace_id",
];

/// Codex replaces `$name` with the skill of that name, even after a backslash. An invisible word joiner after the
/// dollar sign prevents that.
const INERT_DOLLAR: &str = "$\u{2060}";

fn prepare(launch: &mut Launch, context: &Context) -> io::Result<()> {
    codex_sandbox::choose_at_start(launch, context);
    if context.is_executor() {
        // A login shell would read the user's profile, and with it the credentials that were removed.
        launch.args(["-c", "allow_login_shell=false", "--disable", "shell_snapshot"]);
    }
    launch.args(["--json", "--skip-git-repo-check", "--ephemeral", "--ignore-rules"]);
    launch.input = launch.input.replace('$', INERT_DOLLAR);
    if context.is_executor() && launch.input != context.job.instruction {
        launch.input += "\nAn invisible U+2060 was put after each dollar sign above. Never copy it into a file or a command.\n";
    }

    let (users, private) = (users_home(context), context.scratch.join(PRIVATE_HOME));
    fs::create_dir(&private)?;
    fs::write(private.join("config.toml"), settings(&users, &context.places.working_folder)?.to_string())?;
    copy_present(&users, &private, &[".env"])?;
    launch.lend_login(&users.join(LOGIN), &private)?;
    launch.set("CODEX_SQLITE_HOME", &private);
    launch.set("CODEX_HOME", private);
    Ok(())
}

fn users_home(context: &Context) -> PathBuf {
    home::users_folder(context, "CODEX_HOME", ".codex")
}

fn settings(users_home: &Path, project: &Path) -> io::Result<Table> {
    let mut settings = home::kept_of_toml(&users_home.join("config.toml"), &KEPT_SETTINGS)?;
    settings.extend(toml! {
        approval_policy = "never"
        web_search = "disabled"
        analytics = { enabled = false }
        shell_environment_policy = { ignore_default_excludes = false }
        features = { apps = false, hooks = false, plugins = false, unbounded_connection_retries = false }
    });
    // A trusted project may start its own MCP servers. Codex also looks for trust at the repository's root, so
    // every folder above the project is marked as untrusted too.
    let untrusted =
        |folder: &Path| (folder.display().to_string(), toml! { trust_level = "untrusted" }.into());
    settings.insert("projects".into(), project.ancestors().map(untrusted).collect::<Table>().into());
    Ok(settings)
}

/// One line of `codex exec --json`.
#[derive(Default, Deserialize)]
#[serde(tag = "type")]
enum Line {
    #[serde(rename = "item.started")]
    ItemStarted { item: Lenient<Item> },
    #[serde(rename = "item.completed")]
    ItemCompleted { item: Lenient<Item> },
    #[serde(rename = "error")]
    Error { message: Lenient<String> },
    #[serde(rename = "turn.failed")]
    TurnFailed { error: Lenient<TurnError> },
    #[serde(rename = "turn.completed")]
    TurnCompleted { usage: Lenient<Tokens> },
    #[default]
    #[serde(other)]
    Unknown,
}

#[derive(Default, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Item {
    AgentMessage {
        text: Lenient<String>,
    },
    CommandExecution {
        command: Lenient<String>,
        status: Lenient<Status>,
        exit_code: Lenient<Option<i64>>,
        aggregated_output: Lenient<String>,
    },
    FileChange {
        status: Lenient<Status>,
        /// A list of [`Change`]s.
        #[serde(default)]
        changes: Value,
    },
    Error {
        message: Lenient<String>,
    },
    #[default]
    #[serde(other)]
    Unknown,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Status {
    Completed,
    Declined,
    #[default]
    #[serde(other)]
    Other,
}

#[derive(Default, Deserialize)]
struct Change {
    path: Lenient<String>,
}

#[derive(Default, Deserialize)]
struct TurnError {
    message: Lenient<String>,
}

#[derive(Default, Deserialize)]
struct Tokens {
    input_tokens: Lenient<Option<u64>>,
    output_tokens: Lenient<Option<u64>>,
}

fn events(line: &Value) -> Vec<Event> {
    match lenient::read(line) {
        Line::ItemStarted { item: Lenient(Item::CommandExecution { command, .. }) } => {
            vec![Event::ToolCall { tool: "shell".into(), input: command.0 }]
        }
        Line::ItemCompleted { item } => completion_event(item.0).into_iter().collect(),
        Line::Error { message } if message.0.starts_with("Reconnecting") => vec![Event::Retry(message.0)],
        // A run that succeeds may report errors on its way, so only `turn.failed` counts as a failure.
        Line::Error { message } => vec![Event::Diagnostic(message.0)],
        Line::TurnFailed { error } => vec![Event::Result(Err(error.0.message.0))],
        Line::TurnCompleted { usage: Lenient(tokens) } => {
            let (input_tokens, output_tokens) = (tokens.input_tokens.0, tokens.output_tokens.0);
            vec![
                Event::Usage(Usage { input_tokens, output_tokens, ..Usage::default() }),
                Event::Result(Ok(())),
            ]
        }
        Line::ItemStarted { .. } | Line::Unknown => Vec::new(),
    }
}

fn completion_event(item: Item) -> Option<Event> {
    match item {
        Item::AgentMessage { text } => {
            Some(Event::Text(text.0.replace(INERT_DOLLAR, "$").replace(r"$\u2060", "$")))
        }
        Item::CommandExecution { status: Lenient(Status::Declined), command, .. } => {
            Some(Event::Denial(command.0))
        }
        Item::CommandExecution { exit_code, aggregated_output, .. } => {
            Some(Event::ToolResult { failed: exit_code.0 != Some(0), output: aggregated_output.0 })
        }
        Item::FileChange { status, changes } => {
            let first: Change = lenient::read_list(&changes).next().unwrap_or_default();
            Some(match status.0 {
                Status::Completed => Event::ToolCall { tool: "edit".into(), input: first.path.0 },
                Status::Declined | Status::Other => Event::Denial(format!("a change to {}", first.path.0)),
            })
        }
        Item::Unknown => None,
        Item::Error { message } => Some(Event::Diagnostic(message.0)),
    }
}
