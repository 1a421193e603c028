//! Analysis: the claims of a pinned revision, the analysers' research where that is needed, and the critic's gaps.

use super::{Consultation, Halt, Invocation, Step, Subject};
use crate::base::error::Result;
use crate::engine::citation::Source;
use crate::engine::refutation::{Assignment, Refutation};
use crate::engine::{merging, votes};
use crate::followup::brief::tracking;
use crate::followup::prepare::pinned_discussion;
use crate::model::lifecycle::{Analysis, Claim, Duty, Reply};
use crate::model::{Check, Drift, Finding, Judgement, MergedFinding, TaskType, Vote};
use crate::store::io::Folder;

fn claim(id: String, merged: &MergedFinding) -> Claim {
    let objections = merged.verdicts.iter().filter(|verdict| verdict.vote == Vote::Disagree);
    Claim {
        id,
        summary: merged.summary.clone(),
        classification: merged.classification,
        evidence: merged.evidence.clone(),
        objections: objections.map(|verdict| verdict.reason.clone()).collect(),
        is_inherited: false,
        has_drifted: false,
    }
}

/// Holds the claim's true citations against the source as it is now.
fn recheck(claim: &mut Claim, source: &mut Source) {
    for citation in claim.evidence.iter_mut().filter(|citation| citation.grounds()) {
        match source.drift(citation.path.as_deref().unwrap_or_default(), citation) {
            (Drift::Intact, _) => {}
            (Drift::Moved, line) => (citation.check, citation.found_line) = (Check::Moved, line),
            (Drift::Changed | Drift::Missing, _) => {
                (citation.check, claim.has_drifted) = (Check::NotFound, true)
            }
        }
    }
}

