//! A task's report as Markdown, which fits a pull request or a ticket. The commands' output stays on the HTML page.

mod table;

use super::limits::Limits;
use crate::app::report::summary::Summary;
use crate::base::text::{self, count, join, short_commit};
use crate::model::lifecycle::{
    CommandRun, Exception, FixReport, GateFailure, RequirementReport, RequirementVerdict, Scope,
    SignedAssessment, StagePart, StageReport, TaskReport, VerificationReport,
};
use crate::model::{Check, Origin};

/// GitHub takes 65,536.
const MOST_CHARACTERS: usize = 60_000;
/// The first of these with which the report is short enough is used.
const LIMITS: [Limits; 5] = [
    Limits { entries: 200, characters: 600 },
    Limits { entries: 100, characters: 300 },
    Limits { entries: 50, characters: 200 },
    Limits { entries: 20, characters: 120 },
    Limits { entries: 8, characters: 120 },
];
const TIGHTEST: Limits = Limits { entries: 3, characters: 80 };
/// Of a list within a list.
const MOST_INNER_ENTRIES: usize = 10;

pub fn render(report: &TaskReport) -> String {
    let summary = Summary::of(report);
    let within = |limits| Writer { report, summary: &summary, limits }.text();
    let fits = |text: &String| text.chars().count() <= MOST_CHARACTERS;
    LIMITS.into_iter().map(within).find(fits).unwrap_or_else(|| within(TIGHTEST))
}

struct Writer<'a> {
    report: &'a TaskReport,
    summary: &'a Summary,
    limits: Limits,
}

