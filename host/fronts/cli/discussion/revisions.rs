//! The verbs that publish a revision, and that read or check one.

use std::path::PathBuf;

use clap::Subcommand;
use serde_json::Value;

use super::recorded;
use crate::app::publish;
use crate::base::error::Result;
use crate::base::text;
use crate::client::json::Model;
use crate::client::task::call;
use crate::fronts::changes::{indented, short_revision};
use crate::fronts::cli::arguments::{Context, TaskArg};
use crate::fronts::cli::output::Output;
use crate::runtime::bindings::exported::revisions::Confirmation;

#[derive(Subcommand)]
pub enum Verb {
    /// Publish the draft that the user has read, as an immutable revision
    #[command(
        after_help = "Example:\n  okstra discussion confirm-completion limits --draft-version sha256:... \\\n    --direction 'A token bucket' --risk-confirmation 'I accept the open points'"
    )]
    ConfirmCompletion {
        #[command(flatten)]
        task: TaskArg,
        /// As `status` or `draft` showed it
        #[arg(long, value_name = "VERSION")]
        draft_version: String,
        #[arg(long, allow_hyphen_values = true)]
        direction: String,
        /// The user's words on the disagreements and on what is unverified
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        risk_confirmation: String,
        /// The program that registers the revision in the Memory Book; by default this one
        #[arg(long, value_name = "PATH")]
        okstra_cli: Option<PathBuf>,
    },
    /// Start a new draft that carries the latest revision's requirements and scope
    #[command(
        after_help = "Example:\n  okstra discussion reopen limits --reason 'The database cannot take 100'"
    )]
    Reopen {
        #[command(flatten)]
        task: TaskArg,
        #[arg(long, value_name = "REV")]
        revision: Option<String>,
        #[arg(long, allow_hyphen_values = true)]
        reason: String,
    },
    /// List the revisions
    #[command(after_help = "Example:\n  okstra discussion revisions limits")]
    Revisions(TaskArg),
    /// Print a revision's bytes, after checking its digest
    #[command(after_help = "Example:\n  okstra discussion revision-show limits --revision 1")]
    RevisionShow {
        #[command(flatten)]
        task: TaskArg,
        #[arg(long, value_name = "REV")]
        revision: Option<String>,
    },
    /// Replay the records, and rebuild every revision byte for byte
    #[command(after_help = "Example:\n  okstra discussion verify limits")]
    Verify(TaskArg),
    /// Check whether the latest revision's evidence is still true of the source
    #[command(after_help = "Example:\n  okstra discussion drift limits")]
    Drift(TaskArg),
    /// Register pending revisions in the Memory Book
    #[command(after_help = "Example:\n  okstra discussion memory-sync limits")]
    MemorySync {
        #[command(flatten)]
        task: TaskArg,
        #[arg(long, value_name = "REV")]
        revision: Option<String>,
        /// Your own summary, in place of one that was refused
        #[arg(long, value_name = "PATH")]
        summary_file: Option<PathBuf>,
        /// The program that registers them; by default this one
        #[arg(long, value_name = "PATH")]
        okstra_cli: Option<PathBuf>,
    },
}

fn soundness(verified: &Value) -> String {
    match verified.is("ok") {
        true => format!(
            "{} is sound. Records: {}. Revisions rebuilt byte for byte: {}.",
            verified.text("taskKey"),
            verified["records"],
            verified["revisions"]
        ),
        false => verified.texts("problems").join("\n") + "\nRestore those files from git.",
    }
}

fn checked(model: Value, describe: impl FnOnce(&Value) -> String) -> Output {
    let ok = model.is("ok");
    Output::of(model, describe).failing_if(!ok)
}

