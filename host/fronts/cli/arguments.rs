//! Arguments that several commands share, as they were typed.

use std::path::PathBuf;

use clap::Args;

use crate::base::error::{Error, Result};
use crate::base::text;
use crate::client::project::Project;
use crate::client::task::Task;

/// The flags that every command takes.
#[derive(Args)]
#[command(next_help_heading = "Everywhere")]
pub struct Context {
    /// Print exactly one JSON object on stdout
    #[arg(long, global = true)]
    pub json: bool,
    /// The project; by default the nearest one at or above the current folder
    #[arg(long, global = true, value_name = "DIR")]
    project_root: Option<PathBuf>,
    /// The discussion run to record under; by default the task's latest
    #[arg(long, global = true, value_name = "PATH")]
    run_manifest: Option<PathBuf>,
}

#[derive(Args)]
pub struct TaskArg {
    /// project:group:task, group:task or task. Needed only where the project has several discussions
    pub task: Option<String>,
}

impl Context {
    pub fn project(&self) -> Result<Project> {
        Project::find(self.project_root.as_deref())
    }

    /// For a command that works under no run, and so could only ignore the flag.
    pub fn refuse_run_manifest(&self) -> Result<()> {
        if self.run_manifest.is_some() {
            return Err(Error::usage(
                "This command does not work under a run, so it takes no --run-manifest.",
            )
            .hint("Leave --run-manifest out."));
        }
        Ok(())
    }

    pub fn task(&self, named: &TaskArg) -> Result<Task> {
        Ok(self.project()?.task(named.task.as_deref())?.in_run(self.run_manifest.as_deref()))
    }

    /// A run belongs to one task, so naming it asks for one.
    pub fn asks_for_one_task(&self, named: &TaskArg) -> bool {
        named.task.is_some() || self.run_manifest.is_some()
    }
}

#[derive(Args)]
#[group(id = "words", required = true, multiple = false)]
pub struct TextArg {
    #[arg(long, allow_hyphen_values = true)]
    text: Option<String>,
    /// Read the text from a file, or from stdin for -
    #[arg(long, value_name = "PATH")]
    text_file: Option<PathBuf>,
}

impl TextArg {
    pub fn read(self) -> Result<String> {
        self.read_if_given().map(Option::unwrap_or_default)
    }

    pub fn read_if_given(self) -> Result<Option<String>> {
        self.text_file.map_or(Ok(self.text), |path| text::read_argument(&path, text::LIMIT).map(Some))
    }
}
