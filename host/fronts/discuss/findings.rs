//! What stands, what is contested and what was refuted, with its evidence.

use console::{Style, truncate_str};
use serde_json::Value;

use super::Facilitator;
use crate::base::text;
use crate::client::json::Model;

pub const MOST_SHOWN: usize = 10;
const QUOTE_WIDTH: usize = 72;

fn group_of(claim: &Value) -> &str {
    let is_found = |citation: &Value| matches!(citation.text("check"), "confirmed" | "moved");
    match claim.text("classification") {
        "unverified" if claim.list("evidence").iter().any(is_found) => "cited",
        classification => classification,
    }
}

impl Facilitator {
    /// `most` of each classification.
    pub(super) fn show_findings(&mut self, most: usize) {
        self.shown_findings = true;
        let groups = [
            ("agreed", "Stands", Style::new().green(), "agreed, and cited from the source"),
            ("contested", "Contested", Style::new().yellow(), "an analyser disagrees"),
            ("refuted", "Refuted", Style::new().red(), "do not build on these"),
            ("cited", "Unverified", Style::new(), "the quotes are real, but no second analyser agreed"),
            ("unverified", "Unverified", Style::new().yellow(), "no citation was found in the source"),
        ];
        for (group, title, colour, meaning) in groups {
            let claims: Vec<_> =
                self.draft.list("claims").iter().filter(|claim| group_of(claim) == group).collect();
            if !claims.is_empty() {
                self.screen.heading_in(&format!("{title} ({}): {meaning}", claims.len()), colour);
            }
            claims.iter().take(most).for_each(|claim| self.show_claim(claim));
            if claims.len() > most {
                self.screen.faint(&format!("/findings shows the other {}.", claims.len() - most));
            }
        }
        if self.draft.list("claims").is_empty() {
            self.screen.heading("No findings");
            self.screen.say("The research found nothing that bears on the subject. /material can point it to a name or a file.");
        }
        let alternatives = self.draft["proposals"].texts("alternatives");
        if !alternatives.is_empty() {
            self.screen.heading(&text::count(alternatives.len(), "alternative"));
        }
        alternatives.into_iter().for_each(|alternative| self.screen.item("-", alternative));
    }

    fn show_claim(&self, claim: &Value) {
        self.screen.item(claim.text("id"), claim.text("summary"));
        claim.list("evidence").iter().for_each(|citation| self.show_citation(citation));
        for objection in claim.list("verdicts").iter().filter(|verdict| verdict["verdict"] == "disagree") {
            self.screen.detail(
                &format!("{} disagrees: {}", objection.text("verifier"), objection.text("reason")),
                Style::new().yellow(),
            );
            objection.list("evidence").iter().for_each(|citation| self.show_citation(citation));
        }
    }

    fn show_citation(&self, citation: &Value) {
        let line =
            citation["foundLine"].as_u64().or(citation["line"].as_u64()).map(|line| format!(":{line}"));
        let (remark, colour) = match citation.text("check") {
            "not-found" => (" (not found in the source)", Style::new().red()),
            "unchecked" => (" (not checked)", Style::new()),
            _ => ("", Style::new().cyan()),
        };
        let place = citation.maybe("path").unwrap_or(citation.text("url"));
        self.screen.detail(&format!("{place}{}{remark}", line.unwrap_or_default()), colour);
        let quote =
            text::for_terminal(&citation.text("quote").split_whitespace().collect::<Vec<_>>().join(" "));
        if !quote.is_empty() {
            self.screen.detail(&format!("│ {}", truncate_str(&quote, QUOTE_WIDTH, "…")), Style::new().dim());
        }
    }
}
