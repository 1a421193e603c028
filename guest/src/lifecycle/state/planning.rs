//! How the records up to an approval change a task's state.

use std::collections::BTreeSet;

use super::{DeadEnd, Exchange, Lifecycle, Planned};
use crate::model::lifecycle::{
    Base, Brief, LifecycleEvent, PhaseRun, PhaseState, Resolution, ResolveChoice, Settings,
};
use crate::model::{Id, Origin, TaskType};

impl Lifecycle {
    pub(super) fn take_in(&mut self, origin: Origin, event: LifecycleEvent) {
        match event {
            LifecycleEvent::Briefed(brief) => self.take_brief(brief),
            LifecycleEvent::Configured(settings) => self.configure(settings),
            LifecycleEvent::Based(base) => self.rebase(base),
            LifecycleEvent::Branched(branch) => self.branch = Some(branch.name),
            LifecycleEvent::ChecksChosen(checks) => self.checks = Some(checks),
            LifecycleEvent::CommandRan(run) => {
                self.command_runs.retain(|earlier| earlier.of != run.of);
                self.command_runs.push(run);
            }
            LifecycleEvent::PhaseBegun(begun) => self.begin_run(begun, origin.at),
            LifecycleEvent::Rerouted(reroute) if reroute.of.is_none() => {
                self.only_reviews = None;
                self.go_to(reroute.phase);
                self.sent_to = Some(reroute.phase);
                self.directives.extend(reroute.text);
            }
            LifecycleEvent::Called(call) => {
                self.calls += 1;
                // A repair carries over the calls of another branch's runs.
                if let Some(run) = self.runs.iter_mut().rfind(|run| run.has_invocation(&call.invocation)) {
                    run.invocations.insert(call.invocation);
                }
            }
            LifecycleEvent::BudgetReached(_) => self.is_over_budget = true,
            LifecycleEvent::Failed(failure) => {
                if let Some(run) = self.runs.iter_mut().rfind(|run| run.has_invocation(&failure.invocation)) {
                    run.invocations.remove(&failure.invocation);
                }
                self.failures.push(failure);
            }
            LifecycleEvent::Resolved(resolution) => self.resolve(resolution, origin),
            LifecycleEvent::Analysed(analysis) => self.analysis = Some(analysis),
            LifecycleEvent::Discovered(discovery) => {
                self.complete_phase(discovery.next.unwrap_or(TaskType::Discovery));
                self.discovery = Some(discovery);
            }
            LifecycleEvent::Diagnosed(diagnosis) => {
                let next =
                    if diagnosis.is_grounded() { TaskType::OptionSelection } else { TaskType::ErrorAnalysis };
                self.complete_phase(next);
                self.diagnosis = Some(diagnosis);
            }
            LifecycleEvent::Asked(question) => {
                self.questions_asked += 1;
                self.exchanges.push(Exchange { id: Id::new(self.questions_asked), question, answer: None });
            }
            LifecycleEvent::Answered(answer) => {
                let asked = self.exchanges.iter_mut().find(|exchange| exchange.id == answer.question);
                asked.into_iter().for_each(|exchange| exchange.answer = Some(answer.text.clone()));
            }
            LifecycleEvent::Offered(options) => {
                self.complete_phase(TaskType::OptionSelection);
                self.has_current_offer = !options.options.is_empty();
                self.offers.push(0, origin, options);
            }
            LifecycleEvent::Selected(selection) => {
                self.go_to(TaskType::Planning);
                self.selected = Some(selection.number);
            }
            LifecycleEvent::Planned(plan) => {
                let (id, sequence) = (Id::new(self.plans.len() as u32 + 1), self.open_sequence());
                self.complete_phase(TaskType::Planning);
                self.plans.push(Planned {
                    id,
                    digest: plan.digest(),
                    plan,
                    sequence,
                    approval: None,
                    rejection: None,
                });
                (self.has_current_plan, self.mending) = (true, None);
            }
            LifecycleEvent::DirectionInvalidated(invalidation) => {
                let title = self.direction().map(|direction| direction.title.clone());
                self.dead_ends.push(DeadEnd { title, reason: invalidation.reason });
                self.end_run(PhaseState::Completed);
                self.go_to(TaskType::OptionSelection);
            }
            LifecycleEvent::Approved(approval) => {
                let is_current = self.current_plan().is_some_and(|it| it.digest == approval.digest);
                if let Some(planned) = self.plans.last_mut().filter(|_| is_current) {
                    planned.approval = Some(origin);
                    self.phase = TaskType::Implementation;
                    self.take_up_builds();
                }
            }
            LifecycleEvent::Rejected(rejection) => {
                if let Some(planned) = self.plans.iter_mut().find(|planned| planned.id == rejection.plan) {
                    (planned.approval, planned.rejection) = (None, Some(rejection.text.clone()));
                }
                self.directives.push(rejection.text);
                self.go_to(TaskType::Planning);
            }
            LifecycleEvent::FixOpened(start) => self.open_fix(start.about),
            other => self.evolve_after_approval(origin, other),
        }
    }

