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
use crate::model::{
    ApplyChoice, CompletedAmendment, ExportTarget, LinkEvent, LinkRecorded, Step, WrittenBrief,
};

#[derive(Args)]
pub struct FollowUpArgs {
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

impl FollowUpArgs {
    fn resolve(self, context: &Context) -> Result<(Task, FollowUp)> {
        let task = context.task(&self.task)?;
        let project = self.target_project_root.map_or(Ok(None), |root| task.project.linked_project(&root))?;
        Ok((task, FollowUp { label: self.follow_up.unwrap_or_default(), target: self.target, project }))
    }
}

/// A brief or an export.
#[derive(Args)]
#[command(mut_arg("follow_up", |label| label.required(false).required_unless_present("format")))]
pub struct BriefOrExportArgs {
    #[command(flatten)]
    which: FollowUpArgs,
    /// The export in this format, in place of the brief: openspec, speckit or madr
    #[arg(long, conflicts_with_all = ["target", "target_project_root"])]
    format: Option<String>,
}

impl BriefOrExportArgs {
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
pub struct RewriteArgs {
    /// Map a requirement to expected behaviour (EB), preserved behaviour (PB) or an outcome (EO)
    #[arg(long, value_name = "N-0001=EB[:HOW]")]
    end_state: Vec<String>,
    /// Write over a brief that was edited by hand. Its bytes are kept
    #[arg(long)]
    replace: bool,
}

impl From<RewriteArgs> for Rewrite {
    fn from(rewrite: RewriteArgs) -> Self {
        Self { end_states: rewrite.end_state, replace: rewrite.replace }
    }
}

#[derive(Subcommand)]
pub enum Verb {
    /// Write a follow-up's brief, pinned to a revision
    #[command(after_help = "Example:\n  okstra discussion follow-up-brief limits --follow-up api")]
    FollowUpBrief {
        #[command(flatten)]
        which: FollowUpArgs,
        #[arg(long, value_name = "REV")]
        revision: Option<String>,
        #[command(flatten)]
        rewrite: RewriteArgs,
    },
    /// Record that the user accepts a pending brief's intent-check rows
    #[command(after_help = "Example:\n  okstra discussion confirm-brief limits --follow-up api")]
    ConfirmBrief {
        #[command(flatten)]
        which: FollowUpArgs,
        /// Write over a brief that was edited by hand. Its bytes are kept
        #[arg(long)]
        replace: bool,
        /// Refuse unless the brief is still the one with this digest, as sha256:HEX
        #[arg(long, value_name = "DIGEST")]
        brief_digest: Option<String>,
    },
    /// Keep a follow-up on its revision, or adopt the latest
    #[command(after_help = "Example:\n  okstra discussion apply limits --follow-up api --choice adopt")]
    Apply {
        #[command(flatten)]
        pinned: BriefOrExportArgs,
        /// keep or adopt
        #[arg(long)]
        choice: String,
        #[command(flatten)]
        rewrite: RewriteArgs,
    },
    /// Move a planned follow-up, once its amended plan is approved
    #[command(after_help = "Example:\n  okstra discussion complete-amendment limits --follow-up api")]
    CompleteAmendment {
        #[command(flatten)]
        which: FollowUpArgs,
        #[command(flatten)]
        rewrite: RewriteArgs,
    },
    /// Mark a follow-up as finished or dropped, so that `check` passes over it
    #[command(after_help = "Example:\n  okstra discussion retire limits --follow-up docs --reason Shipped")]
    Retire {
        #[command(flatten)]
        pinned: BriefOrExportArgs,
        #[arg(long, allow_hyphen_values = true)]
        reason: String,
    },
}

fn brief(written: &LinkRecorded<WrittenBrief>) -> Output {
    let WrittenBrief { brief_path, target, revision_id, pending } = &written.more;
    let verb = if written.created { "Wrote" } else { "Already written:" };
    let pending =
        if *pending { "\nIt is pending: read its intent-check rows, and confirm them." } else { "" };
    let mut output = Output::written(
        written,
        format!("{verb} {brief_path}\nIt pins {revision_id} for {target}.{pending}"),
    );
    if let Step::PrepareFollowUp { project_root, .. } = &written.next.next_step.step {
        let flags = project_root.as_ref().map(|root| format!("--project-root {}", text::shell_word(root)));
        let run = target.lifecycle_command("run", flags.unwrap_or_default());
        output.text += &format!("\nOr, to have okstra build it: {run}");
    }
    output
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

fn apply(
    context: &Context,
    pinned: BriefOrExportArgs,
    choice: ApplyChoice,
    rewrite: RewriteArgs,
) -> Result<Output> {
    if rewrite.replace && choice == ApplyChoice::Keep {
        return Err(Error::usage("Keeping the old revision writes no file, so there is nothing to replace.")
            .hint("Leave --replace out, or use --choice adopt."));
    }
    if let Some((task, which)) = pinned.export(context)? {
        if !rewrite.end_state.is_empty() {
            return Err(Error::new(
                "invalid-end-state",
                "An export has no end states. Only a brief takes --end-state.",
            )
            .hint("Leave --end-state out."));
        }
        return export::apply(&task, &which, choice, rewrite.replace);
    }
    let (task, which) = pinned.which.resolve(context)?;
    let applied = task.apply(&which, choice, &rewrite.into())?;
    Ok(Output::written(&applied, changes::applied(&applied)))
}

impl Verb {
    pub fn run(self, context: &Context) -> Result<Output> {
        Ok(match self {
            Self::FollowUpBrief { which, revision, rewrite } => {
                let (task, which) = which.resolve(context)?;
                brief(&task.write_brief(&which, revision.as_deref(), &rewrite.into())?)
            }
            Self::ConfirmBrief { which, replace, brief_digest } => {
                let (task, which) = which.resolve(context)?;
                brief(&task.confirm_brief(&which, replace, brief_digest.as_deref())?)
            }
            Self::Apply { pinned, choice, rewrite } => apply(context, pinned, choice.parse()?, rewrite)?,
            Self::CompleteAmendment { which, rewrite } => {
                let (task, which) = which.resolve(context)?;
                amended(&task.complete_amendment(&which, &rewrite.into())?)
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
