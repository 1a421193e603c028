//! The verb that mends a task after a git merge.

use clap::Subcommand;
use serde_json::{Value, json};

use crate::base::error::Result;
use crate::base::text;
use crate::client::json::Model;
use crate::client::task::{Task, call};
use crate::fronts::cli::arguments::{Context, TaskArg};
use crate::fronts::cli::output::Output;

#[derive(Subcommand)]
pub enum Verb {
    /// Mend the logs and run files that a git merge left in conflict, keeping both branches' records
    #[command(after_help = "Example:\n  okstra discussion repair limits --dry-run")]
    Repair {
        #[command(flatten)]
        task: TaskArg,
        /// Show what would be done, and write nothing
        #[arg(long)]
        dry_run: bool,
    },
}

const FATES: [(&str, &str, &str); 3] = [
    ("carried", "Recorded again", "->"),
    ("duplicates", "Already there", "="),
    ("notCarried", "Not carried over", ""),
];

fn fate(record: &Value, sign: &str) -> Vec<String> {
    let new_id = record.maybe("newId").map(|id| format!(" {sign} {id}")).unwrap_or_default();
    let about = format!("{} by {}: {}", record.text("kind"), record.text("author"), record.text("text"));
    let reason = record.maybe("reason").map(|reason| format!("      {reason}"));
    let hints = record.texts("hints").into_iter().map(|hint| format!("      To have it instead: {hint}"));
    let row = format!("    {}{new_id}, {}", record.text("id"), about.trim_end_matches([':', ' ']));
    [row].into_iter().chain(reason).chain(hints).collect()
}

fn log(log: &Value) -> String {
    let kept = text::count(log["keptRecords"].as_u64().unwrap_or_default() as usize, "record");
    let side = log.maybe("keptSide").map(|side| format!(" ({side})")).unwrap_or_default();
    let mut lines = vec![log.text("path").into(), format!("  Kept byte for byte: {kept}{side}")];
    lines.extend(log.maybe("reopened").map(|id| format!("  Reopened by {id}, to take the other records")));
    for (key, heading, sign) in FATES.into_iter().filter(|(key, ..)| !log.list(key).is_empty()) {
        lines.push(format!("  {heading}:"));
        lines.extend(log.list(key).iter().flat_map(|record| fate(record, sign)));
    }
    lines.push(format!("  Original: {}", log.text("savedAs")));
    lines.join("\n")
}

fn describe(model: &Value) -> String {
    let headline = match (model.is("sound"), model.is("dryRun")) {
        (true, _) => format!("The logs and runs of {} need no repair.", model.text("taskKey")),
        (false, true) => "Nothing was written. This is what repair would do.".into(),
        (false, false) => format!("Repaired {}.", model.text("taskKey")),
    };
    let file = |file: &Value| {
        format!("{}\n  Kept one branch's version\n  Original: {}", file.text("path"), file.text("savedAs"))
    };
    let steps = Some(model.texts("steps")).filter(|steps| !steps.is_empty());
    let parts = [headline]
        .into_iter()
        .chain(model.list("logs").iter().map(log))
        .chain(model.list("files").iter().map(file))
        .chain(steps.map(|steps| format!("Left to do:\n  {}", steps.join("\n  "))));
    parts.collect::<Vec<_>>().join("\n\n")
}

/// The first way on for each follow-up whose pin the merge broke, and then what git must be told.
fn steps(task: &Task, is_sound: bool) -> Result<Vec<String>> {
    let links = task.links()?;
    let unknown: Vec<_> = links.list("links").iter().filter(|link| link["state"] == "unknown").collect();
    let rewrites = unknown.iter().filter_map(|link| Some(link.texts("next").first()?.to_string()));
    let exported = unknown.iter().flat_map(|link| link.texts("paths"));
    let exported = exported.filter(|path| task.project.root.join(path).exists());
    let paths: String = exported.map(|path| format!(" {}", text::shell_word(path))).collect();
    Ok(rewrites.chain((!is_sound).then(|| format!("git add -- .okstra{paths}"))).collect())
}

impl Verb {
    pub fn run(self, context: &Context) -> Result<Output> {
        let Self::Repair { task, dry_run } = self;
        let task = context.task(&task)?;
        let access = if dry_run { task.read() } else { task.write_as_user() };
        let mut model = call!(access, revisions.call_repair(dry_run))?;
        let is_pending = dry_run && !model.is("sound");
        model["steps"] = json!(if is_pending { Vec::new() } else { steps(&task, model.is("sound"))? });
        model["next"] = task.command(if is_pending { "repair" } else { "status" }, "").into();
        Ok(Output::of(model, describe))
    }
}
