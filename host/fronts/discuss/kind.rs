//! The three lists that the user goes over before a confirmation.

use crate::model::{Draft, Item, ItemKind, Need, StartForm};

impl ItemKind {
    pub fn title(self) -> &'static str {
        match self {
            Self::Requirement => "Requirement",
            Self::InScope => "In scope",
            Self::Excluded => "Excluded",
        }
    }

    pub fn items(self, draft: &Draft) -> impl Iterator<Item = &Item> {
        draft.content.items().filter(move |item| item.kind == self.scope_kind())
    }

    /// Whether the draft cannot be published for the lack of such an item.
    pub fn is_needed(self, draft: &Draft) -> bool {
        draft
            .needs
            .contains(&self.scope_kind().map_or(Need::Requirement, |scope_kind| Need::Scope { scope_kind }))
    }

    /// What is offered where nobody proposed an item of this kind.
    pub fn fallback(self, draft: &Draft) -> String {
        match (self, draft.content.start_inputs.last()) {
            (Self::Requirement, Some(start)) => match start.form {
                StartForm::Link => format!("Meet what {} asks for", start.text),
                StartForm::Description => start.text.clone(),
            },
            (Self::Requirement, None) | (Self::InScope, _) => draft.content.subject_text().into(),
            (Self::Excluded, _) => "Anything not listed as in scope".into(),
        }
    }
}
