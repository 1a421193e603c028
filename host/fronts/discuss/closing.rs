//! The direction, the draft with its risks, and the user's confirmation.

use console::Style;

use super::bookmark::Position;
use super::{Facilitator, Flow, Stop};
use crate::app::publish;
use crate::base::text;
use crate::client::Confirmation;
use crate::fronts::terminal::messages;
use crate::fronts::wording::review::{self, Section};
use crate::model::{Channel, ItemKind};

const DEFAULT_DIRECTION: &str = "Left to the follow-up";

impl Facilitator {
    /// A reopened draft keeps its direction, since a new one would affect every follow-up. An editor is told to keep it
    /// too, unless an answer contradicts it.
    pub(super) fn direction(&self) -> String {
        let proposals = &self.draft.proposals;
        let edited = proposals.direction.as_deref().filter(|_| proposals.edited_by.is_some());
        let earlier =
            self.bookmark.direction.as_deref().or(edited).or(self.draft.confirmed_direction.as_deref());
        earlier.or(proposals.direction.as_deref()).unwrap_or(DEFAULT_DIRECTION).into()
    }

    pub(super) fn ask_for_direction(&mut self) -> Flow {
        self.screen.heading("Direction: how should it be approached?");
        let direction = self.text_or(&self.direction())?;
        self.remember(|bookmark| bookmark.direction = Some(direction))
    }

    pub(super) fn choose_direction(&mut self) -> Flow {
        self.ask_for_direction()?;
        self.go_to(Position::Confirmation)
    }

    fn show_section(&self, Section { title, rows }: &Section, colour: Style) {
        if !rows.is_empty() {
            self.screen.heading_in(title, colour);
        }
        rows.iter().for_each(|row| self.screen.item(&row.mark(), &row.text));
    }

    fn show_draft(&self, direction: &str) {
        let (content, yellow) = (&self.draft.content, Style::new().yellow());
        self.screen.heading(&format!("Draft: {}", content.subject_text()));
        if self.reviewed.as_ref() == Some(&self.draft.draft_version) {
            let requirements = text::count(content.requirements.len(), "requirement");
            self.screen.quote(&format!(
                "{requirements}, the scope and the direction, as you have just accepted them."
            ));
        } else {
            self.screen.item("Question: ", content.question_text());
            self.screen.item("Direction:", direction);
            if !self.bookmark.labels.is_empty() {
                self.screen.item("Briefs:   ", &self.briefed_labels().join(", "));
            }
            review::items(content).iter().for_each(|section| self.show_section(section, Style::new()));
        }
        review::choices(content).iter().for_each(|section| self.show_section(section, Style::new()));
        self.show_section(&review::disagreements(content), yellow.clone());
        // The unverified claims were shown after the research, so here they are only counted.
        let Section { title, rows } = review::unverified(content.unverified_beside_claims());
        if !content.unverified_scope.is_empty() {
            self.screen.heading_in(title, yellow.clone());
        }
        rows.iter().for_each(|row| self.screen.item(&row.mark(), &row.text));
        let claims = content.unverified_scope.len() - rows.len();
        if claims > 0 {
            let findings = text::count(claims, "finding");
            self.screen.item(
                "-",
                &format!("{findings} without a true quote or a second analyser's agreement (/findings)"),
            );
        }
        self.show_section(&review::cautions(&self.draft), yellow);
    }

    pub(super) fn confirm(&mut self) -> Flow {
        let direction = self.direction();
        // Another command may have withdrawn something since the items were gone over.
        if let Some(lacking) = ItemKind::ALL.into_iter().find(|kind| kind.is_needed(&self.draft)) {
            return self.go_to(Position::Add(lacking));
        }
        self.show_draft(&direction);
        self.screen.heading("Publish this draft, with the risks shown?");
        self.screen.say("It becomes a revision, which never changes. You can reopen it for a new one.");
        if !self
            .prompt("Type confirm to publish · /back: change it · anything else leaves a draft")?
            .eq_ignore_ascii_case("confirm")
        {
            self.screen.say("Nothing was published, since only the word confirm does that.");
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
