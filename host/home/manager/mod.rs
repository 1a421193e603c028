//! A manager task follows tasks of several projects by reference, and writes in none of them (§11).

mod reading;
pub mod store;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::base::error::{Error, Result};
use crate::client::json::Model;

use crate::base::text::{fold_name, shell_word};
use crate::client::task::Task;

/// Each child counts under one of these: its key in the summary, and the state that puts it there.
pub const BUCKETS: [(&str, &str); 6] = [
    ("discussion", "discussion"),
    ("notStarted", "not-started"),
    ("inProgress", "in-progress"),
    ("planned", "planned"),
    ("done", "done"),
    ("unknown", "unknown"),
];

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ManagerTask {
    format: u64,
    pub name: String,
    pub synced_at: Option<String>,
    pub children: Vec<Child>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Child {
    task_key: String,
    project_root: PathBuf,
    /// Relative to the project's root. It comes before any brief that a link names.
    registered_brief: Option<String>,
    last_launch: Option<Value>,
    #[serde(flatten)]
    seen: Snapshot,
}

/// What the last sync read. The next replaces all of it, so that no value outlives its source (DS-49).
#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Snapshot {
    task_type: Option<String>,
    state: String,
    reason: Option<String>,
    /// A discussion's overview.
    discussion: Option<Value>,
    latest_run: Option<String>,
    brief_path: Option<String>,
    discussion_revision_ref: Option<Value>,
    /// A follow-up's state among its discussion's links.
    review_state: Option<String>,
}

fn now() -> String {
    format!("{:.0}", jiff::Timestamp::now())
}

/// `group:task`. A project's id is not settled before its first write, so its root stands for it.
fn within_project(key: &str) -> &str {
    key.split_once(':').map_or(key, |(_, rest)| rest)
}

impl Child {
    fn is(&self, root: &Path, key: &str) -> bool {
        self.project_root == root
            && fold_name(within_project(&self.task_key)) == fold_name(within_project(key))
    }

    fn is_discussion(&self) -> bool {
        self.seen.task_type.as_deref() == Some("discussion")
    }

    /// DS-48: a discussion is never done work, however complete.
    fn bucket(&self) -> &str {
        if self.is_discussion() { "discussion" } else { &self.seen.state }
    }
}

impl ManagerTask {
    pub fn command(&self, verb: &str, flags: &str) -> String {
        format!("okstra manager task {verb} {} {flags}", shell_word(&self.name)).trim_end().into()
    }

    /// Returns whether the child is new. Its task need not exist yet.
    pub fn add(&mut self, task: &Task, brief: Option<String>) -> bool {
        if let Some(known) = self.children.iter_mut().find(|child| child.is(&task.project.root, &task.key)) {
            known.registered_brief = brief.or(known.registered_brief.take());
            return false;
        }
        let is_discussion = reading::progress(task, None).is_ok_and(|it| it["progress"] == "discussion");
        self.children.push(Child {
            task_key: task.key.clone(),
            project_root: task.project.root.clone(),
            registered_brief: brief,
            last_launch: None,
            seen: Snapshot::unknown(is_discussion, "It has not been synced yet.".into()),
        });
        true
    }

    /// The place of the one child that a person means.
    fn find(&self, typed: &str, root: Option<&Path>) -> Result<usize> {
        let ending = format!(":{}", fold_name(typed));
        let is_meant = |child: &Child| {
            format!(":{}", fold_name(&child.task_key)).ends_with(&ending)
                && root.is_none_or(|root| child.project_root == root)
        };
        match (0..self.children.len()).filter(|place| is_meant(&self.children[*place])).collect::<Vec<_>>()[..]
        {
            [place] => Ok(place),
            [] => Err(Error::new("unknown-child", format!("{} has no child {typed}.", self.name))
                .hint(self.command("add", &format!("--child {}", shell_word(typed))))),
            _ => Err(Error::new(
                "ambiguous-task",
                format!("{typed} matches several children of {}.", self.name),
            )
            .hint("Give the whole key, or --child-project-root.")),
        }
    }

    /// Returns the child's key.
    pub fn remove(&mut self, typed: &str, root: Option<&Path>) -> Result<String> {
        Ok(self.children.remove(self.find(typed, root)?).task_key)
    }

    pub fn sync(&mut self) {
        // Discussions come first, because their links say where the follow-ups' briefs are.
        for child in &mut self.children {
            child.seen = reading::discussion(child).unwrap_or_default();
        }
        for place in 0..self.children.len() {
            if !self.children[place].is_discussion() {
                self.children[place].seen = reading::follow_up(&self.children[place], &self.children);
            }
        }
        self.synced_at = Some(now());
    }

    /// DS-37, DS-50. The packet says how to start the child; it starts nothing.
    pub fn launch(&mut self, typed: &str, root: Option<&Path>) -> Result<Value> {
        let place = self.find(typed, root)?;
        let child = &self.children[place];
        let (task, progress, _) = reading::with_brief(child, &self.children)?;
        let (key, project) = (task.shell_word(), shell_word(&child.project_root.to_string_lossy()));
        let (task_type, brief) = (progress.text("taskType"), &progress["brief"]);
        let command = match progress.maybe("briefPath") {
            _ if task_type == "discussion" => format!("okstra discuss --task {key}"),
            Some(path) if brief.is("ok") => {
                format!("okstra prepare {key} --task-type {task_type} --task-brief {}", shell_word(path))
            }
            Some(path) => return Err(Error::new("invalid-brief", reading::brief_trouble(path, brief))),
            None => {
                return Err(Error::new("no-brief", format!("{} has no brief to start from.", task.key))
                    .hint(format!(
                        "Write it with `okstra discussion follow-up-brief`, then: {}",
                        self.command("sync", "")
                    ))
                    .hint(self.command(
                        "add",
                        &format!("--child {key} --child-project-root {project} --brief PATH"),
                    )));
            }
        };
        let (pin, launched_at) = (reading::revision_ref(brief), now());
        let packet = json!({
            "name": self.name,
            "taskKey": task.key,
            "projectRoot": child.project_root,
            "taskType": task_type,
            "briefPath": progress["briefPath"],
            "briefPending": brief.is("pending"),
            "discussionRevisionRef": pin,
            "launchedAt": launched_at,
            "next": format!("{command} --project-root {project}"),
        });
        self.children[place].last_launch = Some(json!({"at": launched_at, "discussionRevisionRef": pin}));
        Ok(packet)
    }

    pub fn view(&self) -> Value {
        let count = |state| self.children.iter().filter(|child| child.bucket() == state).count();
        let mut summary: Value = BUCKETS.into_iter().map(|(key, state)| (key, count(state))).collect();
        summary["total"] = self.children.len().into();
        json!({"name": self.name, "syncedAt": self.synced_at, "children": self.children, "summary": summary})
    }
}
