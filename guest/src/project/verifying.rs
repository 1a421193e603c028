//! `verify` and `replay` for a task of either kind: a discussion, or one that `run` has begun.

use crate::base::error::Result;
use crate::base::wit::Call;
use crate::discussion::publication::replay as discussion;
use crate::lifecycle::replay as lifecycle;
use crate::model::{AnyReplayed, Verification};
use crate::store::io::Host;

pub fn verify(host: &dyn Host, call: &Call) -> Result<Verification> {
    let (mut verification, (records, problems)) =
        (discussion::verify(host, call)?, lifecycle::verified(host, call)?);
    verification.ok &= problems.is_empty();
    verification.records += records;
    verification.problems.extend(problems);
    Ok(verification)
}

pub fn restore(host: &dyn Host, call: &Call) -> Result<Verification> {
    let restored = discussion::restore(host, call)?.restored;
    Ok(Verification { restored, ..verify(host, call)? })
}

pub fn replay(records: &str, until: Option<String>) -> Result<AnyReplayed> {
    Ok(match lifecycle::task_of(records) {
        Some(task) => AnyReplayed::Lifecycle(Box::new(lifecycle::replay(&task, records, until)?)),
        None => AnyReplayed::Discussion(Box::new(discussion::replay(records, until)?)),
    })
}
