//! The direction, the draft with its risks, and the user's confirmation.

use console::Style;

use super::bookmark::Position;
use super::kind::ItemKind;
use super::{Facilitator, Flow, Stop};
use crate::app::publish;
use crate::base::text;
use crate::fronts::terminal::messages;
use crate::fronts::wording::review::{self, Section};
use crate::model::{Channel, Confirmation};

const DEFAULT_DIRECTION: &str = "Left to the follow-up";

impl Facilitator {
    pub(super) fn choose_direction(&mut self) -> Flow {
        // A reopened draft keeps its direction by default, since a new one would affect every follow-up.
        let earlier = self.bookmark.direction.as_deref().or(self.draft.confirmed_direction.as_deref());
        let default =
            earlier.or(self.draft.proposals.direction.as_deref()).unwrap_or(DEFAULT_DIRECTION).to_string();
        self.screen.heading("Direction: how should it be approached?");
        let direction = self.text_or(&default)?;
        self.remember(|bookmark| {
            (bookmark.direction, bookmark.position) = (Some(direction), Position::Confirmation)
        })
    }

    fn show_section(&self, Section { title, rows }: &Section, colour: Style) {
        if !rows.is_empty() {
            self.screen.heading_in(title, colour);
        }
        rows.iter().for_each(|row| self.screen.item(&row.id.to_string(), &row.text));
    }

    fn show_draft(&self, direction: &str) {
        let (content, yellow) = (&self.draft.content, Style::new().yellow());
        self.screen.heading(&format!("Draft: {}", content.subject_text()));
        self.screen.item("Question: ", content.question_text());
        self.screen.item("Direction:", direction);
        if !self.bookmark.labels.is_empty() {
            self.screen.item("Briefs:   ", &self.briefed_labels().join(", "));
        }
        review::settled(content).iter().for_each(|section| self.show_section(section, Style::new()));
        self.show_section(&review::disagreements(content), yellow.clone());
        // The unverified claims were shown after the research, so here they are only counted.
        let Section { title, rows } = review::unverified(content.unverified_beside_claims());
        if !content.unverified_scope.is_empty() {
            self.screen.heading_in(title, yellow);
        }
        rows.iter().for_each(|row| self.screen.item(&row.id.to_string(), &row.text));
        let claims = content.unverified_scope.len() - rows.len();
        if claims > 0 {
            self.screen.item(
                "-",
                &format!("{} that no second analyser confirmed (/findings)", text::count(claims, "finding")),
            );
        }
    }

    pub(super) fn confirm(&mut self) -> Flow {
        let Some(direction) = self.bookmark.direction.clone() else { return self.go_to(Position::Direction) };
        // Another command may have withdrawn something since the items were gone over.
        if let Some(lacking) = ItemKind::ALL.into_iter().find(|kind| kind.is_needed(&self.draft)) {
            return self.go_to(Position::Add(lacking));
        }
        self.show_draft(&direction);
        self.screen.heading("Publish this draft, with the risks shown? A revision never changes.");
        if !self
            .prompt("Type confirm to publish · /back: change it · anything else leaves a draft")?
            .eq_ignore_ascii_case("confirm")
        {
            return Err(Stop::Done);
        }
        let confirmation = Confirmation {
            draft_version: self.draft.draft_version.clone(),
            direction,
            risk_confirmation: self.draft.risk_confirmation.clone(),
            channel: Channel::Terminal,
        };
        let concluded = publish::confirm(&self.task, &confirmation, None, &messages::warn)?;
        messages::warn_of_registrations(&self.task.key, &concluded.memory_registration);
        self.published_now = true;
        Ok(())
    }
}
