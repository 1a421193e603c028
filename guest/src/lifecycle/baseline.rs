//! The project's checks: whether the user has confirmed them, and how they fare on the base.

use super::state::Lifecycle;
use crate::model::lifecycle::{
    Base, Checks, ChecksNeed, ChecksSource, ChosenChecks, Command, CommandRole, CommandRun, Machine,
};

pub enum Baseline {
    /// The task takes over the checks that the user has confirmed for the project.
    Adopt(ChosenChecks),
    Wait(ChecksNeed),
    Run(Command),
}

/// What the user would confirm: the task's own commands, completed from the project's or else from the proposed ones.
pub fn offered(state: &Lifecycle, machine: Option<&Machine>) -> Checks {
    if let Some(confirmed) = state.confirmed_checks() {
        return confirmed.clone();
    }
    let of_project = machine.and_then(|machine| machine.permits.project_checks.as_ref());
    let proposed = state.discovery.as_ref().map(|discovery| &discovery.proposed_checks);
    let mut offered = of_project.or(proposed).cloned().unwrap_or_default();
    if let Some(named) = state.checks.as_ref().map(|partial| partial.commands.clone()) {
        offered.setup = named.setup.or(offered.setup);
        offered.lints = if named.lints.is_empty() { offered.lints } else { named.lints };
    }
    offered
}

fn commands(checks: &Checks, base: &Base) -> Vec<Command> {
    let command = |(role, command): (_, &String)| Command {
        role,
        command: command.clone(),
        tree: base.tree.clone(),
        after_setup: checks.setup.clone().filter(|_| role != CommandRole::Setup),
    };
    checks.commands().map(command).collect()
}

fn result_of<'a>(state: &'a Lifecycle, command: &Command) -> Option<&'a CommandRun> {
    state.command_runs.iter().find(|run| run.of == *command)
}

/// The results of the confirmed commands on today's base.
pub fn results(state: &Lifecycle) -> Vec<&CommandRun> {
    let all = state.confirmed_checks().zip(state.base.as_ref()).map(|(checks, base)| commands(checks, base));
    all.iter().flatten().filter_map(|command| result_of(state, command)).collect()
}

/// Those that the user has not allowed to fail.
pub fn failures(state: &Lifecycle) -> Vec<&CommandRun> {
    let is_allowed = |run: &CommandRun| {
        run.of.role != CommandRole::Setup && state.allowed_checks.contains(&run.of.command)
    };
    results(state).into_iter().filter(|run| !run.passed && !is_allowed(run)).collect()
}

pub fn is_confined(state: &Lifecycle, machine: &Machine) -> bool {
    !machine.permits.unconfined.contains(&state.task)
}

fn missing_consent(state: &Lifecycle, checks: &Checks, machine: &Machine) -> Option<ChecksNeed> {
    let permits = &machine.permits;
    let is_permitted = checks.commands().all(|(_, command)| permits.commands.contains(command))
        && machine.sync_folders.iter().all(|folder| permits.linked_folders.contains(folder));
    if checks.is_empty() {
        None
    } else if !is_permitted {
        Some(ChecksNeed::Confirmation)
    } else {
        (!machine.has_sandbox && is_confined(state, machine)).then_some(ChecksNeed::ConsentToNoSandbox)
    }
}

/// None once the task has its checks, and they may run on this machine.
pub fn consent(state: &Lifecycle, machine: Option<&Machine>) -> Option<Baseline> {
    let Some(checks) = state.confirmed_checks() else {
        return Some(if machine.is_some_and(|machine| machine.permits.project_checks.is_some()) {
            Baseline::Adopt(ChosenChecks { commands: offered(state, machine), source: ChecksSource::Project })
        } else {
            Baseline::Wait(ChecksNeed::Confirmation)
        });
    };
    missing_consent(state, checks, machine?).map(Baseline::Wait)
}

/// None once nothing more is needed, for a project without a commit to run anything on, and for a host without git.
pub fn due(state: &Lifecycle, machine: Option<&Machine>) -> Option<Baseline> {
    let base = state.base.as_ref().filter(|_| machine.is_none_or(Machine::has_git))?;
    consent(state, machine).or_else(|| on_the_base(state, base, machine))
}

fn on_the_base(state: &Lifecycle, base: &Base, machine: Option<&Machine>) -> Option<Baseline> {
    // Once the task's worktree holds what was built, the base is no longer there to run anything on.
    let checks = state.confirmed_checks().filter(|_| state.tip.is_none())?;
    let (all, failures) = (commands(checks, base), failures(state));
    // After a failed check the others still run, so that the user learns of every failure at once.
    let has_no_setup = failures.iter().any(|run| run.of.role == CommandRole::Setup);
    let Some(next) = all.iter().find(|command| result_of(state, command).is_none()).filter(|_| !has_no_setup)
    else {
        return (!failures.is_empty()).then_some(Baseline::Wait(ChecksNeed::Mending));
    };
    // A set-up's result is in the log, and its effect only in one worktree.
    let is_set_up = machine.and_then(|it| it.worktree.as_ref()).is_some_and(|it| it.setup == checks.setup);
    let setup = all.first().filter(|first| first.role == CommandRole::Setup && !is_set_up);
    Some(Baseline::Run(setup.unwrap_or(next).clone()))
}
