//! Reads a child from its project. Every call here is granted only reads.

use std::path::Path;

use serde_json::{Value, json};

use super::{Child, Snapshot, within_project};
use crate::base::error::{Error, Result};
use crate::client::json::Model;
use crate::client::project::Project;
use crate::client::task::{Task, call};

impl Snapshot {
    pub fn unknown(is_discussion: bool, reason: String) -> Self {
        Self {
            task_type: is_discussion.then(|| "discussion".into()),
            state: "unknown".into(),
            discussion: is_discussion.then(|| json!({"state": "unknown", "reason": reason})),
            reason: Some(reason),
            ..Self::default()
        }
    }
}

fn task_of(child: &Child) -> Result<Task> {
    Project::find(Some(&child.project_root))?.task_or_new(within_project(&child.task_key))
}

pub fn progress(task: &Task, brief: Option<&str>) -> Result<Value> {
    call!(task.read(), reports.call_task_progress(brief))
}

fn overview(task: &Task) -> Result<Value> {
    call!(task.read().with_linked_projects()?, views.call_overview())
}

/// None for a child that is no discussion, and never was.
pub fn discussion(child: &Child) -> Option<Snapshot> {
    let found = task_of(child).and_then(|task| {
        let is_discussion = progress(&task, None)?["progress"] == "discussion";
        is_discussion.then_some(task).ok_or_else(|| Error::damaged("Its records are missing."))
    });
    if found.is_err() && !child.is_discussion() {
        return None;
    }
    Some(match found.and_then(|task| overview(&task)) {
        Ok(overview) => Snapshot {
            task_type: Some("discussion".into()),
            state: overview.text("state").into(),
            discussion: Some(overview),
            ..Snapshot::default()
        },
        Err(error) => Snapshot::unknown(true, error.message),
    })
}

/// The link whose target is this child, in the overview of a discussion of the project at `root`.
fn link_to(child: &Child, root: &Path, overview: &Value) -> Option<Value> {
    let targets_child = |link: &&Value| {
        let root = root.join(link.text("targetProjectRoot")).canonicalize();
        root.is_ok_and(|root| child.is(&root, link.text("target")))
    };
    overview.list("links").iter().find(targets_child).cloned()
}

/// DS-50: the last-synced links of the other children come first, then the discussions of the child's own project.
pub fn with_brief(child: &Child, children: &[Child]) -> Result<(Task, Value, Value)> {
    let task = task_of(child)?;
    let synced =
        children.iter().find_map(|it| link_to(child, &it.project_root, it.seen.discussion.as_ref()?));
    let link = synced.or_else(|| {
        let discussions = task.project.discussions().ok()?;
        discussions.iter().find_map(|it| link_to(child, &task.project.root, &overview(it).ok()?))
    });
    let link = link.unwrap_or_default();
    let progress = progress(&task, child.registered_brief.as_deref().or(link.maybe("briefPath")))?;
    Ok((task, progress, link))
}

pub fn follow_up(child: &Child, children: &[Child]) -> Snapshot {
    let (_, progress, link) = match with_brief(child, children) {
        Ok(read) => read,
        Err(error) => return Snapshot::unknown(false, error.message),
    };
    let owned = |model: &Value, key| model.maybe(key).map(String::from);
    let (brief, brief_path) = (&progress["brief"], owned(&progress, "briefPath"));
    let (state, reason) = match brief_path.as_deref() {
        // okstra does not see the work itself, so only the user's `retire` says that it is over.
        _ if link["state"] == "retired" => ("done", owned(&link, "reason")),
        Some(path) if !brief.is("ok") => ("unknown", Some(brief_trouble(path, brief))),
        _ if link["state"] == "unknown" => ("unknown", owned(&link, "reason")),
        _ => (progress.text("progress"), None),
    };
    Snapshot {
        task_type: owned(&progress, "taskType"),
        state: state.into(),
        reason,
        discussion: None,
        latest_run: owned(&progress, "latestRun"),
        brief_path,
        discussion_revision_ref: revision_ref(brief).filter(|_| state != "unknown"),
        review_state: owned(&link, "state"),
    }
}

pub fn brief_trouble(path: &str, brief: &Value) -> String {
    format!("{path} is not a usable brief. {}", brief.texts("problems").join(" "))
}

/// A brief's pin, in the shape that a run's inputs have (DS-37).
pub fn revision_ref(brief: &Value) -> Option<Value> {
    let pin = Some(&brief["pin"]).filter(|pin| pin.is_object())?;
    let keys = ["task", "revisionId", "contentDigest", "requirementIds"];
    Some(keys.into_iter().map(|key| (key, pin[key].clone())).collect())
}
