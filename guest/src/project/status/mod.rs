//! Every task of a project in one list, with what waits for the user first.

mod discussion;
mod follow_up;
mod lifecycle;

use std::collections::BTreeSet;

use super::{briefs, damage};
use crate::base::error::{Error, Result};
use crate::base::wit::Call;
use crate::discussion::listing::is_discussion;
use crate::discussion::session::Session;
use crate::followup::links::Links;
use crate::followup::{brief, export};
use crate::lifecycle::session::has_lifecycle;
use crate::model::{Attention, Filing, Link, ProjectStatus, Standing, TaskKey, TaskKind, TaskRow};
use crate::store::io::{Folder, Host};
use crate::store::tasks::{self, FiledTask};

/// Where a task stands, and the way on.
struct Position {
    attention: Attention,
    phase: String,
    summary: String,
    next: String,
}

impl Position {
    fn row(self, task: &TaskKey, kind: TaskKind, subject: Option<String>) -> TaskRow {
        let Self { attention, phase, summary, next } = self;
        TaskRow {
            task_key: task.clone(),
            name: task.name().clone(),
            kind,
            attention,
            phase,
            subject,
            summary,
            next,
        }
    }

    /// `look` is the command that shows more, for an error whose hints hold none.
    fn damaged(error: Error, look: String) -> Self {
        let (advice, command) = damage::advice_and_command(&error);
        Self {
            attention: Attention::Damaged,
            phase: "unknown".into(),
            summary: format!("{} {advice}", error.message).trim_end().into(),
            next: command.unwrap_or(look),
        }
    }
}

struct Listing<'a> {
    host: &'a dyn Host,
    rows: Vec<TaskRow>,
    linked_projects: BTreeSet<String>,
}

pub fn of(host: &dyn Host, project_name: &str) -> Result<ProjectStatus> {
    let store = Folder::store(host, None)?;
    let (project, _) = tasks::project_id(&store, project_name)?;
    let tasks = tasks::filed(&store, &project)?;
    let (discussions, others): (Vec<_>, Vec<_>) = tasks.iter().partition(|task| is_discussion(task));
    let unlinked = briefs::unlinked(&store, &project, &discussions)?;
    let mut listing = Listing { host, rows: Vec::new(), linked_projects: BTreeSet::new() };
    for task in others.iter().filter(|task| has_lifecycle(&task.folder)) {
        let (position, kind, subject) = lifecycle::of(host, task);
        listing.rows.push(discussion::discarded(task).unwrap_or(position).row(&task.key, kind, subject));
    }
    for task in &discussions {
        if let Err(error) = listing.add_discussion(task, &tasks) {
            let position = discussion::discarded(task)
                .unwrap_or_else(|| Position::damaged(error, task.key.command("verify", "")));
            listing.rows.push(position.row(&task.key, TaskKind::Discussion, None));
        }
    }
    for brief in &unlinked {
        if let Some(task) = &brief.task {
            listing.add_follow_up(task, None, || {
                Some(follow_up::of_unlinked_brief(task, find(&tasks, task), brief))
            });
        }
    }
    for task in others {
        listing.add_follow_up(&task.key, None, || follow_up::without_brief(task));
    }
    // The sort is stable, so tasks that need the same attention stay in the order of their names.
    listing.rows.sort_by_key(|row| row.attention);
    Ok(ProjectStatus { tasks: listing.rows, linked_projects: listing.linked_projects.into_iter().collect() })
}

/// The folder of a task of this project, which need not have one yet.
fn find<'a>(tasks: &'a [FiledTask], key: &TaskKey) -> Option<&'a FiledTask> {
    tasks.iter().find(|task| task.key.has_place_of(key))
}

impl Listing<'_> {
    /// Adds the discussion and its follow-ups in this project, or else nothing.
    fn add_discussion(&mut self, task: &FiledTask, tasks: &[FiledTask]) -> Result<()> {
        Filing::read(&task.folder).map_err(|error| error.hint(task.key.command("repair", "")))?;
        let call = Call { task: task.key.to_string(), now: String::new(), run: None, user_name: None };
        let session = Session::read_in(self.host, &call, &task.key, task.folder.clone())?;
        let links = Links::read(&task.folder, &task.key)?;
        let standings = self.standings(&session, &links);
        let subject = session.state.subjects.last().map(|it| it.subject.clone());
        let as_filed = discussion::discarded(task).or_else(|| discussion::without_its_name(task));
        let position = as_filed.map_or_else(|| discussion::of(&session, &standings), Ok)?;
        let start = session.state.starts.last().map(|start| start.text.clone());
        self.rows.push(position.row(&task.key, TaskKind::Discussion, subject.clone().or(start)));
        // The standings begin with the briefs, in the order of their links.
        for (link, standing) in links.current().into_iter().zip(&standings) {
            let (target, folder) = (&link.of.target, find(tasks, &link.of.target));
            match &link.of.target_project_root {
                Some(root) => drop(self.linked_projects.insert(root.clone())),
                // A discussion has a row of its own.
                None if folder.is_some_and(is_discussion) => {}
                None => {
                    let position = || Some(follow_up::of_link(&task.key, &links, link, standing, folder));
                    self.add_follow_up(target, subject.clone(), position);
                }
            }
        }
        Ok(())
    }

    /// Of the briefs, and then of the exports. The row of a task that `run` has begun has read its brief already.
    fn standings(&self, session: &Session, links: &Links) -> Vec<Standing> {
        let of_brief = |link: &Link| {
            if link.of.target_project_root.is_none() && self.is_listed(&link.of.target) {
                brief::tracking::unread_standing(link)
            } else {
                brief::tracking::standing(session, links, link)
            }
        };
        let of_export = |exported| export::tracking::standing(session, links, exported);
        links.current().into_iter().map(of_brief).chain(links.exports().into_iter().map(of_export)).collect()
    }

    fn is_listed(&self, task: &TaskKey) -> bool {
        self.rows.iter().any(|row| row.task_key.has_place_of(task))
    }

    /// A task is listed once, by the first thing that is known of it.
    fn add_follow_up(
        &mut self,
        task: &TaskKey,
        subject: Option<String>,
        position: impl FnOnce() -> Option<Position>,
    ) {
        if !self.is_listed(task)
            && let Some(position) = position()
        {
            self.rows.push(position.row(task, TaskKind::FollowUp, subject));
        }
    }
}
