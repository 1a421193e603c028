//! What happened when. Single calls and commands are left out, since their stage or verification shows them.

use crate::base::text::{code, count, join, short_commit};
use crate::lifecycle::state::Lifecycle;
use crate::model::lifecycle::{
    ChecksSource, Handoff, HandoffAction, Happening, LifecycleEvent, Resolution, ResolveChoice, Scope, Target,
};
use crate::model::{Kinds, TaskKey};
use crate::report::history::History;

/// The log is folded once more, so that a verdict is told as it was then, before any later waiver.
pub fn of(task: &TaskKey, history: &History) -> Vec<Happening> {
    let (mut state, mut timeline) = (Lifecycle::new(task), Vec::new());
    for record in &history.records {
        state.evolve(record.origin.clone(), record.event.clone());
        timeline.extend(summary(&state, &record.event).map(|summary| Happening {
            id: record.id,
            kind: record.event.kind().into(),
            summary,
            detail: detail(&state, &record.event),
            origin: record.origin.clone(),
        }));
    }
    timeline
}

/// `state` has the record already.
fn summary(state: &Lifecycle, event: &LifecycleEvent) -> Option<String> {
    let stage = |build: &str| state.build(build).map(|build| build.stage.id);
    let commit = |commit: &str| code(&short_commit(commit));
    Some(match event {
        LifecycleEvent::Briefed(brief) if brief.changes.is_empty() => "Took the brief".into(),
        LifecycleEvent::Briefed(_) => "Took the brief of a newer revision".into(),
        LifecycleEvent::Configured(_) => "Set the workers".into(),
        LifecycleEvent::Based(base) => format!("Took {} as the base", commit(&base.commit)),
        LifecycleEvent::ChecksChosen(chosen) => match chosen.source {
            ChecksSource::Named | ChecksSource::Partial => "Named the project's commands",
            ChecksSource::Accepted => "Accepted the proposed checks",
            ChecksSource::Project => "Took the checks that were confirmed for the project",
            ChecksSource::Declined => "Agreed to having no checks",
        }
        .into(),
        LifecycleEvent::Rerouted(reroute) => format!("Went to the phase {}", reroute.phase),
        LifecycleEvent::BudgetReached(it) => {
            format!("Reached the budget of {}", count(it.max_calls as usize, "call"))
        }
        LifecycleEvent::Failed(failure) => format!("{} failed at `{}`", failure.worker, failure.duty),
        LifecycleEvent::Resolved(resolution) => of_a_resolution(state, resolution),
        LifecycleEvent::Analysed(analysis) => {
            format!("The analysis has {}", count(analysis.claims.len(), "claim"))
        }
        LifecycleEvent::Discovered(discovery) => {
            format!("Took the work for the category {}", discovery.category)
        }
        LifecycleEvent::Diagnosed(_) => "Diagnosed the error".into(),
        LifecycleEvent::Asked(_) => "Asked".into(),
        LifecycleEvent::Answered(_) => "Answered".into(),
        LifecycleEvent::Offered(offer) => format!("Offered {}", count(offer.options.len(), "option")),
        LifecycleEvent::Selected(selection) => format!("Selected option {}", selection.number),
        LifecycleEvent::Planned(plan) if plan.is_mending => "Added a stage that mends what was found".into(),
        LifecycleEvent::Planned(plan) => format!("Wrote a plan of {}", count(plan.map.stages.len(), "stage")),
        LifecycleEvent::DirectionInvalidated(_) => "Found that the direction cannot work".into(),
        LifecycleEvent::Approved(_) => "Approved the plan".into(),
        LifecycleEvent::Rejected(_) => "Rejected the plan".into(),
        LifecycleEvent::StageBegun(start) => format!("Began stage {}", start.stage),
        LifecycleEvent::GateFailed(failure) => {
            let verb = if failure.blocks { "was blocked at" } else { "failed" };
            format!("Stage {} {verb} the gate `{}`", stage(&failure.build)?, failure.gate)
        }
        LifecycleEvent::StageDone(end) => {
            format!("Committed stage {} as {}", stage(&end.build)?, commit(&end.made.commit))
        }
        LifecycleEvent::Merged(merge) if merge.made.is_none() => "Could not merge the stages".into(),
        LifecycleEvent::VerificationBegun(start) => {
            format!("Began {}", verification(&start.name, &start.target))
        }
        LifecycleEvent::VerificationEnded(end) => {
            let ended = state.verification(&end.verification)?;
            format!(
                "Ended {}: {}",
                verification(&end.verification, &ended.begun.target),
                ended.verdict(state)?
            )
        }
        LifecycleEvent::Waived(waiver) => format!("Waived {}", waiver.of),
        LifecycleEvent::HandedOff(handoff) => of_a_handoff(handoff),
        LifecycleEvent::FixOpened(_) => "Opened a fix cycle".into(),
        _ => return None,
    })
}

