//! The table of requirement, stage, commit, proof before and after, and verdict.

use crate::app::report::markdown::limits::Limits;
use crate::base::text::{join, short_commit};
use crate::model::lifecycle::{CommandRun, RequirementReport, StagePart, StageReport, TaskReport};

const HEAD: &str =
    "| Requirement | Stage | Commit | Proof before | Proof after | Verdict |\n|---|---|---|---|---|---|";
/// Stands where there is nothing yet.
const NOTHING: &str = "–";

/// A requirement has one row for each of its stages.
pub fn of_requirements(report: &TaskReport, limits: Limits) -> Option<String> {
    let rows = report.requirements.iter().take(limits.entries).flat_map(|it| rows_of(report, it, limits));
    let left_out = report.requirements.len().saturating_sub(limits.entries);
    let more = if left_out > 0 { format!("\n\n*… and {left_out} more*") } else { String::new() };
    (!report.requirements.is_empty())
        .then(|| format!("### Requirements\n\n{HEAD}\n{}{more}", join(rows, "\n")))
}

fn rows_of(report: &TaskReport, listed: &RequirementReport, limits: Limits) -> Vec<String> {
    let id = limits.words(&listed.requirement.id);
    let verdict = listed.judgement.verdict.map_or(NOTHING.into(), |verdict| format!("**{verdict}**"));
    let mut stages = report.stages_of(listed).map(|stage| cells_of(stage, limits));
    let first = stages.next().unwrap_or_else(|| [NOTHING; 4].map(String::from));
    let mut rows = vec![row(&format!("{id}: {}", limits.words(&listed.requirement.text)), first, &verdict)];
    rows.extend(stages.by_ref().take(limits.entries).map(|cells| row(&id, cells, "")));
    rows.extend(stages.next().map(|_| row(&id, ["…", "", "", ""].map(String::from), "")));
    rows
}

fn cells_of(report: &StageReport, limits: Limits) -> [String; 4] {
    let outcome = |run: &Option<CommandRun>| match run {
        _ if report.stage.proof.is_none() => "no proof",
        Some(run) if run.passed => "passed",
        Some(_) => "failed",
        None => NOTHING,
    };
    [
        format!(
            "{}{}",
            report.stage.id,
            if report.part == StagePart::Planned { "" } else { " (earlier plan)" }
        ),
        report.commit.as_ref().map_or(NOTHING.into(), |commit| limits.code(&short_commit(commit))),
        outcome(&report.proof_before).into(),
        outcome(&report.proof_after).into(),
    ]
}

/// A bar ends a cell even within code. The table takes one backslash off each bar before the cell is read.
fn row(requirement: &str, of_the_stage: [String; 4], verdict: &str) -> String {
    let cells = [requirement].into_iter().chain(of_the_stage.iter().map(String::as_str)).chain([verdict]);
    format!("| {} |", join(cells.map(|cell| cell.replace('|', "\\|")), " | "))
}
