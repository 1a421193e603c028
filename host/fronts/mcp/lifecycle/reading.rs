//! The tools that show a task.

use super::answers::{self, PlanText, ReportText, Standing};
use super::opening::{Tasks, Which};
use crate::app::lifecycle::Lifecycle;
use crate::app::report::{self, Format};
use crate::base::error::Result;
use crate::fronts::terminal::messages;

/// It leaves room for JSON's escapes within what a client takes. A plan's steps come last, and so are cut first.
const TEXT_CHARACTERS: usize = 30_000;

pub fn status(Which { task }: Which, tasks: &Tasks) -> Result<Standing> {
    tasks.standing(&tasks.find(&task)?)
}

pub fn plan(Which { task }: Which, tasks: &Tasks) -> Result<PlanText> {
    let task = tasks.find(&task)?;
    let shown = task.show_plan()?;
    Ok(PlanText {
        task_key: shown.task_key.to_string(),
        text: answers::cut(shown.text, TEXT_CHARACTERS, &format!("Read {}", shown.plan_path)),
        path: shown.plan_path,
        digest: shown.digest,
        approved: shown.approved,
        next_tool: tasks.standing(&task)?.next_tool,
    })
}

pub fn report(Which { task }: Which, tasks: &Tasks) -> Result<ReportText> {
    let lifecycle = Lifecycle::of(tasks.find(&task)?, &messages::warn)?;
    let path =
        report::write(&lifecycle.task, Format::Html, None, &report::of_task(&lifecycle, Format::Html)?)?;
    let text = report::of_task(&lifecycle, Format::Markdown)?;
    Ok(ReportText {
        task_key: lifecycle.task.key.to_string(),
        text: answers::cut(text, TEXT_CHARACTERS, &format!("The page {path} has all of it.")),
        path,
    })
}
