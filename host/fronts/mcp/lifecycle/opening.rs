//! Opens the task that a tool names, and answers about it.

use std::sync::{Arc, Mutex, PoisonError};

use rmcp::model::CallToolResponse;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::answers::{self, Decision, Said, Standing};
use super::background::Background;
use crate::app::lifecycle::Lifecycle;
use crate::base::error::{Result, Warn};
use crate::client::project::Project;
use crate::client::task::Task;
use crate::fronts::mcp::calls::{self, ToolCall, arguments};
pub use crate::fronts::mcp::paths::inside_the_project;
use crate::fronts::terminal::messages;
use crate::model::lifecycle::Request;

/// A taskKey or name, if there are several.
#[derive(Default, Deserialize, JsonSchema)]
pub struct TaskName(Option<String>);

impl TaskName {
    pub fn typed(&self) -> Option<&str> {
        self.0.as_deref().filter(|name| !name.is_empty())
    }
}

arguments! {
    pub struct Which {
        #[serde(default)]
        pub task: TaskName,
    }
}

/// A project's tasks, with what the server does in them.
#[derive(Clone)]
pub struct Tasks {
    pub project: Project,
    pub background: Arc<Background>,
}

/// Fits a function of the tasks to the server's ways of calling, which give it only the project.
pub fn among_tasks<Arguments, Answer, Answering: FnOnce(Arguments, &Tasks) -> Answer>(
    call: &ToolCall,
    answer: Answering,
) -> impl FnOnce(Arguments, &Project) -> Answer + use<Arguments, Answer, Answering> {
    let background = call.service.background.clone();
    move |arguments, project| answer(arguments, &Tasks { project: project.clone(), background })
}

/// Answers a call that neither asks the user nor follows long work.
pub async fn at_once<Arguments: DeserializeOwned + Send + 'static, Answer: Serialize + Send + 'static>(
    call: ToolCall<'_>,
    answer: fn(Arguments, &Tasks) -> Result<Answer>,
) -> Result<CallToolResponse> {
    let (arguments, answer) = (calls::read(&call)?, among_tasks(&call, answer));
    call.service.blocking(move |project| answer(arguments, project)).await.map(answers::answered)
}

pub fn status(Which { task }: Which, tasks: &Tasks) -> Result<Standing> {
    tasks.standing(&tasks.find(&task)?)
}

impl Tasks {
    /// The part that the last order was about is in focus.
    pub fn open<'a>(&self, typed: Option<&str>, warn: Warn<'a>) -> Result<Lifecycle<'a>> {
        let lifecycle = Lifecycle::open(&self.project, typed, warn)?;
        Ok(self.background.course_of(&lifecycle.task).order.part.focus(lifecycle))
    }

    pub fn find(&self, name: &TaskName) -> Result<Task> {
        self.project.task_to_run(name.typed(), &Request::default())
    }

    pub fn standing(&self, task: &Task) -> Result<Standing> {
        let course = self.background.course_of(task);
        // Asked first, since work that ends meanwhile would leave a status from its middle looking final.
        let was_working = course.is_working();
        let status = course.order.part.focus(Lifecycle::of(task.clone(), &messages::warn)?).status()?;
        Ok(Standing::of(status, &course, was_working))
    }

    /// Makes a decision in the task. Its warnings become the answer's notes.
    pub fn deciding(
        &self,
        typed: Option<&str>,
        decide: impl FnOnce(&Lifecycle) -> Result<Said>,
    ) -> Result<Decision> {
        let warnings = Mutex::new(Vec::new());
        let warn = |it: &str| warnings.lock().unwrap_or_else(PoisonError::into_inner).push(it.to_string());
        let lifecycle = self.open(typed, &warn)?;
        let said = decide(&lifecycle)?;
        let mut standing = self.standing(&lifecycle.task)?;
        standing.notes.append(&mut warnings.lock().unwrap_or_else(PoisonError::into_inner));
        Ok(Decision { said, standing })
    }
}
