//! The verbs that write a follow-up's brief, or move its pin.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use serde_json::Value;

use super::{export, recorded};
use crate::base::error::Result;
use crate::client::json::Model;
use crate::client::task::{Task, call};
use crate::fronts::cli::arguments::{Context, TaskArg};
use crate::fronts::cli::output::Output;
use crate::runtime::bindings::exported::follow_ups::{Export, FollowUp, Rewrite};

#[derive(Args)]
pub struct Which {
    #[command(flatten)]
    task: TaskArg,
    #[arg(long, value_name = "LABEL", required = true)]
    follow_up: Option<String>,
    /// The follow-up's own task; a new one is <group>:<task>-<label> by default
    #[arg(long, value_name = "TASK")]
    target: Option<String>,
    /// The project of that task, where it is another
    #[arg(long, value_name = "DIR")]
    target_project_root: Option<PathBuf>,
}

impl Which {
    fn resolve(self, context: &Context) -> Result<(Task, FollowUp)> {
        let task = context.task(&self.task)?;
        let project = self.target_project_root.map_or(Ok(None), |root| task.project.other(&root))?;
        Ok((task, FollowUp { label: self.follow_up.unwrap_or_default(), target: self.target, project }))
    }
}

/// A brief or an export.
#[derive(Args)]
#[command(mut_arg("follow_up", |label| label.required(false).required_unless_present("format")))]
pub struct Pinned {
    #[command(flatten)]
    which: Which,
    /// The export in this format, in place of the brief: openspec, speckit or madr
    #[arg(long, conflicts_with_all = ["target", "target_project_root"])]
    format: Option<String>,
}

impl Pinned {
    fn export(&self, context: &Context) -> Result<Option<(Task, Export)>> {
        let (task, label, format) =
            (context.task(&self.which.task)?, self.which.follow_up.as_deref(), self.format.as_deref());
        let found = task
            .read()
            .call(|guest, store, call| guest.follow_ups().call_find_export(store, call, label, format))?;
        Ok(found.map(|export| (task, export)))
    }
}

#[derive(Args)]
pub struct How {
    /// Map a requirement to expected behaviour (EB), preserved behaviour (PB) or an outcome (EO)
    #[arg(long, value_name = "N-0001=EB[:HOW]")]
    end_state: Vec<String>,
    /// Write over a brief that was edited by hand. Its bytes are kept
    #[arg(long)]
    replace: bool,
}

impl From<How> for Rewrite {
    fn from(how: How) -> Self {
        Self { end_states: how.end_state, replace: how.replace }
    }
}

#[derive(Subcommand)]
pub enum Verb {
    /// Write a follow-up's brief, pinned to a revision
    #[command(after_help = "Example:\n  okstra discussion follow-up-brief limits --follow-up api")]
    FollowUpBrief {
        #[command(flatten)]
        which: Which,
        #[arg(long, value_name = "REV")]
        revision: Option<String>,
        #[command(flatten)]
        how: How,
    },
    /// Record that the user accepts a pending brief's intent-check rows
    #[command(after_help = "Example:\n  okstra discussion confirm-brief limits --follow-up api")]
    ConfirmBrief {
        #[command(flatten)]
        which: Which,
        /// Write over a brief that was edited by hand. Its bytes are kept
        #[arg(long)]
        replace: bool,
    },
    /// Keep a follow-up on its revision, or adopt the latest
    #[command(after_help = "Example:\n  okstra discussion apply limits --follow-up api --choice adopt")]
    Apply {
        #[command(flatten)]
        pinned: Pinned,
        /// keep or adopt
        #[arg(long)]
        choice: String,
        #[command(flatten)]
        how: How,
    },
    /// Move a planned follow-up, once its amended plan is approved
    #[command(after_help = "Example:\n  okstra discussion complete-amendment limits --follow-up api")]
    CompleteAmendment {
        #[command(flatten)]
        which: Which,
        #[command(flatten)]
        how: How,
    },
    /// Mark a follow-up as finished or dropped, so that `check` passes over it
    #[command(after_help = "Example:\n  okstra discussion retire limits --follow-up docs --reason Shipped")]
    Retire {
        #[command(flatten)]
        pinned: Pinned,
        #[arg(long, allow_hyphen_values = true)]
        reason: String,
    },
}

fn brief(written: &Value) -> String {
    let verb = if written.is("created") { "Wrote" } else { "Already written:" };
    let pending = if written.is("pending") {
        "\nIt is pending: read its intent-check rows, and confirm them."
    } else {
        ""
    };
    format!(
        "{verb} {}\nIt pins {} for {}.{pending}",
        written.text("briefPath"),
        written.text("revisionId"),
        written.text("target")
    )
}

fn amended(amendment: &Value) -> String {
    let moved =
        format!("{} now pins {}.", amendment.text("briefPath"), amendment["record"].text("revisionId"));
    match amendment.texts("unmentionedRequirements").join(", ") {
        none if none.is_empty() => moved,
        ids => format!(
            "{moved}\nThe approved plan does not mention these changed requirements: {ids}. Check that it covers them."
        ),
    }
}

impl Verb {
    pub fn run(self, context: &Context) -> Result<Output> {
        Ok(match self {
            Self::FollowUpBrief { which, revision, how } => {
                let (task, it) = which.resolve(context)?;
                Output::of(
                    call!(
                        task.write_brief(&it)?,
                        follow_ups.call_write_brief(&it, revision.as_deref(), &how.into())
                    )?,
                    brief,
                )
            }
            Self::ConfirmBrief { which, replace } => {
                let (task, it) = which.resolve(context)?;
                Output::of(call!(task.write_brief(&it)?, follow_ups.call_confirm_brief(&it, replace))?, brief)
            }
            Self::Apply { pinned, choice, how } => {
                if let Some((task, it)) = pinned.export(context)? {
                    return export::apply(&task, &it, &choice, how.replace);
                }
                let (task, it) = pinned.which.resolve(context)?;
                Output::of(
                    call!(task.write_brief(&it)?, follow_ups.call_apply(&it, &choice, &how.into()))?,
                    crate::fronts::changes::applied,
                )
            }
            Self::CompleteAmendment { which, how } => {
                let (task, it) = which.resolve(context)?;
                Output::of(
                    call!(task.write_brief(&it)?, follow_ups.call_complete_amendment(&it, &how.into()))?,
                    amended,
                )
            }
            Self::Retire { pinned, reason } => {
                if let Some((task, it)) = pinned.export(context)? {
                    return export::retire(&task, &it, &reason);
                }
                let (task, it) = pinned.which.resolve(context)?;
                Output::of(call!(task.write_as_user(), follow_ups.call_retire(&it, &reason))?, recorded)
            }
        })
    }
}
