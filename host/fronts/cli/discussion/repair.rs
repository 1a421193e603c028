//! The verb that mends a task after a git merge, revert or cherry-pick.

use clap::Subcommand;

use crate::base::error::Result;
use crate::base::text;
use crate::client::task::Task;
use crate::fronts::cli::arguments::{Context, TaskArg};
use crate::fronts::terminal::output::Output;
use crate::fronts::wording::changes::{self, indented};
use crate::model::{
    CarryOutcome, LinkState, LogEnd, OnlyInGit, Phase, RegistrationState, Repaired, RepairedFile,
    RepairedLog, RepairedState, TaskKey,
};

#[derive(Subcommand)]
pub enum Verb {
    /// Mend the logs and run files after a git merge, revert or cherry-pick, and say which records stay
    #[command(after_help = "Example:\n  okstra discussion repair limits --dry-run")]
    Repair {
        #[command(flatten)]
        task: TaskArg,
        /// Show what would be done, and write nothing
        #[arg(long)]
        dry_run: bool,
        /// Also mend a log that you took records out of; those after them get new ids
        #[arg(long)]
        without_missing: bool,
    },
}

/// How the records that met one fate are listed.
struct Fate {
    heading: &'static str,
    /// Stands between the old id and the new one. Without it, a new id is shown only where it differs.
    sign: Option<&'static str>,
    hint_label: &'static str,
}

const STAYED: Fate = Fate { heading: "Among them, added by that side", sign: None, hint_label: "" };
const NOT_TAKEN_OUT: Fate = Fate {
    heading: "These stay, although a revert or a cherry-pick may have meant to leave them out",
    sign: None,
    hint_label: "To take it back",
};
const CARRIED: Fate = Fate { heading: "Recorded again", sign: Some("->"), hint_label: "" };
const DUPLICATE: Fate = Fate { heading: "Already there", sign: Some("="), hint_label: "" };
const RECOVERED: Fate =
    Fate { heading: "Added, since the log held only its effect", sign: None, hint_label: "" };
const OVERRULED: Fate = Fate { heading: "In the log, but no longer in force", sign: None, hint_label: "" };
const NOT_CARRIED: Fate = Fate { heading: "Not carried over", sign: None, hint_label: "To have it instead" };

fn about(record: &CarryOutcome) -> String {
    format!("{} by {}: {}", record.kind, record.author, record.text).trim_end_matches([':', ' ']).into()
}

fn listed(records: &[CarryOutcome], fate: &Fate) -> Vec<String> {
    let mut lines = Vec::new();
    for record in records {
        let new_id = record.new_id.filter(|id| fate.sign.is_some() || *id != record.id);
        let new_id = new_id.map(|id| format!(" {} {id}", fate.sign.unwrap_or("->"))).unwrap_or_default();
        lines.push(format!("    {}{new_id}, {}", record.id, about(record)));
        lines.extend(record.reason.as_ref().map(|reason| format!("      {reason}")));
        lines.extend(record.hints.iter().map(|hint| format!("      {}: {hint}", fate.hint_label)));
    }
    if !lines.is_empty() {
        lines.insert(0, format!("  {}:", fate.heading));
    }
    lines
}

fn log(RepairedLog { file, report }: &RepairedLog) -> String {
    let kept = text::count(report.kept_records as usize, "record");
    let side = report.kept_side.map(|side| format!(" ({side})")).unwrap_or_default();
    let mut lines = vec![file.path.clone(), format!("  Kept byte for byte: {kept}{side}")];
    lines.extend(listed(&report.stayed, &STAYED));
    lines.extend(report.missing_before.iter().map(|id| format!("  Left out: what is missing before {id}")));
    lines.extend(report.reopened.map(|id| format!("  Reopened by {id}, to take the other records")));
    for (records, fate) in [
        (&report.carried, &CARRIED),
        (&report.duplicates, &DUPLICATE),
        (&report.not_taken_out, &NOT_TAKEN_OUT),
        (&report.recovered, &RECOVERED),
        (&report.overruled, &OVERRULED),
        (&report.not_carried, &NOT_CARRIED),
    ] {
        lines.extend(listed(records, fate));
    }
    lines.push(format!("  Original: {}", file.saved_as));
    lines.join("\n")
}

fn only_in_git(OnlyInGit { path, commit, records }: &OnlyInGit, task: &TaskKey) -> String {
    let mut lines = vec![format!("{path} is without these records, which git has at {commit}:")];
    lines.extend(records.iter().map(|record| format!("    {}, {}", record.id, about(record))));
    lines.push(format!(
        "  To bring them back: git show {} >> {} && {}",
        text::shell_word(&format!("{commit}:./{path}")),
        text::shell_word(path),
        task.command("repair", "")
    ));
    lines.join("\n")
}

