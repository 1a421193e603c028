//! `discussion report`, `report finalize` and `validate-run`.

use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use serde_json::{Value, json};

use super::arguments::{Context, TaskArg};
use super::output::Output;
use crate::app::dispatch::progress::Presentation;
use crate::app::report;
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::client::json::Model;
use crate::client::task::Task;
use crate::fronts::changes::{indented, short_revision};

#[derive(Args)]
#[command(after_help = "Example:\n  okstra discussion report limits --output limits.html")]
pub struct Page {
    #[command(flatten)]
    task: TaskArg,
    /// Where to write it, or - for stdout; by default report.html beside the records
    #[arg(long, value_name = "PATH")]
    output: Option<PathBuf>,
}

fn outcome(report: &Value) -> &str {
    report["discussion"].maybe("revisionId").map_or("the draft", short_revision)
}

impl Page {
    pub fn run(self, context: &Context) -> Result<Output> {
        let task = context.task(&self.task)?;
        if self.output.as_deref() == Some(Path::new("-")) {
            return match context.json {
                true => Err(Error::usage("--json and --output - both need stdout.")),
                false => Ok(Output::verbatim(report::page_text(&task)?)),
            };
        }
        let page = report::write_page(&task, self.output.as_deref())?;
        let (path, of) = (page.text("path"), outcome(&page));
        let opener = if cfg!(target_os = "macos") { "open" } else { "xdg-open" };
        let file = self.output.unwrap_or_else(|| task.project.root.join(path));
        let answer = json!({"taskKey": task.key, "path": path, "discussion": page["discussion"]});
        Ok(Output::new(answer, format!("Wrote the report of {of} to {path}"))
            .next(format!("{opener} {}", text::shell_word(&file.to_string_lossy()))))
    }
}

#[derive(Subcommand)]
pub enum Report {
    /// Have the narrative written, and store the report with its reference to the revision or the draft
    #[command(after_help = "Example:\n  okstra report finalize limits")]
    Finalize {
        #[command(flatten)]
        task: TaskArg,
        #[arg(long, value_enum, default_value_t)]
        presentation: Presentation,
    },
}

impl Report {
    pub fn run(self, context: &Context) -> Result<Output> {
        let Self::Finalize { task, presentation } = self;
        let report = report::finalize(&context.task(&task)?, &*presentation.progress())?;
        Ok(Output::of(report, |report| {
            let narrative = match (report.maybe("narrativeBy"), report.list("nativeSessions")) {
                (Some(writer), _) => format!("with a narrative by {writer}"),
                (None, []) => "without a narrative".into(),
                (None, _) => {
                    "without a narrative. Run its writer as your own session, then finalize again".into()
                }
            };
            let (of, data, page) = (outcome(report), report.text("dataPath"), report.text("htmlPath"));
            format!("Finalized the report of {of}, {narrative}.\n  Data  {data}\n  Page  {page}")
        }))
    }
}

pub fn validate_run(task: &Task) -> Result<Output> {
    let run = report::validate(task)?;
    let verdict = if run.is("ok") { "passed" } else { "failed" };
    let mut lines =
        vec![format!("The {} run {} of {} {verdict}.", run.text("taskType"), run["sequence"], task.key)];
    let mut next = None;
    for (key, grade) in [("failures", "failure"), ("advisories", "advisory")] {
        for finding in run.list(key) {
            lines.push(format!(
                "  {grade} ({}): {}",
                finding.text("code"),
                indented(finding.text("message"))
            ));
            next = next.or(finding.maybe("next"));
        }
    }
    let (next, failed) = (next.unwrap_or("okstra runs").to_string(), !run.is("ok"));
    Ok(Output::new(run, lines.join("\n")).next(next).failing_if(failed))
}
