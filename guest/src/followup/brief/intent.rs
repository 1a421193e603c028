//! DS-36: a way to observe a requirement that a brief adds to the revision is new meaning, so the user must accept it.

use super::render;
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::base::wit::{Call, FollowUp};
use crate::followup::linking::Linking;
use crate::model::{
    Intent, IntentCheck, IntentChecks, Link, LinkEvent, LinkRecorded, NothingMore, WrittenBrief,
};
use crate::store::io::Host;

fn not_pending(link: &Link) -> Error {
    Error::new("not-pending", format!("{} has no intent-check row.", link.brief_path))
}

/// The digest is made from the same end states as the checks, and not taken from the link, so the two cannot differ.
fn checks_of(linking: &Linking, link: &Link) -> Result<IntentChecks> {
    let revision = linking.session.revision(linking.publication(Some(&link.revision_id))?)?;
    let pending = link.end_states.iter().filter(|state| state.is_pending());
    let checks = pending.map(|state| IntentCheck {
        requirement: state.requirement.into(),
        text: linking.session.state.item_text(state.requirement.into()).unwrap_or_default().into(),
        how: state.how.clone().unwrap_or_default(),
    });
    let brief = render::render(&revision, &link.content_digest, &link.of.follow_up, &link.end_states);
    Ok(IntentChecks {
        brief_path: link.brief_path.clone(),
        brief_digest: text::digest(&brief),
        checks: checks.collect(),
    })
}

pub fn checks(host: &dyn Host, call: &Call, follow_up: FollowUp) -> Result<IntentChecks> {
    let linking = Linking::read(host, call)?;
    let link = linking.select(&follow_up)?;
    let pending = checks_of(&linking, &link)?;
    if pending.checks.is_empty() { Err(not_pending(&link)) } else { Ok(pending) }
}

pub fn confirm(
    host: &dyn Host,
    call: &Call,
    follow_up: FollowUp,
    replace: bool,
) -> Result<LinkRecorded<WrittenBrief>> {
    confirm_shown(host, call, follow_up, replace, None)
}

/// Whoever showed the checks can write the brief again before the user answers. The digest keeps the yes to what they
/// read. A resend accepts nothing, so it is not compared.
pub fn confirm_shown(
    host: &dyn Host,
    call: &Call,
    follow_up: FollowUp,
    replace: bool,
    brief_digest: Option<String>,
) -> Result<LinkRecorded<WrittenBrief>> {
    let mut linking = Linking::open(host, call)?;
    let mut last = linking.select(&follow_up)?;
    if !last.end_states.iter().any(|state| state.is_pending()) {
        let stored = linking.links.latest(&last.of, |event| {
            if let LinkEvent::IntentConfirmed(it) = event { Some(it) } else { None }
        });
        let (record, _) = stored.ok_or_else(|| not_pending(&last))?;
        return Ok(linking.answer_with_brief(&last, linking.resent(record, NothingMore {})));
    }
    if let Some(shown) = brief_digest
        && shown != checks_of(&linking, &last)?.brief_digest
    {
        let message =
            format!("{} is not the brief that was shown, so nothing is confirmed.", last.brief_path);
        return Err(
            Error::new("stale-brief", message).hint("Have its intent checks shown again, and confirm those.")
        );
    }
    let (id, mut requirement_ids) = (linking.links.next_id(), Vec::new());
    for state in last.end_states.iter_mut().filter(|state| state.is_pending()) {
        state.confirmed_by = Some(id);
        requirement_ids.push(state.requirement);
    }
    let link =
        linking.write(&last.of, linking.publication(Some(&last.revision_id))?, last.end_states, replace)?;
    let intent = LinkEvent::IntentConfirmed(Intent { of: last.of, requirement_ids });
    let written = linking.commit(vec![intent, LinkEvent::Linked(link.clone())], NothingMore {})?;
    Ok(linking.answer_with_brief(&link, written))
}
