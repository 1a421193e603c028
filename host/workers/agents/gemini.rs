//! Gemini CLI, with its four reading tools, and as the executor also those that edit and its shell. It must write its
//! home, so it gets a private one. It starts in an empty folder, because a project's `.gemini/.env` can redirect its
//! requests even when untrusted.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::Deserialize;
use serde_json::{Value, json};

use super::lenient::{self, Lenient};
use super::{Agent, Finding, LineFormat, Protocol, Source, copy_present, gist, left_in, main_model};
use crate::workers::cutting::one_line;
use crate::workers::launch::{Context, Launch};
use crate::workers::{Cause, Event, Failure, Protection, Usage};

pub const AGENT: Agent = Agent {
    name: "gemini",
    program: "gemini",
    fronts_any_provider: false,
    source: Source::Npm { package: "@google/gemini-cli", tested_version: "0.72.0" },
    login_remedy: "Run `gemini` and log in with /auth, or set a valid GEMINI_API_KEY. A key in the system's keyring \
                   may be out of reach: put it into ~/.gemini/.env.",
    sees_login: |context| {
        let folder = users_home(context).join(".gemini");
        context.has_any(&["GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_GENAI_USE_VERTEXAI"])
            || [LOGIN, SEALED_LOGIN, ".env"].iter().any(|name| folder.join(name).is_file())
    },
    variables: &[
        "GEMINI_API_KEY",
        "GEMINI_CLI_HOME",
        "GEMINI_MODEL",
        "GEMINI_FORCE_*",
        "GOOGLE_API_KEY",
        "GOOGLE_CLOUD_PROJECT",
        "GOOGLE_CLOUD_LOCATION",
        "GOOGLE_GEMINI_BASE_URL",
        "GOOGLE_GENAI_USE_VERTEXAI",
        "GOOGLE_*",
    ],
    prepare,
    protocol: Protocol::Lines(LineFormat {
        events,
        stderr_event: |line| {
            if line.contains("Retrying with") { Event::Retry(line) } else { Event::Diagnostic(line) }
        },
        cause_of_exit,
        finding,
    }),
};

const LOGIN: &str = "oauth_creds.json";
const SEALED_LOGIN: &str = "gemini-credentials.json";
const DEBUG_LOG: &str = "gemini-debug.log";

const READING_TOOLS: [&str; 4] = ["read_file", "list_directory", "glob", "grep_search"];
const BUILDING_TOOLS: [&str; 3] = ["write_file", "replace", "run_shell_command"];

/// Without this policy, the model could turn on every tool by entering and leaving plan mode.
fn policy(tools: &[&str]) -> String {
    format!(
        "[[rule]]\ntoolName = \"*\"\ndecision = \"deny\"\npriority = 998\n\n\
         [[rule]]\ntoolName = {tools:?}\ndecision = \"allow\"\npriority = 999\n\
         allowRedirection = true\nallowCommandSubstitution = true\n"
    )
}

