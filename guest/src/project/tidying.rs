//! Discarding, restoring and renaming a discussion, or a task that `run` has begun. Each changes `filing.json` and
//! nothing else, so it also works on a task whose records are damaged.

use crate::base::error::{Error, Result};
use crate::base::text;
use crate::base::wit::Call;
use crate::discussion::listing::is_discussion;
use crate::discussion::session::Session;
use crate::followup::links::Links;
use crate::followup::views;
use crate::lifecycle::session::has_lifecycle;
use crate::model::{Discarded, Filing, LinkState, Name, Refiled, TaskKey, TypedKey};
use crate::store::io::{Folder, Host};
use crate::store::tasks::{self, FiledTask, task_folder};

pub fn discard(host: &dyn Host, call: &Call, reason: Option<String>) -> Result<Refiled> {
    let reason = reason.map(|reason| text::accept("reason", reason)).transpose()?;
    refile(host, call, |filing, _, _| {
        let is_new = filing.discarded.is_none();
        filing.discarded.get_or_insert(Discarded {
            at: call.now.clone(),
            by: call.user_name.clone(),
            reason,
        });
        Ok(is_new)
    })
}

pub fn restore(host: &dyn Host, call: &Call) -> Result<Refiled> {
    refile(host, call, |filing, _, _| Ok(filing.discarded.take().is_some()))
}

pub fn rename(host: &dyn Host, call: &Call, name: String) -> Result<Refiled> {
    let typed = TypedKey::parse(name.trim())?;
    refile(host, call, |filing, task, others| {
        let name = typed.task.clone();
        if !typed.matches(&TaskKey::new(task.project.clone(), task.group.clone(), name.clone())) {
            return Err(Error::new("invalid-name", "A task stays in its project and its group.")
                .hint(format!("Give only the new name: --name {}", text::shell_word(name.as_str()))));
        }
        // The letter case counts here, since mending it is a reason to rename.
        if name.as_str() == filing.names.last().unwrap_or(&task.task).as_str() && name == *task.name() {
            return Ok(false);
        }
        if name != task.task {
            require_free(&name, others)?;
            require_no_follow_up(host, &name, task, others)?;
        }
        filing.names.retain(|earlier| *earlier != name);
        filing.names.push(name);
        Ok(true)
    })
}

/// A bare name must go on finding one task, so the other groups count too.
fn require_free(name: &Name, others: &[FiledTask]) -> Result<()> {
    let Some(holder) = others.iter().find(|other| other.names().any(|taken| taken == name)) else {
        return Ok(());
    };
    let state = if holder.filing.discarded.is_some() { "the discarded task" } else { "the task" };
    Err(Error::new("task-taken", format!("The name {name} already finds {state} {}.", holder.key.shown()))
        .hint("Choose another name."))
}

/// A follow-up has no folder until it starts, so it is known only by its link or its brief.
fn require_no_follow_up(host: &dyn Host, name: &Name, task: &TaskKey, others: &[FiledTask]) -> Result<()> {
    let store = Folder::store(host, None)?;
    let own_folder = tasks::find_folder(&store, task)?;
    let all = others.iter().map(|other| (&other.folder, &other.key)).chain(own_folder.iter().zip([task]));
    let is_a_target = all.filter_map(|(folder, key)| Links::read(folder, key).ok()).any(|links| {
        links
            .current()
            .iter()
            .any(|link| link.of.target.task == *name && link.of.target_project_root.is_none())
    });
    if is_a_target || !tasks::groups_with_a_brief(&store, name)?.is_empty() {
        return Err(Error::new("task-taken", format!("The name {name} is that of a follow-up."))
            .hint("Choose another name."));
    }
    Ok(())
}

/// `change` gets the filing, the task and the project's other tasks, and says whether it changed anything.
fn refile(
    host: &dyn Host,
    call: &Call,
    change: impl FnOnce(&mut Filing, &TaskKey, &[FiledTask]) -> Result<bool>,
) -> Result<Refiled> {
    let key = TaskKey::parse(&call.task)?;
    let is_this = |task: &FiledTask| task.key.has_place_of(&key);
    let (own, others): (Vec<_>, Vec<_>) =
        tasks::filed(&Folder::store(host, None)?, &key.project)?.into_iter().partition(is_this);
    if !own.iter().any(|task| is_discussion(task) || has_lifecycle(&task.folder)) {
        return Err(Error::new("unknown-task", format!("{key} is no discussion.")).hint(
            "A follow-up is ended with `okstra discussion retire`, in the discussion that it comes from.",
        ));
    }
    let _lock = host.lock()?;
    let (task, folder) = task_folder(host, call)?;
    let mut filing = Filing::read(&folder)?;
    let created = change(&mut filing, &task, &others)?;
    if created {
        filing.save(&folder)?;
    }
    let (task, _) = task_folder(host, call)?;
    let has_links = Links::read(&folder, &task).map(|links| !links.records.is_empty());
    let standings = has_links.and_then(|has_links| {
        if has_links {
            views::of_briefs_and_exports(&Session::read(host, call)?, false)
        } else {
            Ok(Vec::new())
        }
    });
    Ok(Refiled {
        name: task.name().clone(),
        task_key: task,
        discarded: filing.discarded.is_some(),
        created,
        follow_ups_unknown: standings.as_ref().err().map(|error| error.message.clone()),
        follow_ups: standings.into_iter().flatten().filter(|it| it.state != LinkState::Retired).collect(),
    })
}
