//! Takes the user's consent to commands. The log says which are the task's, and the machine's permits which may run.

use crate::base::error::{Error, Result};
use crate::lifecycle::session::Session;
use crate::lifecycle::{baseline, plan};
use crate::model::USER;
use crate::model::lifecycle::{Checks, ChecksSource, ChosenChecks, LifecycleEvent, Request};

const MOST_COMMANDS: usize = 50;

fn accept(typed: &String) -> Result<String> {
    let refuse = |fault| Error::new("invalid-command", format!("The command {typed:?} {fault}."));
    plan::validity::command_fault(typed.trim()).map_or(Ok(typed.trim().into()), |fault| Err(refuse(fault)))
}

/// The commands that the request itself names.
fn named(request: &Request) -> Result<Checks> {
    if request.checks.len() + request.lints.len() > MOST_COMMANDS {
        return Err(Error::new("too-large", format!("A task has at most {MOST_COMMANDS} checks and lints.")));
    }
    let is_given = |command: &&String| !command.trim().is_empty();
    // An unset variable in a script must not turn the project's tests off.
    if !request.accept_checks && !request.checks.iter().all(|check| is_given(&check)) {
        return Err(
            Error::new("invalid-command", "A check is empty.").hint("To have none, give --no-checks.")
        );
    }
    Ok(Checks {
        setup: request.setup.as_ref().filter(is_given).map(accept).transpose()?,
        checks: request.checks.iter().filter(is_given).map(accept).collect::<Result<_>>()?,
        lints: request.lints.iter().filter(is_given).map(accept).collect::<Result<_>>()?,
    })
}

/// Each kind of command that the request names takes the place of that kind in `others`.
fn over(others: Checks, named: &Checks, request: &Request) -> Checks {
    Checks {
        setup: if request.setup.is_some() { named.setup.clone() } else { others.setup },
        checks: if request.checks.is_empty() { others.checks } else { named.checks.clone() },
        lints: if request.lints.is_empty() { others.lints } else { named.lints.clone() },
    }
}

/// None where the request says nothing that settles a command.
fn chosen(session: &Session, request: &Request, named: &Checks) -> Result<Option<ChosenChecks>> {
    let (state, machine) = (&session.state, session.machine.as_ref());
    let names_any = !named.is_empty() || request.setup.is_some() || !request.lints.is_empty();
    if request.no_checks {
        if request.accept_checks || !named.checks.is_empty() || !named.lints.is_empty() {
            return Err(Error::new(
                "usage",
                "--no-checks does not go with --check, --lint or --accept-checks.",
            ));
        }
        return Ok(Some(ChosenChecks { commands: named.clone(), source: ChecksSource::Declined }));
    }
    let has_confirmed_ones =
        state.confirmed_checks().is_some() || machine.is_some_and(|it| it.permits.project_checks.is_some());
    let has_proposal = state.discovery.is_some() && request.accept_checks;
    let (commands, source) = if has_confirmed_ones || has_proposal {
        let commands = over(baseline::offered(state, machine), named, request);
        let source = if request.accept_checks { ChecksSource::Accepted } else { ChecksSource::Named };
        (commands, source)
    } else {
        let earlier = state.checks.as_ref().map(|partial| partial.commands.clone()).unwrap_or_default();
        let source = if named.checks.is_empty() { ChecksSource::Partial } else { ChecksSource::Named };
        (over(earlier, named, request), source)
    };
    let accepts_any = request.accept_checks && !commands.is_empty();
    Ok((names_any || accepts_any).then_some(ChosenChecks { commands, source }))
}

pub fn take_consent(session: &mut Session, request: &Request) -> Result<()> {
    let named = named(request)?;
    let chosen = chosen(session, request, &named)?;
    let (task, was_failing) = (session.state.task.clone(), !baseline::failures(&session.state).is_empty());
    let machine = session.machine.get_or_insert_default();
    let permits = &mut machine.permits;
    if let Some(is_confined) = request.sandbox {
        permits.unconfined.retain(|other| *other != task);
        permits.unconfined.extend((!is_confined).then_some(task));
    }
    let Some(chosen) = chosen else { return Ok(()) };

    // Naming one command permits no other, which may have come with a clone.
    let seen = if request.accept_checks { &chosen.commands } else { &named };
    add_new(&mut permits.commands, seen.commands().map(|(_, command)| command));
    if request.accept_checks || !named.checks.is_empty() {
        add_new(&mut permits.linked_folders, &machine.sync_folders);
    }
    // A project's checks that fail on the base would fail for its next task too, so their mending is kept.
    let mends_the_projects =
        was_failing && permits.project_checks.as_ref() == session.state.confirmed_checks();
    if chosen.source == ChecksSource::Accepted || (chosen.source == ChecksSource::Named && mends_the_projects)
    {
        permits.project_checks = Some(chosen.commands.clone());
    }
    let is_partial = |checks: &ChosenChecks| checks.source == ChecksSource::Partial;
    let is_recorded =
        |old: &ChosenChecks| old.commands == chosen.commands && is_partial(old) == is_partial(&chosen);
    if !session.state.checks.as_ref().is_some_and(is_recorded) {
        session.add(USER, LifecycleEvent::ChecksChosen(chosen));
    }
    Ok(())
}

fn add_new<'a>(list: &mut Vec<String>, entries: impl IntoIterator<Item = &'a String>) {
    for entry in entries {
        if !list.contains(entry) {
            list.push(entry.clone());
        }
    }
}
