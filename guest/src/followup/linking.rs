//! A locked discussion with its links, for the commands that record something about a follow-up.

use super::links::Links;
use crate::base::error::Result;
use crate::base::wit::Call;
use crate::discussion::session::Session;
use crate::model::{LinkEvent, LinkRecorded, Publication, USER};
use crate::store::io::Host;
use crate::store::log::Record;

pub struct Linking<'a> {
    pub session: Session<'a>,
    pub links: Links,
}

impl<'a> Linking<'a> {
    pub fn open(host: &'a dyn Host, call: &'a Call) -> Result<Self> {
        let session = Session::write_even_if_discarded(host, call)?;
        Ok(Self { links: Links::read(&session.folder, &session.state.task)?, session })
    }

    /// Without the lock, to show what a command would record.
    pub fn read(host: &'a dyn Host, call: &'a Call) -> Result<Self> {
        let session = Session::read(host, call)?;
        Ok(Self { links: Links::read(&session.folder, &session.state.task)?, session })
    }

    pub fn publication(&self, revision: Option<&str>) -> Result<&Publication> {
        Ok(self.session.state.publication(revision)?)
    }

    /// Records one batch, which is never empty, and answers with its first record.
    pub fn commit<More>(&mut self, batch: Vec<LinkEvent>, more: More) -> Result<LinkRecorded<More>> {
        let batch = batch.into_iter().map(|event| (self.session.origin(USER, None), event)).collect();
        let first = self.links.log.append(&self.session.folder, batch)?.swap_remove(0);
        Ok(self.session.answer(first.into_stored(&self.session.state.task), true, more))
    }

    pub fn resent<More>(&self, record: &Record<LinkEvent>, more: More) -> LinkRecorded<More> {
        self.session.answer(record.clone().into_stored(&self.session.state.task), false, more)
    }
}
