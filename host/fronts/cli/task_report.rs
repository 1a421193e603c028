//! `task report`.

use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::json;

use super::arguments::Context;
use super::report::{Format, opening};
use crate::app::lifecycle::Lifecycle;
use crate::app::report;
use crate::base::error::{Error, Result};
use crate::fronts::terminal::messages;
use crate::fronts::terminal::output::Output;

#[derive(Args)]
#[command(after_help = "Examples:\n  okstra task report limits-api --output limits-api.html\n  \
    okstra task report limits-api --format markdown --output -")]
pub struct TaskReportCommand {
    /// project:group:task, group:task or task. Leave it out for the project's only one
    task: Option<String>,
    /// HTML has all the evidence; Markdown leaves out the commands' output, and fits a pull request. By default it is HTML, unless --output ends in .md
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Where to write it, or - for stdout; by default beside the records, where git ignores it
    #[arg(long, value_name = "PATH")]
    output: Option<PathBuf>,
}

impl TaskReportCommand {
    pub fn run(self, context: &Context) -> Result<Output> {
        let extension = self.output.as_deref().and_then(Path::extension);
        let by_name = extension.filter(|it| it.eq_ignore_ascii_case("md")).map(|_| Format::Markdown);
        let format = self.format.or(by_name).unwrap_or_default().into();
        let is_for_stdout = self.output.as_deref() == Some(Path::new("-"));
        if is_for_stdout && context.json && format == report::Format::Html {
            return Err(Error::usage("--json and --output - both need stdout."));
        }
        let lifecycle = Lifecycle::open(&context.project()?, self.task.as_deref(), &messages::warn)?;
        let (task, gathered) = (&lifecycle.task, lifecycle.report()?);
        let text = report::task::render(&gathered, format)?;
        if is_for_stdout && !context.json {
            return Ok(Output::verbatim(text));
        }
        let write = || report::write(task, format, self.output.as_deref(), &text);
        let path = (!is_for_stdout).then(write).transpose()?;
        let verdict = gathered.deciding().and_then(|verification| verification.verdict);
        let answer = json!({"taskKey": task.key, "path": path, "verdict": verdict});
        let path = path.unwrap_or_default();
        let output = Output::new(answer, format!("Wrote the report of {} to {path}", gathered.shown_key));
        Ok(match format {
            report::Format::Html => {
                output.next(opening(&self.output.unwrap_or_else(|| task.project.root.join(path))))
            }
            report::Format::Markdown => output.with("text", text),
        })
    }
}
