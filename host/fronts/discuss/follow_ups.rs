//! After a publication: the briefs, the follow-ups that a new revision affects, and reopening.

use console::Style;

use super::typed::{accepts, declines};
use super::{Facilitator, Flow, Stop, not_a_choice};
use crate::app::{prepare, report};
use crate::base::text::same_name;
use crate::client::{FollowUp, OtherProject, Rewrite};
use crate::fronts::terminal::messages;
use crate::fronts::wording::changes::{self, short_revision};
use crate::fronts::wording::review;
use crate::model::{ApplyChoice, ItemKind, LinkState, Name, Selector, Standing, Step, TaskKey};

impl Facilitator {
    pub(super) fn after_publication(&mut self) -> Flow {
        if let Some(revision) = self.draft.revisions.last() {
            let title = if self.published_now { "Published" } else { "Completed as" };
            self.screen.heading_in(&format!("{title} {}", revision.revision_id), Style::new().green());
            self.screen.command(&revision.path);
        }
        let next = self.write_briefs()?;
        for link in &self.task.links()?.links {
            self.review_follow_up(link)?;
        }
        // The run's own page was written at the confirmation, before there was any brief to list.
        let refreshed = if self.published_now { report::assemble(&self.task).map(drop) } else { Ok(()) };
        match refreshed.and_then(|()| report::write_page(&self.task, None)) {
            Ok(page) => {
                self.screen.heading("Report");
                self.screen.command(&page.path);
            }
            Err(error) => messages::warn(&format!("The report was not written. {error}")),
        }
        if !self.published_now {
            return self.offer_reopening();
        }
        self.screen.heading("Next");
        if next.is_empty() {
            self.screen.say("Commit .okstra/. To see where each follow-up stands:");
            self.screen.command(&Step::ShowLinks.of(&self.task.key).command());
        } else {
            self.screen
                .say("Commit .okstra/. Then hand a brief to whoever does the work, or have okstra build it:");
            next.iter().for_each(|command| self.screen.command(command));
        }
        Err(Stop::Done)
    }

    fn rewrite_for(&self, label: &str) -> Rewrite {
        let label = Name::parse(label).ok();
        let own = self.draft.content.requirements_for(label.as_ref());
        let picked =
            own.filter_map(|it| Some(format!("{}={}", it.id, self.bookmark.end_states.get(&it.id)?)));
        Rewrite { end_states: picked.collect(), replace: false }
    }

    /// Without labels in the bookmark, the draft was published elsewhere, and nobody has asked us for a brief.
    pub(super) fn briefed_labels(&self) -> Vec<String> {
        let of_requirements = Vec::from_iter(self.draft.content.labels().into_iter().map(Name::to_string));
        if of_requirements.is_empty() || self.bookmark.labels.is_empty() {
            self.bookmark.labels.clone()
        } else {
            of_requirements
        }
    }

    /// Writes a brief for each label that has none, and returns the commands that start them.
    fn write_briefs(&self) -> Flow<Vec<String>> {
        let (links, labels) = (self.task.links()?.links, self.briefed_labels());
        let is_among = |label: &str, others: &[&str]| others.iter().any(|other| same_name(other, label));
        let briefs = links.iter().filter(|link| link.brief_path.is_some());
        let linked: Vec<_> = briefs.filter_map(|link| link.follow_up.as_ref()).map(Name::as_str).collect();
        let labels: Vec<_> = labels.iter().map(String::as_str).collect();
        self.screen.heading("Briefs");
        if labels.is_empty() && linked.is_empty() {
            self.screen.say("There is none yet. This shows how to write one:");
            self.screen.command(&self.task.key.command("links", ""));
        }
        let mut next = Vec::new();
        for label in labels.iter().filter(|label| !is_among(label, &linked)) {
            match self.task.write_brief(&FollowUp::labelled(label), None, &self.rewrite_for(label)) {
                Ok(written) => {
                    self.screen.command(&written.more.brief_path);
                    next.extend(written.more.pending.then_some(written.next.command));
                    next.push(written.more.target.lifecycle_command("run", ""));
                }
                Err(error) => {
                    self.screen.trouble(&format!(
                        "The brief for {label} was not written. {error} {}",
                        error.hints.join(" ")
                    ));
                    let which = Selector { follow_up: Name::parse(label).ok(), ..Selector::default() };
                    self.screen.command(&Step::WriteBrief { which }.of(&self.task.key).command());
                }
            }
        }
        for link in &links {
            let state = match link.state {
                LinkState::NeedsImpactReview if link.affected == Some(true) => "affected by the new revision",
                LinkState::NeedsImpactReview => "not affected",
                LinkState::Current => "up to date",
                LinkState::Kept => "kept on an older revision",
                LinkState::AmendmentPending => "waits for its plan to be amended",
                LinkState::Retired => "retired",
                LinkState::Unknown => "missing or edited; `okstra discussion links` says more",
            };
            let path = link.brief_path.as_ref().or(link.paths.first()).map_or("", String::as_str);
            self.screen.command(&format!("{path} ({state})"));
        }
        for label in
            self.bookmark.labels.iter().filter(|label| !is_among(label, &labels) && !is_among(label, &linked))
        {
            self.screen.trouble(&format!("{label} has no requirement of its own, so it gets no brief."));
        }
        Ok(next)
    }

