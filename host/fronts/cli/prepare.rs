//! `prepare`.

use std::path::PathBuf;

use clap::Args;

use super::arguments::Context;
use crate::app::prepare::{self, Prepared, Roster};
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::fronts::terminal::messages;
use crate::fronts::terminal::output::Output;
use crate::model::{PreparedRun, TaskType};

#[derive(Args)]
#[command(after_help = "Examples:
  okstra prepare limits --task-type discussion --discussion-start 'Limit API calls' --worker scout
  okstra prepare limits-api --task-type requirements-discovery --task-brief .okstra/briefs/main/limits-api.md")]
pub struct Arguments {
    /// project:group:task, group:task or task. Leave it out for the project's only discussion
    task: Option<String>,
    #[arg(long, ignore_case = true, value_parser = ["discussion", "requirements-discovery", "implementation-planning"])]
    task_type: String,
    /// A description, a project file, a URL, or the task's own key to continue its discussion
    #[arg(long, value_name = "START", allow_hyphen_values = true)]
    discussion_start: Option<String>,
    /// The brief that a follow-up starts from
    #[arg(long, value_name = "PATH", conflicts_with_all = ["worker", "editor", "report_writer", "lead"])]
    task_brief: Option<PathBuf>,
    /// An analyser: claude, codex, gemini, grok, kimi, antigravity, opencode, copilot, scout or one from config.toml, as NAME[:MODEL]. One to five
    #[arg(long, value_name = "SPEC")]
    worker: Vec<String>,
    /// The worker that merges the findings and writes one list, or none. By default the first agent among the analysers
    #[arg(long, value_name = "SPEC")]
    editor: Option<String>,
    /// The worker that writes the report's narrative
    #[arg(long, value_name = "SPEC")]
    report_writer: Option<String>,
    /// Who facilitates: terminal, claude-code, codex, gemini or external
    #[arg(long, value_name = "HOST")]
    lead: Option<String>,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Output> {
        let project = context.project()?;
        let task = match (&self.task, &self.task_brief) {
            (Some(typed), _) => project.task_or_new(typed)?,
            (None, None) => project.task(None)?,
            (None, Some(_)) => {
                return Err(Error::usage("Name the follow-up's task, as in: okstra prepare limits-api …"));
            }
        };
        let prepared = match (self.task_type.parse()?, self.discussion_start, self.task_brief) {
            (TaskType::Discussion, Some(start), None) => {
                let roster = Roster {
                    workers: self.worker,
                    editor: self.editor,
                    report_writer: self.report_writer,
                    lead: self.lead,
                };
                Prepared::Discussion(prepare::discussion(&task, &start, &roster, &messages::warn)?.into())
            }
            (TaskType::Discussion, ..) => {
                return Err(Error::usage("A discussion takes --discussion-start, and no --task-brief."));
            }
            (follow_up, None, Some(brief)) => {
                Prepared::FollowUp(prepare::follow_up(&task, follow_up, &brief, &messages::warn)?.into())
            }
            _ => {
                return Err(Error::usage("A follow-up takes --task-brief, and no --discussion-start."));
            }
        };
        Ok(output(&prepared))
    }
}

pub fn output(prepared: &Prepared) -> Output {
    let describe = |PreparedRun { name, input_path, .. }: &PreparedRun| {
        let (manifest, input) = (&name.run_manifest, input_path.as_deref().unwrap_or_default());
        format!(
            "Prepared {} run {} of {}.\n  Manifest  {manifest}\n  Input     {input}",
            name.task_type, name.sequence, name.task_key
        )
    };
    match prepared {
        Prepared::Discussion(it) => {
            let workers = text::join(it.run.workers.iter().map(|worker| &worker.id), ", ");
            let editor =
                it.editor.as_ref().map(|editor| format!("\n  Editor    {}", editor.id)).unwrap_or_default();
            Output::of(it, format!("{}\n  Workers   {workers}{editor}", describe(&it.run)))
                .next_step(&it.next)
        }
        Prepared::FollowUp(it) => {
            Output::of(it, describe(&it.run)).next("hand the input to whoever does the work.")
        }
    }
}
