//! A plan in Markdown, with what decides an approval first and the steps last.

use crate::base::text::{Document, code, count, join, markdown, short_commit, shorten};
use crate::lifecycle::baseline;
use crate::lifecycle::state::Lifecycle;
use crate::model::Vote;
use crate::model::lifecycle::{CommandRole, Plan, Stage, StageVerdict};

pub fn whole(state: &Lifecycle, plan: &Plan) -> String {
    let mut page = Document(overview(state, plan));
    for stage in &plan.map.stages {
        page.list(&format!("Steps of stage {}", stage.id), stage.steps.iter().map(|step| markdown(step)));
    }
    page.0
}

/// The approval screen.
pub fn overview(state: &Lifecycle, plan: &Plan) -> String {
    let mut page = Document::default();
    let subject = state.brief.as_ref().map(|brief| markdown(&brief.subject)).unwrap_or_default();
    page.paragraph(format!("# Plan: {subject}"));
    page.paragraph(join(facts(state, plan).iter().map(|fact| format!("- {fact}")), "\n"));
    for slot in state.slots_of(plan) {
        let (stage, heading) =
            (slot.stage, format!("Stage {}: {}", slot.stage.id, markdown(&slot.stage.title)));
        let is_the_mending = plan.is_mending && plan.map.stages.last() == Some(stage);
        // What it is to mend is all that there is to approve.
        let steps = stage.steps.iter().filter(|_| is_the_mending).map(|step| markdown(step));
        let commit =
            slot.finished().and_then(|build| build.done.as_ref()).map(|done| short_commit(&done.made.commit));
        let kept = commit.map(|commit| format!("Built already, and kept: {}", markdown(&commit)));
        page.list(&heading, kept.into_iter().chain(steps).chain(stage_rows(stage)));
    }
    let requirements = plan.requirements.iter().map(|requirement| {
        let stages = join(plan.map.stages_covering(&requirement.id), ", ");
        let stages = if stages.is_empty() { "built before".into() } else { format!("stage {stages}") };
        format!("{} ({stages}): {}", requirement.id, markdown(&requirement.text))
    });
    page.list("Requirements", requirements);
    page.list("Commands that will run", commands(state, plan));
    page.list("Open objections", plan.objections().map(objection));
    page.list("The planner's note", plan.note.as_deref().map(markdown));
    page.list("The way back", plan.map.rollback.as_deref().map(markdown));
    page.0
}

fn facts(state: &Lifecycle, plan: &Plan) -> Vec<String> {
    let direction = state.direction().map(|direction| format!("Direction: {}", markdown(&direction.title)));
    let pin = state.pin().map(|pin| format!("Pinned to: {}", markdown(&pin.revision_id)));
    let base = state.base.as_ref().map(|base| {
        let commit = short_commit(&base.commit);
        let name = base.name.as_ref().map(|name| format!("{} at ", code(name))).unwrap_or_default();
        let branch = state.branch.as_ref().map(|branch| format!(", on the branch {}", code(branch)));
        format!("Starts from: {name}{}{}", markdown(&commit), branch.unwrap_or_default())
    });
    let fix = state.fix_cycles.last().map(|fix| format!("Fixes: {}", markdown(&shorten(&fix.about, 300))));
    [fix, direction, pin, base, Some(review(plan))].into_iter().flatten().collect()
}

/// Silence is no agreement, so a stage that nobody judged is named.
fn review(plan: &Plan) -> String {
    if plan.is_mending {
        return "Review: none, because okstra itself has added the last stage to the approved plan".into();
    }
    if plan.verifiers.is_empty() {
        return "Review: none, because the roster has no second model".into();
    }
    let is_judged =
        |id: &u32| plan.verdicts.iter().any(|it| it.stage == *id && it.vote != Vote::Unverifiable);
    let unjudged = join(plan.map.stages.iter().map(|stage| stage.id).filter(|id| !is_judged(id)), ", ");
    let outcome = match plan.objections().count() {
        0 => "no open objection".into(),
        open => format!("{}, below", count(open, "open objection")),
    };
    let mut review = format!("Review by {}: {outcome}", markdown(&plan.verifiers.join(", ")));
    review.extend(plan.is_amended.then_some(", after one amendment"));
    review.extend((!unjudged.is_empty()).then(|| format!("; nobody could judge stage {unjudged}")));
    review
}

/// What a stage is, without its steps. A verifier is shown the same rows.
pub fn stage_rows(stage: &Stage) -> Vec<String> {
    let listed = |label: &str, entries: String| (!entries.is_empty()).then(|| format!("{label}: {entries}"));
    let paths = |paths: &[String]| join(paths.iter().map(|path| code(path)), ", ");
    let rows = [
        listed("After stage", join(&stage.depends_on, ", ")),
        Some(listed("Covers", stage.covers.join(", ")).unwrap_or("Covers no requirement by itself".into())),
        listed("Files", paths(&stage.files)),
        listed("Tests", paths(&stage.tests)),
        stage.proof.as_ref().map(|proof| format!("Proof: {}", code(proof))),
        stage.no_proof.as_ref().map(|why| format!("No proof: {}", markdown(why))),
        stage.changes_tests.as_ref().map(|why| format!("Changes tests that exist: {}", markdown(why))),
    ];
    rows.into_iter().flatten().collect()
}

fn commands(state: &Lifecycle, plan: &Plan) -> Vec<String> {
    let results = baseline::results(state);
    let of_project = |(role, command): (CommandRole, &String)| {
        let label = role.label();
        let outcome = match results.iter().find(|run| run.of.command == *command).map(|run| run.passed) {
            Some(true) => "passes on the base",
            Some(false) if state.allowed_checks.contains(command) => {
                "fails on the base, and must pass in the end"
            }
            Some(false) => "fails on the base",
            None => "has not run on the base",
        };
        format!("{label}: {} ({outcome})", code(command))
    };
    let checks = state.confirmed_checks().cloned().unwrap_or_default();
    let none =
        checks.checks.is_empty().then(|| "No check: nothing will run the project's own tests".to_string());
    let proofs = plan
        .map
        .stages
        .iter()
        .filter_map(|it| Some(format!("Proof of stage {}: {}", it.id, code(it.proof.as_ref()?))));
    checks.commands().map(of_project).chain(none).chain(proofs).collect()
}

fn objection(verdict: &StageVerdict) -> String {
    let places = verdict.evidence.iter().filter(|citation| citation.grounds()).map(|it| code(&it.place()));
    let places = match join(places, ", ") {
        none if none.is_empty() => "no citation was found in the source".into(),
        places => places,
    };
    format!(
        "Stage {}, {}: {} ({places})",
        verdict.stage,
        markdown(&verdict.verifier),
        markdown(&verdict.reason)
    )
}
