//! What the task is, and what is known of it so far, as sections of an instruction.

use crate::base::outline::{Outline, Row, Worth};
use crate::base::text::{Document, block_quote, code, join, one_line, shorten};
use crate::engine::citation::is_grounded;
use crate::engine::prompts::citation_line;
use crate::followup::brief::validate;
use crate::lifecycle::baseline;
use crate::lifecycle::state::Lifecycle;
use crate::model::lifecycle::{Claim, Hypothesis, LifecycleEvent, Machine, Requirement};
use crate::model::{Citation, Classification, Kinds};

/// The requirements and the user's words are always whole. The rest is cut, each part to its own size.
const BRIEF_CHARACTERS: usize = 30_000;
const CLAIMS_CHARACTERS: usize = 12_000;
const RULE_PACK_CHARACTERS: usize = 20_000;
const ENTRY_CHARACTERS: usize = 700;
const MOST_PLACES: usize = 3;

pub fn entry(text: &str) -> String {
    shorten(&one_line(text), ENTRY_CHARACTERS)
}

pub fn quoted(page: &mut Document, heading: &str, text: &str, characters: usize) {
    let cut = if text.chars().nth(characters).is_some() { "\nThe rest is left out for length." } else { "" };
    page.paragraph(format!("## {heading}\n\n{}{cut}", block_quote(&shorten(text, characters))));
}

/// The brief, its requirements, and all that the user has said since.
pub fn the_task(page: &mut Document, state: &Lifecycle) {
    the_task_with(page, state, "Requirements", &state.requirements_to_plan());
}

pub fn the_task_with(page: &mut Document, state: &Lifecycle, heading: &str, requirements: &[Requirement]) {
    if let Some(brief) = &state.brief {
        let text = if brief.path.is_some() { validate::body(&brief.text) } else { &brief.text };
        quoted(page, "The brief", text, BRIEF_CHARACTERS);
    }
    if let Some((last, earlier)) = state.fix_cycles.split_last() {
        page.list("Bugs in this work that were fixed before", earlier.iter().map(|fix| entry(&fix.about)));
        quoted(
            page,
            "The brief has been built and handed off. The work now is to fix this bug in it",
            &last.about,
            BRIEF_CHARACTERS,
        );
    }
    let row = |requirement: &Requirement| {
        let verify = requirement.verify.as_ref().map(|how| format!("\n  - Verify: {}", one_line(how)));
        format!("{}: {}{}", requirement.id, one_line(&requirement.text), verify.unwrap_or_default())
    };
    page.list(heading, requirements.iter().map(row));
    let answers = state.exchanges.iter().filter_map(|exchange| {
        Some(format!(
            "{}\n  - Answer: {}",
            entry(&exchange.question.text),
            one_line(exchange.answer.as_ref()?)
        ))
    });
    page.list("What the user has answered since", answers);
    page.list(
        "What the user has asked for since, the latest last",
        state.directives.iter().map(|it| one_line(it)),
    );
}

pub fn places(evidence: &[Citation]) -> String {
    let grounded = evidence.iter().filter(|citation| citation.grounds()).take(MOST_PLACES);
    match join(grounded.map(|citation| one_line(&citation.place())), ", ") {
        none if none.is_empty() => "no citation was found in the source".into(),
        places => places,
    }
}

/// A pinned brief lists its revision's claims itself, so of those only the outdated ones are named.
pub fn claims(page: &mut Document, state: &Lifecycle, claims: &[Claim]) {
    let row = |claim: &Claim| {
        let is_firm = is_grounded(&claim.evidence) && claim.classification != Classification::Refuted;
        Row {
            worth: if is_firm { Worth::High } else { Worth::Low },
            text: format!(
                "{}, {}: {} ({})",
                claim.id,
                claim.classification,
                entry(&claim.summary),
                places(&claim.evidence)
            ),
            detail: join(claim.objections.iter().map(|it| format!("\n  - Objection: {}", entry(it))), ""),
        }
    };
    let drifted = claims.iter().filter(|claim| claim.has_drifted);
    let mut outline = Outline::default();
    outline.ranked_list(
        "Claims of the brief whose cited code has changed since, so check them before you rely on them",
        drifted.map(|claim| Worth::High.row(format!("{}: {}", claim.id, entry(&claim.summary)))),
    );
    outline
        .ranked_list("What the analysers found", claims.iter().filter(|claim| !claim.is_inherited).map(row));
    let fitted = outline.fit(CLAIMS_CHARACTERS, &state.task.path(LifecycleEvent::FILE));
    if !fitted.is_empty() {
        page.paragraph(fitted);
    }
}

/// The task, with the analysis and the diagnosis.
pub fn all_that_is_known(page: &mut Document, state: &Lifecycle) {
    the_task(page, state);
    claims(page, state, state.analysis.as_ref().map_or(&[], |analysis| &analysis.claims));
    let Some(diagnosis) = &state.diagnosis else { return };
    let hypothesis = |it: &Hypothesis| {
        let evidence = join(
            it.evidence.iter().take(MOST_PLACES).map(|it| format!("\n  - Evidence: {}", citation_line(it))),
            "",
        );
        format!("Hypothesis: {}{evidence}\n  - To test it: {}", entry(&it.cause), entry(&it.validation))
    };
    let symptom = [format!("Symptom: {}", entry(&diagnosis.symptom))];
    let gap = diagnosis.reproduction_gap.iter().map(|gap| format!("Not reproduced: {}", entry(gap)));
    page.list(
        "The diagnosis so far",
        symptom.into_iter().chain(diagnosis.hypotheses.iter().take(10).map(hypothesis)).chain(gap),
    );
}

pub fn checks(page: &mut Document, state: &Lifecycle) {
    let results = baseline::results(state);
    let rows = results.iter().map(|run| {
        let outcome = if run.passed { "passes" } else { "FAILS, and this task must make it pass" };
        format!("{} {} {outcome}", run.of.role, code(&run.of.command))
    });
    page.list("The project's own commands, as they ran before any change", rows);
    for failed in results.iter().filter(|run| !run.passed) {
        quoted(page, &format!("The last output of {}", code(&failed.of.command)), &failed.output, usize::MAX);
    }
}

pub fn rule_packs(page: &mut Document, machine: Option<&Machine>) {
    for pack in machine.iter().flat_map(|machine| &machine.rule_packs) {
        let heading =
            format!("The project's review rules, from {}, which the change must keep", code(&pack.name));
        quoted(page, &heading, &pack.text, RULE_PACK_CHARACTERS);
    }
}
