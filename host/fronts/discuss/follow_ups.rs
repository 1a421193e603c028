//! After a publication: the briefs, the follow-ups that a new revision affects, and reopening.

use console::Style;
use serde_json::Value;

use super::items::labels_of;
use super::prompt::{accepts, declines};
use super::{Facilitator, Step, Stop, not_a_choice};
use crate::app::{prepare, report};
use crate::base::text::{same_name, shell_word};
use crate::client::json::Model;
use crate::client::task::call;
use crate::fronts::changes::{self, short_revision};
use crate::runtime::bindings::exported::follow_ups::{FollowUp, OtherProject, Rewrite};

impl Facilitator {
    pub(super) fn after_publication(&mut self) -> Step {
        let revision = self.draft.list("revisions").last().cloned().unwrap_or_default();
        let title = if self.published_now { "Published" } else { "Completed as" };
        self.screen.heading_in(&format!("{title} {}", revision.text("revisionId")), Style::new().green());
        self.screen.command(revision.text("path"));
        let next = self.write_briefs()?;
        for link in self.task.links()?.list("links") {
            self.review_follow_up(link)?;
        }
        match report::conclude(&self.task, self.published_now) {
            Ok(path) => {
                self.screen.heading("Report");
                self.screen.command(&path);
            }
            Err(error) => crate::base::text::warn(format!("The report was not written. {error}")),
        }
        if !self.published_now {
            return self.offer_reopening();
        }
        self.screen.heading("Next");
        let then = if next.is_some() { "Or prepare its run:" } else { "To see where each stands:" };
        self.screen.say(&format!("Commit .okstra/, and hand a brief to whoever does the work. {then}"));
        self.screen.command(&next.unwrap_or_else(|| self.task.command("links", "")));
        Err(Stop::Done)
    }

    fn rewrite_for(&self, label: &str) -> Rewrite {
        let own = self
            .draft
            .list("requirements")
            .iter()
            .filter(|it| it.maybe("appliesTo").is_none_or(|own| same_name(own, label)));
        let picked = own.filter_map(|it| {
            Some(format!("{}={}", it.text("id"), self.bookmark.end_states.get(it.text("id"))?))
        });
        Rewrite { end_states: picked.collect(), replace: false }
    }

    /// Without labels in the bookmark, the draft was published elsewhere, and nobody has asked us for a brief.
    pub(super) fn briefed_labels(&self) -> Vec<String> {
        let of_requirements = labels_of(self.draft.list("requirements").iter());
        match of_requirements.is_empty() || self.bookmark.labels.is_empty() {
            true => self.bookmark.labels.clone(),
            false => of_requirements,
        }
    }

    /// Writes a brief for each label that has none, and returns the command that starts the first.
    fn write_briefs(&self) -> Step<Option<String>> {
        let (links, labels) = (self.task.links()?, self.briefed_labels());
        let is_among = |label: &str, others: &[&str]| others.iter().any(|other| same_name(other, label));
        let briefs = links.list("links").iter().filter(|link| link["briefPath"].is_string());
        let linked: Vec<_> = briefs.map(|link| link.text("followUp")).collect();
        let labels: Vec<_> = labels.iter().map(String::as_str).collect();
        self.screen.heading("Briefs");
        if labels.is_empty() && linked.is_empty() {
            self.screen.say("There is none yet. This shows how to write one:");
            self.screen.command(&self.task.command("links", ""));
        }
        let mut next = None;
        for label in labels.iter().filter(|label| !is_among(label, &linked)) {
            let it = FollowUp { label: label.to_string(), target: None, project: None };
            match call!(
                self.task.write_brief(&it)?,
                follow_ups.call_write_brief(&it, None, &self.rewrite_for(label))
            ) {
                Ok(written) => {
                    self.screen.command(written.text("briefPath"));
                    next.get_or_insert(written.text("next").to_string());
                }
                Err(error) => {
                    self.screen.trouble(&format!(
                        "The brief for {label} was not written. {error} {}",
                        error.hints.join(" ")
                    ));
                    self.screen.command(
                        &self.task.command("follow-up-brief", &format!("--follow-up {}", shell_word(label))),
                    );
                }
            }
        }
        for link in links.list("links") {
            let state = if link["state"] == "needs-impact-review" && !link.is("affected") {
                "not affected"
            } else {
                link.text("state")
            };
            self.screen.command(&format!(
                "{} ({state})",
                link.maybe("briefPath").or(link["paths"][0].as_str()).unwrap_or_default()
            ));
        }
        for label in
            self.bookmark.labels.iter().filter(|label| !is_among(label, &labels) && !is_among(label, &linked))
        {
            self.screen.trouble(&format!("{label} has no requirement of its own, so it gets no brief."));
        }
        Ok(next)
    }

