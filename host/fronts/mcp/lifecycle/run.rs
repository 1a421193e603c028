//! The `run` tool. It takes no flag that stands for the user's consent.

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;

use rmcp::model::CallToolResponse;

use super::answers::Standing;
use super::opening::TaskName;
use crate::app::dispatch::Observer;
use crate::app::lifecycle::{Flags, Lifecycle};
use crate::base::error::{Error, Result};
use crate::client::project::Project;
use crate::fronts::mcp::calls::{self, ToolCall, arguments};
use crate::fronts::mcp::inputs::given;
use crate::fronts::mcp::progress::{Relay, with_progress};
use crate::fronts::wording::lifecycle::forecast;

arguments! {
    pub struct Run {
        /// A follow-up, which finds its own brief; a task to resume; or a name for a new one.
        #[serde(default)]
        task: TaskName,
        /// A brief's path from the project's root.
        brief: Option<String>,
        /// What to do, in the user's words, for work that has had no discussion.
        about: Option<String>,
        /// One to five analysers, each as NAME[:MODEL]. Leave this and the other roles out unless the user names them.
        #[serde(default)]
        workers: Vec<String>,
        /// The worker that writes the options and the plan.
        editor: Option<String>,
        /// The worker that will build the stages.
        executor: Option<String>,
        /// The worker that looks for what the analysis has missed, `auto` or `none`.
        critic: Option<String>,
        /// Sets or lowers the limit on the task's calls in all. Only raise_budget raises it.
        max_calls: Option<u32>,
        /// At the user's wish, skips to this phase or goes back to it, as for other options: requirements-discovery, error-analysis, implementation-option-selection or implementation-planning.
        from: Option<String>,
    }
}

/// The server runs outside the lead's sandbox, and must not read for it what the lead may not.
fn inside_the_project(project: &Project, typed: &str) -> Result<PathBuf> {
    let real = project.relative(&project.root.join(typed)).map(|relative| project.root.join(relative));
    real.filter(|path| path.is_file()).ok_or_else(|| {
        Error::usage(format!("{typed:?} is no file inside the project."))
            .hint("Give a brief's path from the project's root, or describe the work in about.")
    })
}

impl Run {
    fn work(self, project: &Project, relay: &Relay, cancelled: &AtomicBool) -> Result<Standing> {
        let owned = |text: &Option<String>| given(text).map(String::from);
        let flags = Flags {
            brief: given(&self.brief).map(|path| inside_the_project(project, path)).transpose()?,
            about: owned(&self.about),
            workers: self.workers,
            editor: owned(&self.editor),
            executor: owned(&self.executor),
            critic: owned(&self.critic),
            from: owned(&self.from),
            ..Flags::default()
        };
        let warn = |warning: &str| relay.note(warning);
        // Starting makes no call, so the limit can wait until the task, and the limit that it has, are known.
        let (lifecycle, mut status) = Lifecycle::start(project, self.task.typed(), &flags, &warn)?;
        match (self.max_calls, status.max_calls) {
            (Some(wanted), Some(limit)) if wanted > limit => {
                warn(&format!(
                    "The limit stays at {limit} calls. Only the user raises it, through raise_budget."
                ));
            }
            (Some(wanted), limit) if limit != Some(wanted) => {
                status = lifecycle.adjust(&Flags { max_calls: Some(wanted), ..Flags::default() })?.status;
            }
            _ => {}
        }
        forecast(&status).inspect(|forecast| relay.announce(forecast));
        let accepts_checks = false;
        Ok(lifecycle.go_on(accepts_checks, relay, cancelled)?.into())
    }
}

pub async fn run(call: ToolCall<'_>) -> Result<CallToolResponse> {
    let (standing, notes) = with_progress(call, Run::work).await?;
    Ok(calls::answered(Standing { notes, ..standing }))
}
