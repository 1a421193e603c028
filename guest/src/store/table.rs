//! The records of one kind, in the order of their ids.

use std::ops::Deref;

use crate::base::error::{Error, Result};
use crate::model::{Entry, Id, Kind, Origin};

pub struct Table<T: Kind>(Vec<Entry<T>>);

impl<T: Kind> Table<T> {
    pub fn next_id(&self) -> Id<T> {
        Id::new(self.0.len() as u32 + 1)
    }

    pub fn push(&mut self, seq: u32, origin: Origin, body: T) {
        self.0.push(Entry { id: self.next_id(), body, origin, seq });
    }

    pub fn by_id(&self, id: Id<T>) -> Option<&Entry<T>> {
        self.0.get((id.number as usize).checked_sub(1)?)
    }

    pub fn require(&self, id: Id<T>) -> Result<&Entry<T>> {
        self.by_id(id)
            .ok_or_else(|| Error::new("unknown-record", format!("This discussion has no record {id}.")))
    }
}

impl<T: Kind> Default for Table<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Kind> Deref for Table<T> {
    type Target = [Entry<T>];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}
