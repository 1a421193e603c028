//! The part of a revision that an export holds, worded once for every format.

use crate::base::text::{self, markdown};
use crate::discussion::draft_text::basis;
use crate::followup::background;
use crate::model::requirement_text::split_verify;
use crate::model::{Item, Name, Revision, ScopeKind};

/// What an export says. Every row starts with words of ours, so no text of a user or a worker can open a block.
pub struct Selection<'a> {
    pub revision: &'a Revision,
    pub label: Option<&'a Name>,
    pub pin_line: String,
}

impl Selection<'_> {
    pub fn requirements(&self) -> impl Iterator<Item = &Item> {
        self.revision.requirements_for(self.label)
    }

    pub fn title(&self) -> String {
        let label = self.label.map(|label| format!(" ({label})")).unwrap_or_default();
        markdown(&format!("{}{label}", text::shorten(self.revision.subject_text(), 200)))
    }

    /// The day of the confirmation, so that one revision always gives the same bytes.
    pub fn date(&self) -> String {
        self.revision
            .confirmation
            .origin
            .at
            .chars()
            .take_while(|it| it.is_ascii_digit() || *it == '-')
            .collect()
    }

    pub fn source(&self) -> String {
        let label = self.label.map(|label| format!(", follow-up {label}")).unwrap_or_default();
        format!("Exported by okstra from {}{label}.", self.revision.revision_id)
    }

    pub fn change_reason(&self) -> Option<String> {
        let previous = self.revision.previous_revision.as_ref()?;
        Some(format!("Reason for this revision: {}", markdown(&previous.reason)))
    }

    pub fn scope(&self) -> Vec<String> {
        let revision = self.revision;
        let row = |what: &str, item: &Item| format!("{what} ({}): {}", item.id, markdown(&item.text));
        let of_others =
            revision.requirements.iter().chain(revision.scope_of(ScopeKind::InScope)).filter_map(|item| {
                let other = revision.other_follow_up(item, self.label)?;
                Some(row(&format!("Left to the follow-up {other}"), item))
            });
        (revision.scope_for(ScopeKind::InScope, self.label).map(|item| row("In scope", item)))
            .chain(revision.scope_for(ScopeKind::Excluded, self.label).map(|item| row("Out of scope", item)))
            .chain(of_others)
            .collect()
    }

    pub fn decisions(&self) -> Vec<String> {
        let decisions = self.revision.decisions.iter();
        decisions.map(|it| format!("Decision ({}): {}", it.id, markdown(&it.text))).collect()
    }

    pub fn answers(&self) -> Vec<String> {
        let rows = self.revision.user_answers().map(|(question, answer)| {
            let both = markdown(&format!("{} → A: {}", question.text, answer.text));
            format!("Q: {both} ({}, {})", answer.id, basis(answer.basis))
        });
        rows.chain(background::participant_answers(self.revision).map(|row| markdown(&row))).collect()
    }

    pub fn disagreements(&self) -> Vec<String> {
        let rows = self.revision.disagreements.iter().map(|it| {
            let objections =
                it.objections.iter().map(|reason| format!("\n  - Objection: {}", markdown(reason)));
            let objections: String = objections.collect();
            format!("Disagreement ({}, {}): {}{objections}", it.id, it.classification, markdown(&it.summary))
        });
        let settled = self.revision.settled_claims.iter().map(background::settled_claim);
        rows.chain(settled.map(|row| format!("Settled by the user: {row}"))).collect()
    }

    pub fn unverified(&self) -> Vec<String> {
        let rows = self.revision.unverified_scope.iter();
        rows.map(|it| format!("Unverified ({}): {}", it.id, markdown(&it.text))).collect()
    }

    pub fn accepted_risks(&self) -> String {
        let confirmation = &self.revision.confirmation;
        format!("Accepted risks ({}): {}", confirmation.id, markdown(&confirmation.risk_confirmation))
    }
}

pub fn statement(requirement: &Item) -> String {
    markdown(split_verify(&requirement.text).0)
}

pub fn observation(requirement: &Item) -> Option<String> {
    split_verify(&requirement.text).1.map(markdown)
}

pub fn bullets(rows: impl IntoIterator<Item = String>) -> String {
    rows.into_iter().map(|row| format!("- {row}\n")).collect()
}
