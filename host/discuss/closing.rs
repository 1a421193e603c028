//! The direction, the draft with its risks, and the user's confirmation.

use console::Style;

use super::bookmark::Stage;
use super::items::{Kind, with_label};
use super::{Facilitator, Step, Stop};
use crate::json::Model;
use crate::runtime::bindings::exported::revisions::Confirmation;
use crate::{publish, text};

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

    fn section(&self, title: &str, colour: Style, rows: Vec<(&str, String)>) {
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
        for (kind, title) in Kind::ALL.into_iter().zip(["Requirements", "In scope", "Excluded"]) {
            self.section(
                title,
                Style::new(),
                kind.items(draft).map(|item| (item.text("id"), with_label(item))).collect(),
            );
        }
        let withdrawn = draft["itemChanges"].list("withdrawn").iter();
        self.section(
            "Withdrawn",
            Style::new(),
            withdrawn
                .map(|it| (it.text("id"), format!("{} ({})", it.text("text"), it.text("reason"))))
                .collect(),
        );
        let answered =
            draft.list("questions").iter().filter(|it| it["to"] == "user" && it["state"] == "answered");
        let answers = answered.map(|it| {
            (it["answer"].text("id"), format!("{}\n{}", it.text("text"), it["answer"].text("text")))
        });
        let decisions = draft.list("decisions").iter().map(|it| (it.text("id"), it.text("text").to_string()));
        self.section("Your answers and decisions", Style::new(), answers.chain(decisions).collect());

        let disagreements = draft.list("disagreements");
        let disputed = disagreements
            .iter()
            .map(|it| (it.text("id"), format!("{}: {}", it.text("classification"), it.text("summary"))));
        self.section("Disagreements, which the revision keeps", Style::new().yellow(), disputed.collect());
        let unverified = draft.list("unverifiedScope");
        let (claims, others): (Vec<_>, Vec<_>) =
            unverified.iter().partition(|it| it.text("id").starts_with('K'));
        let claims = (!claims.is_empty()).then(|| {
            (
                "-",
                format!(
                    "{} that no second analyser confirmed (/findings)",
                    text::count(claims.len(), "finding")
                ),
            )
        });
        let rows = others.iter().map(|it| (it.text("id"), it.text("text").to_string())).chain(claims);
        self.section("Risks: not verified", Style::new().yellow(), rows.collect());
        format!(
            "Shown and accepted: {} and {}.",
            text::count(disagreements.len(), "disagreement"),
            text::count(unverified.len(), "unverified point")
        )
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
