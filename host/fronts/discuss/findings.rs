//! What stands, what is contested and what was refuted, with its evidence.

use console::{Style, truncate_str};

use super::Facilitator;
use crate::base::text;
use crate::model::{Check, Citation, Claim, Classification, Entry, Vote};

pub const MOST_SHOWN: usize = 10;
const QUOTE_WIDTH: usize = 72;

impl Facilitator {
    /// Shows at most `most` claims of each group.
    pub(super) fn show_findings(&mut self, most: usize) {
        self.shown_findings = true;
        let (claims, grounded) = (&self.draft.content.claims, &self.draft.grounded_claims);
        let classified =
            |classification| claims.iter().filter(move |claim| claim.classification == classification);
        let (cited, uncited): (Vec<_>, Vec<_>) = classified(Classification::Unverified)
            .partition(|claim| grounded.binary_search(&claim.id).is_ok());
        let groups = [
            (
                classified(Classification::Agreed).collect(),
                "Stands",
                Style::new().green(),
                "agreed, and cited from the source",
            ),
            (
                classified(Classification::Contested).collect(),
                "Contested",
                Style::new().yellow(),
                "an analyser disagrees",
            ),
            (
                classified(Classification::Refuted).collect(),
                "Refuted",
                Style::new().red(),
                "do not build on these",
            ),
            (cited, "Unverified", Style::new(), "the quotes are real, but no second analyser agreed"),
            (uncited, "Unverified", Style::new().yellow(), "no citation was found in the source"),
        ];
        for (group, title, colour, meaning) in groups {
            if !group.is_empty() {
                self.screen.heading_in(&format!("{title} ({}): {meaning}", group.len()), colour);
            }
            group.iter().take(most).for_each(|claim| self.show_claim(claim));
            if group.len() > most {
                self.screen.faint(&format!("/findings shows the other {}.", group.len() - most));
            }
        }
        if claims.is_empty() {
            self.screen.heading("No findings");
            self.screen.say("The research found nothing that bears on the subject. /material can point it to a name or a file.");
        }
        let alternatives = &self.draft.proposals.alternatives;
        if !alternatives.is_empty() {
            self.screen.heading(&text::count(alternatives.len(), "alternative"));
        }
        alternatives.iter().for_each(|alternative| self.screen.item("-", alternative));
    }

    fn show_claim(&self, claim: &Entry<Claim>) {
        self.screen.item(&claim.id.to_string(), &claim.summary);
        claim.evidence.iter().for_each(|citation| self.show_citation(citation));
        for objection in claim.verdicts.iter().filter(|it| it.vote == Vote::Disagree) {
            self.screen.detail(
                &format!("{} disagrees: {}", objection.verifier, objection.reason),
                Style::new().yellow(),
            );
            objection.evidence.iter().for_each(|citation| self.show_citation(citation));
        }
    }

    fn show_citation(&self, citation: &Citation) {
        let (remark, colour) = match citation.check {
            Check::NotFound => (" (not found in the source)", Style::new().red()),
            Check::Unchecked => (" (not checked)", Style::new()),
            Check::Confirmed | Check::Moved => ("", Style::new().cyan()),
        };
        self.screen.detail(&format!("{}{remark}", citation.place()), colour);
        let quote = text::for_terminal(&text::join(citation.quote.split_whitespace(), " "));
        if !quote.is_empty() {
            self.screen.detail(&format!("│ {}", truncate_str(&quote, QUOTE_WIDTH, "…")), Style::new().dim());
        }
    }
}
