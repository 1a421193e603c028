//! Stages, their gates and the commands that failed, in plain lines.

use crate::base::text::short_commit;
use crate::model::lifecycle::{CommandRun, Gate, GateFailure, Merge, StageRow, StageState};

const SHOWN_OUTPUT_LINES: usize = 15;
const SHOWN_ITEMS: usize = 20;
/// What sets a command's own words off from ours.
const OUTPUT_MARK: &str = "| ";

fn indented(lines: Vec<String>) -> impl Iterator<Item = String> {
    lines.into_iter().map(|line| format!("  {line}"))
}

/// Such a line is to be shown as it is, and not wrapped.
pub fn is_output(line: &str) -> bool {
    line.trim_start().starts_with(OUTPUT_MARK)
}

/// A command's last lines, and where the rest is.
fn output(output: &str, log_path: Option<&String>) -> Vec<String> {
    let lines: Vec<_> = output.lines().collect();
    let last = lines[lines.len().saturating_sub(SHOWN_OUTPUT_LINES)..].iter();
    let log = log_path.map(|path| format!("Its whole output: {path}"));
    last.map(|line| format!("{OUTPUT_MARK}{line}")).chain(log).collect()
}

pub fn failed_command(run: &CommandRun) -> Vec<String> {
    let head = format!("{}: {}", run.of.command, run.ending);
    [head].into_iter().chain(indented(output(&run.output, run.log_path.as_ref()))).collect()
}

fn items(items: &[String]) -> Vec<String> {
    let more = (items.len() > SHOWN_ITEMS).then(|| format!("and {} more", items.len() - SHOWN_ITEMS));
    items.iter().take(SHOWN_ITEMS).map(|item| format!("- {item}")).chain(more).collect()
}

/// What goes with a failed gate's reason: its files or objections, and its command's output.
pub fn evidence(failure: &GateFailure) -> Vec<String> {
    [items(&failure.items), output(&failure.output, failure.log_path.as_ref())].concat()
}

/// What a stage must do to pass the gate.
pub fn demand(gate: Gate) -> &'static str {
    match gate {
        Gate::Executor => "the executor builds it",
        Gate::NoChange => "something must have changed",
        Gate::OutOfPlan => "only planned files may change",
        Gate::ProofBefore => "the proof must fail on the old code",
        Gate::ProofAfter => "the proof must pass on the new code",
        Gate::Checks => "the checks must pass",
        Gate::OldTests => "the old tests must pass on the new code",
        Gate::Review => "the reviewer must have no objection",
        Gate::Commit => "git must take the commit",
    }
}

/// One line for a stage, and below it what blocks it.
pub fn stage(row: &StageRow) -> Vec<String> {
    let place = match row.state {
        StageState::Done => row.commit.as_deref().map(short_commit),
        StageState::Active | StageState::Blocked => row.gate.map(|gate| format!("at {gate}")),
        StageState::Waiting | StageState::Ready => None,
    };
    let place = place.map(|place| format!(" ({place})")).unwrap_or_default();
    let mut lines = vec![format!("Stage {}  {:<7}  {}{place}", row.id, row.state.to_string(), row.title)];
    if row.state == StageState::Blocked {
        lines.extend(indented(row.failure.iter().flat_map(evidence).collect()));
        lines.extend(row.worktree.as_ref().map(|path| format!("  Its worktree: {path}")));
    }
    lines
}

/// A stage of a plan that waits for approval. An amended plan keeps those that are done.
pub fn planned_stage(row: &StageRow) -> String {
    let kept = if row.state == StageState::Done { " (done already)" } else { "" };
    format!("Stage {}: {}{kept}", row.id, row.title)
}

/// What git said. The status' own sentence names the files of a conflict.
pub fn failed_merge(merge: &Merge) -> Vec<String> {
    merge.refusal.iter().flat_map(|refusal| output(&refusal.output, refusal.log_path.as_ref())).collect()
}