fn prepare(launch: &mut Launch, context: &Context) -> io::Result<()> {
    let (users, private) = (users_home(context), context.scratch.join("gemini"));
    launch.folder = private.join("empty");
    fs::create_dir_all(launch.folder.join(".gemini"))?;
    fs::create_dir(private.join(".gemini"))?;

    // Gemini searches upwards for an `.env`. This empty one stops it before it reaches the shared temporary folder,
    // where anybody could plant one.
    fs::write(private.join(".env"), "")?;
    copy_present(&users, &private, &[".env"])?;
    let kept = ["settings.json", ".env", "google_accounts.json", SEALED_LOGIN];
    copy_present(&users.join(".gemini"), &private.join(".gemini"), &kept)?;
    launch.lend_login(&users.join(".gemini").join(LOGIN), &private.join(".gemini"))?;
    if launch.login.is_some() {
        launch.set("GEMINI_DEBUG_LOG_FILE", context.scratch.join(DEBUG_LOG));
    }
    // A key that was typed into /auth is in the keychain, and Gemini reads that only after a test write to it.
    // The executor's shell could delete the keychain, so it never gets that.
    if context.protection == Protection::Seatbelt && !context.is_executor() && !(AGENT.sees_login)(context) {
        launch.writable.push(context.user_home().join("Library/Keychains"));
    }

    let further_tools: &[&str] = if context.is_executor() { &BUILDING_TOOLS } else { &[] };
    let tools = [&READING_TOOLS, further_tools].concat();
    // The user's settings may hold comments, so okstra does not edit them. It overrides them with the settings of
    // the empty folder, which count once that folder is trusted.
    let overrides = json!({
        "general": { "maxAttempts": 3, "enableAutoUpdate": false },
        "hooksConfig": { "enabled": false },
        "tools": {
            // A system policy outranks ours, but cannot allow a tool that Gemini has not loaded.
            "core": tools,
            "sandbox": false,
            "discoveryCommand": "",
            "shell": { "inactivityTimeout": context.command_timeout.as_secs() },
        },
    });
    fs::write(launch.folder.join(".gemini/settings.json"), overrides.to_string())?;
    let trusted = json!({ launch.folder.to_string_lossy(): "TRUST_FOLDER" });
    fs::write(private.join(".gemini/trustedFolders.json"), trusted.to_string())?;
    // In any mode but `yolo`, a command outside the empty folder needs a confirmation whatever the policy says.
    let mode = if context.is_executor() { "yolo" } else { "default" };
    fs::write(private.join("policy.toml"), policy(&tools))?;

    launch.args(["--output-format", "stream-json", "--skip-trust", "--approval-mode", mode]);
    launch.args(["--extensions", "none", "--allowed-mcp-server-names", "none"]);
    launch.args(["--admin-policy".into(), private.join("policy.toml")]);
    // Where the system has a policy of its own, Gemini ignores that flag, and this one counts.
    launch.args(["--policy".into(), private.join("policy.toml")]);
    launch.args(["--include-directories".into(), included_project(context)?]);
    launch.set("GEMINI_CLI_HOME", private);
    launch.set("NO_BROWSER", "1");
    for inherited in ["GEMINI_CLI_TRUST_WORKSPACE", "GEMINI_CLI_TRUSTED_FOLDERS_PATH", "GEMINI_SANDBOX"] {
        launch.environment.push((inherited, None));
    }

    let mut instruction = format!(
        "{}\n\nThe project is the folder {}. Give your tools absolute paths, and cite paths relative to it.\n",
        launch.input.trim_end(),
        context.places.working_folder.display()
    );
    if context.is_executor() {
        instruction += "Your shell starts elsewhere, so give every command that folder as its `dir_path`.\n";
    }
    launch.input = instruction.replace('@', r"\@");
    if launch.input != instruction {
        launch.input += "A backslash was put before each at sign above. It is no part of the text.\n";
    }
    Ok(())
}

fn users_home(context: &Context) -> PathBuf {
    context.variable("GEMINI_CLI_HOME").map_or_else(|| context.user_home(), PathBuf::from)
}

/// `--include-directories` splits its value at commas, so a path with a comma is passed through a symlink.
fn included_project(context: &Context) -> io::Result<PathBuf> {
    let project = context.job.building.map_or(context.places.working_folder.as_path(), |it| it.worktree);
    if !project.to_string_lossy().contains(',') {
        return Ok(project.into());
    }
    let link = context.scratch.join("project");
    std::os::unix::fs::symlink(project, &link).map(|()| link)
}

/// Gemini exits with 41 for a missing login, and else with the HTTP status modulo 256.
fn cause_of_exit(code: i32) -> Option<Cause> {
    match code {
        41 => Some(Cause::NotLoggedIn),
        144.. => crate::workers::causes::of_status(code + 256),
        _ => None,
    }
}

/// Gemini checks a Google login over the network, and asks for a new login whatever went wrong. Only its debug log
/// tells a refused login from a request that got no answer.
fn finding(scratch: &Path) -> Option<Finding> {
    let log = left_in(&scratch.join(DEBUG_LOG)).filter(|log| log.contains("FatalAuthenticationError"))?;
    let (_, why) = log.lines().find_map(|line| line.split_once("Cached credentials are not valid: "))?;
    let why = one_line(why, 300);
    Some(Finding::Fatal(if why.starts_with("request to ") {
        let reason = format!("`gemini` could not reach Google to check its login: {why}");
        Failure::new(Cause::Unreachable, reason, "Check the network and any proxy, then retry.")
    } else {
        let reason = format!("`gemini` is not logged in, because its stored login was refused: {why}");
        Failure::new(
            Cause::NotLoggedIn,
            reason,
            "Run `gemini` and log in with /auth. If a proxy said that, check the proxy.",
        )
    }))
}

