//! What the research found: first what needs the user, and then a line for each finding that all agree on.

use console::{Style, truncate_str};

use super::typed::first_word;
use super::{Facilitator, Flow, not_a_choice};
use crate::base::error::Error;
use crate::base::text;
use crate::model::{Check, Citation, ClaimId, Classification, Judgement, StandingClaim, Vote};

/// After the research, so many findings of a group are shown in full, and so many as a line.
const MOST_IN_FULL: usize = 10;
const MOST_LINES: usize = 40;
const FEW_CITATIONS: usize = 2;
const OBJECTION_WIDTH: usize = 260;
const QUOTE_WIDTH: usize = 72;
const JUDGEMENTS: [Judgement; 3] = [Judgement::Holds, Judgement::DoesNotHold, Judgement::DoesNotMatter];

#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    Overview,
    Everything,
}

impl Facilitator {
    fn open_claims(&self, classification: Classification) -> Vec<&StandingClaim> {
        let content = &self.draft.content;
        let is_open = |claim: &&StandingClaim| content.settled(claim.id).is_none();
        content.claims.iter().filter(|claim| claim.classification == classification).filter(is_open).collect()
    }

    pub(super) fn show_findings(&self, depth: Depth) {
        let (content, yellow) = (&self.draft.content, Style::new().yellow());
        let contested = self.open_claims(Classification::Contested);
        self.show_group("Contested", "the analysers disagree", yellow.clone(), &contested, depth);
        if let Some(claim) = contested.first() {
            self.screen
                .faint(&format!("If you know better, type /settle {}. Otherwise it stays a risk.", claim.id));
        }
        let questions: Vec<_> = content.open_user_questions().filter(|_| depth == Depth::Overview).collect();
        if questions.len() > 1 {
            self.screen.heading(&format!("Questions for you ({})", questions.len()));
            questions.iter().for_each(|question| self.screen.line("-", &question.text));
        }
        let refuted = self.open_claims(Classification::Refuted);
        self.show_refuted(&refuted, depth);
        let (cited, uncited): (Vec<_>, Vec<_>) = (self.open_claims(Classification::Unverified).into_iter())
            .partition(|claim| self.draft.grounded_claims.binary_search(&claim.id).is_ok());
        self.show_group("Unverified", "no quote from the project backs it", yellow, &uncited, depth);
        self.show_group(
            "Unverified",
            "the quotes are real, but no second analyser agreed",
            Style::new(),
            &cited,
            depth,
        );
        self.show_agreed(depth);
        if depth == Depth::Everything {
            let settled: Vec<_> =
                content.claims.iter().filter(|claim| content.settled(claim.id).is_some()).collect();
            self.show_group("Settled by you", "the dissent is kept", Style::new(), &settled, depth);
        }
        if content.claims.is_empty() {
            self.screen.heading("No findings");
            self.screen.say(if content.cycles.iter().any(|cycle| cycle.closed) {
                "The research found nothing that bears on the subject. /material can point it to a name or a file."
            } else {
                "The research is not finished yet."
            });
        }
        self.show_alternatives(depth);
        if depth == Depth::Overview && !content.claims.is_empty() {
            self.screen
                .faint("/findings shows them all in full, with their evidence. /findings ID shows one.");
        }
    }

    fn show_group(&self, title: &str, meaning: &str, colour: Style, claims: &[&StandingClaim], depth: Depth) {
        if !claims.is_empty() {
            self.screen.heading_in(&format!("{title} ({}): {meaning}", claims.len()), colour);
        }
        let most = if depth == Depth::Overview { MOST_IN_FULL } else { usize::MAX };
        claims.iter().take(most).for_each(|claim| self.show_claim(claim, depth));
        if claims.len() > most {
            self.screen.faint(&format!("  and {} more", claims.len() - most));
        }
    }

    /// They need nothing of the user, so the overview has a line for each, and one for the first objection.
    fn show_refuted(&self, claims: &[&StandingClaim], depth: Depth) {
        let (meaning, red) = ("do not build on these", Style::new().red());
        if depth == Depth::Everything || claims.is_empty() {
            return self.show_group("Refuted", meaning, red, claims, depth);
        }
        self.screen.heading_in(&format!("Refuted ({}): {meaning}", claims.len()), red);
        for claim in claims.iter().take(MOST_LINES) {
            self.screen.line(&claim.id.to_string(), &claim.summary);
            let objection = claim.verdicts.iter().find(|it| it.vote == Vote::Disagree);
            objection.inspect(|it| self.screen.line("    Objection:", &it.reason));
        }
    }

    fn show_agreed(&self, depth: Depth) {
        let (agreed, green) = (self.open_claims(Classification::Agreed), Style::new().green());
        let Some(first) = agreed.first().filter(|_| depth == Depth::Overview) else {
            return self.show_group("Agreed", "and quoted from the project", green, &agreed, depth);
        };
        let common =
            first.providers.filter(|_| agreed.iter().all(|claim| claim.providers == first.providers));
        let behind = match common {
            Some(1) => "by analysers of only 1 provider, which is weaker evidence".into(),
            Some(providers) => format!("each by analysers of {providers} providers"),
            None => "in brackets, how many model providers stand behind each".into(),
        };
        self.screen.heading_in(&format!("Agreed ({}): {behind}", agreed.len()), green);
        for claim in agreed.iter().take(MOST_LINES) {
            let providers =
                claim.providers.filter(|_| common.is_none()).map(|providers| format!(" ({providers})"));
            self.screen.line(&format!("{}{}", claim.id, providers.unwrap_or_default()), &claim.summary);
        }
        if agreed.len() > MOST_LINES {
            self.screen.faint(&format!("  and {} more", agreed.len() - MOST_LINES));
        }
    }

