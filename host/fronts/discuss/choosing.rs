//! Which discussion `discuss` begins or goes on with.

use super::{Flow, Stop};
use crate::client::project::Project;
use crate::client::task::Task;
use crate::fronts::terminal::keyboard::Keyboard;
use crate::fronts::terminal::screen::Screen;
use crate::model::{Phase, Status};

pub(super) enum Chosen {
    /// A task that has no name yet.
    New {
        start: String,
    },
    Task {
        task: Box<Task>,
        start: Option<String>,
    },
}

fn what_is_next(phase: Phase) -> &'static str {
    match phase {
        Phase::Framing => "needs a subject",
        Phase::AwaitingRecovery => "a worker failed",
        Phase::Researching | Phase::AwaitingParticipant => "workers owe replies",
        Phase::AwaitingNewRun => "needs other workers",
        Phase::AwaitingUser => "has a question",
        Phase::ReadyForResearch | Phase::AwaitingChoice => "not yet published",
        Phase::Completed => "can be reopened",
    }
}

pub(super) fn choose(
    project: &Project,
    task: Option<String>,
    start: Option<String>,
    screen: &Screen,
    keyboard: &mut Keyboard,
) -> Flow<Chosen> {
    let resume = |task| Ok(Chosen::Task { task: Box::new(task), start: None });
    let mut discussions = match (task, start) {
        (Some(task), None) => return resume(project.task(Some(&task))?),
        (Some(task), start) => return Ok(Chosen::Task { task: project.task_or_new(&task)?.into(), start }),
        (None, Some(start)) => return Ok(Chosen::New { start }),
        (None, None) => project.discussions()?,
    };
    if discussions.is_empty() {
        screen.say("What would you like to settle? Give a description, a project file or a URL.");
        let start = keyboard.read(screen, "")?.filter(|idea| !idea.is_empty()).ok_or(Stop::Leave)?;
        return Ok(Chosen::New { start });
    }
    if discussions.len() == 1 {
        return resume(discussions.remove(0));
    }
    let mut rows: Vec<(Option<Status>, Task)> =
        discussions.into_iter().map(|task| (task.status().ok(), task)).collect();
    rows.sort_by_key(|(status, _)| status.as_ref().is_none_or(|status| status.phase == Phase::Completed));
    screen.heading("Which discussion?");
    for (number, (status, task)) in (1..).zip(&rows) {
        let row = match status {
            Some(it) => format!("{} ({}): {}", it.named_key().shown(), it.phase, what_is_next(it.phase)),
            None => format!("{} (unreadable)", task.key),
        };
        screen.item(&format!("{number}."), &row);
    }
    screen.faint("A number or a name. Enter: 1");
    let reply = keyboard.read(screen, "")?.ok_or(Stop::Leave)?;
    let number = if reply.is_empty() { Some(1) } else { reply.parse::<usize>().ok() };
    match number.and_then(|number| rows.get(number.checked_sub(1)?)) {
        Some((_, task)) => resume(task.clone()),
        None => resume(project.task(Some(&reply))?),
    }
}
