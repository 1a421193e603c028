//! A manager task follows tasks of several projects by reference, and writes in none of them.

pub mod child;
mod reading;
pub mod store;

use std::path::{Path, PathBuf};

use self::child::{Child, LastLaunch, Seen};
use crate::base::error::{Error, Result};
use crate::base::text::{fold_name, shell_word};
use crate::client::task::Task;
use crate::model::{BriefPin, ChildProgress, RevisionRef, TaskKey, TaskType};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ManagerTask {
    format: u64,
    pub name: String,
    pub synced_at: Option<String>,
    pub children: Vec<Child>,
}

/// How to start a child.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct LaunchPacket {
    name: String,
    pub task_key: TaskKey,
    project_root: PathBuf,
    pub task_type: TaskType,
    pub brief_path: Option<String>,
    pub brief_pending: bool,
    pub discussion_revision_ref: Option<RevisionRef>,
    launched_at: String,
    pub next: String,
}

fn now() -> String {
    format!("{:.0}", jiff::Timestamp::now())
}

impl ManagerTask {
    pub fn command(&self, verb: &str, flags: &str) -> String {
        format!("okstra manager task {verb} {} {flags}", shell_word(&self.name)).trim_end().into()
    }

    /// Returns whether the child is new. Its task need not exist yet.
    pub fn add(&mut self, task: &Task, brief: Option<String>) -> Result<bool> {
        let (key, is_discussion) = (task.key.to_string(), reading::is_discussion(task).unwrap_or(false));
        if is_discussion && brief.is_some() {
            return Err(Error::usage(format!("{key} is a discussion, which starts from no brief."))
                .hint("Leave --brief out."));
        }
        if let Some(known) =
            self.children.iter_mut().find(|child| child.is_same_task(&task.project.root, &key))
        {
            known.registered_brief = brief.or(known.registered_brief.take());
            return Ok(false);
        }
        self.children.push(Child {
            task_key: key,
            project_root: task.project.root.clone(),
            registered_brief: brief,
            last_launch: None,
            seen: Seen::unknown(is_discussion, "It has not been synced yet.".into()),
        });
        Ok(true)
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
            if let Some(seen) = reading::discussion(child) {
                child.seen = seen;
            }
        }
        for place in 0..self.children.len() {
            if !self.children[place].is_discussion() {
                self.children[place].seen = reading::follow_up(&self.children[place], &self.children);
            }
        }
        self.synced_at = Some(now());
    }

    /// The packet says how to start the child, and starts nothing (DS-37, DS-50).
    pub fn launch(&mut self, typed: &str, root: Option<&Path>) -> Result<LaunchPacket> {
        let place = self.find(typed, root)?;
        let child = &self.children[place];
        let (ChildProgress { task, brief_problem, .. }, _) = reading::progress(child, &self.children)?;
        let (key, project) = (task.task_key.shell_word(), shell_word(&child.project_root.to_string_lossy()));
        let command = match (&task.brief_path, brief_problem) {
            _ if task.task_type == TaskType::Discussion => task.task_key.discuss_command(),
            _ if task.workflow.is_some() => task.task_key.lifecycle_command("run", ""),
            (_, Some(problem)) => return Err(Error::new("invalid-brief", problem)),
            (Some(path), None) => format!(
                "okstra prepare {key} --task-type {} --task-brief {}",
                task.task_type,
                shell_word(path)
            ),
            (None, None) => {
                let sync = self.command("sync", "");
                return Err(Error::new("no-brief", format!("{} has no brief to start from.", task.task_key))
                    .hint(format!("Write it with `okstra discussion follow-up-brief`, then: {sync}"))
                    .hint(self.command(
                        "add",
                        &format!("--child {key} --child-project-root {project} --brief PATH"),
                    )));
            }
        };
        let pin = task.brief.as_ref().and_then(|brief| brief.pin.as_ref()).map(BriefPin::revision_ref);
        let packet = LaunchPacket {
            name: self.name.clone(),
            task_key: task.task_key,
            project_root: child.project_root.clone(),
            task_type: task.task_type,
            brief_path: task.brief_path,
            brief_pending: task.brief.is_some_and(|brief| brief.pending),
            discussion_revision_ref: pin.clone(),
            launched_at: now(),
            next: format!("{command} --project-root {project}"),
        };
        self.children[place].last_launch =
            Some(LastLaunch { at: packet.launched_at.clone(), discussion_revision_ref: pin });
        Ok(packet)
    }
}
