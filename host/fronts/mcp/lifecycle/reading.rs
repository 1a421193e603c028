//! The tools that show a task.

use super::answers::{PlanText, ReportText, Standing};
use super::opening::{Tasks, Which};
use crate::app::lifecycle::Lifecycle;
use crate::app::report::{self, Format};
use crate::base::error::Result;
use crate::fronts::terminal::messages;

pub fn status(Which { task }: Which, tasks: &Tasks) -> Result<Standing> {
    tasks.standing(&tasks.find(&task)?)
}

pub fn plan(Which { task }: Which, tasks: &Tasks) -> Result<PlanText> {
    let task = tasks.find(&task)?;
    let shown = task.show_plan()?;
    Ok(PlanText {
        task_key: shown.task_key.to_string(),
        text: shown.text,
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
    Ok(ReportText { task_key: lifecycle.task.key.to_string(), path, text })
}
