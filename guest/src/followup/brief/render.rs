//! Renders the brief that a person or a coding agent starts a follow-up from (DS-35, DS-36).

use std::collections::BTreeMap;

use crate::base::error::{Error, Result};
use crate::base::text::{self, Document, join, markdown, one_line, shorten};
use crate::discussion::draft_text::basis;
use crate::engine::citation::is_grounded;
use crate::followup::background;
use crate::model::requirement_text::split_verify;
use crate::model::{
    Claim, Classification, EndState, EndStateKind, Entry, Id, Item, Name, RecordId, RequirementId, Revision,
    ScopeKind, Vote,
};
use crate::store::io;

/// Requirements and scope are always whole. The rest is cut, so that a brief stays readable; the revision has it all.
const MOST_CLAIMS: usize = 50;
const MOST_ALTERNATIVES: usize = 20;
const QUOTE_CHARACTERS: usize = 2000;

const SECTIONS: [(EndStateKind, &str); 3] = [
    (EndStateKind::Expected, "Expected Behavior"),
    (EndStateKind::Preserved, "Preserved Behavior"),
    (EndStateKind::Outcome, "Expected Outcome"),
];

/// The end states of a follow-up: those that were typed, else those of the same text before, else the requirement's
/// own or `EB`, where it says how it is verified.
pub fn end_states(
    revision: &Revision,
    label: &Name,
    earlier: &[(&str, &EndState)],
    typed: &[String],
) -> Result<Vec<EndState>> {
    let mut typed = typed.iter().map(|typed| parse_end_state(typed)).collect::<Result<BTreeMap<_, _>>>()?;
    let mut states = Vec::new();
    for item in revision.requirements_for(Some(label)) {
        let (requirement, own) = (Id::new(item.id.number), split_verify(&item.text).1);
        let before = earlier.iter().find(|(text, _)| text::same(text, &item.text)).map(|(_, state)| *state);
        // A requirement that was recorded again with an end state of its own has had it changed.
        let before = before.filter(|before| before.requirement == requirement || item.end_state.is_none());
        let (kind, how) = match (typed.remove(&requirement), before) {
            (Some((kind, how)), _) => (kind, how.filter(|how| Some(how.as_str()) != own)),
            (None, Some(before)) => (before.kind, before.how.clone()),
            (None, None) if own.is_some() => (item.end_state.unwrap_or(EndStateKind::Expected), None),
            (None, None) => continue,
        };
        if how.is_none() && own.is_none() {
            let message =
                format!("{requirement} does not say how it is observed, so its end state needs a HOW.");
            return Err(Error::new("invalid-end-state", message)
                .hint(format!("--end-state '{requirement}={kind}:HOW'")));
        }
        let confirmed_by = before.filter(|before| before.how == how).and_then(|before| before.confirmed_by);
        states.push(EndState { requirement, kind, how, confirmed_by });
    }
    match typed.keys().next() {
        Some(id) => Err(Error::new(
            "invalid-end-state",
            format!("{id} is not a requirement of the follow-up {label}."),
        )),
        None => Ok(states),
    }
}

fn parse_end_state(typed: &str) -> Result<(RequirementId, (EndStateKind, Option<String>))> {
    let malformed =
        || Error::new("usage", format!("{typed:?} is not an end state, such as N-0001=EB or N-0001=PB:HOW."));
    let (id, rest) = typed.split_once('=').ok_or_else(malformed)?;
    let (kind, how) = rest.split_once(':').unwrap_or((rest, ""));
    let how = (!how.trim().is_empty()).then(|| text::accept("end state", how.trim().into())).transpose()?;
    Ok((id.parse()?, (kind.parse()?, how)))
}

/// An end state with its id in the brief, and the way that it is observed.
struct Observed<'a> {
    id: String,
    state: &'a EndState,
    how: String,
}

fn observed<'a>(requirements: &[&Item], states: &'a [EndState]) -> Vec<Observed<'a>> {
    let own: BTreeMap<_, _> = requirements.iter().map(|item| (item.id, split_verify(&item.text).1)).collect();
    let mut counts = BTreeMap::new();
    let number = |state: &'a EndState| {
        let count = counts.entry(state.kind).and_modify(|count| *count += 1).or_insert(1);
        let how = state.how.as_deref().or_else(|| *own.get(&state.requirement.into())?).unwrap_or_default();
        Observed { id: format!("{}-{count:03}", state.kind), state, how: markdown(how) }
    };
    states.iter().map(number).collect()
}

