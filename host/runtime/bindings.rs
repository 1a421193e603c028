//! The WIT, as Rust.

pub use self::exports::okstra::discussion as exported;
pub use self::okstra::discussion::types::{Call, Error as Refusal};
pub use self::okstra::discussion::{files, locks, tools, types};
use crate::base::error::Error;

wasmtime::component::bindgen!({
    path: "wit",
    world: "discussion",
    with: {
        "okstra:discussion/files.folder": crate::runtime::folder::Folder,
        "okstra:discussion/locks.lock": crate::runtime::locks::Lock,
    },
});

impl Discussion {
    pub fn tasks(&self) -> &exported::tasks::Guest {
        self.okstra_discussion_tasks()
    }

    pub fn inputs(&self) -> &exported::inputs::Guest {
        self.okstra_discussion_inputs()
    }

    pub fn research(&self) -> &exported::research::Guest {
        self.okstra_discussion_research()
    }

    pub fn revisions(&self) -> &exported::revisions::Guest {
        self.okstra_discussion_revisions()
    }

    pub fn follow_ups(&self) -> &exported::follow_ups::Guest {
        self.okstra_discussion_follow_ups()
    }

    pub fn reports(&self) -> &exported::reports::Guest {
        self.okstra_discussion_reports()
    }

    pub fn lifecycle(&self) -> &exported::lifecycle::Guest {
        self.okstra_discussion_lifecycle()
    }

    pub fn views(&self) -> &exported::views::Guest {
        self.okstra_discussion_views()
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        refusal.hints.into_iter().fold(Error::new(&refusal.code, refusal.message), Error::hint)
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self { code: error.code, message: error.message, hints: error.hints }
    }
}