impl Consultation<'_> {
    /// None where the task has all the analysis that this phase needs.
    pub(super) fn analysis(&self) -> Step<Option<Analysis>> {
        let (earlier, needs_research) = (self.state.analysis.as_ref(), self.state.needs_research());
        if !needs_research && (earlier.is_some() || self.state.pin().is_none()) {
            return Ok(None);
        }
        let mut analysis = match earlier {
            Some(earlier) => earlier.clone(),
            None => {
                Analysis { is_researched: false, claims: self.inherited_claims()?, questions: Vec::new() }
            }
        };
        let add = |analysis: &mut Analysis, findings: Vec<MergedFinding>| {
            let own = analysis.claims.iter().filter(|claim| !claim.is_inherited).count();
            analysis
                .claims
                .extend((own + 1..).zip(&findings).map(|(number, it)| claim(votes::finding_id(number), it)));
        };
        if needs_research {
            let (findings, questions) = self.research()?;
            add(&mut analysis, self.refuted(findings)?);
            (analysis.is_researched, analysis.questions) = (true, questions);
        }
        if self.run.phase < TaskType::Planning {
            let gaps = self.gaps(&analysis.claims)?;
            add(&mut analysis, self.refuted(gaps)?);
        }
        Ok(Some(analysis))
    }

    /// None of a discussion in another project, whose brief has to do.
    fn inherited_claims(&self) -> Result<Vec<Claim>> {
        let (host, call) = (self.session.host, self.session.call);
        let Some(pin) = self.state.pin() else { return Ok(Vec::new()) };
        let Some(discussion) = pinned_discussion(host, call, &self.state.task, pin)? else {
            return Ok(Vec::new());
        };
        let revision = tracking::pinned_revision(&discussion, pin)?;
        let mut source = Source::new(Folder::source(host)?);
        let mut claims = Vec::new();
        for standing in &revision.claims {
            if revision
                .settled(standing.id)
                .is_none_or(|settled| settled.ruling.judgement == Judgement::Holds)
            {
                let mut inherited =
                    Claim { is_inherited: true, ..claim(standing.id.to_string(), &standing.merged) };
                recheck(&mut inherited, &mut source);
                claims.push(inherited);
            }
        }
        source.finish()?;
        Ok(claims)
    }

    /// The analysers' findings, merged, and their questions.
    fn research(&self) -> Step<(Vec<MergedFinding>, Vec<String>)> {
        let analysers = self.researchers()?;
        let replies = self.ask_each(&self.run.stem, &Subject::Research, &analysers)?;
        let (mut reports, mut all_questions) = (Vec::new(), Vec::new());
        for (analyser, reply) in analysers.iter().zip(&replies) {
            let Reply::Findings { findings, questions } = reply else { return Err(self.misfit()) };
            reports.push((analyser.id.as_str(), findings.as_slice()));
            all_questions.extend(questions.iter().cloned());
        }
        Ok((self.merged(&reports)?, all_questions))
    }

    /// As in a discussion, an editor that fails blocks nothing: findings in the same words are still joined.
    fn merged(&self, reports: &[(&str, &[Finding])]) -> Step<Vec<MergedFinding>> {
        let by_words = || Ok(merging::merge(reports, &Vec::new())?);
        if reports.iter().filter(|(_, findings)| !findings.is_empty()).count() < 2 {
            return by_words();
        }
        let listed: Vec<_> =
            merging::numbered(reports).into_iter().map(|(_, finding)| finding.clone()).collect();
        let stem = self.stem_for("findings", &listed);
        let todays = self.settings.merges.then_some(&self.settings.roster.editor);
        let Some(editor) = self.finished_merger(&stem)?.or(todays) else { return by_words() };
        match self.ask(&stem, &Subject::Merge(listed), editor) {
            Ok(Reply::Grouping(grouping)) => Ok(merging::merge_as_edited(reports, &grouping)),
            Ok(_) => Err(self.misfit()),
            Err(Halt::Owed(owed)) if owed.iter().all(|it| it.ledger.is_finished()) => by_words(),
            Err(halt) => Err(halt),
        }
    }

    /// None without a critic.
    fn gaps(&self, claims: &[Claim]) -> Step<Vec<MergedFinding>> {
        let stem = self.stem_for("claims", &claims);
        let Some(critic) = self.critic(&stem)? else { return Ok(Vec::new()) };
        let Reply::Findings { findings, .. } =
            self.ask(&stem, &Subject::Critique(claims.to_vec()), critic)?
        else {
            return Err(self.misfit());
        };
        Ok(merging::merge(&[(&critic.id, &findings)], &Vec::new())?)
    }

    /// The findings after the other analysers have tried to refute them.
    fn refuted(&self, findings: Vec<MergedFinding>) -> Step<Vec<MergedFinding>> {
        let (stem, verifiers): (_, Vec<_>) =
            (self.stem_for("findings", &findings), self.settings.roster.models().collect());
        // The engine goes on without a verifier that has failed. Here the user decides, so each round is asked for in turn.
        let mut judged = findings.clone();
        for rounds in 1..=self.settings.rounds {
            let refutation =
                Refutation::of(&self.runs, &stem, Duty::Verify, &verifiers, rounds, findings.clone())?;
            let mut owed = Vec::new();
            for verifier in &verifiers {
                let is_open =
                    |it: &&Assignment<Duty>| it.ledger.worker.id == verifier.id && it.ledger.reply.is_none();
                let has_failed = refutation
                    .verifier_failures
                    .iter()
                    .any(|it| it.verifier == verifier.id && it.finding.is_none());
                let (ledger, findings) = match refutation.open_round.iter().find(is_open) {
                    Some(open) => (open.ledger.clone(), open.findings.clone()),
                    None if has_failed => (
                        self.runs.ledger(&format!("{stem}-round{rounds}"), Duty::Verify, verifier)?,
                        Vec::new(),
                    ),
                    None => continue,
                };
                owed.push(Invocation::of(
                    Subject::VerifyFindings { round: rounds, findings },
                    ledger,
                    verifier,
                ));
            }
            if !owed.is_empty() {
                return Err(Halt::Owed(owed));
            }
            judged = refutation.findings;
            // A round in which nothing was left to judge is the last, whatever number the log gives.
            if refutation.rounds_applied < rounds {
                break;
            }
        }
        merging::contest_conflicts(&mut judged);
        Ok(judged)
    }
}