    pub(super) fn begin_run(&mut self, begun: PhaseRun, at: String) {
        let run = self.new_run(begun, at);
        if run.leads_to_a_plan() {
            self.end_run(PhaseState::Skipped);
        }
        self.runs.push(run);
    }

    fn take_brief(&mut self, brief: Brief) {
        if let Some(old) = self.brief.as_ref().filter(|old| !old.asks_for_the_same_as(&brief)) {
            // A newer revision of the same discussion amends the plan. Any other change starts the task afresh.
            let is_newer_revision =
                old.pin.as_ref().zip(brief.pin.as_ref()).is_some_and(|(a, b)| a.task == b.task);
            let amends = is_newer_revision && self.phase >= TaskType::Planning;
            self.analysis = None;
            self.fix_cycles.retain(|_| is_newer_revision);
            self.go_to(if amends { TaskType::Planning } else { TaskType::Discovery });
        }
        self.brief = Some(brief);
    }

    /// The user approved the plan for other code, and so is asked again.
    fn rebase(&mut self, base: Base) {
        let is_other_code = self.base.as_ref().is_some_and(|old| old.tree != base.tree);
        if let Some(planned) = self.plans.last_mut().filter(|_| is_other_code && self.has_current_plan) {
            planned.approval = None;
            self.phase = TaskType::Planning;
        }
        if self.base_commit() != base.commit {
            (self.tip, self.integrated) = (None, BTreeSet::new());
        }
        self.base = Some(base);
    }

    fn configure(&mut self, settings: Settings) {
        if let Some(old) = self.settings.take().filter(|old| old.roster != settings.roster) {
            self.forgive_failures();
            // The new roster may need no further call.
            self.is_over_budget = false;
            if let Some(run) = self.open_run_mut() {
                run.earlier_rosters.push(old.roster);
            }
        }
        self.is_over_budget &= settings.max_calls.is_some_and(|most| most <= self.calls);
        self.settings = Some(settings);
    }

    fn resolve(&mut self, resolution: Resolution, origin: Origin) {
        let text = resolution
            .text
            .clone()
            .filter(|_| resolution.of.is_none() && resolution.choice != ResolveChoice::Allow);
        if resolution.choice == ResolveChoice::Retry
            && self.merges.last().is_some_and(|merge| merge.refusal.is_some())
        {
            self.merge_message = text.or(self.merge_message.take());
        } else {
            self.directives.extend(text);
        }
        match resolution.choice {
            ResolveChoice::Retry => {
                self.forgive_failures();
                let allowed = &self.allowed_checks;
                self.command_runs.retain(|run| run.passed || allowed.contains(&run.of.command));
                self.merges.retain(|merge| merge.made.is_some());
            }
            ResolveChoice::Allow => self.allowed_checks.extend(resolution.allowed.clone()),
            ResolveChoice::Replan => self.go_to(TaskType::Planning),
        }
        self.resolve_what_is_built(&resolution, origin);
        self.last_resolution = Some(resolution);
    }

    fn forgive_failures(&mut self) {
        self.forgiven.extend(self.failures.drain(..).map(|failure| (failure.invocation, failure.attempts)));
    }

    fn end_run(&mut self, state: PhaseState) {
        if let Some(run) = self.open_run_mut() {
            run.state = state;
        }
    }

    fn complete_phase(&mut self, next: TaskType) {
        self.end_run(PhaseState::Completed);
        self.phase = next;
    }

    /// Gives up whatever is under way, and the results of this phase and the later ones. The analysis and the user's
    /// answers stay.
    pub(super) fn go_to(&mut self, phase: TaskType) {
        self.end_run(PhaseState::Skipped);
        self.failures.clear();
        self.exchanges.retain(|exchange| exchange.answer.is_some());
        self.discovery.take_if(|_| phase <= TaskType::Discovery);
        self.diagnosis.take_if(|_| phase <= TaskType::ErrorAnalysis);
        if phase <= TaskType::OptionSelection {
            (self.has_current_offer, self.selected) = (false, None);
        }
        (self.has_current_plan, self.mending) = (false, None);
        self.phase = phase;
    }
}
