//! The three lists that the user goes over before a confirmation.

use serde::{Deserialize, Serialize};

use crate::model::{Draft, Item, Need, ScopeKind};

/// Bookmarks store the names of these variants.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum ItemKind {
    Requirement,
    InScope,
    Excluded,
}

impl ItemKind {
    pub const ALL: [Self; 3] = [Self::Requirement, Self::InScope, Self::Excluded];

    pub fn title(self) -> &'static str {
        match self {
            Self::Requirement => "Requirement",
            Self::InScope => "In scope",
            Self::Excluded => "Excluded",
        }
    }

    pub fn scope_kind(self) -> Option<ScopeKind> {
        match self {
            Self::Requirement => None,
            Self::InScope => Some(ScopeKind::InScope),
            Self::Excluded => Some(ScopeKind::Excluded),
        }
    }

    pub fn items(self, draft: &Draft) -> impl Iterator<Item = &Item> {
        draft
            .content
            .requirements
            .iter()
            .chain(&draft.content.scope)
            .filter(move |item| item.kind == self.scope_kind())
    }

    /// Whether the draft cannot be published for the lack of such an item.
    pub fn is_needed(self, draft: &Draft) -> bool {
        draft
            .needs
            .contains(&self.scope_kind().map_or(Need::Requirement, |scope_kind| Need::Scope { scope_kind }))
    }
}
