//! The user settles a claim that the analysers could not. The votes stay as they are.

use crate::base::error::{Error, Result};
use crate::base::text::{accept, same};
use crate::discussion::outcome::Outcome;
use crate::discussion::state::Discussion;
use crate::model::{ClaimId, ClaimRuling, Classification, Content, Event, Judgement, USER};

pub fn settle(state: &Discussion, claim: ClaimId, judgement: Judgement, reason: String) -> Result<Outcome> {
    let reason = accept("reason", reason)?;
    let is_agreed = state.claims.require(claim)?.classification == Classification::Agreed;
    if is_agreed && Content::of(state).settled(claim).is_none() {
        return Err(Error::new("not-disputed", format!("{claim} is agreed, so there is nothing to settle."))
            .hint("If you know better, record that as a decision."));
    }
    let stored = state.ruling_on(claim).filter(|it| it.judgement == judgement && same(&it.reason, &reason));
    Ok(Outcome::once(stored.map(|it| it.id), USER, Event::Ruled(ClaimRuling { claim, judgement, reason })))
}
