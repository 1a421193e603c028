//! `discussion check`: the gate for CI, over one discussion or over every store at and below the project.

use std::path::PathBuf;

use clap::Args;
use serde::Serialize;
use serde_json::json;

use super::links::standing;
use crate::base::error::Result;
use crate::base::text;
use crate::client::project::Project;
use crate::fronts::cli::arguments::{Context, TaskArg};
use crate::fronts::terminal::output::Output;
use crate::model::{CheckReport, CheckedStore, Versioned};

#[derive(Args)]
#[command(after_help = "Example, over every discussion:\n  okstra discussion check")]
pub struct Arguments {
    #[command(flatten)]
    task: TaskArg,
    /// Pass over follow-ups in other projects
    #[arg(long)]
    local: bool,
    /// Pass over the stores in folders below the project, such as a monorepo's packages
    #[arg(long)]
    no_nested: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Checked {
    #[serde(flatten)]
    report: CheckReport,
    /// The folder of a nested store, from the project's root.
    #[serde(skip_serializing_if = "Option::is_none")]
    project_root: Option<String>,
}

#[derive(Default)]
struct Findings {
    discussions: Vec<Checked>,
    /// The tasks that `run` has begun.
    lifecycles: Vec<Checked>,
    /// Those that belong to no one discussion.
    problems: Vec<String>,
    pinned_elsewhere: Vec<String>,
    nested_stores: Vec<String>,
    /// A store beyond this checkout's edge, where the checkout has none.
    store_above: Option<PathBuf>,
}

impl Findings {
    fn check_store(&mut self, project: &Project, local: bool, folder: Option<&str>) -> Result<()> {
        project.check(local)?.into_iter().for_each(|part| self.add(part, folder));
        Ok(())
    }

    fn add(&mut self, found: CheckedStore, folder: Option<&str>) {
        let placed = |report| Checked { report, project_root: folder.map(String::from) };
        self.discussions.extend(found.discussions.into_iter().map(placed));
        self.lifecycles.extend(found.lifecycles.into_iter().map(placed));
        // Each of these begins with a path from the store's own project.
        let from_top = |told: String| folder.map_or(told.clone(), |folder| format!("{folder}/{told}"));
        self.problems.extend(found.problems.into_iter().map(from_top));
        self.pinned_elsewhere.extend(found.pinned_elsewhere.into_iter().map(from_top));
    }

    fn check_nested_stores(&mut self, top: &Project, local: bool) {
        for project in top.nested() {
            let folder = project.root.strip_prefix(&top.root).unwrap_or(&project.root).display().to_string();
            if let Err(error) = self.check_store(&project, local, Some(&folder)) {
                let sentences = [vec![error.message], error.hints].concat();
                self.problems.push(format!("In {folder}: {}", sentences.join(" ")));
            }
            self.nested_stores.push(folder);
        }
    }

    fn output(&self) -> Output {
        let failed: Vec<_> = self.discussions.iter().filter(|it| !it.report.ok).collect();
        let failed_tasks: Vec<_> = self.lifecycles.iter().filter(|it| !it.report.ok).collect();
        let ok = failed.is_empty() && failed_tasks.is_empty() && self.problems.is_empty();
        let mut lines: Vec<_> = failed.iter().chain(&failed_tasks).copied().map(failure).collect();
        lines.extend(self.problems.iter().map(|problem| format!("FAILED {problem}\n")));
        let passing = self.discussions.iter().map(|it| it.report.passing).sum();
        lines.push(format!(
            "Checked {}: {} failed. {} in order.",
            text::count(self.discussions.len(), "discussion"),
            failed.len(),
            text::count(passing, "follow-up")
        ));
        if !self.lifecycles.is_empty() {
            let logs = text::count(self.lifecycles.len(), "task");
            lines.push(format!("Checked the log of {logs}: {} failed.", failed_tasks.len()));
        }
        if !self.problems.is_empty() {
            lines.push(format!(
                "The check fails for {} outside them.",
                text::count(self.problems.len(), "problem")
            ));
        }
        if !self.nested_stores.is_empty() {
            lines.push(format!("That includes the stores in: {}.", self.nested_stores.join(", ")));
        }
        let unchecked =
            |brief| format!("Not checked: {brief}. Run the check in the project of its discussion.");
        lines.extend(self.pinned_elsewhere.iter().map(unchecked));
        lines.extend(self.store_above.iter().map(|root| {
            let root = text::shell_word(&root.to_string_lossy());
            format!("This checkout has no store. To check the one in a folder above it, add: --project-root {root}")
        }));
        let json = json!({
            "ok": ok,
            "discussions": self.discussions.iter().map(Versioned::new).collect::<Vec<_>>(),
            "lifecycles": self.lifecycles.iter().map(Versioned::new).collect::<Vec<_>>(),
            "problems": self.problems,
            "pinnedElsewhere": self.pinned_elsewhere,
            "nestedStores": self.nested_stores,
            "storeAbove": self.store_above.as_ref().map(|root| root.to_string_lossy()),
        });
        Output::new(json, lines.join("\n")).failing_if(!ok)
    }
}

fn failure(Checked { report, project_root }: &Checked) -> String {
    let place =
        project_root.as_ref().map(|root| format!(" in {root} (run the commands there)")).unwrap_or_default();
    let problems = report.problems.iter().map(|problem| format!("{problem}\n"));
    let rows = problems.chain(report.failing.iter().map(|link| standing(link, true)));
    format!("FAILED {}{place}\n{}", report.task_key, text::join(rows, "\n"))
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Output> {
        let mut findings = Findings::default();
        if context.asks_for_one_task(&self.task) {
            let task = context.task(&self.task)?;
            let report = (task.check(self.local))
                .unwrap_or_else(|error| CheckReport::unreadable(&task.key, error.message, error.hints));
            findings.discussions.push(Checked { report, project_root: None });
        } else {
            let project = context.project()?;
            findings.check_store(&project, self.local, None)?;
            findings.store_above = project.store_above();
            if !self.no_nested {
                findings.check_nested_stores(&project, self.local);
            }
        }
        Ok(findings.output())
    }
}