fn quote(text: &str) -> String {
    markdown(&shorten(text, QUOTE_CHARACTERS))
}

pub fn render(revision: &Revision, content_digest: &str, label: &Name, states: &[EndState]) -> String {
    let requirements: Vec<_> = revision.requirements_for(Some(label)).collect();
    let observed = observed(&requirements, states);
    let mut page = Document(frontmatter(revision, content_digest, label, &requirements, states));
    page.paragraph(format!("# {}: {label}", quote(revision.subject_text())));
    let reason = revision
        .previous_revision
        .as_ref()
        .map(|it| format!("Reason for this revision: {}", quote(&it.reason)));
    let context = [
        format!("Question: {}", quote(revision.question_text())),
        format!("Direction: {}", markdown(&revision.direction)),
    ];
    page.list("Context", context.into_iter().chain(reason));

    let row = |item: &Item| format!("{}: {}", item.id, markdown(&item.text));
    page.list("Requirements", requirements.iter().map(|item| row(item)));
    for (kind, heading) in SECTIONS {
        let of_kind = observed.iter().filter(|it| it.state.kind == kind);
        page.list(heading, of_kind.map(|it| format!("{} ({}): {}", it.id, it.state.requirement, it.how)));
    }
    page.list("Scope", revision.scope_for(ScopeKind::InScope, Some(label)).map(row));
    let excluded = revision
        .scope_for(ScopeKind::Excluded, Some(label))
        .map(|it| format!("Out of scope: {} ({})", markdown(&it.text), it.id));
    let of_others =
        revision.requirements.iter().chain(revision.scope_of(ScopeKind::InScope)).filter_map(|it| {
            let other = revision.other_follow_up(it, Some(label))?;
            // How the other follow-up verifies its work is of no use here.
            let text = if revision.format == 1 { &it.text } else { &it.wording().text };
            Some(format!("Out of scope, for follow-up `{other}`: {} ({})", markdown(text), it.id))
        });
    page.list("Constraints", excluded.chain(of_others));

    page.list(
        "Alternatives Considered",
        background::alternatives(revision).take(MOST_ALTERNATIVES).map(|it| quote(&it)),
    );
    page.list("Answers from the Analysers", background::participant_answers(revision).map(|it| quote(&it)));

    let open =
        revision.claims.iter().map(|claim| &claim.entry).filter(|claim| revision.settled(claim.id).is_none());
    let (evidence, risks): (Vec<_>, Vec<_>) = open.partition(|claim| {
        is_grounded(&claim.evidence)
            && matches!(claim.classification, Classification::Agreed | Classification::Unverified)
    });
    page.list("Evidence", claims(revision, evidence));
    page.list("Settled by the User", revision.settled_claims.iter().map(background::settled_claim));
    let unverified =
        revision.unverified_beside_claims().map(|it| format!("{}, unverified: {}", it.id, quote(&it.text)));
    page.list("Risks", claims(revision, risks).chain(unverified));

    let inferred = || observed.iter().filter(|it| it.state.how.is_some());
    let added = |it: &Observed| {
        format!(
            "intent-inference: the revision does not say how {} is observed; {} adds it",
            it.state.requirement, it.id
        )
    };
    page.list("Augmentation", inferred().map(added));
    let checks = inferred().filter(|it| it.state.is_pending());
    let checks = checks.map(|it| {
        format!("intent-check: {} Is this how {} is observed: {}", it.id, it.state.requirement, it.how)
    });
    let mapped: Vec<RecordId> = states.iter().map(|state| state.requirement.into()).collect();
    let unobserved = requirements.iter().filter(|item| mapped.binary_search(&item.id).is_err());
    page.list("Open Questions", checks.chain(unobserved.map(|item| how_observed(item))));
    let accepted = inferred()
        .filter_map(|it| Some(format!("{}, intent of {}: confirmed", it.state.confirmed_by?, it.id)));
    page.list("Reporter Confirmations", confirmations(revision).into_iter().chain(accepted));
    page.0
}

