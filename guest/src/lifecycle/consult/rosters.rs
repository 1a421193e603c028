//! The user may change the roster while a run is open. What an earlier roster has finished then stays, because each
//! later call is about its result and would have to be made again too.

use super::{Consultation, Step};
use crate::model::Member;
use crate::model::lifecycle::{Duty, Roster};

impl<'a> Consultation<'a> {
    /// The oldest first, and today's last.
    fn rosters(&self) -> impl Iterator<Item = &'a Roster> + use<'a> {
        let earlier = self.state.open_run().into_iter().flat_map(|run| &run.earlier_rosters);
        earlier.chain([&self.settings.roster])
    }

    fn has_replied(&self, stem: &str, duty: Duty, member: &Member) -> Step<bool> {
        Ok(self.runs.ledger(stem, duty, member)?.reply.is_some())
    }

    /// The analysers who have completed the research, or else today's.
    pub(super) fn researchers(&self) -> Step<Vec<&'a Member>> {
        for roster in self.rosters() {
            let replied =
                roster.analysers.iter().map(|it| self.has_replied(&self.run.stem, Duty::Research, it));
            if !replied.collect::<Step<Vec<_>>>()?.contains(&false) {
                return Ok(roster.analysers.iter().collect());
            }
        }
        Ok(self.settings.roster.analysers.iter().collect())
    }

    /// The editor whose merge is over, with a reply or without.
    pub(super) fn finished_merger(&self, stem: &str) -> Step<Option<&'a Member>> {
        for roster in self.rosters() {
            if self.runs.ledger(stem, Duty::Merge, &roster.editor)?.is_finished() {
                return Ok(Some(&roster.editor));
            }
        }
        Ok(None)
    }

    /// The critic who has replied, or else today's.
    pub(super) fn critic(&self, stem: &str) -> Step<Option<&'a Member>> {
        let Some(todays) = &self.settings.roster.critic else { return Ok(None) };
        for critic in self.rosters().filter_map(|roster| roster.critic.as_ref()) {
            if self.has_replied(stem, Duty::Critique, critic)? {
                return Ok(Some(critic));
            }
        }
        Ok(Some(todays))
    }

    /// The editor who has written this plan, or else today's.
    pub(super) fn planner(&self, stem: &str) -> Step<&'a Member> {
        for roster in self.rosters() {
            if self.has_replied(stem, Duty::Plan, &roster.editor)? {
                return Ok(&roster.editor);
            }
        }
        Ok(&self.settings.roster.editor)
    }

    /// Today's verifiers of a plan, and each earlier one who has judged it, so that no objection leaves with its author.
    pub(super) fn plan_verifiers(&self, stem: &str, planner: &Member) -> Step<Vec<&'a Member>> {
        let todays = self.settings.roster.plan_verifiers(planner);
        let mut verifiers: Vec<&Member> = Vec::new();
        for member in self.rosters().flat_map(|roster| roster.plan_verifiers(planner)) {
            if verifiers.iter().any(|listed| listed.id == member.id) {
                continue;
            }
            if let Some(todays) = todays.iter().find(|todays| todays.id == member.id) {
                verifiers.push(todays);
            } else if self.has_replied(stem, Duty::Verify, member)? {
                verifiers.push(member);
            }
        }
        Ok(verifiers)
    }
}