fn detail(state: &Lifecycle, event: &LifecycleEvent) -> Option<String> {
    let codes = |texts: Vec<&String>| join(texts.into_iter().map(|text| code(text)), ", ");
    let detail = match event {
        LifecycleEvent::Briefed(brief) => brief.changes.join(" "),
        LifecycleEvent::Configured(settings) => settings.roster.in_words(),
        LifecycleEvent::ChecksChosen(chosen) => codes(chosen.commands.commands().map(|(_, it)| it).collect()),
        LifecycleEvent::Rerouted(reroute) => reroute.text.clone()?,
        LifecycleEvent::Failed(failure) => failure.reason.clone(),
        LifecycleEvent::Resolved(resolution) => resolution.text.clone()?,
        LifecycleEvent::Asked(question) => question.text.clone(),
        LifecycleEvent::Answered(answer) => answer.text.clone(),
        LifecycleEvent::Selected(_) => state.direction()?.title.clone(),
        LifecycleEvent::DirectionInvalidated(invalidation) => invalidation.reason.clone(),
        LifecycleEvent::Rejected(rejection) => rejection.text.clone(),
        LifecycleEvent::GateFailed(failure) => failure.reason.clone(),
        LifecycleEvent::Merged(merge) => codes(merge.conflicts.iter().collect()),
        LifecycleEvent::Waived(waiver) => waiver.reason.clone(),
        LifecycleEvent::HandedOff(handoff) => handoff.url.clone()?,
        LifecycleEvent::FixOpened(start) => start.about.clone(),
        _ => return None,
    };
    Some(detail).filter(|detail| !detail.is_empty())
}

fn verification(name: &str, target: &Target) -> String {
    let noun = if target.scope == Scope::Review { "review" } else { "verification" };
    format!("{noun} {name} of {}", code(&short_commit(&target.head.commit)))
}

fn of_a_resolution(state: &Lifecycle, resolution: &Resolution) -> String {
    let stage = resolution.of.as_ref().and_then(|build| state.build(build)).map(|build| build.stage.id);
    match (resolution.choice, stage) {
        (ResolveChoice::Retry, Some(stage)) => format!("Had stage {stage} tried again"),
        (ResolveChoice::Retry, None) => "Had it tried again".into(),
        (ResolveChoice::Allow, Some(stage)) => format!("Allowed stage {stage} past its gate"),
        (ResolveChoice::Allow, None) => "Allowed checks to fail on the base".into(),
        (ResolveChoice::Replan, _) => "Asked for another plan".into(),
    }
}

fn of_a_handoff(handoff: &Handoff) -> String {
    let (commit, branch) = (code(&short_commit(&handoff.commit)), code(&handoff.branch));
    match (handoff.action, &handoff.url) {
        (HandoffAction::Keep, _) => format!("Kept {commit} on {branch}"),
        (HandoffAction::Pr, Some(_)) => format!("Proposed {commit} in a pull request"),
        (HandoffAction::Push | HandoffAction::Pr, _) => format!("Pushed {commit} to {branch}"),
    }
}
