//! The verb that exports a revision, and what `apply` and `retire` do to an export.

use std::path::{Path, PathBuf};

use clap::Subcommand;

use crate::app::export::{Exported, export};
use crate::app::spec_kit;
use crate::base::error::Result;
use crate::base::git::{self, IgnoreRule};
use crate::client::task::Task;
use crate::fronts::cli::arguments::{Context, TaskArg};
use crate::fronts::terminal::messages;
use crate::fronts::terminal::output::Output;
use crate::fronts::wording::changes::short_revision;
use crate::model::{
    ApplyChoice, ApplyResult, ExportChoice, ExportFormat, ExportTarget, KeptExport, RecordedExport,
};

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
        /// The folder of the decisions, specs or changes. By default that of the last export, or the project's own
        #[arg(long, value_name = "DIR")]
        output: Option<PathBuf>,
        /// Write over files that this export did not write last. Their bytes are kept
        #[arg(long)]
        replace: bool,
        /// With speckit: leave Spec Kit's active feature as it is
        #[arg(long)]
        keep_active_feature: bool,
    },
}

fn exported(export: &Exported, remark: &str) -> Output {
    let verb = if export.written.is_empty() { "Already exported" } else { "Exported" };
    let RecordedExport { revision_id, paths, .. } = &export.recorded.more;
    let left_behind = |old| format!("\nThe earlier export, {old}, is no longer tracked. You can remove it.");
    let left_behind = export.left_behind.as_ref().map(left_behind).unwrap_or_default();
    Output::of(export, format!("{verb} {revision_id}:\n  {}{left_behind}{remark}", paths.join("\n  ")))
        .next_step(&export.recorded.next)
}

/// The export is recorded by now, so a pointer that cannot be written is a remark and no failure.
fn exported_as_active_feature(export: &Exported, project_root: &Path) -> Output {
    let active = match spec_kit::activate(project_root, &export.recorded.more.paths[0]) {
        Ok(Some(active)) => active,
        Ok(None) => return exported(export, ""),
        Err(error) => {
            let problem = format!(
                "Spec Kit's active feature was left as it is. {} Mend or remove that file, then export again.",
                error.message
            );
            return exported(export, &format!("\n{problem}")).with("activeFeatureProblem", problem);
        }
    };
    let mut remark = format!("\nIt is Spec Kit's active feature, in {}.", active.file);
    if let Some(previous) = &active.previous {
        remark += &format!(" Until now that was {previous}.");
    }
    if let Some(variable) = active.overridden_by() {
        messages::warn(&format!(
            "{variable} names another feature. Unset it, or Spec Kit works on that one."
        ));
    }
    exported(export, &remark).with("activeFeature", active)
}

pub fn apply(task: &Task, which: &ExportTarget, choice: ApplyChoice, replace: bool) -> Result<Output> {
    Ok(match task.apply_export(which, choice)? {
        ExportChoice::Kept(kept) => {
            let KeptExport { format, revision_id, .. } = &kept.more;
            Output::written(&kept, format!("The {format} export stays on {}.", short_revision(revision_id)))
        }
        ExportChoice::Adopted { revision_id, .. } => {
            exported(&export(task, which, Some(&revision_id), replace, None)?, "")
                .with("result", ApplyResult::Adopted)
        }
    })
}

impl Verb {
    pub fn run(self, context: &Context) -> Result<Output> {
        let Self::Export { task, format, follow_up, revision, output, replace, keep_active_feature } = self;
        let (task, which) = (context.task(&task)?, ExportTarget::parse(&format, follow_up.as_deref())?);
        let export = export(&task, &which, revision.as_deref(), replace, output.as_deref())?;
        let paths: Vec<_> = export.recorded.more.paths.iter().map(String::as_str).collect();
        if let Some(IgnoreRule { place, pattern }) = git::rule_that_ignores(&task.project.root, &paths) {
            messages::warn(&format!(
                "git ignores the export, because of the rule {pattern} at {place}. In a clone, `check` will fail for want of it."
            ));
        }
        if which.export_format == ExportFormat::SpecKit && !keep_active_feature {
            return Ok(exported_as_active_feature(&export, &task.project.root));
        }
        Ok(exported(&export, ""))
    }
}
