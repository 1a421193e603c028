//! Writes reports. The component says what they hold; the host runs the writer and turns the model into a page.

mod html;

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::app::dispatch::Dispatcher;
use crate::app::dispatch::progress::Progress;
use crate::app::prepare;
use crate::base::error::{Error, Result};
use crate::base::{signals, text};
use crate::client::json::Model;
use crate::client::task::{Task, call};

fn page(task: &Task) -> Result<Value> {
    call!(task.read().with_linked_projects()?, reports.call_report_page())
}

fn keep(task: &Task, file: &str, page: &Value) -> Result<()> {
    task.files()?.replace(file, html::render(page)?.as_bytes(), false)
}

/// Writes the page to `output`, or else beside the records. Returns its model, in which `path` says where.
pub fn write_page(task: &Task, output: Option<&Path>) -> Result<Value> {
    let mut page = page(task)?;
    match output {
        Some(path) => {
            // Written in place, since the user may name a link or a device.
            let html = html::render(&page)?;
            let written =
                fs::create_dir_all(path.parent().unwrap_or(path)).and_then(|()| fs::write(path, html));
            written.map_err(Error::io("write", path))?;
            page["path"] = task.project.relative(path).unwrap_or_else(|| path.display().to_string()).into();
        }
        None => keep(task, page.text("pageFile"), &page)?,
    }
    Ok(page)
}

pub fn page_text(task: &Task) -> Result<String> {
    html::render(&page(task)?)
}

/// Has the narrative written, where the run has a writer, and assembles the report with or without it.
pub fn finalize(task: &Task, progress: &dyn Progress) -> Result<Value> {
    let mut dispatched = Value::Null;
    if !call!(task.read(), research.call_owed(true))?.list("invocations").is_empty() {
        // What assembly would refuse is refused before a writer is paid.
        page(task)?;
        dispatched = Dispatcher::new(task, progress, signals::flag())?.run_owed(true)?;
    }
    for reason in dispatched.list("results").iter().filter_map(|result| result["fault"].maybe("reason")) {
        text::warn(format!("The report has no narrative, because its writer failed. {reason}"));
    }
    let mut report = assemble(task)?;
    report["nativeSessions"] = dispatched.list("nativeSessions").into();
    if let Some(next) = dispatched.maybe("next") {
        report["next"] = next.into();
    }
    Ok(report)
}

fn assemble(task: &Task) -> Result<Value> {
    let mut report = call!(task.write().with_linked_projects()?, reports.call_finalize_report())?;
    keep(task, report.text("pageFile"), &report["page"])?;
    if let Some(keys) = report.as_object_mut() {
        keys.retain(|key, _| key != "page" && key != "pageFile");
    }
    Ok(report)
}

pub fn validate(task: &Task) -> Result<Value> {
    call!(task.read(), reports.call_validate_run())
        .inspect(|run| prepare::index(task, run, Some(run.is("ok"))))
}

/// The end of `discuss`; returns the page's path. A run that has just published is also finalized and validated,
/// since nobody else would, and the run index would in time call it aborted.
pub fn conclude(task: &Task, has_published: bool) -> Result<String> {
    if has_published {
        assemble(task)?;
        validate(task)?;
    }
    Ok(write_page(task, None)?.text("path").into())
}
