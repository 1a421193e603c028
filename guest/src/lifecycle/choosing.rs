//! Finds the task that `run` and the `task` commands mean.

use super::session::{fold, has_lifecycle, parse};
use crate::base::error::{Error, OkUnlessIo, Result};
use crate::base::text;
use crate::base::wit::Task;
use crate::discussion::listing::is_discussion;
use crate::followup::brief::validate;
use crate::followup::links::Links;
use crate::model::lifecycle::{Brief, GivenBrief, Request};
use crate::model::{Link, Name, TaskKey};
use crate::store::io::{Folder, Host};
use crate::store::naming;
use crate::store::tasks::{self, FiledTask};

struct Project<'a> {
    host: &'a dyn Host,
    folder_name: &'a str,
    id: Name,
    store: Folder,
    tasks: Vec<FiledTask>,
}

pub fn choose(host: &dyn Host, typed: Option<&str>, project_name: &str, request: &str) -> Result<Task> {
    let (request, store): (Request, _) = (parse("request", request)?, Folder::store(host, None)?);
    let (id, _) = tasks::project_id(&store, project_name)?;
    let project = Project { host, folder_name: project_name, tasks: tasks::filed(&store, &id)?, id, store };
    match (typed, &request.brief, &request.about) {
        (Some(typed), brief, about) => project.named(typed, brief.is_some() || about.is_some()),
        (None, ..) if request.fix_cycle => project.only_one(),
        (None, Some(brief), _) => project.of_brief(brief),
        (None, None, Some(about)) => project
            .started_from(|brief| brief.path.is_none() && text::same(&brief.text, about))?
            .map_or_else(|| naming::name_or(host, about, project_name, "task"), Ok),
        (None, None, None) => project.only_one(),
    }
}

/// The links of a discussion to tasks of its own project, less the retired ones.
fn follow_ups(discussion: &FiledTask) -> Vec<Link> {
    let Ok(links) = Links::read(&discussion.folder, &discussion.key) else { return Vec::new() };
    let is_open =
        |link: &&Link| link.of.target_project_root.is_none() && links.retirement(&link.of).is_none();
    links.current().into_iter().filter(is_open).cloned().collect()
}

impl Project<'_> {
    fn at(&self, key: &TaskKey) -> Result<Task> {
        tasks::resolve(self.host, &format!("{}:{}", key.group, key.task), self.folder_name, true)
    }

    fn named(&self, typed: &str, may_be_new: bool) -> Result<Task> {
        let task = tasks::resolve(self.host, typed, self.folder_name, true).map_err(|error| {
            let as_a_description = format!("okstra run --about {}", text::shell_word(typed));
            if typed.trim().contains(' ') && !may_be_new { error.hint(as_a_description) } else { error }
        })?;
        let key = TaskKey::parse(&task.key)?;
        match self.tasks.iter().find(|filed| filed.key.has_place_of(&key)) {
            Some(filed) if is_discussion(filed) && !has_lifecycle(&filed.folder) => {
                let run = |link: &Link| link.of.target.lifecycle_command("run", "");
                let mut hints: Vec<_> = follow_ups(filed).iter().map(run).collect();
                hints.extend(hints.is_empty().then(|| filed.key.discuss_command()));
                let message =
                    format!("{} is a discussion. Its work is done in follow-ups.", filed.key.shown());
                Err(Error { hints, ..Error::new("invalid-start", message) })
            }
            None if !may_be_new
                && !tasks::groups_with_a_brief(&self.store, &key.task)?.contains(&key.group) =>
            {
                Err(Error::new("unknown-task", format!("This project has no task {typed}."))
                    .hint("okstra status"))
            }
            _ => Ok(task),
        }
    }

    fn lifecycles(&self) -> impl Iterator<Item = &FiledTask> {
        self.tasks.iter().filter(|task| task.filing.discarded.is_none() && has_lifecycle(&task.folder))
    }

    /// So the command line that started a task also resumes it.
    fn started_from(&self, is_meant: impl Fn(&Brief) -> bool) -> Result<Option<Task>> {
        for task in self.lifecycles() {
            let brief = fold(&task.folder, &task.key).ok_unless_io()?.and_then(|(state, _)| state.brief);
            if brief.is_some_and(|brief| is_meant(&brief)) {
                return Ok(Some(task.located()));
            }
        }
        Ok(None)
    }

    fn of_brief(&self, given: &GivenBrief) -> Result<Task> {
        let in_store = given.path.strip_prefix(".okstra/briefs/").and_then(|path| path.strip_suffix(".md"));
        if let Some((group, task)) = in_store.and_then(|path| path.split_once('/')) {
            return self.at(&TaskKey::new(self.id.clone(), Name::parse(group)?, Name::parse(task)?));
        }
        if let Some(pin) = validate::validate(&given.text).pin {
            let links = self.tasks.iter().filter(|task| task.key == pin.task).flat_map(follow_ups);
            if let Some(link) = links.into_iter().find(|link| link.of.follow_up == pin.follow_up) {
                return self.at(&link.of.target);
            }
        }
        // A brief from outside the project is known by its name alone, which another may have too.
        let is_here = Folder::source(self.host)?.exists(&given.path).unwrap_or(false);
        let is_meant = |brief: &Brief| {
            brief.path.as_ref() == Some(&given.path) && (is_here || text::same(&brief.text, &given.text))
        };
        self.started_from(is_meant)?
            .map_or_else(|| naming::name_or(self.host, &given.path, self.folder_name, "task"), Ok)
    }

    fn only_one(&self) -> Result<Task> {
        let mut keys: Vec<_> = self.lifecycles().map(|task| task.key.clone()).collect();
        let open_discussions = self.tasks.iter().filter(|task| task.filing.discarded.is_none());
        for link in open_discussions.flat_map(follow_ups) {
            let is_started =
                |task: &FiledTask| task.key.has_place_of(&link.of.target) && has_lifecycle(&task.folder);
            keys.extend((!self.tasks.iter().any(is_started)).then_some(link.of.target));
        }
        match &keys[..] {
            [only] => self.at(only),
            [] => Err(Error::new("unknown-task", "This project has no task to run.")
                .hint("okstra run --about 'WHAT TO DO'")
                .hint("okstra run --brief PATH")),
            several => {
                let names = text::join(several.iter().map(TaskKey::shown), ", ");
                Err(Error::new("ambiguous-task", format!("This project has several tasks: {names}."))
                    .hint("Name one of them."))
            }
        }
    }
}
