//! The tools that read a task.

use super::answers::{self, PlanText, Standing};
use super::opening::TaskName;
use crate::app::lifecycle::Lifecycle;
use crate::base::error::Result;
use crate::client::project::Project;
use crate::fronts::mcp::calls::arguments;
use crate::fronts::terminal::messages;

/// It leaves room for JSON's escapes within what a client takes. The steps come last, and so are cut first.
const PLAN_CHARACTERS: usize = 30_000;

arguments! {
    pub struct Which {
        #[serde(default)]
        task: TaskName,
    }
}

impl Which {
    pub fn status(self, project: &Project) -> Result<Standing> {
        Ok(Lifecycle::open(project, self.task.typed(), &messages::warn)?.status()?.into())
    }

    pub fn plan(self, project: &Project) -> Result<PlanText> {
        let lifecycle = Lifecycle::open(project, self.task.typed(), &messages::warn)?;
        let shown = lifecycle.task.show_plan()?;
        Ok(PlanText {
            task_key: shown.task_key.to_string(),
            text: answers::cut(shown.text, PLAN_CHARACTERS, &format!("Read {}", shown.plan_path)),
            path: shown.plan_path,
            digest: shown.digest,
            approved: shown.approved,
            next_tool: answers::next_tool(&lifecycle.status()?),
        })
    }
}