impl Writer<'_> {
    fn text(&self) -> String {
        let Self { report, summary, limits } = *self;
        let obstacles =
            summary.obstacles.iter().map(|it| self.words(&it.text) + &self.inner_words(&it.items));
        let handoffs = summary.handoffs.iter().zip(&report.handoffs);
        let handoffs =
            handoffs.map(|(sentence, it)| self.words(sentence) + &self.signature(Some(&it.origin)));
        let verifications = |are_reviews: bool| {
            let listed =
                report.verifications.iter().rev().filter(|it| (it.scope == Scope::Review) == are_reviews);
            listed.map(|it| self.verification(it)).collect()
        };
        let blocks = [
            Some(format!("## {}", self.words(report.status.subject.as_ref().unwrap_or(&report.shown_key)))),
            report.discarded.then(|| "**This task is discarded.**".into()),
            Some(format!("**{}.** {}", summary.label, self.words(&summary.lead))),
            self.position(),
            limits.section("In the way", obstacles.collect()),
            table::of_requirements(report, limits),
            limits.section(
                "Waived and allowed",
                report.exceptions.iter().map(|it| self.exception(it)).collect(),
            ),
            limits.section("Hand-offs", handoffs.collect()),
            limits.section("Fixes", report.fixes.iter().map(|it| self.fix(it)).collect()),
            limits
                .section("Evidence", report.requirements.iter().filter_map(|it| self.evidence(it)).collect()),
            limits.section("Stages", report.stages.iter().map(|it| self.stage(it)).collect()),
            limits.section("Final verification", verifications(false)),
            limits.section("Reviews of branches", verifications(true)),
            self.checks(),
            self.way_back(),
            Some("---".into()),
            Some(self.left_out()),
        ];
        join(blocks.into_iter().flatten(), "\n\n") + "\n"
    }

    fn words(&self, words: &str) -> String {
        self.limits.words(words)
    }

    /// The lines of a list below an entry.
    fn inner(&self, entries: impl IntoIterator<Item = String>) -> String {
        let (entries, most) = (Vec::from_iter(entries), self.limits.entries.min(MOST_INNER_ENTRIES));
        let more = (entries.len() > most).then(|| format!("*… and {} more*", entries.len() - most));
        join(entries.into_iter().take(most).chain(more).map(|entry| format!("\n  - {entry}")), "")
    }

    fn inner_words(&self, texts: &[String]) -> String {
        self.inner(texts.iter().map(|text| self.words(text)))
    }

    fn signature(&self, origin: Option<&Origin>) -> String {
        let Some(origin) = origin else { return String::new() };
        let who = self.words(origin.author_name.as_ref().unwrap_or(&origin.author));
        format!(" ({who}, {})", self.words(origin.at.get(..10).unwrap_or(&origin.at)))
    }

    fn position(&self) -> Option<String> {
        let next = self.summary.next.as_ref().map(|next| format!(" Next: {}", self.limits.code(next)));
        Some(self.words(self.summary.position.as_ref()?) + &next.unwrap_or_default())
    }

    fn exception(&self, exception: &Exception) -> String {
        let reason = exception.reason.as_ref().map(|reason| format!(" **Reason:** {}", self.words(reason)));
        format!(
            "{}{}{}{}",
            self.words(&exception.summary),
            reason.unwrap_or_default(),
            self.signature(exception.by.as_ref()),
            self.inner_words(&exception.items)
        )
    }

    fn fix(&self, fix: &FixReport) -> String {
        let signature = self.signature(Some(&fix.by));
        format!("{}, {}: {}{signature}", self.words(&fix.id), fix.state, self.words(&fix.about))
    }

    fn evidence(&self, requirement: &RequirementReport) -> Option<String> {
        let said = |SignedAssessment { reviewer, assessment }: &SignedAssessment| {
            let cited = assessment
                .evidence
                .iter()
                .find(|citation| matches!(citation.check, Check::Confirmed | Check::Moved));
            let place = match cited {
                Some(citation) => format!(" ({})", self.limits.code(&citation.place())),
                None if assessment.verdict == RequirementVerdict::Met => {
                    " *(no citation is in the code)*".into()
                }
                None => String::new(),
            };
            format!(
                "{}, {}: {}{place}",
                self.words(reviewer),
                assessment.verdict,
                self.words(&assessment.reason)
            )
        };
        let assessments = &requirement.judgement.assessments;
        let id = self.words(&requirement.requirement.id);
        (!assessments.is_empty()).then(|| id + &self.inner(assessments.iter().map(said)))
    }

    fn stage(&self, report: &StageReport) -> String {
        let standing = match (&report.commit, report.state, report.gate) {
            (Some(commit), ..) => format!("done as {}", self.limits.code(&short_commit(commit))),
            (None, Some(state), Some(gate)) => format!("{state} at `{gate}`"),
            (None, Some(state), None) => state.to_string(),
            (None, None, _) => "not finished".into(),
        };
        let part = match report.part {
            StagePart::Planned => "",
            StagePart::Kept => ", under an earlier plan",
            StagePart::SetAside => ", and set aside",
        };
        let proof = report.stage.proof.iter().map(|proof| format!("Proof: {}", self.limits.code(proof)));
        let failed = |it: &GateFailure| format!("Failed the gate `{}`: {}", it.gate, self.words(&it.reason));
        let lines = self.inner(proof.chain(report.failures.iter().map(|failure| failed(failure))));
        format!("Stage {}, {standing}{part}: {}{lines}", report.stage.id, self.words(&report.stage.title))
    }

    fn verification(&self, report: &VerificationReport) -> String {
        let of = match (report.scope, &report.branch) {
            (Scope::Task, _) => "the whole task".into(),
            (Scope::Stages, _) => format!("stage {}", join(report.stages.iter().map(|stage| stage.id), ", ")),
            (Scope::Review, Some(branch)) => self.limits.code(branch),
            (Scope::Review, None) => "a branch".into(),
        };
        let reviewers = match &report.reviewers[..] {
            [] => String::new(),
            reviewers => format!(" Reviewed by {}.", self.words(&join(reviewers, ", "))),
        };
        let passed = report.commands.iter().filter(|run| run.passed).count();
        let is_outdated = report.scope == Scope::Task && self.report.deciding.as_ref() != Some(&report.name);
        let outdated = if is_outdated { ", which does not count now" } else { "" };
        format!(
            "{}, of {of} at {}: **{}**{outdated}. {passed} of {} passed in a fresh checkout.{reviewers}{}",
            self.words(&report.name),
            self.limits.code(&short_commit(&report.commit)),
            report.verdict.map_or("not ended".into(), |verdict| verdict.to_string()),
            count(report.commands.len(), "command"),
            self.inner_words(&report.findings)
        )
    }

    fn checks(&self) -> Option<String> {
        let (chosen, results) = (self.report.chosen_checks.as_ref()?, &self.report.status.checks.results);
        let entries = chosen.commands.commands().map(|(role, command)| {
            let is_its_run = |run: &&CommandRun| run.of.role == role && run.of.command == *command;
            let on_the_base = match results.iter().find(is_its_run) {
                Some(run) if run.passed => ", which passes on the base",
                Some(_) => ", which fails on the base",
                None => "",
            };
            format!("{}: {}{on_the_base}", role.label(), self.limits.code(command))
        });
        let list = self.limits.section("Checks", entries.collect())?;
        Some(format!("{list}\n\n{}", self.summary.consent?))
    }

    fn way_back(&self) -> Option<String> {
        let rollback = self.report.plan.iter().filter_map(|plan| plan.map.rollback.as_deref());
        let stages = self.report.deciding().into_iter().flat_map(|verification| &verification.stages);
        let reverts = stages.filter_map(|stage| {
            let how =
                if stage.reverts_cleanly? { "reverts cleanly" } else { "does not revert cleanly by itself" };
            Some(format!("Stage {} {how}.", stage.id))
        });
        self.limits.section("The way back", rollback.map(|text| self.words(text)).chain(reverts).collect())
    }

    fn left_out(&self) -> String {
        let command = format!("okstra task report {}", text::shell_word(&self.report.shown_key));
        format!(
            "Left out: the brief, the plan's steps, the commands' output, the quotes of the code, the timeline, and the \
             rest of whatever ends in \"…\". {} writes the whole report.",
            LIMITS[0].code(&command)
        )
    }
}
