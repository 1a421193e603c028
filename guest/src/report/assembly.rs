//! A run's final report. The writer's reply becomes the narrative and nothing else (DS-33).

use super::outcome::{FinalReport, report_file};
use super::phase_run;
use crate::base::error::Result;
use crate::base::wit::Call;
use crate::discussion::session::Session;
use crate::lifecycle::session::is_started;
use crate::model::lifecycle::FinalizedRun;
use crate::model::{
    Event, FORMAT, FinalizedReport, Kinds, Narrative, Page, ReportedOutcome, Step, StoredReport,
};
use crate::store::io::Host;
use crate::store::tasks::task_folder;

#[derive(serde::Serialize)]
#[serde(untagged)]
pub enum Finalized {
    Discussion(Box<FinalizedReport>),
    Phase(Box<FinalizedRun>),
}

pub fn finalize(host: &dyn Host, call: &Call) -> Result<Finalized> {
    let (_, folder) = task_folder(host, call)?;
    Ok(if is_started(&folder)? && !folder.exists(Event::FILE)? {
        Finalized::Phase(Box::new(phase_run::finalize(host, call)?))
    } else {
        Finalized::Discussion(Box::new(of_a_discussion(host, call)?))
    })
}

fn of_a_discussion(host: &dyn Host, call: &Call) -> Result<FinalizedReport> {
    let session = Session::write(host, call)?;
    let (task, run) = (&session.state.task, session.run()?);
    // Building the page checks the revision file, so a refusal comes before the write.
    let page = Page::of(&session)?;
    let report = FinalReport {
        format: FORMAT,
        task_type: run.task_type,
        run_manifest: run.path(),
        discussion: ReportedOutcome::of(&session),
        narrative: Narrative::of(&session, &run)?,
    };
    let (data_file, page_file) = (report_file(&run, "data.json"), report_file(&run, "html"));
    session.folder.replace_json(&data_file, &report)?;
    let stored = StoredReport {
        task_key: task.clone(),
        run_manifest: report.run_manifest,
        discussion: report.discussion,
        narrative_by: report.narrative.map(|narrative| narrative.author),
        data_path: task.path(&data_file),
        html_path: task.path(&page_file),
        next: Step::ValidateRun.of(task).into(),
    };
    Ok(FinalizedReport { stored, page_file, page })
}