fn how_observed(item: &Item) -> String {
    let preserved =
        if item.end_state == Some(EndStateKind::Preserved) { " It is behaviour to preserve." } else { "" };
    format!("general: How will {} be observed?{preserved}", item.id)
}

fn frontmatter(
    revision: &Revision,
    content_digest: &str,
    label: &Name,
    requirements: &[&Item],
    states: &[EndState],
) -> String {
    let confirmations = if states.iter().any(EndState::is_pending) { "pending" } else { "complete" };
    let fields = [
        ("brief-id", yaml_text(&format!("{}-{label}", revision.task_key.task))),
        ("parent-id", "self".into()),
        ("generator", "okstra-discussion".into()),
        ("reporter-confirmations", confirmations.into()),
        ("recommended-next-phase", "requirements-discovery".into()),
        ("discussion-task", yaml_text(&revision.task_key.to_string())),
        ("discussion-revision", yaml_text(&revision.revision_id)),
        ("discussion-content-digest", content_digest.into()),
        ("discussion-follow-up", yaml_text(label.as_str())),
        ("discussion-requirements", format!("[{}]", join(requirements.iter().map(|item| item.id), ", "))),
    ];
    format!("---\n{}\n---\n", join(fields.map(|(key, value)| format!("{key}: {value}")), "\n"))
}

/// Bare where every YAML reader takes it for a string, and else quoted.
pub fn yaml_text(value: &str) -> String {
    let is_keyword =
        ["true", "false", "null", "yes", "no", "on", "off", "y", "n"].contains(&text::fold(value).as_str());
    let is_plain = value.starts_with(char::is_alphabetic)
        && value.chars().all(|c| c.is_alphanumeric() || "-_.:/".contains(c));
    if is_plain && !is_keyword { value.into() } else { io::compact(&value) }
}

fn claims<'a>(revision: &'a Revision, claims: Vec<&'a Entry<Claim>>) -> impl Iterator<Item = String> {
    let more = (claims.len() > MOST_CLAIMS)
        .then(|| format!("{} more claims stand in the revision.", claims.len() - MOST_CLAIMS));
    let row = |claim: &Entry<Claim>| {
        // A merged claim has the places of all its authors, and a few are enough to start from.
        let most_places = if revision.format == 1 { 5 } else { 3 };
        let places = claim.evidence.iter().filter(|citation| citation.grounds()).take(most_places);
        let places =
            join(places.map(|citation| format!("`{}`", one_line(&citation.place()).replace('`', "'"))), ", ");
        let places = if places.is_empty() { "no citation was found in the source".into() } else { places };
        let objections = claim.verdicts.iter().filter(|verdict| verdict.vote == Vote::Disagree);
        let objections = join(
            objections.map(|verdict| format!("\n  - One analyser disagrees: {}", quote(&verdict.reason))),
            "",
        );
        let rivals = join(revision.rivals(claim).map(|it| format!("\n  - It conflicts with {}.", it.id)), "");
        format!(
            "{}, {}: {} ({places}){objections}{rivals}",
            claim.id,
            claim.classification,
            quote(&claim.summary)
        )
    };
    claims.into_iter().take(MOST_CLAIMS).map(row).chain(more)
}

fn confirmations(revision: &Revision) -> Vec<String> {
    let subject = revision.subject.iter().map(|it| format!("{}, subject: {}", it.id, quote(&it.subject)));
    let answers = revision.user_answers().map(|(question, answer)| {
        let asked = format!("\n  - Asked in {}: {}", question.id, quote(&question.text));
        format!("{}, {}: {}{asked}", answer.id, basis(answer.basis), quote(&answer.text))
    });
    let decisions = revision.decisions.iter().map(|it| format!("{}, decision: {}", it.id, quote(&it.text)));
    let confirmation = &revision.confirmation;
    let risks = format!(
        "{}, direction and risks: confirmed\n  - Risks: {}",
        confirmation.id,
        quote(&confirmation.risk_confirmation)
    );
    subject.chain(answers).chain(decisions).chain([risks]).collect()
}
