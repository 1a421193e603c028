//! `discussion report`, `report finalize` and `validate-run`.

use std::path::{Path, PathBuf};

use clap::{Args, Subcommand, ValueEnum};
use serde_json::json;

use super::arguments::{Context, TaskArg};
use crate::app::dispatch::native;
use crate::app::lifecycle::Lifecycle;
use crate::app::report;
use crate::base::error::{Error, Result};
use crate::base::{signals, text};
use crate::client::task::Task;
use crate::fronts::terminal::messages;
use crate::fronts::terminal::output::Output;
use crate::fronts::terminal::progress::Presentation;
use crate::fronts::wording::changes::{indented, short_revision};
use crate::model::lifecycle::{FinalizedRun, Request};
use crate::model::{ReportedOutcome, RunProblem, RunValidation};

#[derive(Args)]
#[command(after_help = "Examples:\n  okstra discussion report limits --output limits.html\n  \
    okstra discussion report limits --format markdown --output -")]
pub struct PageCommand {
    #[command(flatten)]
    task: TaskArg,
    /// HTML has all the evidence; Markdown has the decision alone, short enough for a pull request
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Where to write it, or - for stdout; by default beside the records, where git ignores it
    #[arg(long, value_name = "PATH")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum Format {
    #[default]
    Html,
    Markdown,
}

impl From<Format> for report::Format {
    fn from(format: Format) -> Self {
        match format {
            Format::Html => Self::Html,
            Format::Markdown => Self::Markdown,
        }
    }
}

/// The command that opens a page in the browser.
pub fn opening(page: &Path) -> String {
    let opener = if cfg!(target_os = "macos") { "open" } else { "xdg-open" };
    format!("{opener} {}", text::shell_word(&page.to_string_lossy()))
}

/// Without a name, the project's only discussion. A project that has none may still have one task that `run` began.
pub fn task_with_runs(context: &Context, named: &TaskArg) -> Result<Task> {
    context.task(named).or_else(|refusal| {
        if named.task.is_some() || refusal.code != "unknown-task" {
            return Err(refusal);
        }
        let only = context.project()?.task_to_run(None, &Request::default()).map_err(|_| refusal)?;
        context.task(&TaskArg { task: Some(only.key.to_string()) })
    })
}

fn describe(outcome: &ReportedOutcome) -> &str {
    match outcome {
        ReportedOutcome::Revision { revision_id, .. } => short_revision(revision_id),
        ReportedOutcome::Draft { .. } => "the draft",
    }
}

impl PageCommand {
    pub fn run(self, context: &Context) -> Result<Output> {
        let task = context.task(&self.task)?;
        match self.format {
            Format::Html => self.html(context, &task),
            Format::Markdown => self.markdown(context, &task),
        }
    }

    fn names_stdout(&self) -> bool {
        self.output.as_deref() == Some(Path::new("-"))
    }

    fn html(self, context: &Context, task: &Task) -> Result<Output> {
        if self.names_stdout() {
            return if context.json {
                Err(Error::usage("--json and --output - both need stdout."))
            } else {
                Ok(Output::verbatim(report::page_text(task)?))
            };
        }
        let page = report::write_page(task, self.output.as_deref())?;
        let (path, of) = (&page.path, describe(&page.discussion));
        let file = self.output.unwrap_or_else(|| task.project.root.join(path));
        let answer = json!({"taskKey": task.key, "path": path, "discussion": page.discussion});
        Ok(Output::new(answer, format!("Wrote the report of {of} to {path}")).next(opening(&file)))
    }

    fn markdown(self, context: &Context, task: &Task) -> Result<Output> {
        let page = task.report_page()?;
        let markdown = report::markdown::render(&page);
        let write = || report::write_markdown(task, self.output.as_deref(), &markdown);
        let path = (!self.names_stdout()).then(write).transpose()?;
        let answer =
            json!({"taskKey": task.key, "path": path, "discussion": page.discussion, "text": markdown});
        Ok(match path {
            Some(path) => {
                Output::new(answer, format!("Wrote the report of {} to {path}", describe(&page.discussion)))
            }
            None if context.json => Output::new(answer, ""),
            None => Output::verbatim(markdown),
        })
    }
}

#[derive(Subcommand)]
pub enum Report {
    /// Store a run's report: a discussion's with its narrative, or that of a task's phase
    #[command(after_help = "Example:\n  okstra report finalize limits")]
    Finalize {
        #[command(flatten)]
        task: TaskArg,
        #[arg(long, value_enum, default_value_t)]
        presentation: Presentation,
    },
}

impl Report {
    pub fn run(self, context: &Context) -> Result<Output> {
        let Self::Finalize { task, presentation } = self;
        let task = task_with_runs(context, &task)?;
        if report::task::has_phases(&task)? {
            return finalize_phase_run(task);
        }
        let native_sessions = report::write_narrative(&task, &*presentation.observer(), signals::flag())?;
        let report = report::assemble(&task)?;
        let narrative = match &report.narrative_by {
            Some(writer) => format!("with a narrative by {writer}"),
            None if native_sessions.is_empty() => "without a narrative".into(),
            None => "without a narrative. Run its writer as your own session, then finalize again".into(),
        };
        let (of, data, page) = (describe(&report.discussion), &report.data_path, &report.html_path);
        let text = format!("Finalized the report of {of}, {narrative}.\n  Data  {data}\n  Page  {page}");
        let next = native_sessions
            .first()
            .map_or(report.next.clone(), |first| native::next_step(&task, first).into());
        Ok(Output::of(&report, text).with("nativeSessions", native_sessions).next_step(&next))
    }
}

/// It answers with the keys that a discussion's run has too, although a phase has no narrative.
fn finalize_phase_run(task: Task) -> Result<Output> {
    let finalized = report::task::finalize(&Lifecycle::of(task, &messages::warn)?)?;
    let FinalizedRun { run, data_path, html_path, next, .. } = &finalized;
    let text = format!(
        "Finalized the report of the {} run {}.\n  Data  {data_path}\n  Page  {html_path}",
        run.task_type, run.sequence
    );
    let output =
        Output::of(&finalized, text).with("narrativeBy", json!(null)).with("nativeSessions", json!([]));
    Ok(output.next_step(next))
}

pub fn validate_run(task: &Task) -> Result<Output> {
    let validation = report::validate(task, &messages::warn)?;
    let RunValidation { run, ok, failures, advisories } = &validation;
    let head = format!(
        "The {} run {} of {} {}.",
        run.task_type,
        run.sequence,
        task.key,
        if *ok { "passed" } else { "failed" }
    );
    let line = |grade: &str, it: &RunProblem| format!("  {grade} ({}): {}", it.code, indented(&it.message));
    let lines = [head]
        .into_iter()
        .chain(failures.iter().map(|it| line("failure", it)))
        .chain(advisories.iter().map(|it| line("advisory", it)));
    let next = failures.iter().chain(advisories).find_map(|it| it.next.as_deref());
    Ok(Output::of(&validation, text::join(lines, "\n")).next(next.unwrap_or("okstra runs")).failing_if(!ok))
}
