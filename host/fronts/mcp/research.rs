//! The tools that run a discussion's workers: `research` and `propose`.

use std::sync::atomic::AtomicBool;

use rmcp::model::CallToolResponse;

use super::answers;
use super::calls::{self, ToolCall, arguments};
use super::draft::Proposed;
use super::findings::findings;
use super::inputs::{self, TaskName, given};
use super::progress::{Relay, with_progress};
use crate::app::dispatch::installed::Installed;
use crate::app::dispatch::{Dispatcher, Observer};
use crate::app::prepare::{self, Roster};
use crate::base::error::Result;
use crate::client::project::Project;
use crate::fronts::wording::proposals;

arguments! {
    pub struct Research {
        task: Option<TaskName>,
        /// The user's choice for each failure that waits for one.
        #[serde(default)]
        recover: Vec<Recovery>,
        /// A new roster, each as NAME[:MODEL], as after the choice to replace a worker.
        #[serde(default)]
        workers: Vec<String>,
        /// The editor failed to merge the findings, and the user wants it to try again.
        #[serde(default)]
        retry_editor: bool,
    }

    pub struct Propose {
        task: Option<TaskName>,
        /// The worker that the user now wants as the editor, or `none`.
        editor: Option<String>,
    }

    struct Recovery {
        /// The failure's id, such as X-0001.
        failure: String,
        /// To replace is to use another worker, and to reduce is to go on without it.
        #[schemars(extend("enum" = ["retry", "replace", "reduce"]))]
        choice: String,
    }
}

impl Research {
    fn run(self, project: &Project, relay: &Relay, cancelled: &AtomicBool) -> Result<answers::Researched> {
        let task = inputs::find(project, &self.task)?;
        let crew = Installed::load(&task)?;
        // The dispatcher comes first, so that no roster changes under another command's workers.
        let dispatcher = Dispatcher::waiting(task.clone(), &crew, relay, cancelled)?;
        for Recovery { failure, choice } in &self.recover {
            task.recover(failure, choice.parse()?)?;
        }
        if !self.workers.is_empty() {
            prepare::continuation(task.clone(), self.workers, &|warning| relay.note(warning))?;
        }
        if self.retry_editor {
            task.merge_again()?;
        }
        let advanced = dispatcher.research()?.advanced;
        if let Some(failure) = &advanced.more.editor_failure {
            relay.note(&format!("{} retryEditor asks it again.", proposals::editor_failure(failure)));
        }
        Ok(answers::Researched {
            action: advanced.more.action.to_string(),
            phase: advanced.phase.to_string(),
            failures: advanced
                .more
                .failures
                .into_iter()
                .map(|it| answers::Failure::of(it.id, it.body))
                .collect(),
            findings: findings(&task.draft()?.draft.content),
            notes: Vec::new(),
            next_question: answers::waiting_question(&task)?,
            next_tool: answers::tool_for(&advanced.next),
        })
    }
}

impl Propose {
    fn run(self, project: &Project, relay: &Relay, cancelled: &AtomicBool) -> Result<Proposed> {
        let task = inputs::find(project, &self.task)?;
        let crew = Installed::load(&task)?;
        let dispatcher = Dispatcher::waiting(task.clone(), &crew, relay, cancelled)?;
        if let Some(editor) = given(&self.editor) {
            let roster = Roster { editor: Some(editor.into()), ..Roster::default() };
            prepare::continuation_with(task.clone(), &roster, &|warning| relay.note(warning))?;
        }
        let drafted = dispatcher.propose()?;
        Proposed::of(&task, &drafted.proposed.next)
    }
}

pub async fn research(call: ToolCall<'_>) -> Result<CallToolResponse> {
    let (researched, notes) = with_progress(call, Research::run).await?;
    Ok(calls::answered(answers::Researched { notes, ..researched }))
}

pub async fn propose(call: ToolCall<'_>) -> Result<CallToolResponse> {
    let (proposed, notes) = with_progress(call, Propose::run).await?;
    Ok(calls::answered(Proposed { notes, ..proposed }))
}
