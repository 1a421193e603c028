//! A revision as the files that another tool starts from.
//!
//! [`place`] says where they go, and a module for each format renders them from a [`Selection`]. Each Markdown file
//! carries a [`pin`], from which [`tracking`] reads where the export stands. The host does the writing.

mod madr;
mod openspec;
pub mod pin;
pub mod place;
pub mod plan;
mod speckit;
pub mod tracking;

use crate::error::words;
use crate::names::Name;
use crate::records::{ScopeKind, data, split_verify};
use crate::revision::{Item, Revision};
use crate::text::{self, markdown};
use crate::views::draft_text::basis;

words!(Format, "an export format" { OpenSpec = "openspec", SpecKit = "speckit", Madr = "madr" });

data! {
    /// One export of a discussion: a format, and one follow-up or the whole revision.
    #[derive(PartialEq)]
    pub struct Outlet {
        pub export_format: Format,
        pub follow_up: Option<Name>,
    }

    pub struct File {
        /// From the project's root.
        pub path: String,
        pub text: String,
    }
}

impl Outlet {
    pub fn flags(&self) -> String {
        let label =
            self.follow_up.as_ref().map(|label| format!(" --follow-up {}", text::shell_word(label.as_str())));
        format!("--format {}{}", self.export_format, label.unwrap_or_default())
    }
}

/// What an export says. Every row starts with words of ours, so no text of a user or a worker can open a block.
pub struct Selection<'a> {
    pub revision: &'a Revision,
    pub label: Option<&'a Name>,
    pub pin_line: String,
}

impl Selection<'_> {
    fn requirements(&self) -> impl Iterator<Item = &Item> {
        self.revision.requirements_for(self.label)
    }

    fn title(&self) -> String {
        let label = self.label.map(|label| format!(" ({label})")).unwrap_or_default();
        markdown(&format!("{}{label}", text::shorten(self.revision.subject_text(), 200)))
    }

    /// The day of the confirmation, so that one revision always gives the same bytes.
    fn date(&self) -> String {
        self.revision
            .confirmation
            .origin
            .at
            .chars()
            .take_while(|it| it.is_ascii_digit() || *it == '-')
            .collect()
    }

    fn source(&self) -> String {
        let label = self.label.map(|label| format!(", follow-up {label}")).unwrap_or_default();
        format!("Exported by okstra from {}{label}.", self.revision.revision_id)
    }

    fn change_reason(&self) -> Option<String> {
        let previous = self.revision.previous_revision.as_ref()?;
        Some(format!("Reason for this revision: {}", markdown(&previous.reason)))
    }

    fn scope(&self) -> Vec<String> {
        let revision = self.revision;
        let row = |what: &str, item: &Item| format!("{what} ({}): {}", item.id, markdown(&item.text));
        let of_others = revision.requirements.iter().filter_map(|item| {
            let other =
                item.applies_to.as_ref().filter(|other| self.label.is_some_and(|own| own != *other))?;
            Some(row(&format!("Left to the follow-up {other}"), item))
        });
        (revision.scope_of(ScopeKind::InScope).map(|item| row("In scope", item)))
            .chain(revision.scope_of(ScopeKind::Excluded).map(|item| row("Out of scope", item)))
            .chain(of_others)
            .collect()
    }

    fn decisions(&self) -> Vec<String> {
        let decisions = self.revision.decisions.iter();
        decisions.map(|it| format!("Decision ({}): {}", it.id, markdown(&it.text))).collect()
    }

    fn answers(&self) -> Vec<String> {
        let rows = self.revision.user_answers().map(|(question, answer)| {
            let both = markdown(&format!("{} → A: {}", question.text, answer.text));
            format!("Q: {both} ({}, {})", answer.id, basis(answer.basis))
        });
        rows.collect()
    }

    fn disagreements(&self) -> Vec<String> {
        let rows = self.revision.disagreements.iter().map(|it| {
            let objections =
                it.objections.iter().map(|reason| format!("\n  - Objection: {}", markdown(reason)));
            let objections: String = objections.collect();
            format!("Disagreement ({}, {}): {}{objections}", it.id, it.classification, markdown(&it.summary))
        });
        rows.collect()
    }

    fn unverified(&self) -> Vec<String> {
        let rows = self.revision.unverified_scope.iter();
        rows.map(|it| format!("Unverified ({}): {}", it.id, markdown(&it.text))).collect()
    }

    fn accepted_risks(&self) -> String {
        let confirmation = &self.revision.confirmation;
        format!("Accepted risks ({}): {}", confirmation.id, markdown(&confirmation.risk_confirmation))
    }
}

fn statement(requirement: &Item) -> String {
    markdown(split_verify(&requirement.text).0)
}

fn observation(requirement: &Item) -> Option<String> {
    split_verify(&requirement.text).1.map(markdown)
}

fn bullets(rows: impl IntoIterator<Item = String>) -> String {
    rows.into_iter().map(|row| format!("- {row}\n")).collect()
}
