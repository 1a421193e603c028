//! The verb that exports a revision, and what `apply` and `retire` do to an export.

use clap::Subcommand;
use serde_json::Value;

use crate::app::export::export;
use crate::base::error::Result;
use crate::client::json::Model;
use crate::client::task::{Task, call};
use crate::fronts::changes::short_revision;
use crate::fronts::cli::arguments::{Context, TaskArg};
use crate::fronts::cli::output::Output;
use crate::runtime::bindings::exported::follow_ups::Export;

#[derive(Subcommand)]
pub enum Verb {
    /// Write a revision as an OpenSpec change, a Spec Kit specification or a MADR decision record
    #[command(after_help = "Example:\n  okstra discussion export limits --format openspec --follow-up api")]
    Export {
        #[command(flatten)]
        task: TaskArg,
        /// openspec, speckit or madr
        #[arg(long)]
        format: String,
        /// Leave out the other follow-ups' requirements
        #[arg(long, value_name = "LABEL")]
        follow_up: Option<String>,
        /// By default the latest
        #[arg(long, value_name = "REV")]
        revision: Option<String>,
        /// Write over files that this export did not write last. Their bytes are kept
        #[arg(long)]
        replace: bool,
    },
}

fn exported(export: &Value) -> String {
    let verb = if export.list("written").is_empty() { "Already exported" } else { "Exported" };
    format!("{verb} {}:\n  {}", export.text("revisionId"), export.texts("paths").join("\n  "))
}

fn kept(keep: &Value) -> String {
    format!("The {} export stays on {}.", keep.text("format"), short_revision(keep.text("revisionId")))
}

pub fn apply(task: &Task, which: &Export, choice: &str, replace: bool) -> Result<Output> {
    let applied = call!(task.write_as_user(), follow_ups.call_apply_export(which, choice))?;
    if applied["result"] != "export" {
        return Ok(Output::of(applied, kept));
    }
    let mut adopted = export(task, which, applied.maybe("revisionId"), replace)?;
    adopted["result"] = "adopted".into();
    Ok(Output::of(adopted, exported))
}

pub fn retire(task: &Task, which: &Export, reason: &str) -> Result<Output> {
    Ok(Output::of(
        call!(task.write_as_user(), follow_ups.call_retire_export(which, reason))?,
        super::recorded,
    ))
}

impl Verb {
    pub fn run(self, context: &Context) -> Result<Output> {
        let Self::Export { task, format, follow_up, revision, replace } = self;
        let (task, which) = (context.task(&task)?, Export { format, label: follow_up });
        Ok(Output::of(export(&task, &which, revision.as_deref(), replace)?, exported))
    }
}
