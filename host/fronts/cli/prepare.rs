//! `prepare` and `plan`.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use serde_json::Value;

use super::arguments::Context;
use super::output::Output;
use crate::app::prepare::{self, Roster};
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::client::json::Model;
use crate::client::task::{Task, call};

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
    #[arg(long, value_name = "PATH", conflicts_with_all = ["worker", "report_writer", "lead"])]
    task_brief: Option<PathBuf>,
    /// An analyser: claude, codex, gemini, scout or one from config.toml, as NAME[:MODEL]. One to five
    #[arg(long, value_name = "SPEC")]
    worker: Vec<String>,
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
        let prepared =
            match (self.task_type.eq_ignore_ascii_case("discussion"), self.discussion_start, self.task_brief)
            {
                (true, Some(start), None) => prepare::discussion(
                    &task,
                    &start,
                    &Roster { workers: self.worker, report_writer: self.report_writer, lead: self.lead },
                )?,
                (false, None, Some(brief)) => prepare::follow_up(&task, &self.task_type, &brief)?,
                (true, ..) => {
                    return Err(Error::usage("A discussion takes --discussion-start, and no --task-brief."));
                }
                (false, ..) => {
                    return Err(Error::usage("A follow-up takes --task-brief, and no --discussion-start."));
                }
            };
        prepared.texts("warnings").into_iter().for_each(text::warn);
        Ok(Output::of(prepared, describe))
    }
}

pub fn describe(run: &Value) -> String {
    let workers: Vec<_> = run.list("workers").iter().map(|worker| worker.text("id")).collect();
    let last = match workers.is_empty() {
        true => "\nNext: hand the input to whoever does the work.".into(),
        false => format!("  Workers   {}", workers.join(", ")),
    };
    let (manifest, input) = (run.text("runManifest"), run.text("inputPath"));
    format!(
        "Prepared {} run {} of {}.\n  Manifest  {manifest}\n  Input     {input}\n{last}",
        run.text("taskType"),
        run["sequence"],
        run.text("taskKey")
    )
}

#[derive(Subcommand)]
pub enum Plan {
    /// Record a plan, written anywhere, as a new planning run
    #[command(after_help = "Example:\n  okstra plan add limits-api --file plan.md")]
    Add {
        /// The follow-up's task
        task: String,
        /// The plan, or - for stdin
        #[arg(long, value_name = "PATH")]
        file: PathBuf,
    },
    /// Approve the latest plan
    #[command(after_help = "Example:\n  okstra plan approve limits-api")]
    Approve {
        /// The follow-up's task
        task: String,
    },
}

/// The links of this project's readable discussions that have the task as their target.
fn links_to(task: &Task) -> Result<Vec<Value>> {
    let lists = task.project.discussions()?.into_iter().filter_map(|discussion| discussion.links().ok());
    let links = lists.flat_map(|list| list.list("links").to_vec());
    Ok(links.filter(|link| text::same_name(link.text("target"), &task.key)).collect())
}

impl Plan {
    pub fn run(self, context: &Context) -> Result<Output> {
        let project = context.project()?;
        match self {
            Self::Add { task, file } => {
                let (task, plan) = (project.task_or_new(&task)?, text::read_argument(&file, text::LIMIT)?);
                let added = call!(task.write(), tasks.call_add_plan(&plan))?;
                prepare::index(&task, &added, None);
                if added["sequence"] == 1 && links_to(&task)?.is_empty() {
                    text::warn(format!(
                        "No discussion of this project has the follow-up {}. Is the name right?",
                        task.key
                    ));
                }
                Ok(Output::of(added, |plan| format!("Recorded {}, not yet approved.", plan.text("planPath")))
                    .next(format!("okstra plan approve {}", task.shell_word())))
            }
            Self::Approve { task } => {
                let task = project.task(Some(&task))?;
                let approved = call!(task.write_as_user(), tasks.call_approve_plan())?;
                prepare::index(&task, &approved, Some(true));
                let output = Output::of(approved, |plan| format!("Approved {}.", plan.text("planPath")));
                let waiting =
                    links_to(&task)?.into_iter().filter(|link| link["state"] == "amendment-pending");
                Ok(waiting
                    .filter_map(|link| link["next"][0].as_str().map(String::from))
                    .fold(output, Output::next))
            }
        }
    }
}
