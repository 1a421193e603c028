//! What the user decides at a stop. Each rule gives a record, nothing for a resend, or a refusal.

use super::session::Session;
use super::state::Lifecycle;
use super::view::View;
use super::{baseline, resolving};
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::base::wit::Call;
use crate::model::lifecycle::{
    Answer, CommandRole, Decided, LifecycleEvent, Question, Rejection, Reroute, Resolution, ResolveChoice,
    Selection,
};
use crate::model::{Id, TaskType, USER};
use crate::store::io::Host;

/// None for a resend.
pub type Ruling = Result<Option<LifecycleEvent>>;

pub(super) fn decide(
    host: &dyn Host,
    call: &Call,
    machine: &str,
    rule: impl FnOnce(View) -> Ruling,
) -> Result<Decided> {
    let mut session = Session::write(host, call, machine)?;
    // A refusal says what the task does wait for.
    let ruling = rule(session.view()).map_err(|error| error.hint(session.status().next))?;
    ruling.into_iter().for_each(|event| session.add(USER, event));
    session.decided(Vec::new())
}

pub fn answer(
    host: &dyn Host,
    call: &Call,
    question: String,
    text: String,
    machine: String,
) -> Result<Decided> {
    let (question, text) = (question.parse()?, text::accept("answer", text)?);
    decide(host, call, &machine, |view| answering(view.state, question, text))
}

/// Workers see the answer without the options, so a number stands for the option that has it.
fn option_or_words(question: &Question, typed: String) -> String {
    let options = &question.options;
    let is_an_option = options.iter().any(|option| text::same(option, &typed));
    let number = typed.trim().parse::<usize>().ok().filter(|_| !is_an_option);
    number.and_then(|number| options.get(number.checked_sub(1)?)).cloned().unwrap_or(typed)
}

pub fn answering(state: &Lifecycle, question: Id<Question>, text: String) -> Ruling {
    let Some(exchange) = state.exchanges.iter().find(|exchange| exchange.id == question) else {
        return Err(Error::new(
            "unknown-record",
            format!("{} has no open question {question}.", state.task.shown()),
        ));
    };
    let text = option_or_words(&exchange.question, text);
    match &exchange.answer {
        None => Ok(Some(LifecycleEvent::Answered(Answer { question, text }))),
        Some(stored) if text::same(stored, &text) => Ok(None),
        Some(stored) => {
            let message =
                format!("{question} has an answer already: {}", text::shorten(&text::one_line(stored), 200));
            Err(Error::new("already-answered", message)
                .hint("To correct it, reject the plan with your new words."))
        }
    }
}

pub fn select(host: &dyn Host, call: &Call, number: u32, machine: String) -> Result<Decided> {
    decide(host, call, &machine, |view| selecting(view.state, number as usize))
}

/// Another option may be selected later, and is then planned anew.
pub fn selecting(state: &Lifecycle, number: usize) -> Ruling {
    let Some((options, offer)) = state.current_offer() else {
        return Err(Error::new(
            "no-options",
            format!("{} has no options to choose from.", state.task.shown()),
        ));
    };
    if !(1..=offer.options.len()).contains(&number) {
        let message =
            format!("There is no option {number}: it has {}.", text::count(offer.options.len(), "option"));
        return Err(Error::new("no-such-option", message));
    }
    Ok((state.selected != Some(number)).then_some(LifecycleEvent::Selected(Selection { options, number })))
}

pub fn reject(host: &dyn Host, call: &Call, text: String, machine: String) -> Result<Decided> {
    let text = text::accept("reason", text)?;
    decide(host, call, &machine, |view| rejecting(view.state, text))
}

pub fn rejecting(state: &Lifecycle, text: String) -> Ruling {
    let earlier = state.plans.last().and_then(|planned| planned.rejection.as_ref());
    match state.current_plan() {
        Some(planned) => Ok(Some(LifecycleEvent::Rejected(Rejection { plan: planned.id, text }))),
        None if earlier.is_some_and(|earlier| text::same(earlier, &text)) => Ok(None),
        None => Err(no_plan(state)),
    }
}

pub fn no_plan(state: &Lifecycle) -> Error {
    let task = state.task.shown();
    let message = if state.plans.is_empty() {
        format!("{task} has no plan yet.")
    } else {
        format!("The last plan of {task} no longer stands, and a new one is yet to be made.")
    };
    Error::new("no-plan", message)
}

pub fn resolve(
    host: &dyn Host,
    call: &Call,
    choice: String,
    text: Option<String>,
    stage: Option<u32>,
    machine: String,
) -> Result<Decided> {
    let (choice, text) = (choice.parse()?, text.map(|text| text::accept("text", text)).transpose()?);
    decide(host, call, &machine, |view| match resolving::what_is_built(view, choice, text.clone(), stage)? {
        Some(resolution) => Ok(Some(LifecycleEvent::Resolved(resolution))),
        None => resolving(view.state, choice, text),
    })
}

fn resolving(state: &Lifecycle, choice: ResolveChoice, text: Option<String>) -> Ruling {
    let failing = baseline::failures(state);
    let is_blocked = !state.failures.is_empty() || !failing.is_empty();
    if choice == ResolveChoice::Retry && !is_blocked && state.phase == TaskType::OptionSelection {
        if state.awaits_selection() {
            return Ok(Some(LifecycleEvent::Rerouted(Reroute { phase: state.phase, text, of: None })));
        }
        if state.sent_to == Some(state.phase) && (text.is_none() || state.directives.last() == text.as_ref())
        {
            return Ok(None);
        }
    }
    let refusal = match choice {
        ResolveChoice::Retry if !is_blocked => Some("Nothing has failed, so there is nothing to retry."),
        ResolveChoice::Allow if failing.is_empty() => {
            Some("Nothing can be allowed: no stage is blocked, and no check fails on the base.")
        }
        ResolveChoice::Allow if failing.iter().any(|run| run.of.role == CommandRole::Setup) => {
            Some("The set-up has failed, and no check can run without it. Name another with --setup.")
        }
        ResolveChoice::Replan if state.phase < TaskType::Planning => {
            Some("The task has not come to planning yet.")
        }
        _ => None,
    };
    let is_the_last = state.was_last_resolved_with(choice, &text);
    let has_nothing_to_give_up = state.current_plan().is_none() && state.failures.is_empty();
    if is_the_last && (refusal.is_some() || (choice == ResolveChoice::Replan && has_nothing_to_give_up)) {
        return Ok(None);
    }
    if let Some(refusal) = refusal {
        return Err(Error::new("nothing-to-resolve", refusal));
    }
    let allowed =
        failing.iter().filter(|_| choice == ResolveChoice::Allow).map(|run| run.of.command.clone()).collect();
    Ok(Some(LifecycleEvent::Resolved(Resolution { choice, text, allowed, of: None })))
}
