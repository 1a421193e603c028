//! A task that a manager follows, and what the last sync read of it.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use crate::base::text::same_name;
use crate::model::lifecycle::Workflow;
use crate::model::{ChildState, DraftState, LinkState, Overview, RevisionRef, TaskType, Versioned};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Child {
    pub task_key: String,
    pub project_root: PathBuf,
    /// Relative to the project's root. It comes before any brief that a link names.
    pub registered_brief: Option<String>,
    pub last_launch: Option<LastLaunch>,
    #[serde(flatten, deserialize_with = "seen_or_unknown")]
    pub seen: Seen,
}

/// The next sync reads all of this again, so a value that is not understood must not make the whole file unusable.
fn seen_or_unknown<'de, D: Deserializer<'de>>(stored: D) -> Result<Seen, D::Error> {
    let stored = Value::deserialize(stored)?;
    let is_discussion = stored["taskType"] == TaskType::Discussion.to_string();
    let unknown =
        |_| Seen::unknown(is_discussion, "The last sync's result cannot be read. Sync again.".into());
    Ok(serde_json::from_value(stored).unwrap_or_else(unknown))
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LastLaunch {
    pub at: String,
    pub discussion_revision_ref: Option<RevisionRef>,
}

/// What the last sync read. The next replaces all of it, so that no value outlives its source (DS-49).
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Seen {
    pub task_type: Option<TaskType>,
    pub state: SeenState,
    pub reason: Option<String>,
    pub discussion: Option<SeenDiscussion>,
    pub latest_run: Option<String>,
    pub brief_path: Option<String>,
    pub discussion_revision_ref: Option<RevisionRef>,
    /// A follow-up's state among its discussion's links.
    pub review_state: Option<LinkState>,
    /// Null until `run` has begun the task.
    pub workflow: Option<Workflow>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum SeenState {
    Discussion(DraftState),
    Other(ChildState),
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub enum SeenDiscussion {
    Read(Box<Versioned<Overview>>),
    Unread { state: ChildState, reason: String },
}

impl Seen {
    pub fn only(task_type: Option<TaskType>, state: SeenState) -> Self {
        Self {
            task_type,
            state,
            reason: None,
            discussion: None,
            latest_run: None,
            brief_path: None,
            discussion_revision_ref: None,
            review_state: None,
            workflow: None,
        }
    }

    pub fn unknown(is_discussion: bool, reason: String) -> Self {
        let state = ChildState::Unknown;
        Self {
            discussion: is_discussion.then(|| SeenDiscussion::Unread { state, reason: reason.clone() }),
            reason: Some(reason),
            ..Self::only(is_discussion.then_some(TaskType::Discussion), SeenState::Other(state))
        }
    }

    pub fn overview(&self) -> Option<&Overview> {
        match self.discussion.as_ref()? {
            SeenDiscussion::Read(overview) => Some(&overview.body),
            SeenDiscussion::Unread { .. } => None,
        }
    }
}

/// `group:task`. The project is left out, because its id can still change until its first write.
pub fn within_project(key: &str) -> &str {
    key.split_once(':').map_or(key, |(_, rest)| rest)
}

impl Child {
    pub fn is_same_task(&self, root: &Path, key: &str) -> bool {
        self.project_root == root && same_name(within_project(&self.task_key), within_project(key))
    }

    pub fn is_discussion(&self) -> bool {
        self.seen.task_type == Some(TaskType::Discussion)
    }

    /// A discussion that could not be read is still counted as a discussion.
    pub fn counted_as(&self) -> ChildState {
        match self.seen.state {
            SeenState::Other(state) if !self.is_discussion() => state,
            SeenState::Other(_) | SeenState::Discussion(_) => ChildState::Discussion,
        }
    }
}
