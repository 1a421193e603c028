//! Planning: the editor's plan, the other analysers' verdicts on its stages, and one amendment if they object.

use super::{Batch, Consultation, Step, Subject};
use crate::lifecycle::replies::item_id;
use crate::lifecycle::requirements;
use crate::model::lifecycle::{Invalidation, LifecycleEvent, Plan, Reply, StageMap, StageVerdict};
use crate::model::{Member, Vote};

impl Consultation<'_> {
    pub(super) fn planning(&self) -> Step<Batch> {
        let event = match self.reviewed_plan()? {
            Ok(plan) => LifecycleEvent::Planned(plan),
            Err(invalidation) => LifecycleEvent::DirectionInvalidated(invalidation),
        };
        Ok(vec![(self.settings.roster.editor.id.clone(), event)])
    }

    fn reviewed_plan(&self) -> Step<Result<Plan, Invalidation>> {
        let verifiers = self.settings.roster.plan_verifiers();
        let mut first = match self.written_plan(&self.run.stem, &Subject::Plan)? {
            Ok(plan) => plan,
            invalidated => return Ok(invalidated),
        };
        first.verdicts = self.verdicts(&first, None, &verifiers)?;
        if first.objections().next().is_none() {
            return Ok(Ok(first));
        }
        let stem = self.stem_for("amendment", &first);
        let mut amended = match self.written_plan(&stem, &Subject::Amend(Box::new(first.clone())))? {
            Ok(plan) => Plan { is_amended: true, ..plan },
            invalidated => return Ok(invalidated),
        };
        // Only those who objected are asked again, and only if there is something new to look at.
        let has_objected = |member: &&Member| first.objections().any(|it| it.verifier == member.id);
        let objectors: Vec<_> =
            verifiers.into_iter().filter(has_objected).filter(|_| amended.map != first.map).collect();
        let new = self.verdicts(&amended, Some(&first), &objectors)?;
        amended.verdicts = standing_verdicts(&first, &amended.map, new);
        Ok(Ok(amended))
    }

    /// Without verdicts.
    fn written_plan(&self, stem: &str, subject: &Subject) -> Step<Result<Plan, Invalidation>> {
        let roster = &self.settings.roster;
        let (mut map, note) = match self.ask(stem, subject, &roster.editor)? {
            Reply::Plan { map, note } => (map, note),
            Reply::DirectionInvalidated(invalidation) => return Ok(Err(invalidation)),
            _ => return Err(self.misfit()),
        };
        let requirements = self.state.requirements();
        map.stages
            .iter_mut()
            .for_each(|stage| stage.covers = requirements::named_in(&stage.covers, &requirements));
        let verifiers = roster.plan_verifiers().iter().map(|member| member.id.clone()).collect();
        Ok(Ok(Plan { map, requirements, verifiers, verdicts: Vec::new(), is_amended: false, note }))
    }

    /// At most one from each verifier on each stage. A verdict on anything else is ignored.
    fn verdicts(
        &self,
        plan: &Plan,
        earlier: Option<&Plan>,
        verifiers: &[&Member],
    ) -> Step<Vec<StageVerdict>> {
        let (map, note) = (plan.map.clone(), plan.note.clone());
        let subject = Subject::VerifyPlan { map, note, earlier: earlier.cloned().map(Box::new) };
        let replies = self.ask_each(&self.stem_for("stages", &plan.map), &subject, verifiers)?;
        let mut verdicts = Vec::new();
        for stage in &plan.map.stages {
            for (verifier, reply) in verifiers.iter().zip(&replies) {
                let Reply::Verdicts(ballots) = reply else { return Err(self.misfit()) };
                let on_stage = || ballots.iter().filter(|ballot| ballot.finding == item_id(stage.id));
                // A verifier with two objections to one stage may write two verdicts, and neither is to be lost.
                let dissents: Vec<_> = on_stage().filter(|ballot| ballot.vote == Vote::Disagree).collect();
                let counted = if dissents.is_empty() { on_stage().take(1).collect() } else { dissents };
                verdicts.extend(counted.first().map(|first| StageVerdict {
                    stage: stage.id,
                    verifier: verifier.id.clone(),
                    vote: first.vote,
                    reason: crate::base::text::join(counted.iter().map(|ballot| &ballot.reason), " "),
                    evidence: counted.iter().flat_map(|ballot| ballot.evidence.clone()).collect(),
                }));
            }
        }
        Ok(verdicts)
    }
}

/// An objection stands until its author judges that stage again. Any other verdict holds only for an unchanged stage.
fn standing_verdicts(first: &Plan, amended: &StageMap, mut new: Vec<StageVerdict>) -> Vec<StageVerdict> {
    new.retain(|verdict| verdict.vote != Vote::Unverifiable);
    let still_holds = |old: &&StageVerdict| {
        let stage_in = |map: &StageMap| map.stages.iter().find(|stage| stage.id == old.stage).cloned();
        let has_judged_again = |stage: Option<u32>| {
            new.iter().any(|it| it.verifier == old.verifier && stage.is_none_or(|stage| it.stage == stage))
        };
        match stage_in(amended) {
            // The stage is gone, so any verdict of its author on the amended plan takes the objection's place.
            None => old.vote == Vote::Disagree && !has_judged_again(None),
            now => {
                !has_judged_again(Some(old.stage))
                    && (old.vote == Vote::Disagree || now == stage_in(&first.map))
            }
        }
    };
    let mut verdicts: Vec<_> = first.verdicts.iter().filter(still_holds).cloned().collect();
    verdicts.append(&mut new);
    verdicts.sort_by_key(|verdict| verdict.stage);
    verdicts
}
