//! Panes of tmux or cmux that show the workers' live logs. A pane only shows: its worker runs under okstra as always,
//! and nothing that goes wrong with a pane fails the work.

mod cmux;
mod live_log;
mod multiplexer;
mod opening;
mod tmux;

use serde::Serialize;

pub use self::opening::{ask_for_panes, has_shown_a_worker, is_asked_for_panes, show};
use crate::base::disk;
use crate::base::error::Result;
use crate::client::project::Project;
use crate::home::panes::{Address, Pane, Registry, Viewer};
use crate::model::TaskKey;

#[derive(Clone, Copy, PartialEq)]
pub enum Closing {
    /// The panes whose worker has finished.
    Reclaim,
    /// Every pane. A worker that still runs goes on without one.
    Teardown,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Closed {
    pub dry_run: bool,
    /// In a dry run, those that would be closed.
    pub closed: Vec<PaneRow>,
    pub kept: Vec<PaneRow>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PaneRow {
    pub pane_id: String,
    pub multiplexer: &'static str,
    pub task_key: TaskKey,
    pub worker: String,
    pub stage: Option<u32>,
    pub working: bool,
}

/// Closes the recorded panes of the project, or of one of its tasks. It works from outside their multiplexer too.
pub fn close(project: &Project, task: Option<&TaskKey>, closing: Closing, dry_run: bool) -> Result<Closed> {
    let (home, mut answer) = (disk::home()?, Closed { dry_run, ..Closed::default() });
    if !Registry::exists_in(&home) {
        return Ok(answer);
    }
    let registry = Registry::lock(&home)?;
    if !dry_run {
        registry.sweep()?;
    }
    let is_meant = |pane: &Pane| {
        let occupant = &pane.record.occupant;
        occupant.project_root == project.root.to_string_lossy()
            && task.is_none_or(|task| task.has_place_of(&occupant.task))
    };
    for pane in registry.panes()?.into_iter().filter(is_meant) {
        let (row, is_open) = (PaneRow::of(&pane), is_open(&pane));
        if is_open && row.working && closing == Closing::Reclaim {
            answer.kept.push(row);
            continue;
        }
        if !dry_run {
            close_one(&pane)?;
        }
        answer.closed.extend(is_open.then_some(row));
    }
    Ok(answer)
}

fn is_open(pane: &Pane) -> bool {
    match (pane.folder.viewer(), &pane.record.address) {
        (Viewer::Running, _) | (Viewer::NotStarted, Address::Cmux { .. }) => true,
        (Viewer::NotStarted, Address::Tmux { socket, id, origin }) => tmux::has(socket, id, origin),
        (Viewer::Ended, _) => false,
    }
}

/// Removing the folder ends the viewer, and so its pane. The multiplexer is asked first so that the pane is gone when
/// this returns, and it does no harm if it cannot be reached.
fn close_one(pane: &Pane) -> Result<()> {
    match &pane.record.address {
        Address::Tmux { socket, id, origin } => tmux::close(socket, id, origin),
        // After a restart, cmux may have given the id to a shell of the user's. Only the viewer proves that it is ours.
        Address::Cmux { socket, workspace, id } if pane.folder.viewer() == Viewer::Running => {
            cmux::close(socket.as_deref(), workspace, id);
        }
        Address::Cmux { .. } => {}
    }
    pane.folder.remove()
}

impl PaneRow {
    fn of(pane: &Pane) -> Self {
        let (multiplexer, id) = match &pane.record.address {
            Address::Tmux { id, .. } => ("tmux", id),
            Address::Cmux { id, .. } => ("cmux", id),
        };
        let occupant = pane.record.occupant.clone();
        Self {
            pane_id: id.clone(),
            multiplexer,
            task_key: occupant.task,
            worker: occupant.worker,
            stage: occupant.stage,
            working: pane.folder.is_working(),
        }
    }
}
