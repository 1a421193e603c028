//! The verbs that write a follow-up's brief, or move its pin.

use std::path::PathBuf;

use clap::{Args, Subcommand};

use super::export;
use super::recorded_output;
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::client::task::Task;
use crate::client::{FollowUp, Rewrite};
use crate::fronts::cli::arguments::{Context, TaskArg};
use crate::fronts::terminal::output::Output;
use crate::fronts::wording::changes;
use crate::model::{ApplyChoice, CompletedAmendment, ExportTarget, LinkEvent, LinkRecorded, WrittenBrief};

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
    /// None where a brief is meant. Only a brief has a target, so naming one rules an export out.
    fn export(&self, context: &Context) -> Result<Option<(Task, ExportTarget)>> {
        if self.which.target.is_some() || self.which.target_project_root.is_some() {
            return Ok(None);
        }
        let task = context.task(&self.which.task)?;
        let found = task.find_export(self.which.follow_up.as_deref(), self.format.as_deref())?;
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

fn brief(written: &LinkRecorded<WrittenBrief>) -> Output {
    let WrittenBrief { brief_path, target, revision_id, pending } = &written.more;
    let verb = if written.created { "Wrote" } else { "Already written:" };
    let pending =
        if *pending { "\nIt is pending: read its intent-check rows, and confirm them." } else { "" };
    Output::written(written, format!("{verb} {brief_path}\nIt pins {revision_id} for {target}.{pending}"))
}

fn amended(written: &LinkRecorded<CompletedAmendment>) -> Output {
    let CompletedAmendment { brief_path, unmentioned_requirements } = &written.more;
    let mut lines = Vec::new();
    if let LinkEvent::Amended(amendment) = &written.record.event {
        lines.push(format!("{brief_path} now pins {}.", amendment.revision_id));
    }
    if !unmentioned_requirements.is_empty() {
        let ids = text::join(unmentioned_requirements, ", ");
        lines.push(format!(
            "The approved plan does not mention these changed requirements: {ids}. Check that it covers them."
        ));
    }
    Output::written(written, lines.join("\n"))
}

fn apply(context: &Context, pinned: Pinned, choice: ApplyChoice, how: How) -> Result<Output> {
    if let Some((task, which)) = pinned.export(context)? {
        if !how.end_state.is_empty() {
            return Err(Error::new(
                "invalid-end-state",
                "An export has no end states. Only a brief takes --end-state.",
            )
            .hint("Leave --end-state out."));
        }
        return export::apply(&task, &which, choice, how.replace);
    }
    let (task, which) = pinned.which.resolve(context)?;
    let applied = task.apply(&which, choice, &how.into())?;
    Ok(Output::written(&applied, changes::applied(&applied)))
}

impl Verb {
    pub fn run(self, context: &Context) -> Result<Output> {
        Ok(match self {
            Self::FollowUpBrief { which, revision, how } => {
                let (task, which) = which.resolve(context)?;
                brief(&task.write_brief(&which, revision.as_deref(), &how.into())?)
            }
            Self::ConfirmBrief { which, replace } => {
                let (task, which) = which.resolve(context)?;
                brief(&task.confirm_brief(&which, replace)?)
            }
            Self::Apply { pinned, choice, how } => apply(context, pinned, choice.parse()?, how)?,
            Self::CompleteAmendment { which, how } => {
                let (task, which) = which.resolve(context)?;
                amended(&task.complete_amendment(&which, &how.into())?)
            }
            Self::Retire { pinned, reason } => recorded_output(&match pinned.export(context)? {
                Some((task, which)) => task.retire_export(&which, &reason)?,
                None => {
                    let (task, which) = pinned.which.resolve(context)?;
                    task.retire(&which, &reason)?
                }
            }),
        })
    }
}
