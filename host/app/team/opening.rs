//! Finds the pane for a call: its worker's own, a new one, or else one whose worker has finished.

use std::sync::atomic::{AtomicBool, Ordering};

use jiff::Timestamp;

use super::cmux::Cmux;
use super::live_log::LiveLog;
use super::multiplexer::{Window, trouble};
use super::tmux::Tmux;
use crate::base::disk;
use crate::base::error::{Error, Result, Warn};
use crate::client::task::Task;
use crate::home::panes::{Occupant, Pane, PaneFolder, Record, Registry};
use crate::workers::Job;
use crate::workers::secrets::Masker;

// A process runs in one terminal, whatever tasks and stages it works on. So these three are the process's.
static IS_ASKED: AtomicBool = AtomicBool::new(false);
static HAS_SHOWN: AtomicBool = AtomicBool::new(false);
static HAS_WARNED: AtomicBool = AtomicBool::new(false);

/// For `--panes`.
pub fn ask_for_panes() {
    IS_ASKED.store(true, Ordering::Relaxed);
}

pub fn is_asked_for_panes() -> bool {
    IS_ASKED.load(Ordering::Relaxed)
}

/// Whether a front should say how panes are closed.
pub fn has_shown_a_worker() -> bool {
    HAS_SHOWN.load(Ordering::Relaxed)
}

/// None where the call can have no pane. The user is told why, once.
pub fn show(task: &Task, job: &Job, masker: &Masker, warn: Warn) -> Option<LiveLog> {
    match take_pane(task, job, masker) {
        Ok(log) => {
            HAS_SHOWN.store(true, Ordering::Relaxed);
            Some(log)
        }
        Err(error) => {
            if !HAS_WARNED.swap(true, Ordering::Relaxed) {
                warn(&format!("{error} A worker that gets no pane works all the same."));
            }
            None
        }
    }
}

fn take_pane(task: &Task, job: &Job, masker: &Masker) -> Result<LiveLog> {
    // Both are set where tmux runs inside cmux, and okstra is then in a pane of tmux.
    let cmux = Cmux::here().filter(|_| !Tmux::is_here());
    if cmux.is_none() && !Tmux::is_here() {
        return Err(trouble("Panes need tmux or cmux, and okstra runs in neither."));
    }
    let registry = Registry::lock(&disk::home()?)?;
    registry.sweep()?;
    // The window is read under the lock, so that it has the panes which other calls have just opened.
    let window: Box<dyn Window> = match cmux {
        Some(cmux) => Box::new(cmux),
        None => Box::new(Tmux::here()?),
    };
    let mut ours = registry.panes()?;
    ours.retain(|pane| window.has(&pane.record.address));

    let occupant = Occupant {
        project_root: task.project.root.to_string_lossy().into(),
        task: task.key.clone(),
        worker: job.worker_id.into(),
        stage: job.stage,
    };
    let free: Vec<_> = ours
        .iter()
        .filter(|pane| {
            pane.record.occupant.project_root == occupant.project_root && !pane.folder.is_working()
        })
        .collect();
    // A worker has several panes once it has worked on several stages at a time.
    let own = free.iter().filter(|pane| pane.record.occupant.worker == occupant.worker).min_by_key(|pane| {
        let last = &pane.record.occupant;
        (!last.task.has_place_of(&occupant.task), last.stage != occupant.stage)
    });
    let opened = if own.is_none() { open(&registry, &*window, &ours, &occupant)? } else { None };
    let pane = own.copied().or(opened.as_ref()).or(free.first().copied());
    let pane = pane.ok_or_else(|| trouble("This window has no room for another pane."))?;

    pane.folder.write_record(&Record { occupant, ..pane.record.clone() })?;
    LiveLog::begin(&pane.folder, job, masker.clone())
}

/// None where there is no room. The pane is not yet recorded.
fn open(
    registry: &Registry,
    window: &dyn Window,
    ours: &[Pane],
    occupant: &Occupant,
) -> Result<Option<Pane>> {
    let folder = registry.new_folder()?;
    let addresses: Vec<_> = ours.iter().map(|pane| &pane.record.address).collect();
    let opened = viewer_command(&folder).and_then(|command| window.open(&addresses, &command));
    let Ok(Some(address)) = opened else {
        folder.remove()?;
        return opened.map(|_| None);
    };
    let record =
        Record { address, opened_at_ms: Timestamp::now().as_millisecond(), occupant: occupant.clone() };
    Ok(Some(Pane { folder, record }))
}

/// A pane has the multiplexer's environment and not okstra's, so both paths are absolute.
fn viewer_command(folder: &PaneFolder) -> Result<Vec<String>> {
    let program = std::env::current_exe().map_err(Error::io("find", "okstra".as_ref()))?;
    if !program.exists() {
        return Err(trouble("okstra has been replaced since it was started."));
    }
    match (program.to_str(), folder.0.to_str()) {
        (Some(program), Some(folder)) => Ok([program, "team", "view", folder].map(String::from).into()),
        _ => Err(trouble("The path of okstra or of OKSTRA_HOME is not UTF-8.")),
    }
}
