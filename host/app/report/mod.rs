//! Writes reports. The component says what they hold; the host runs the writer and turns the model into HTML or Markdown.

mod html;
pub mod markdown;
mod summary;
pub mod task;

use std::fs;
use std::path::Path;
use std::sync::atomic::AtomicBool;

pub use self::task::{Format, write};
use super::dispatch::installed::Installed;
use super::dispatch::{Dispatcher, Observer};
use super::runs;
use crate::base::error::{Error, Result, Warn};
use crate::client::Work;
use crate::client::task::Task;
use crate::model::{
    Duty, FinalizedReport, OwedInvocation, Page, RunProblemKind, RunValidation, StoredReport,
};
use crate::runtime::folder::STORE;
use crate::runtime::store::PROJECT_FILE;

const MARKDOWN_FILE: &str = "discussion/report.md";
const TASK_MARKDOWN_FILE: &str = "lifecycle/report.md";

fn keep(task: &Task, file: &str, page: &Page) -> Result<()> {
    task.files()?.replace(file, html::render(page)?.as_bytes(), false)
}

/// Writes the page to `output`, or else beside the records. Returns its model, in which `path` says where.
pub fn write_page(task: &Task, output: Option<&Path>) -> Result<Page> {
    let mut page = task.report_page()?;
    match output {
        Some(path) => page.path = write_file(task, path, &html::render(&page)?)?,
        None => keep(task, &page.page_file, &page)?,
    }
    Ok(page)
}

/// Writes the Markdown to `output`, or else beside the records. Returns where.
pub fn write_markdown(task: &Task, output: Option<&Path>, text: &str) -> Result<String> {
    match output {
        Some(path) => write_file(task, path, text),
        None => task
            .files()?
            .replace(MARKDOWN_FILE, text.as_bytes(), false)
            .map(|()| task.key.path(MARKDOWN_FILE)),
    }
}

/// Returns the path as it is shown: from the project's root, if the file lies in the project.
fn write_file(task: &Task, path: &Path, text: &str) -> Result<String> {
    refuse_a_file_of_the_store(path)?;
    // It is written in place, since the user may name a link or a device.
    let written = fs::create_dir_all(path.parent().unwrap_or(path)).and_then(|()| fs::write(path, text));
    written.map_err(Error::io("write", path))?;
    Ok(task.project.relative(path).unwrap_or_else(|| path.display().to_string()))
}

/// A report may replace the file that the user names, but never records or a brief, which nothing could bring back.
fn refuse_a_file_of_the_store(path: &Path) -> Result<()> {
    let Ok(file) = path.canonicalize() else { return Ok(()) };
    let is_a_report = file.extension().is_some_and(|it| it == "html")
        || file.ends_with(MARKDOWN_FILE)
        || file.ends_with(TASK_MARKDOWN_FILE);
    let store = file.ancestors().find(|folder| folder.ends_with(STORE));
    if store.is_some_and(|store| store.join(PROJECT_FILE).exists()) && !is_a_report {
        let message =
            format!("{} belongs to okstra's store, so no report is written over it.", path.display());
        return Err(Error::new("invalid-output", message).hint("Name another file with --output."));
    }
    Ok(())
}

pub fn page_text(task: &Task) -> Result<String> {
    html::render(&task.report_page()?)
}

/// Has the narrative written, where the run has a writer. Returns the invocations that the lead must run itself.
pub fn write_narrative(
    task: &Task,
    observer: &dyn Observer,
    cancelled: &AtomicBool,
) -> Result<Vec<OwedInvocation<Duty>>> {
    if task.owed(Work::Report)?.invocations.is_empty() {
        return Ok(Vec::new());
    }
    // Building the page first finds a damaged revision before a writer has been paid for.
    task.report_page()?;
    let crew = Installed::load(task)?;
    let dispatched = Dispatcher::waiting(task.clone(), &crew, observer, cancelled)?
        .leaving_native_sessions()
        .run_owed(Work::Report)?;
    for fault in dispatched.results.iter().filter_map(|result| result.fault.as_ref()) {
        observer.note(&format!("The report has no narrative, because its writer failed. {}", fault.reason));
    }
    Ok(dispatched.native_sessions)
}

/// Stores the run's final report and its page, with the narrative if there is one.
pub fn assemble(task: &Task) -> Result<StoredReport> {
    let FinalizedReport { stored, page_file, page } = task.finalize_report()?;
    keep(task, &page_file, &page)?;
    Ok(stored)
}

pub fn validate(task: &Task, warn: Warn) -> Result<RunValidation> {
    let validation = task.validate_run()?;
    // A phase that has no result is not completed by being found sound.
    let is_unfinished = validation.advisories.iter().any(|it| it.code == RunProblemKind::RunUnfinished);
    if !(validation.ok && is_unfinished) {
        runs::note_end(task, &validation.run, validation.ok, warn);
    }
    Ok(validation)
}
