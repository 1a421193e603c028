//! The records of one kind, in the order of their ids.

use std::ops::Deref;

use crate::base::error::{Error, Result};
use crate::model::{Entry, Id, Origin};

pub struct Table<const PREFIX: char, T>(Vec<Entry<PREFIX, T>>);

impl<const PREFIX: char, T> Table<PREFIX, T> {
    pub fn next_id(&self) -> Id<PREFIX> {
        Id(self.0.len() as u32 + 1)
    }

    pub fn push(&mut self, seq: u32, origin: Origin, body: T) {
        self.0.push(Entry { id: self.next_id(), body, origin, seq });
    }

    pub fn by_id(&self, id: Id<PREFIX>) -> Option<&Entry<PREFIX, T>> {
        self.0.get((id.0 as usize).checked_sub(1)?)
    }

    pub fn require(&self, id: Id<PREFIX>) -> Result<&Entry<PREFIX, T>> {
        self.by_id(id)
            .ok_or_else(|| Error::new("unknown-record", format!("This discussion has no record {id}.")))
    }
}

impl<const PREFIX: char, T> Default for Table<PREFIX, T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<const PREFIX: char, T> Deref for Table<PREFIX, T> {
    type Target = [Entry<PREFIX, T>];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}
