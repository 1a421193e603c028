//! A task's status in plain lines, for a terminal and for a lead.

use super::{building, verdict};
use crate::base::text::{count, join, one_line, short_commit};
use crate::model::lifecycle::{
    Base, ChecksNeed, ChecksStatus, OpenQuestion, OptionRow, PhaseState, Scope, TaskStatus, Wait,
};
use crate::model::{Change, Standing, TaskType};

const FIX_WIDTH: usize = 80;

/// A label, and what stands beside it if there is anything to say.
type Fact = (&'static str, Option<String>);

/// The whole status, without the ways on.
pub fn status(status: &TaskStatus) -> String {
    laid_out(status, facts(status).into_iter().chain(outcome(status)))
}

/// The answer of `okstra review`, which is about a branch and not about the task's own phases and stages.
pub fn review(status: &TaskStatus) -> String {
    laid_out(status, verification(status))
}

fn laid_out(status: &TaskStatus, facts: impl IntoIterator<Item = Fact>) -> String {
    let subject =
        status.subject.as_deref().map(|subject| format!(": {}", one_line(subject))).unwrap_or_default();
    let facts =
        facts.into_iter().filter_map(|(label, fact)| Some(format!("\n  {label:<9} {}", one_line(&fact?))));
    let head = format!("{}{subject}{}", status.task_key.name(), join(facts, ""));
    let parts = [head, status.workflow.next_recommended_phase.rationale.clone(), details(status)];
    join(parts.iter().filter(|part| !part.is_empty()), "\n\n")
}

/// "Next: …", and the other commands below it.
pub fn ways_on(status: &TaskStatus) -> String {
    format!(
        "Next: {}{}",
        status.next,
        join(status.other_ways_on.iter().map(|way| format!("\n  or: {way}")), "")
    )
}

/// What the user is told before any call is paid for. None where no call is expected.
pub fn forecast(status: &TaskStatus) -> Option<String> {
    let is_approved = status.plan.as_ref().is_some_and(|plan| plan.approved);
    forecast_up_to(if is_approved { "the verdict" } else { "a plan that nobody objects to" }, status)
}

pub fn forecast_up_to(goal: &str, status: &TaskStatus) -> Option<String> {
    let (roster, remaining) = (status.roster.as_ref()?, status.expected_calls - status.calls);
    let expected = count(remaining as usize, if status.calls > 0 { "more call" } else { "call" });
    let most = status.max_calls.map(|most| format!(" The limit is {most} in all.")).unwrap_or_default();
    let (task, roster) = (status.task_key.name(), roster.in_words());
    (remaining > 0).then(|| format!("{task}: {roster}.\nExpect {expected}, up to {goal}.{most}"))
}

pub fn short_name(phase: TaskType) -> &'static str {
    match phase {
        TaskType::Discovery => "discovery",
        TaskType::ErrorAnalysis => "error analysis",
        TaskType::OptionSelection => "options",
        TaskType::Planning => "planning",
        TaskType::FinalVerification => "final verification",
        TaskType::Handoff => "hand-off",
        TaskType::Discussion | TaskType::Implementation => phase.word(),
    }
}

fn base(base: &Base) -> String {
    let commit = short_commit(&base.commit);
    base.name.as_ref().map_or(commit.clone(), |name| format!("{name} at {commit}"))
}

fn facts(status: &TaskStatus) -> Vec<Fact> {
    let phases = status.workflow.phase_states.iter().filter_map(|(phase, state)| match state {
        PhaseState::Completed => Some(format!("{} done", short_name(*phase))),
        PhaseState::InProgress => Some(format!("{} begun", short_name(*phase))),
        PhaseState::Blocked => Some(format!("{} blocked", short_name(*phase))),
        PhaseState::NotStarted | PhaseState::Skipped => None,
    });
    let from = status.base.as_ref().map(base);
    let branch =
        status.branch.as_ref().zip(from.as_ref()).map(|(branch, from)| format!("{branch}, from {from}"));
    let expected =
        (status.expected_calls > status.calls).then(|| format!(" of about {}", status.expected_calls));
    let most = status.max_calls.map(|most| format!(", and at most {most}"));
    let calls = format!("{}{}{}", status.calls, expected.unwrap_or_default(), most.unwrap_or_default());
    vec![
        ("Phases", Some(join(phases, ", ")).filter(|phases| !phases.is_empty())),
        ("Workers", status.roster.as_ref().map(|roster| roster.in_words())),
        ("Calls", status.roster.as_ref().map(|_| calls)),
        if branch.is_some() { ("Branch", branch) } else { ("Base", from) },
        ("Worktree", status.worktree.clone()),
        ("Plan", status.plan.as_ref().map(|plan| plan.path.clone())),
    ]
}