    /// DS-38: by default a follow-up stays where it is.
    fn review_follow_up(&mut self, link: &Value) -> Step {
        if link["state"] != "needs-impact-review" || !link.is("affected") {
            return Ok(());
        }
        let (label, pinned) = (&changes::link_name(link), short_revision(link.text("revisionId")));
        self.screen
            .heading_in(&format!("{label} is affected, and still pins {pinned}"), Style::new().yellow());
        for line in changes::lines(&link["changes"], true) {
            match line.trim_start().split_once(' ').filter(|_| line.starts_with(' ')) {
                Some((sign @ ("-" | "+"), change)) => self.screen.item(sign, change),
                Some(_) => self.screen.item(" ", &line),
                None => self.screen.say(&line),
            }
        }
        if link["exportFormat"].is_string() {
            self.leave_undecided(link);
            return Ok(());
        }
        let Some(choice) = self.adopt_or_keep()? else {
            self.leave_undecided(link);
            return Ok(());
        };
        let project = link
            .maybe("targetProjectRoot")
            .map(|root| OtherProject { root: root.into(), name: String::new() });
        let it = FollowUp { label: label.into(), target: link.maybe("target").map(String::from), project };
        let mut rewrite = self.rewrite_for(label);
        rewrite.end_states.retain(|_| choice == "adopt" && !link.is("hasPlan"));
        match call!(self.task.write_brief(&it)?, follow_ups.call_apply(&it, choice, &rewrite)) {
            Ok(applied) => self.screen.say(&changes::applied(&applied)),
            Err(error) => {
                self.screen.trouble(&format!("{error} {}", error.hints.join(" ")));
                link.texts("next").into_iter().for_each(|command| self.screen.command(command));
            }
        }
        Ok(())
    }

    /// None decides later.
    fn adopt_or_keep(&mut self) -> Step<Option<&'static str>> {
        loop {
            let reply =
                self.prompt("a: adopt the new revision · k: keep the old one · Enter: decide later")?;
            match reply.to_lowercase().as_str() {
                "a" | "adopt" => return Ok(Some("adopt")),
                "k" | "keep" => return Ok(Some("keep")),
                later if declines(later) || later == "confirm" => return Ok(None),
                other if !self.keyboard.is_terminal() => return Err(not_a_choice(other)),
                _ => {}
            }
        }
    }

    fn leave_undecided(&self, link: &Value) {
        self.screen.say("`okstra discussion check` fails until you have chosen:");
        link.texts("next").into_iter().for_each(|command| self.screen.command(command));
    }

    fn offer_reopening(&mut self) -> Step {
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
        call!(self.task.write_as_user(), revisions.call_reopen(None, &reason))?;
        if let Some((start, roster)) = self.waiting_start.take() {
            prepare::discussion(&self.task, &start, &roster)?;
        }
        self.screen.heading("Carried into the new draft");
        for kind in super::items::Kind::ALL {
            for item in kind.items(&self.draft) {
                self.screen
                    .item(item.text("id"), &format!("{}: {}", kind.title(), super::items::with_label(item)));
            }
        }
        Ok(())
    }
}
