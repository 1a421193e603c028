//! A record of a log that git has merged, with the bytes that it was stored as.

use std::rc::Rc;

use crate::model::Kinds;
use crate::store::log::Record;

pub trait Mergeable: Kinds + Clone {
    /// The digest of the lines before this record, where it holds one.
    fn confirms(&self) -> Option<&str> {
        None
    }

    /// What the record says, where no one of its keys tells that.
    fn summary(&self) -> Option<String> {
        None
    }
}

pub struct Row<E> {
    pub record: Record<E>,
    /// As it was stored: with its line end, and the blank lines before it.
    pub(super) raw: String,
}

impl<E> Row<E> {
    pub(super) fn line(&self) -> &str {
        self.raw.trim_start_matches('\u{feff}').trim_ascii()
    }
}

pub type Rows<E> = Vec<Rc<Row<E>>>;
