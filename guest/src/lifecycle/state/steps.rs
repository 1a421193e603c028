//! How the records that follow an approval change a task's state.

use super::Lifecycle;
use super::build::Build;
use super::verification::{Retry, Verification};
use crate::model::lifecycle::{
    Command, GateRun, LifecycleEvent, PhaseRun, PhaseState, Resolution, ResolveChoice, Scope, StageStart,
    VerificationStart,
};
use crate::model::{Origin, TaskType};

impl LifecycleEvent {
    /// The build or the verification that it is a step of.
    pub fn owner(&self) -> Option<&String> {
        Some(match self {
            Self::Implemented(record) => &record.build,
            Self::ChangesListed(record) => &record.build,
            Self::SnapshotTaken(record) => &record.build,
            Self::CommitTried(record) => &record.build,
            Self::GateFailed(record) => &record.build,
            Self::StageDone(record) => &record.build,
            Self::GateRan(record) => &record.owner,
            Self::Reviewed(record) => &record.owner,
            Self::RevertsTried(record) => &record.verification,
            Self::VerificationEnded(record) => &record.verification,
            _ => return None,
        })
    }
}

impl Lifecycle {
    pub(super) fn evolve_after_approval(&mut self, origin: Origin, event: LifecycleEvent) {
        match event {
            LifecycleEvent::StageBegun(begun) => self.begin_stage(begun, origin.at),
            LifecycleEvent::Merged(merge) => self.merges.push(merge),
            LifecycleEvent::ReviewAsked(branch) => {
                let has_begun = self.base.is_some() || self.runs.iter().any(|run| run.leads_to_a_plan());
                self.only_reviews = Some(branch).filter(|_| !has_begun);
            }
            LifecycleEvent::VerificationBegun(begun) => self.begin_verification(begun, origin.at),
            LifecycleEvent::Rerouted(reroute) => {
                let is_meant = |it: &&mut Verification| Some(&it.begun.name) == reroute.of.as_ref();
                self.verifications.iter_mut().filter(is_meant).for_each(|it| it.is_superseded = true);
            }
            LifecycleEvent::Waived(waiver) => self.waivers.push(waiver),
            LifecycleEvent::HandedOff(handoff) => {
                let run = self.runs.last_mut().filter(|run| run.begun.phase == TaskType::Handoff);
                run.into_iter().for_each(|run| run.state = PhaseState::Completed);
                let is_of_the_plan = handoff.stages.is_empty() && self.current_plan().is_some();
                self.fix_cycles.iter_mut().for_each(|fix| fix.is_closed |= is_of_the_plan);
                self.handoffs.push(handoff);
            }
            step => self.take_step(step),
        }
    }

    fn begin_stage(&mut self, begun: StageStart, at: String) {
        let Some(plan) = self.plans.last().map(|planned| &planned.plan) else { return };
        let Some(stage) = plan.map.stages.iter().find(|stage| stage.id == begun.stage) else { return };
        let build = Build::new(
            begun,
            stage.clone(),
            plan.requirements_of(stage),
            Vec::from_iter(self.integrated.clone()),
        );
        self.begin_run(build.begun.phase_run.clone(), at);
        self.builds.push(build);
    }

    fn begin_verification(&mut self, begun: VerificationStart, at: String) {
        let is_overtaken = |it: &&Verification| !it.has_ended && it.begun.target.scope == begun.target.scope;
        let overtaken: Vec<_> =
            self.verifications.iter().filter(is_overtaken).map(|it| it.begun.phase_run.clone()).collect();
        overtaken.iter().for_each(|run| self.mark_run(run, PhaseState::Skipped));
        if begun.target.scope == Scope::Task {
            self.tip = Some(begun.target.head.clone());
            self.integrated.extend(begun.target.stages.iter().map(|stage| stage.build.clone()));
        }
        self.begin_run(begun.phase_run.clone(), at);
        self.verifications.push(Verification::new(begun));
    }

