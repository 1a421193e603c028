//! Where a discussion stands, in one sentence.

use super::Position;
use crate::base::error::Result;
use crate::base::text;
use crate::discussion::readiness;
use crate::discussion::session::Session;
use crate::model::{Attention, DEFAULT_LABEL, LinkState, Name, Phase, Selector, Standing, Step};
use crate::store::tasks::FiledTask;

const QUOTED_CHARACTERS: usize = 160;

fn quoted(text: &str) -> String {
    text::shorten(&text::one_line(text), QUOTED_CHARACTERS)
}

pub fn discarded(task: &FiledTask) -> Option<Position> {
    let discarded = task.filing.discarded.as_ref()?;
    let day = discarded.at.split('T').next().unwrap_or_default();
    let reason = discarded.reason.as_deref().map_or(".".into(), |reason| format!(": {}", quoted(reason)));
    Some(Position {
        attention: Attention::Discarded,
        phase: "discarded".into(),
        summary: format!("Discarded on {day}{reason}"),
        next: task.key.command("restore", ""),
    })
}

pub fn without_its_name(task: &FiledTask) -> Option<Position> {
    let name = task.filing.names.last().filter(|_| task.has_lost_its_name)?;
    Some(Position {
        attention: Attention::WaitsForUser,
        phase: "name-taken".into(),
        summary: format!("It was renamed to {name}, and a merge has brought in another task of that name."),
        next: task.key.command("rename", "--name NEW"),
    })
}

pub fn of(session: &Session, standings: &[Standing]) -> Result<Position> {
    if session.state.phase() == Phase::Completed { published(session, standings) } else { Ok(draft(session)) }
}

/// `discuss` takes a draft on from any point, and needs no placeholder filled in.
fn draft(session: &Session) -> Position {
    use Attention::{UnderWay, WaitsForUser};
    let state = &session.state;
    let (attention, summary) = match readiness::next(state, &session.log.version()).next_step.step {
        Step::ConfirmSubject => (WaitsForUser, "The subject waits for your confirmation.".into()),
        Step::Recover { .. } => (WaitsForUser, "A worker failed. Choose how to go on.".into()),
        Step::NameWorkers => (WaitsForUser, "Name the worker that replaces the failed one.".into()),
        Step::Answer { .. } => {
            let first = state.user_questions().next().map(|it| quoted(&it.text)).unwrap_or_default();
            match state.user_questions().count() {
                1 => (WaitsForUser, format!("A question is open: {first}")),
                open => (WaitsForUser, format!("{open} questions are open. The first: {first}")),
            }
        }
        Step::Accept => (WaitsForUser, "The proposed requirements wait for your review.".into()),
        Step::AddRequirement | Step::AddScope { .. } => {
            (WaitsForUser, "The requirements and the scope are not complete.".into())
        }
        Step::Confirm { .. } => (WaitsForUser, "The draft waits for your confirmation.".into()),
        Step::Propose => (UnderWay, "The editor has yet to write its list.".into()),
        _ if state.phase() == Phase::ReadyForResearch => (UnderWay, "Research can begin.".into()),
        _ => (UnderWay, "Workers owe replies.".into()),
    };
    Position { attention, phase: state.phase().to_string(), summary, next: state.task.discuss_command() }
}

fn published(session: &Session, standings: &[Standing]) -> Result<Position> {
    let task = &session.state.task;
    let revision = session.revision(session.state.publication(None)?)?;
    let position = |attention, rest: String, step: Step| Position {
        attention,
        phase: Phase::Completed.to_string(),
        summary: format!("Revision {} is published. {rest}", revision.sequence),
        next: step.of(task).command(),
    };
    // A brief in this project has a row of its own, which says what it waits for.
    let has_no_row = |it: &&Standing| it.target.is_none() || it.target_project_root.is_some();
    let needs_a_look = |it: &&Standing| it.state == LinkState::NeedsImpactReview || it.fails_check();
    let waiting = standings.iter().filter(has_no_row).filter(needs_a_look).count();
    let default_label = [Name::parse(DEFAULT_LABEL)?];
    let labels = if revision.labels().is_empty() && standings.is_empty() {
        default_label.iter().collect()
    } else {
        revision.labels()
    };
    // An export of the whole revision stands for every follow-up.
    let is_handed_on =
        |label: &Name| standings.iter().any(|it| it.follow_up.as_ref().is_none_or(|own| own == label));
    Ok(if waiting > 0 {
        let rest = format!("{waiting} of its exports and briefs in other projects must be reviewed.");
        position(Attention::WaitsForUser, rest, Step::ShowLinks)
    } else if let Some(label) = labels.into_iter().find(|label| !is_handed_on(label)) {
        let rest = format!("The follow-up {label} has no brief yet.");
        position(Attention::UnderWay, rest, Step::WriteBrief { which: Selector::label(label) })
    } else {
        position(
            Attention::Settled,
            format!("It has {}.", text::count(standings.len(), "follow-up")),
            Step::ShowLinks,
        )
    })
}
