//! The report of a task that `run` or `review` has begun, and the final report of one phase's run.

use std::path::Path;

use super::{TASK_MARKDOWN_FILE, html, markdown, write_file};
use crate::app::lifecycle::Lifecycle;
use crate::base::error::Result;
use crate::client::task::Task;
use crate::model::TaskState;
use crate::model::lifecycle::{FinalizedRun, TaskReport};

const PAGE_FILE: &str = "lifecycle/report.html";

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Html,
    Markdown,
}

/// The task's report as it is now. Nothing is written.
fn of_task(lifecycle: &Lifecycle, format: Format) -> Result<String> {
    render(&lifecycle.report()?, format)
}

pub fn render(report: &TaskReport, format: Format) -> Result<String> {
    match format {
        Format::Html => html::render_task(report),
        Format::Markdown => Ok(markdown::task::render(report)),
    }
}

/// Writes a report to `output`, or else beside the task's records. Returns where.
pub fn write(task: &Task, format: Format, output: Option<&Path>, text: &str) -> Result<String> {
    if let Some(path) = output {
        return write_file(task, path, text);
    }
    let file = if format == Format::Html { PAGE_FILE } else { TASK_MARKDOWN_FILE };
    task.files()?.replace(file, text.as_bytes(), false)?;
    Ok(task.key.path(file))
}

/// Whether the task's runs are those of a lifecycle.
pub fn has_phases(task: &Task) -> Result<bool> {
    let progress = task.progress()?;
    Ok(progress.workflow.is_some() && progress.progress != TaskState::Discussion)
}

/// Stores the run's final report. Its page is the task's report as it is now.
pub fn finalize(lifecycle: &Lifecycle) -> Result<FinalizedRun> {
    let page = of_task(lifecycle, Format::Html)?;
    let finalized = lifecycle.task.finalize_phase_run()?;
    lifecycle.task.files()?.replace(&finalized.page_file, page.as_bytes(), false)?;
    Ok(finalized)
}
