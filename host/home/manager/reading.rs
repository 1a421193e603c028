//! Reads a child from its project. Every call here is granted only reads.

use std::path::Path;

use super::child::{Child, Seen, SeenDiscussion, SeenState, within_project};
use crate::base::error::{Error, Result};
use crate::client::project::Project;
use crate::client::task::Task;
use crate::model::{ChildProgress, Overview, Standing, TaskState, TaskType, Versioned};

fn task_of(child: &Child) -> Result<Task> {
    Project::find(Some(&child.project_root))?.task_or_new(within_project(&child.task_key))
}

pub fn is_discussion(task: &Task) -> Result<bool> {
    Ok(task.progress()?.progress == TaskState::Discussion)
}

/// None for a child that is no discussion, and never was.
pub fn discussion(child: &Child) -> Option<Seen> {
    let found = task_of(child).and_then(|task| {
        is_discussion(&task)?.then_some(task).ok_or_else(|| Error::damaged("Its records are missing."))
    });
    if found.is_err() && !child.is_discussion() {
        return None;
    }
    Some(match found.and_then(|task| task.overview()) {
        Ok(overview) => {
            let state = SeenState::Discussion(overview.state);
            let discussion = Some(SeenDiscussion::Read(Box::new(Versioned::new(overview))));
            Seen { discussion, ..Seen::only(Some(TaskType::Discussion), state) }
        }
        Err(error) => Seen::unknown(true, error.message),
    })
}

/// The link whose target is this child, in the overview of a discussion of the project at `root`.
fn link_to(child: &Child, root: &Path, overview: &Overview) -> Option<Standing> {
    let targets_child = |link: &&Standing| {
        let root = root.join(link.target_project_root.as_deref().unwrap_or_default()).canonicalize();
        root.ok()
            .zip(link.target.as_ref())
            .is_some_and(|(root, target)| child.is_same_task(&root, &target.to_string()))
    };
    overview.links.iter().find(targets_child).cloned()
}

/// How far a child has come, and its link. The last-synced links of the other children are searched first, and then
/// the discussions of the child's own project (DS-50).
pub fn progress(child: &Child, children: &[Child]) -> Result<(ChildProgress, Option<Standing>)> {
    let task = task_of(child)?;
    let synced = children.iter().find_map(|it| link_to(child, &it.project_root, it.seen.overview()?));
    let link = synced.or_else(|| {
        let discussions = task.project.discussions().ok()?;
        discussions.iter().find_map(|it| link_to(child, &task.project.root, &it.overview().ok()?))
    });
    Ok((task.child_progress(child.registered_brief.as_deref(), link.as_ref())?, link))
}

pub fn follow_up(child: &Child, children: &[Child]) -> Seen {
    match progress(child, children) {
        Ok((ChildProgress { task, state, reason, discussion_revision_ref, .. }, link)) => Seen {
            reason,
            latest_run: task.latest_run,
            workflow: task.workflow,
            brief_path: task.brief_path,
            discussion_revision_ref,
            review_state: link.map(|link| link.state),
            ..Seen::only(Some(task.task_type), SeenState::Other(state))
        },
        Err(error) => Seen::unknown(false, error.message),
    }
}