    fn take_step(&mut self, step: LifecycleEvent) {
        let Some(owner) = step.owner().cloned() else { return };
        if let Some(build) = self.builds.iter_mut().rfind(|build| build.begun.build == owner) {
            build.evolve(step);
        } else if let Some(verification) = self.verifications.iter_mut().rfind(|it| it.begun.name == owner) {
            verification.evolve(step);
        }
        self.renew_run_of(&owner);
    }

    /// That of a build, or of a verification.
    pub fn run_of_owner(&self, owner: &str) -> Option<&PhaseRun> {
        let of_a_build = self.build(owner).map(|build| &build.begun.phase_run);
        of_a_build.or(self.verification(owner).map(|verification| &verification.begun.phase_run))
    }

    fn renew_run_of(&mut self, owner: &str) {
        let state = match (self.build(owner), self.verification(owner)) {
            (Some(build), _) if build.is_blocked => PhaseState::Blocked,
            (Some(build), _) if build.done.is_some() => PhaseState::Completed,
            (_, Some(verification)) if verification.has_ended => PhaseState::Completed,
            _ => PhaseState::InProgress,
        };
        if let Some(run) = self.run_of_owner(owner).cloned() {
            self.mark_run(&run, state);
        }
    }

    fn mark_run(&mut self, begun: &PhaseRun, state: PhaseState) {
        if let Some(run) = self.runs.iter_mut().rfind(|run| run.begun.stem == begun.stem) {
            run.state = state;
        }
    }

    /// A newly approved plan gives up the unfinished stages that it has changed, and tries the others again.
    pub(super) fn take_up_builds(&mut self) {
        let kept: Vec<_> = self.slots().into_iter().map(|slot| slot.key).collect();
        let given_up: Vec<_> = self
            .runs
            .iter()
            .filter(|run| run.state == PhaseState::Skipped)
            .map(|run| &run.begun.stem)
            .collect();
        let mut runs = Vec::new();
        for build in self.builds.iter_mut().filter(|build| build.done.is_none()) {
            let is_kept = kept.contains(&build.begun.build);
            if is_kept {
                build.retry(None);
            }
            // Another plan's stage may have worked in its worktree since, and the reviewer reads that.
            if is_kept && given_up.contains(&&build.begun.phase_run.stem) {
                build.look_again();
            }
            runs.push((
                build.begun.phase_run.clone(),
                if is_kept { PhaseState::InProgress } else { PhaseState::Skipped },
            ));
        }
        runs.iter().for_each(|(run, state)| self.mark_run(run, *state));
    }

    pub(super) fn resolve_what_is_built(&mut self, resolution: &Resolution, origin: Origin) {
        let (Some(owner), text) = (&resolution.of, resolution.text.clone()) else { return };
        let retry = self.verification(owner).map(|verification| verification.retry(self));
        if let Some(build) = self.builds.iter_mut().rfind(|build| build.begun.build == *owner) {
            match resolution.choice {
                ResolveChoice::Allow => build.allow(text, origin),
                ResolveChoice::Retry | ResolveChoice::Replan => build.retry(text),
            }
        } else if let Some(verification) = self.verifications.iter_mut().rfind(|it| it.begun.name == *owner) {
            self.directives.extend(text);
            match retry {
                Some(Retry::RunCommandsAgain) => verification.forget_commands(),
                Some(Retry::VerifyAnew) => verification.is_superseded = true,
                Some(Retry::Mend) | None => {
                    self.go_to(TaskType::Planning);
                    self.mending = Some(owner.clone());
                }
            }
        }
        self.renew_run_of(owner);
    }

    /// A check that fails on the base has until final verification, which it may have failed by now.
    pub fn may_fail(&self, command: &String) -> bool {
        self.allowed_checks.contains(command) && self.tip.is_none()
    }

    /// On the base or in any stage. A verification asks for none of these results.
    pub fn has_passed(&self, command: &Command) -> bool {
        let in_stages = self.builds.iter().flat_map(|build| &build.runs).map(|run: &GateRun| &run.result);
        self.command_runs.iter().chain(in_stages).any(|run| run.passed && run.of == *command)
    }
}