    fn show_alternatives(&self, depth: Depth) {
        let alternatives = &self.draft.content.alternatives;
        if !alternatives.is_empty() {
            self.screen.heading(&format!("Other ways to do it ({})", alternatives.len()));
        }
        match depth {
            Depth::Overview => {
                alternatives.iter().take(MOST_LINES).for_each(|it| self.screen.line("-", &it.text))
            }
            Depth::Everything => alternatives.iter().for_each(|it| self.screen.item("-", &it.text)),
        }
    }

    fn claim(&self, typed: &str) -> Flow<&StandingClaim> {
        let id = typed.parse().map(ClaimId::new).ok().or(typed.parse().ok());
        let unknown = || {
            Error::new("unknown-record", "Name a finding by its id, such as K-0001. /findings lists them.")
        };
        Ok(self.draft.content.claims.iter().find(|claim| Some(claim.id) == id).ok_or_else(unknown)?)
    }

    pub(super) fn show_finding(&self, typed: &str) -> Flow {
        let claim = self.claim(typed)?;
        self.screen.gap();
        self.show_claim(claim, Depth::Everything);
        Ok(())
    }

    fn show_claim(&self, claim: &StandingClaim, depth: Depth) {
        let (content, yellow) = (&self.draft.content, Style::new().yellow());
        let most = if depth == Depth::Overview { FEW_CITATIONS } else { usize::MAX };
        self.screen.item(&claim.id.to_string(), &claim.summary);
        if depth == Depth::Everything {
            let behind = claim.providers.map(|it| format!("; {} behind it", text::count(it, "provider")));
            let found = format!("Found by {}{}", claim.discovered_by.join(", "), behind.unwrap_or_default());
            self.screen.detail(&found, Style::new().dim());
            claim
                .other_wordings
                .iter()
                .for_each(|it| self.screen.detail(&format!("Also put as: {it}"), Style::new().dim()));
        }
        claim.evidence.iter().take(most).for_each(|citation| self.show_citation(citation));
        for objection in claim.verdicts.iter().filter(|it| it.vote == Vote::Disagree) {
            let (width, most) =
                if depth == Depth::Overview { (OBJECTION_WIDTH, 1) } else { (usize::MAX, usize::MAX) };
            let reason = text::for_terminal(&objection.reason);
            self.screen.detail(
                &format!("{} disagrees: {}", objection.verifier, truncate_str(&reason, width, "…")),
                yellow.clone(),
            );
            objection.evidence.iter().take(most).for_each(|citation| self.show_citation(citation));
        }
        for rival in content.rivals(claim) {
            self.screen.detail(&format!("This and {} cannot both be true.", rival.id), yellow.clone());
        }
        if let Some(ruling) = content.settled(claim.id).map(|settled| &settled.ruling) {
            self.screen.detail(
                &format!("You say that it {}: {}", ruling.judgement.as_words(), ruling.reason),
                Style::new(),
            );
        }
    }

    fn show_citation(&self, citation: &Citation) {
        let cause = citation.cause.map(|cause| format!(": {}", cause.as_words())).unwrap_or_default();
        let (remark, colour) = match citation.check {
            Check::NotFound => (" (not found in the source)".into(), Style::new().red()),
            Check::Unchecked => (format!(" (not checked{cause})"), Style::new()),
            Check::Confirmed | Check::Moved => (String::new(), Style::new().cyan()),
        };
        self.screen.detail(&format!("{}{remark}", citation.place()), colour);
        let quote = text::for_terminal(&text::join(citation.quote.split_whitespace(), " "));
        if !quote.is_empty() {
            self.screen.detail(&format!("│ {}", truncate_str(&quote, QUOTE_WIDTH, "…")), Style::new().dim());
        }
    }

    /// `typed` is the claim's id, and may go on with the judgement and the reason. What it lacks is asked for.
    pub(super) fn settle(&mut self, typed: &str) -> Flow {
        let (id, rest) = first_word(typed);
        let claim = self.claim(id)?.clone();
        if claim.classification == Classification::Agreed && self.draft.content.settled(claim.id).is_none() {
            return Err(Error::usage(
                "Nobody disputes that finding. If you know better, say so with /decide.",
            )
            .into());
        }
        let (mut word, mut reason) = (first_word(rest).0.to_string(), first_word(rest).1.to_string());
        if word.is_empty() {
            self.screen.heading("Settle this finding");
            self.show_claim(&claim, Depth::Overview);
            for (number, judgement) in (1..).zip(JUDGEMENTS) {
                self.screen.item(&format!("{number}."), &format!("It {}", judgement.as_words()));
            }
            word = self.prompt("A number · Enter: leave it open")?;
        }
        let numbered = (1..).zip(JUDGEMENTS).find(|(number, _): &(u32, _)| number.to_string() == word);
        let judgement = match numbered.map(|(_, judgement)| judgement).or(word.parse().ok()) {
            Some(judgement) => judgement,
            None if word.is_empty() => return Ok(()),
            None => return Err(not_a_choice(&word)),
        };
        if reason.is_empty() {
            self.screen.say("Why?");
            reason = self.prompt("Your reason, which the revision keeps")?;
        }
        self.task.settle_claim(&claim.id.to_string(), judgement, &reason)?;
        self.screen.faint(&format!(
            "Recorded that {} {}. It is no longer a risk.",
            claim.id,
            judgement.as_words()
        ));
        Ok(())
    }
}