    /// DS-38: by default a follow-up stays where it is.
    fn review_follow_up(&mut self, link: &Standing) -> Flow {
        if link.state != LinkState::NeedsImpactReview || link.affected != Some(true) {
            return Ok(());
        }
        let (label, pinned) =
            (&changes::link_name(link), short_revision(link.revision_id.as_deref().unwrap_or_default()));
        self.screen
            .heading_in(&format!("{label} is affected: it was written from {pinned}"), Style::new().yellow());
        for line in link.changes.iter().flat_map(|impact| changes::lines(impact, true)) {
            match line.trim_start().split_once(' ').filter(|_| line.starts_with(' ')) {
                Some((sign @ ("-" | "+"), change)) => self.screen.item(sign, change),
                Some(_) => self.screen.item(" ", &line),
                None => self.screen.say(&line),
            }
        }
        let labels = self.draft.content.labels();
        if let Some(gone) = link.follow_up.as_ref().filter(|own| !labels.is_empty() && !labels.contains(own))
        {
            let which = Selector { format: link.export_format, ..Selector::label(gone) };
            self.screen
                .say("The new revision has no requirement for it. If that work is finished or dropped:");
            self.screen.command(&Step::Retire { which }.of(&self.task.key).command());
            return Ok(());
        }
        if link.export_format.is_some() {
            self.leave_undecided(link);
            return Ok(());
        }
        let Some(choice) = self.adopt_or_keep()? else {
            self.leave_undecided(link);
            return Ok(());
        };
        let project = link
            .target_project_root
            .as_ref()
            .map(|root| OtherProject { root: root.into(), name: String::new() });
        let it =
            FollowUp { label: label.into(), target: link.target.as_ref().map(TaskKey::to_string), project };
        let mut rewrite = self.rewrite_for(label);
        rewrite.end_states.retain(|_| choice == ApplyChoice::Adopt && link.has_plan != Some(true));
        match self.task.apply(&it, choice, &rewrite) {
            Ok(applied) => self.screen.say(&changes::applied(&applied)),
            Err(error) => {
                self.screen.trouble(&format!("{error} {}", error.hints.join(" ")));
                link.next.iter().for_each(|command| self.screen.command(command));
            }
        }
        Ok(())
    }

    /// None when the user puts the choice off.
    fn adopt_or_keep(&mut self) -> Flow<Option<ApplyChoice>> {
        loop {
            let reply =
                self.prompt("a: write it again from the new revision · k: keep it · Enter: decide later")?;
            match reply.to_lowercase().as_str() {
                "a" | "adopt" => return Ok(Some(ApplyChoice::Adopt)),
                "k" | "keep" => return Ok(Some(ApplyChoice::Keep)),
                later if declines(later) || later == "confirm" => return Ok(None),
                other if !self.keyboard.is_terminal() => return Err(not_a_choice(other)),
                _ => {}
            }
        }
    }

    fn leave_undecided(&self, link: &Standing) {
        self.screen.say("`okstra discussion check` fails until you have chosen:");
        link.next.iter().for_each(|command| self.screen.command(command));
    }

    fn offer_reopening(&mut self) -> Flow {
        self.screen.heading("Reopen it?");
        self.screen
            .say("A new draft would carry its requirements and scope. The revision itself never changes.");
        let reason = match self.prompt("Say what has changed · Enter: leave it as it is")? {
            reply if declines(&reply) || reply.eq_ignore_ascii_case("confirm") => return Err(Stop::Done),
            reply if accepts(&reply) => {
                self.screen.say("What has changed?");
                Some(self.prompt("Enter: leave it as it is")?)
                    .filter(|reason| !reason.is_empty())
                    .ok_or(Stop::Done)?
            }
            reason => reason,
        };
        self.task.reopen(None, &reason)?;
        if let Some((start, roster)) = self.waiting_start.take() {
            prepare::discussion(&self.task, &start, &roster, &messages::warn)?;
        }
        if self.reviews_on_one_screen()? {
            return Ok(());
        }
        self.screen.heading("Carried into the new draft");
        for kind in ItemKind::ALL {
            for item in kind.items(&self.draft) {
                self.screen.item(
                    &item.id.to_string(),
                    &format!(
                        "{}: {}",
                        kind.title(),
                        review::with_label(&item.text, item.applies_to.as_ref())
                    ),
                );
            }
        }
        Ok(())
    }
}