fn log_end(LogEnd { path, records, last }: &LogEnd) -> String {
    let name = path.rsplit('/').next().unwrap_or(path);
    format!(
        "{name} has {}, and ends with {}, {}",
        text::count(*records as usize, "record"),
        last.id,
        about(last)
    )
}

/// None for a task that is no discussion, and so has no log.
fn state(state: &RepairedState) -> Option<String> {
    if state.log_ends.is_empty() {
        return None;
    }
    let mut lines = vec![format!("That leaves the discussion in the phase {}:", state.phase)];
    lines.extend(state.log_ends.iter().map(log_end));
    for link in &state.follow_ups {
        lines.push(changes::headline(link));
        lines.extend(link.reason.as_deref().map(|reason| format!("  {}", indented(reason))));
    }
    lines.extend(
        state.missing_run_files.iter().map(|path| format!("{path} is missing, and a record names it.")),
    );
    lines.extend(state.problems.iter().map(|problem| indented(problem)));
    lines.push(format!("The check {}.", if state.passes_check { "passes" } else { "fails" }));
    Some(lines.join("\n  "))
}

fn describe(repaired: &Repaired, left_to_do: &[String]) -> String {
    let mut parts = vec![if repaired.sound {
        format!("The logs and runs of {} need no repair.", repaired.task_key)
    } else if repaired.dry_run {
        "Nothing was written. This is what repair would do.".into()
    } else {
        format!("Repaired {}.", repaired.task_key)
    }];
    let file = |file: &RepairedFile| {
        format!("{}\n  Kept one branch's version\n  Original: {}", file.path, file.saved_as)
    };
    parts.extend(repaired.logs.iter().map(log));
    parts.extend(repaired.files.iter().map(file));
    parts.extend(
        repaired.rebuilt.iter().map(|path| format!("{path}\n  Was missing: built again from the records")),
    );
    parts.extend(repaired.only_in_git.iter().map(|gone| only_in_git(gone, &repaired.task_key)));
    parts.extend(state(&repaired.state));
    let mut doubtful = repaired.logs.iter().flat_map(|log| &log.report.not_taken_out);
    if repaired.state.phase == Phase::Completed && doubtful.any(|record| !record.hints.is_empty()) {
        let reopen = repaired.task_key.command("reopen", "--reason 'WHY'");
        parts.push(format!("It is published, so before you take an answer or an item back, run: {reopen}"));
    }
    if !left_to_do.is_empty() {
        parts.push(format!("Left to do:\n  {}", left_to_do.join("\n  ")));
    }
    parts.join("\n\n")
}

/// How to get missing run files back, the first remedy for each follow-up whose pin was broken, and then what git must
/// be told.
fn left_to_do(task: &Task, repaired: &Repaired) -> Vec<String> {
    let in_git = repaired.state.missing_run_files.iter().find_map(|missing| task.run_files_in_git(missing));
    let checkout = in_git.map(|(commit, files)| {
        let files = text::join(files.iter().map(|file| text::shell_word(file)), " ");
        format!("git checkout {} -- {files}", text::shell_word(commit))
    });
    let unknown = || repaired.state.follow_ups.iter().filter(|link| link.state == LinkState::Unknown);
    let rewrites = unknown().filter_map(|link| link.next.first().cloned());
    let exported =
        unknown().flat_map(|link| &link.paths).filter(|path| task.project.root.join(path).exists());
    let paths: String = exported.map(|path| format!(" {}", text::shell_word(path))).collect();
    let add = (!repaired.sound).then(|| format!("git add -- .okstra{paths}"));
    // A merge can give a revision's id to another text than the one that the Memory Book has.
    let registrations = task.status().map(|status| status.memory_registration).unwrap_or_default();
    let is_replaced =
        registrations.iter().any(|it| it.state == RegistrationState::Pending && !it.replaces.is_empty());
    let sync = is_replaced.then(|| task.key.command("memory-sync", ""));
    checkout.into_iter().chain(rewrites).chain(sync).chain(add).collect()
}

impl Verb {
    pub fn run(self, context: &Context) -> Result<Output> {
        let Self::Repair { task, dry_run, without_missing } = self;
        context.refuse_run_manifest()?;
        let task = context.task(&task)?;
        let repaired = task.repair(dry_run, without_missing)?;
        let steps = left_to_do(&task, &repaired);
        let is_pending = dry_run && !repaired.sound;
        let next = if is_pending {
            task.key.command("repair", if without_missing { "--without-missing" } else { "" })
        } else {
            task.key.command(if repaired.state.passes_check { "status" } else { "check" }, "")
        };
        Ok(Output::of(&repaired, describe(&repaired, &steps)).with("steps", steps).next_command(Some(next)))
    }
}
