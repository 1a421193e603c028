//! The direction, the draft with its risks, and the user's confirmation.

use console::Style;

use super::bookmark::Stage;
use super::items::Kind;
use super::review::{self, Row};
use super::{Facilitator, Step, Stop};
use crate::app::publish;
use crate::base::text;
use crate::client::json::Model;
use crate::runtime::bindings::exported::revisions::Confirmation;

const DEFAULT_DIRECTION: &str = "Left to the follow-up";

impl Facilitator {
    pub(super) fn choose_direction(&mut self) -> Step {
        // A reopened draft keeps its direction by default, since a new one would affect every follow-up.
        let earlier = self.bookmark.direction.as_deref().or(self.draft.maybe("confirmedDirection"));
        let default =
            earlier.or(self.draft["proposals"].maybe("direction")).unwrap_or(DEFAULT_DIRECTION).to_string();
        self.screen.heading("Direction: how should it be approached?");
        let direction = self.text_or(&default)?;
        self.remember(|bookmark| {
            (bookmark.direction, bookmark.stage) = (Some(direction), Stage::Confirmation)
        })
    }

    fn section(&self, (title, rows): (&str, Vec<Row>), colour: Style) {
        if !rows.is_empty() {
            self.screen.heading_in(title, colour);
        }
        rows.iter().for_each(|(id, text)| self.screen.item(id, text));
    }

    /// Returns the risks in a sentence, which is what the user's confirmation records.
    fn show_draft(&self, direction: &str) -> String {
        let draft = &self.draft;
        self.screen.heading(&format!("Draft: {}", draft["subject"].text("subject")));
        self.screen.item("Question: ", draft["subject"].text("question"));
        self.screen.item("Direction:", direction);
        if !self.bookmark.labels.is_empty() {
            self.screen.item("Briefs:   ", &self.briefed_labels().join(", "));
        }
        for section in review::settled(draft) {
            self.section(section, Style::new());
        }
        self.section(review::disagreements(draft), Style::new().yellow());
        let (title, unverified) = review::unverified(draft);
        let (claims, mut rows): (Vec<_>, Vec<_>) =
            unverified.into_iter().partition(|(id, _)| id.starts_with('K'));
        if !claims.is_empty() {
            let findings = text::count(claims.len(), "finding");
            rows.push(("-", format!("{findings} that no second analyser confirmed (/findings)")));
        }
        self.section((title, rows), Style::new().yellow());
        review::risk_confirmation(draft)
    }

    pub(super) fn confirm(&mut self) -> Step {
        let Some(direction) = self.bookmark.direction.clone() else { return self.go_to(Stage::Direction) };
        // Another command may have withdrawn something since the items were gone over.
        if let Some(lacking) = Kind::ALL.into_iter().find(|kind| kind.items(&self.draft).next().is_none()) {
            return self.go_to(Stage::Add(lacking));
        }
        let risk_confirmation = self.show_draft(&direction);
        self.screen.heading("Publish this draft, with the risks shown? A revision never changes.");
        if !self
            .prompt("Type confirm to publish · /back: change it · anything else leaves a draft")?
            .eq_ignore_ascii_case("confirm")
        {
            return Err(Stop::Done);
        }
        let draft_version = self.draft.text("draftVersion").into();
        publish::confirm(
            &self.task,
            &Confirmation { draft_version, direction, risk_confirmation, channel: "terminal".into() },
            None,
        )?;
        self.published_now = true;
        Ok(())
    }
}
