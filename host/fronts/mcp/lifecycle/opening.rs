//! Opens the task that a tool names.

use std::cell::RefCell;

use schemars::JsonSchema;
use serde::Deserialize;

use super::answers::Decision;
use crate::app::lifecycle::Lifecycle;
use crate::base::error::Result;
use crate::client::project::Project;

/// The task's taskKey or name. Needed only where the project has several.
#[derive(Default, Deserialize, JsonSchema)]
pub struct TaskName(Option<String>);

impl TaskName {
    pub fn typed(&self) -> Option<&str> {
        self.0.as_deref().filter(|name| !name.is_empty())
    }
}

/// Makes a decision in the task. Its warnings become the answer's notes.
pub fn deciding(
    project: &Project,
    typed: Option<&str>,
    decide: impl FnOnce(&Lifecycle) -> Result<Decision>,
) -> Result<Decision> {
    let warnings = RefCell::new(Vec::new());
    let warn = |warning: &str| warnings.borrow_mut().push(warning.to_string());
    let mut decision = decide(&Lifecycle::open(project, typed, &warn)?)?;
    decision.standing.notes = warnings.take();
    Ok(decision)
}
