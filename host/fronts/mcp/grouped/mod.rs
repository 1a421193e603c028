//! The tools that take an `action`. Each call runs this program's own command with `--json`, so a lead gets the very
//! logic and answer that a terminal does.

mod brief;
mod outcome;

use std::io::{self, Write};
use std::process::{Command, Stdio};
use std::sync::atomic::AtomicBool;

use rmcp::handler::server::tool::ToolRoute;
use rmcp::model::{CallToolResponse, JsonObject, Tool, ToolAnnotations};
use serde_json::Value;

use self::outcome::Outcome;
use super::actions::{Action, CONFIRM_BRIEF, CommandLine, Effect, FINALIZE_REPORT, GROUPS, Group};
use super::calls::{self, ToolCall};
use super::progress::{Relay, with_progress};
use super::{Server, elicitation, refusals, route};
use crate::app::dispatch::Dispatcher;
use crate::app::dispatch::installed::Installed;
use crate::base::error::{Error, Result};
use crate::client::Work;
use crate::client::project::Project;

pub fn routes() -> impl Iterator<Item = ToolRoute<Server>> {
    GROUPS.iter().map(|group| {
        let described = Tool::new(group.tool, group.description(), group.input_schema())
            .with_raw_output_schema(route::schema::<Outcome>())
            .with_annotations(annotations(group.effect));
        ToolRoute::new_dyn(described, move |call| {
            Box::pin(async move { Ok(answer(group, call).await.unwrap_or_else(refusals::refused_in_group)) })
        })
    })
}

fn annotations(effect: Effect) -> ToolAnnotations {
    match effect {
        Effect::Reads => route::appends().read_only(true),
        Effect::Adds => route::appends().idempotent(false),
        Effect::Replaces => annotations(Effect::Adds).destructive(true),
        Effect::ReplacesOrRunsWorkers => annotations(Effect::Replaces).open_world(true),
    }
}

async fn answer(group: &'static Group, call: ToolCall<'_>) -> Result<CallToolResponse> {
    let action = group.action_in(&calls::read(&call)?)?;
    if action.name == CONFIRM_BRIEF {
        return elicitation::ask(call, move |given, project| brief::propose(action, &given, project)).await;
    }
    let perform = move |given: JsonObject, project: &Project, relay: &Relay, cancelled: &AtomicBool| {
        let line = action.command_line(&given, project)?;
        if action.name == FINALIZE_REPORT {
            write_narrative(&given, project, relay, cancelled)?;
        }
        run(action, &line, project)
    };
    let (mut outcome, notes) = with_progress(call, perform).await?;
    outcome.notes.extend(notes);
    Ok(calls::answered(outcome))
}

fn text_in<'a>(given: &'a JsonObject, name: &str) -> Option<&'a str> {
    given.get(name).and_then(Value::as_str).filter(|text| !text.is_empty())
}

/// The writer runs here, where a cancellation reaches it. The command would also leave a writer of the lead's own
/// provider to a session that no tool can start.
fn write_narrative(
    given: &JsonObject,
    project: &Project,
    relay: &Relay,
    cancelled: &AtomicBool,
) -> Result<()> {
    let manifest = text_in(given, "runManifest").map(|path| project.root.join(path));
    let task = project.task(text_in(given, "task")).map(|task| task.in_run(manifest.as_deref()));
    // Where there is no such discussion, the command finds the task that is meant, or says what is wrong.
    let Ok(task) = task else { return Ok(()) };
    if task.owed(Work::Report).is_ok_and(|owed| !owed.invocations.is_empty()) {
        task.report_page()?;
        let crew = Installed::load(&task)?;
        Dispatcher::waiting(task.clone(), &crew, relay, cancelled)?.run_owed(Work::Report)?;
    }
    Ok(())
}

/// A cancellation does not end the command. None of them calls a model, so each is short, and one that writes a brief
/// or an export and then its record should finish both. The client only loses the answer.
fn run(action: &Action, line: &CommandLine, project: &Project) -> Result<Outcome> {
    let printed = || -> io::Result<_> {
        let mut command = Command::new(std::env::current_exe()?);
        command.current_dir(&project.root).arg("--json").arg("--project-root").arg(&project.root);
        command.args(&line.words).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn()?;
        // A command that refuses early leaves its input unread, and its answer says why.
        let _ = child.stdin.take().map(|mut stdin| stdin.write_all(line.stdin.as_bytes()));
        child.wait_with_output()
    };
    let printed = printed().map_err(|cause| match cause.kind() {
        io::ErrorKind::InvalidInput => Error::new("not-text", "An argument has a NUL character."),
        io::ErrorKind::ArgumentListTooLong => {
            Error::new("too-large", "An argument is too long.").hint("Call again with a shorter text.")
        }
        _ => Error::new("io", format!("Cannot run {}: {cause}.", action.name))
            .hint("If okstra was upgraded or moved, ask the user to restart this MCP server."),
    })?;
    Outcome::of(action, &printed)
}
