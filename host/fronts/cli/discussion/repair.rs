//! The verb that mends a task after a git merge.

use clap::Subcommand;

use crate::base::error::Result;
use crate::base::text;
use crate::client::task::Task;
use crate::fronts::cli::arguments::{Context, TaskArg};
use crate::fronts::terminal::output::Output;
use crate::model::{CarryOutcome, LinkState, Repaired, RepairedFile, RepairedLog};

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

fn fate(record: &CarryOutcome, sign: &str) -> Vec<String> {
    let new_id = record.new_id.map(|id| format!(" {sign} {id}")).unwrap_or_default();
    let about = format!("{} by {}: {}", record.kind, record.author, record.text);
    let reason = record.reason.as_ref().map(|reason| format!("      {reason}"));
    let hints = record.hints.iter().map(|hint| format!("      To have it instead: {hint}"));
    let row = format!("    {}{new_id}, {}", record.id, about.trim_end_matches([':', ' ']));
    [row].into_iter().chain(reason).chain(hints).collect()
}

fn log(RepairedLog { file, report }: &RepairedLog) -> String {
    let kept = text::count(report.kept_records as usize, "record");
    let side = report.kept_side.map(|side| format!(" ({side})")).unwrap_or_default();
    let mut lines = vec![file.path.clone(), format!("  Kept byte for byte: {kept}{side}")];
    lines.extend(report.reopened.map(|id| format!("  Reopened by {id}, to take the other records")));
    let fates = [
        (&report.carried, "Recorded again", "->"),
        (&report.duplicates, "Already there", "="),
        (&report.not_carried, "Not carried over", ""),
    ];
    for (records, heading, sign) in fates.into_iter().filter(|(records, ..)| !records.is_empty()) {
        lines.push(format!("  {heading}:"));
        lines.extend(records.iter().flat_map(|record| fate(record, sign)));
    }
    lines.push(format!("  Original: {}", file.saved_as));
    lines.join("\n")
}

fn describe(repaired: &Repaired, left_to_do: &[String]) -> String {
    let headline = if repaired.sound {
        format!("The logs and runs of {} need no repair.", repaired.task_key)
    } else if repaired.dry_run {
        "Nothing was written. This is what repair would do.".into()
    } else {
        format!("Repaired {}.", repaired.task_key)
    };
    let file = |file: &RepairedFile| {
        format!("{}\n  Kept one branch's version\n  Original: {}", file.path, file.saved_as)
    };
    let left = (!left_to_do.is_empty()).then(|| format!("Left to do:\n  {}", left_to_do.join("\n  ")));
    let parts =
        [headline].into_iter().chain(repaired.logs.iter().map(log)).chain(repaired.files.iter().map(file));
    text::join(parts.chain(left), "\n\n")
}

/// The first remedy for each follow-up whose pin the merge broke, and then what git must be told.
fn left_to_do(task: &Task, is_sound: bool) -> Result<Vec<String>> {
    let links = task.links()?.links;
    let unknown = || links.iter().filter(|link| link.state == LinkState::Unknown);
    let rewrites = unknown().filter_map(|link| link.next.first().cloned());
    let exported =
        unknown().flat_map(|link| &link.paths).filter(|path| task.project.root.join(path).exists());
    let paths: String = exported.map(|path| format!(" {}", text::shell_word(path))).collect();
    Ok(rewrites.chain((!is_sound).then(|| format!("git add -- .okstra{paths}"))).collect())
}

impl Verb {
    pub fn run(self, context: &Context) -> Result<Output> {
        let Self::Repair { task, dry_run } = self;
        context.refuse_run_manifest()?;
        let task = context.task(&task)?;
        let repaired = task.repair(dry_run)?;
        let is_pending = dry_run && !repaired.sound;
        let steps = if is_pending { Vec::new() } else { left_to_do(&task, repaired.sound)? };
        let next = task.key.command(if is_pending { "repair" } else { "status" }, "");
        Ok(Output::of(&repaired, describe(&repaired, &steps)).with("steps", steps).next_command(Some(next)))
    }
}
