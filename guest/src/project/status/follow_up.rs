//! Where a follow-up stands, in one sentence.

use super::Position;
use crate::base::error::Error;
use crate::base::text;
use crate::followup::links::Links;
use crate::model::{Attention, EndState, Link, LinkState, Standing, Step, TaskKey, TaskState};
use crate::project::briefs::UnlinkedBrief;
use crate::report::progress::follow_up_runs;
use crate::store::tasks::FiledTask;

/// What the brief's link says comes before how far the work has come.
pub fn of_link(
    discussion: &TaskKey,
    links: &Links,
    link: &Link,
    standing: &Standing,
    task: Option<&FiledTask>,
) -> Position {
    let (which, show_links) = (links.selector(&link.of), Step::ShowLinks.of(discussion).command());
    let reason = text::one_line(standing.reason.as_deref().unwrap_or_default());
    let remedy = || standing.next.first().unwrap_or(&show_links).clone();
    let position = |attention, summary: String, next| Position {
        attention,
        phase: standing.state.to_string(),
        summary,
        next,
    };
    match standing.state {
        LinkState::Retired => position(Attention::Settled, format!("Retired: {reason}"), show_links),
        // The remedy may write over the user's edits, so they see the choices first.
        LinkState::Unknown => position(Attention::Damaged, reason, show_links),
        LinkState::NeedsImpactReview => {
            let effect = if standing.affected == Some(false) { "does not affect" } else { "affects" };
            let summary = format!(
                "A newer revision of {} {effect} it. Adopt that, or keep the brief.",
                discussion.name()
            );
            position(Attention::WaitsForUser, summary, show_links)
        }
        LinkState::AmendmentPending => position(
            Attention::WaitsForUser,
            "It moves to the newer revision with an amended plan.".into(),
            remedy(),
        ),
        LinkState::Current | LinkState::Kept if link.end_states.iter().any(EndState::is_pending) => {
            Position {
                attention: Attention::WaitsForUser,
                phase: "brief-pending".into(),
                summary: format!("{} has an intent-check for you to confirm.", link.brief_path),
                next: Step::ConfirmBrief { which }.of(discussion).command(),
            }
        }
        LinkState::Current | LinkState::Kept => {
            let retire = Step::Retire { which }.of(discussion).command();
            of_runs(&link.of.target, task, Some(retire))
        }
    }
}

pub fn of_unlinked_brief(key: &TaskKey, task: Option<&FiledTask>, brief: &UnlinkedBrief) -> Position {
    match &brief.problem {
        Some(problem) => Position::damaged(Error::damaged(problem), "okstra discussion check".into()),
        None => of_runs(key, task, None),
    }
}

/// None for a folder without a run, such as the private files of a discussion on another branch.
pub fn without_brief(task: &FiledTask) -> Option<Position> {
    let has_no_run = follow_up_runs(&task.folder).is_ok_and(|runs| runs.is_empty());
    (!has_no_run).then(|| of_runs(&task.key, Some(task), None))
}

/// `retire` is the command that says that the work is over, where a link of this project can record that.
fn of_runs(key: &TaskKey, task: Option<&FiledTask>, retire: Option<String>) -> Position {
    let list_runs = || "okstra runs".to_string();
    let runs = match task.map(|task| follow_up_runs(&task.folder)).transpose() {
        Ok(runs) => runs.unwrap_or_default(),
        Err(error) => return Position::damaged(error, list_runs()),
    };
    let position = |attention, state: TaskState, summary: &str, next| Position {
        attention,
        phase: state.to_string(),
        summary: summary.into(),
        next,
    };
    let command = |step: Step| step.of(key).command();
    match runs.last().map(|run| run.plan.as_ref()) {
        None => position(
            Attention::UnderWay,
            TaskState::NotStarted,
            "Its brief is ready.",
            key.lifecycle_command("run", ""),
        ),
        Some(None) => {
            let add_plan = command(Step::AddPlan { is_amendment: false });
            position(Attention::UnderWay, TaskState::InProgress, "It has no plan yet.", add_plan)
        }
        Some(Some(plan)) if !plan.approved => {
            let summary = format!("{} waits for your approval.", plan.path);
            position(Attention::WaitsForUser, TaskState::InProgress, &summary, command(Step::ApprovePlan))
        }
        Some(Some(_)) => match retire {
            Some(retire) => {
                let summary = "Its plan is approved. Retire it once the work is done.";
                position(Attention::UnderWay, TaskState::Planned, summary, retire)
            }
            None => position(Attention::Settled, TaskState::Planned, "Its plan is approved.", list_runs()),
        },
    }
}