fn drift(drift: &Value) -> String {
    let (evidence, revision) = (drift.list("evidence"), drift.text("revisionId"));
    let intact = evidence.iter().filter(|it| it["state"] == "intact").count();
    let line = |it: &Value| {
        let now = it["currentLine"].as_u64().map(|line| format!(" to line {line}")).unwrap_or_default();
        let place = format!("{}:{}", indented(it.text("path")), it["line"]);
        format!(
            "\n\n{place} {}{now}\n  Quoted: {}\n  For {}: {}",
            it.text("state"),
            indented(it.text("quote")),
            it.text("claim"),
            indented(it.text("summary"))
        )
    };
    let rows: String = evidence.iter().filter(|it| it["state"] != "intact").map(line).collect();
    format!("{revision}: {intact} of {} intact.{rows}", text::count(evidence.len(), "citation"))
}

impl Verb {
    pub fn run(self, context: &Context) -> Result<Output> {
        Ok(match self {
            Self::ConfirmCompletion { task, draft_version, direction, risk_confirmation, okstra_cli } => {
                let confirmation =
                    Confirmation { draft_version, direction, risk_confirmation, channel: "command".into() };
                Output::of(publish::confirm(&context.task(&task)?, &confirmation, okstra_cli)?, |it| {
                    let verb = if it.is("created") { "Published" } else { "Already published:" };
                    format!(
                        "{verb} {}\n  {}\n  {}",
                        it.text("revisionId"),
                        it.text("path"),
                        it.text("contentDigest")
                    )
                })
            }
            Self::Reopen { task, revision, reason } => {
                let task = context.task(&task)?;
                let mut reopened =
                    call!(task.write_as_user(), revisions.call_reopen(revision.as_deref(), &reason))?;
                reopened["next"] = task.command("draft", "").into();
                Output::of(reopened, recorded)
            }
            Self::Revisions(task) => {
                let task = context.task(&task)?;
                let listed = call!(task.read(), revisions.call_list_revisions())?;
                let line = |it: &Value| {
                    format!("{}  {}\n  {}\n", it.text("revisionId"), it.text("at"), it.text("contentDigest"))
                };
                match listed.list("revisions").iter().map(line).collect::<String>() {
                    none if none.is_empty() => {
                        Output::new(listed, format!("{} has no revision yet.", task.key))
                            .next(task.command("status", ""))
                    }
                    lines => Output::new(listed, lines).next(task.command("revision-show", "")),
                }
            }
            Self::RevisionShow { task, revision } => {
                Output::verbatim(context.task(&task)?.read().call(|guest, store, call| {
                    guest.revisions().call_show_revision(store, call, revision.as_deref())
                })?)
            }
            Self::Verify(task) => {
                let task = context.task(&task)?;
                let verified = call!(task.read(), revisions.call_verify())?;
                let next = if verified.is("ok") {
                    task.command("status", "")
                } else {
                    "git status --short .okstra".into()
                };
                checked(verified, soundness).next(next)
            }
            Self::Drift(task) => {
                let task = context.task(&task)?;
                let mut model = call!(task.read(), revisions.call_drift())?;
                model["next"] =
                    (!model.is("ok")).then(|| task.command("reopen", "--reason 'WHAT CHANGED'")).into();
                checked(model, drift)
            }
            Self::MemorySync { task, revision, summary_file, okstra_cli } => {
                let (task, summary) = (
                    context.task(&task)?,
                    summary_file.map(|path| text::read_argument(&path, text::LIMIT)).transpose()?,
                );
                let mut synced = call!(
                    task.write().with_memory_tool(okstra_cli),
                    revisions.call_sync_memory(revision.as_deref(), summary.as_deref())
                )?;
                synced["ok"] =
                    synced.list("memoryRegistration").iter().all(|it| it["state"] == "registered").into();
                let line = |it: &Value| {
                    let registered = || {
                        format!(
                            "{} is registered as {}.",
                            short_revision(it.text("revisionId")),
                            it.text("entryId")
                        )
                    };
                    publish::registration_trouble(&task, it).unwrap_or_else(registered) + "\n"
                };
                checked(synced, |it| match it.list("memoryRegistration") {
                    [] => format!("{} has no revision yet.", task.key),
                    registrations => registrations.iter().map(line).collect(),
                })
            }
        })
    }
}