/// One line of `--output-format stream-json`.
#[derive(Default, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Line {
    Message {
        role: Lenient<Role>,
        content: Lenient<String>,
    },
    ToolUse {
        tool_name: Lenient<String>,
        #[serde(default)]
        parameters: Value,
    },
    ToolResult {
        status: Lenient<Status>,
        output: Lenient<String>,
        error: Lenient<Problem>,
    },
    Error {
        severity: Lenient<Severity>,
        message: Lenient<String>,
    },
    Result {
        status: Lenient<Status>,
        error: Lenient<Problem>,
        stats: Lenient<Stats>,
    },
    #[default]
    #[serde(other)]
    Unknown,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Role {
    Assistant,
    #[default]
    #[serde(other)]
    Other,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Status {
    Success,
    #[default]
    #[serde(other)]
    Other,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Severity {
    Error,
    #[default]
    #[serde(other)]
    Other,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "snake_case")]
enum ProblemKind {
    ToolNotRegistered,
    PolicyViolation,
    #[default]
    #[serde(other)]
    Other,
}

#[derive(Default, Deserialize)]
struct Problem {
    #[serde(rename = "type")]
    kind: Lenient<ProblemKind>,
    message: Lenient<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Stats {
    input_tokens: Lenient<Option<u64>>,
    output_tokens: Lenient<Option<u64>>,
    /// Each model's own `Stats`, under its name.
    models: Value,
}

fn events(line: &Value) -> Vec<Event> {
    match lenient::read(line) {
        Line::Message { role: Lenient(Role::Assistant), content } => vec![Event::TextPart(content.0)],
        Line::ToolUse { tool_name, parameters } => {
            vec![Event::ToolCall { tool: tool_name.0, input: gist(&parameters) }]
        }
        Line::ToolResult { status, output, error: Lenient(problem) } => match problem.kind.0 {
            ProblemKind::ToolNotRegistered | ProblemKind::PolicyViolation => {
                vec![Event::Denial(problem.message.0)]
            }
            ProblemKind::Other => {
                vec![Event::ToolResult { failed: !matches!(status.0, Status::Success), output: output.0 }]
            }
        },
        Line::Error { severity, message } => match severity.0 {
            Severity::Error => vec![Event::Result(Err(message.0))],
            Severity::Other => vec![Event::Diagnostic(message.0)],
        },
        Line::Result { status, error, stats } => {
            let outcome = match status.0 {
                Status::Success => Ok(()),
                Status::Other => Err(error.0.message.0),
            };
            vec![Event::Usage(usage(&stats.0)), Event::Result(outcome)]
        }
        Line::Message { .. } | Line::Unknown => Vec::new(),
    }
}

fn usage(stats: &Stats) -> Usage {
    Usage {
        input_tokens: stats.input_tokens.0,
        output_tokens: stats.output_tokens.0,
        cost_usd: None,
        model: main_model(&stats.models, |model: Stats| model.output_tokens.0),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::workers::places::Places;
    use crate::workers::settings::Settings;
    use crate::workers::{Job, Spec};

    #[test]
    fn the_keychain_is_writable_only_on_macos_and_without_a_key() {
        for (protection, key, is_writable) in [
            (Protection::Seatbelt, "", true),
            (Protection::Seatbelt, "dummy", false),
            (Protection::Bubblewrap, "", false),
        ] {
            let folder = tempfile::tempdir().unwrap();
            let home = folder.path().to_str().unwrap();
            let mut settings = Settings::default();
            let variables = [("HOME", home), ("GEMINI_CLI_HOME", home), ("GEMINI_API_KEY", key)];
            settings.env.extend(variables.map(|(name, value)| (name.into(), value.into())));
            let spec = Spec { name: "gemini".into(), model: None };
            let job = Job {
                spec: &spec,
                worker_id: "",
                duty: "",
                attempt: 1,
                instruction: "",
                stage: None,
                building: None,
            };
            let context = Context {
                job: &job,
                settings: &settings,
                places: &Places::new(folder.path(), folder.path()).unwrap(),
                protection,
                scratch: folder.path(),
                command_timeout: std::time::Duration::ZERO,
            };
            let mut launch = Launch::new("gemini".into(), &context);
            prepare(&mut launch, &context).unwrap();
            assert_eq!(launch.writable.contains(&folder.path().join("Library/Keychains")), is_writable);
        }
    }

    #[test]
    fn a_revoked_login_is_no_network_error() {
        let scratch = tempfile::tempdir().unwrap();
        let log = "[DEBUG] Cached credentials are not valid: invalid_grant\n\
                   [DEBUG] Error authenticating: FatalAuthenticationError: Manual authorization is required\n";
        fs::write(scratch.path().join(DEBUG_LOG), log).unwrap();
        let Some(Finding::Fatal(failure)) = finding(scratch.path()) else { panic!("nothing was found") };
        assert_eq!(failure.cause, Cause::NotLoggedIn);
        assert!(failure.reason.ends_with("invalid_grant"), "{failure:?}");
    }
}
