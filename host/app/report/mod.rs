//! Writes reports. The component says what they hold; the host runs the writer and turns the model into a page.

mod html;

use std::fs;
use std::path::Path;
use std::sync::atomic::AtomicBool;

use super::dispatch::installed::Installed;
use super::dispatch::{Dispatcher, Observer};
use super::runs;
use crate::base::error::{Error, Result, Warn};
use crate::client::Work;
use crate::client::task::Task;
use crate::model::{Duty, FinalizedReport, OwedInvocation, Page, RunValidation, StoredReport};

fn keep(task: &Task, file: &str, page: &Page) -> Result<()> {
    task.files()?.replace(file, html::render(page)?.as_bytes(), false)
}

/// Writes the page to `output`, or else beside the records. Returns its model, in which `path` says where.
pub fn write_page(task: &Task, output: Option<&Path>) -> Result<Page> {
    let mut page = task.report_page()?;
    match output {
        Some(path) => {
            // It is written in place, since the user may name a link or a device.
            let html = html::render(&page)?;
            let written =
                fs::create_dir_all(path.parent().unwrap_or(path)).and_then(|()| fs::write(path, html));
            written.map_err(Error::io("write", path))?;
            page.path = task.project.relative(path).unwrap_or_else(|| path.display().to_string());
        }
        None => keep(task, &page.page_file, &page)?,
    }
    Ok(page)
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
    task.validate_run().inspect(|validation| runs::note_end(task, &validation.run, validation.ok, warn))
}