fn verification(status: &TaskStatus) -> [Fact; 2] {
    let ended = status.verdict.zip(status.verification.as_ref());
    let reviewers = ended.map(|(_, verification)| verification.reviewers.join(", "));
    [
        ("Verdict", ended.map(|(given, verification)| verdict::summary(given, verification))),
        ("Reviewers", reviewers.filter(|reviewers| !reviewers.is_empty())),
    ]
}

/// What has come of the building.
fn outcome(status: &TaskStatus) -> Vec<Fact> {
    let fixes = status.fix_cycles.iter().map(|cycle| {
        let about = one_line(&cycle.about);
        let about = console::truncate_str(&about, FIX_WIDTH, "…");
        ("Fix", Some(format!("{}, {}: {about}", cycle.id, cycle.state)))
    });
    fixes
        .chain(verification(status))
        .chain([("Hand-off", status.handoff.as_ref().map(verdict::handoff))])
        .collect()
}

/// What the user needs to see to decide what the task waits for. Each line is indented.
pub fn details(status: &TaskStatus) -> String {
    let lines = match status.waits_for {
        Some(Wait::Checks) => checks(&status.checks),
        Some(Wait::Answer) => status.next_question.iter().flat_map(question).collect(),
        Some(Wait::Selection) => status.options.iter().flat_map(option).collect(),
        Some(Wait::Recovery) => {
            let failures = status.failures.iter();
            failures
                .flat_map(|it| [format!("{}: {}", it.worker, it.reason), format!("  {}", it.remedy)])
                .collect()
        }
        Some(Wait::ImpactReview) => status.impact.iter().flat_map(impact).collect(),
        Some(Wait::Approval) => status.stages.iter().map(building::planned_stage).collect(),
        Some(Wait::Decision | Wait::Handoff | Wait::Budget) | None => return work(status),
    };
    as_block(lines)
}

fn as_block(lines: Vec<String>) -> String {
    join(lines.iter().map(|line| format!("  {}", one_line(line))), "\n")
}

/// The stages, and then what was found when they were put together.
fn work(status: &TaskStatus) -> String {
    let is_of_the_stages = status.verification.as_ref().is_none_or(|it| it.scope != Scope::Review);
    let blocks = [
        status.stages.iter().filter(|_| is_of_the_stages).flat_map(building::stage).collect(),
        status.failed_merge.iter().flat_map(building::failed_merge).collect(),
        verdict::findings(status),
    ];
    join(blocks.into_iter().map(as_block).filter(|block| !block.is_empty()), "\n\n")
}

fn checks(checks: &ChecksStatus) -> Vec<String> {
    if checks.needs == Some(ChecksNeed::Mending) {
        let failed =
            checks.results.iter().filter(|run| !run.passed && !checks.allowed.contains(&run.of.command));
        let mut lines: Vec<_> = failed.flat_map(building::failed_command).collect();
        let is_linked = |folder| format!("{folder} is linked from your checkout, and cannot be written.");
        lines.extend(checks.links.iter().map(is_linked));
        return lines;
    }
    let commands = checks.commands.commands().map(|(role, command)| {
        let label = role.label();
        format!("{label:<7} {command}")
    });
    commands
        .chain(checks.links.iter().map(|folder| format!("Link    {folder}, from your checkout")))
        .collect()
}

fn question(OpenQuestion { id, question }: &OpenQuestion) -> Vec<String> {
    let options = (1..).zip(&question.options).map(|(number, option): (u32, _)| {
        let mark = if question.recommended.as_ref() == Some(option) { " (recommended)" } else { "" };
        format!("  {number}. {option}{mark}")
    });
    [format!("{id}: {}", question.text)].into_iter().chain(options).collect()
}

fn option(row: &OptionRow) -> Vec<String> {
    let direction = &row.direction;
    let mut lines = vec![format!("{}. {}", row.number, direction.title)];
    lines.extend((!direction.summary.is_empty()).then(|| format!("   {}", direction.summary)));
    lines.push(format!(
        "   It covers {}% of the requirements; {}% of what it does is required.",
        row.coverage_percent, row.scope_precision_percent
    ));
    lines.extend(direction.beyond.iter().map(|work| format!("   Not asked for: {work}")));
    lines.extend(direction.risks.iter().map(|risk| format!("   Risk: {risk}")));
    lines
}

fn impact(standing: &Standing) -> Vec<String> {
    let Some(impact) = &standing.changes else { return Vec::new() };
    let row = |sign: char, change: &Change| format!("{sign} {}: {}", change.id, change.text);
    let mut lines: Vec<_> = impact.reasons.iter().map(|reason| format!("Why: {reason}")).collect();
    lines
        .extend(impact.direction.as_ref().map(|direction| format!("The direction is now: {}", direction.to)));
    for changes in [&impact.requirements, &impact.in_scope, &impact.excluded] {
        lines.extend(changes.removed.iter().map(|change| row('-', change)));
        lines.extend(changes.added.iter().map(|change| row('+', change)));
    }
    lines
}
