//! The commands that write a brief or move its pin. The brief is written first and the records after it, so a
//! resend completes what an interruption left (DS-40).

use super::tracking;
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::base::wit::{Call, FollowUp, Rewrite};
use crate::followup::linking::Linking;
use crate::followup::plans;
use crate::model::{
    Amendment, AppliedChoice, Apply, ApplyChoice, ApplyResult, CompletedAmendment, Impact, Link, LinkEvent,
    LinkRecorded, NothingMore, Retirement, Step, WrittenBrief,
};
use crate::store::io::{self, Host};
use crate::store::tasks;

pub fn write(
    host: &dyn Host,
    call: &Call,
    follow_up: FollowUp,
    revision: Option<String>,
    rewrite: Rewrite,
) -> Result<LinkRecorded<WrittenBrief>> {
    let mut linking = Linking::open(host, call)?;
    let publication = linking.publication(revision.as_deref())?;
    let of = linking.new_target(&follow_up, publication)?;
    let last = linking.links.link(&of).filter(|_| linking.links.retirement(&of).is_none());
    // DS-38: a follow-up never moves by itself.
    if let Some((_, last)) = last.filter(|(_, last)| last.revision_id != publication.revision_id) {
        return Err(Error::new(
            "pinned",
            format!(
                "{} is pinned to {}, and only the user's choice moves it.",
                of.follow_up, last.revision_id
            ),
        )
        .suggest(
            Step::Apply { which: linking.links.selector(&of), choice: ApplyChoice::Adopt, replace: false }
                .of(&linking.session.state.task),
        ));
    }
    let link = linking.write(
        &of,
        publication,
        linking.end_states(&of, publication, &rewrite.end_states)?,
        rewrite.replace,
    )?;
    let written = match last.filter(|(_, last)| last.brief_digest == link.brief_digest) {
        Some((record, _)) => linking.resent(record, NothingMore {}),
        None => linking.commit(vec![LinkEvent::Linked(link.clone())], NothingMore {})?,
    };
    Ok(linking.answer_with_brief(&link, written))
}

/// A resend writes no new brief, so it cannot take an end state that the brief does not have already.
fn refuse_new_end_states(linking: &Linking, last: &Link, typed: &[String]) -> Result<()> {
    if typed.is_empty() {
        return Ok(());
    }
    let wanted = linking.end_states(&last.of, linking.publication(Some(&last.revision_id))?, typed)?;
    if io::compact(&wanted) == io::compact(&last.end_states) {
        return Ok(());
    }
    let command = Step::WriteBrief { which: linking.links.selector(&last.of) }
        .of(&linking.session.state.task)
        .command();
    Err(Error::new(
        "invalid-end-state",
        "That was recorded before, so this call writes no brief and can take no new end state.",
    )
    .hint(format!("{command} --revision {} --end-state END-STATE", text::shell_word(&last.revision_id))))
}

/// Records whether a follow-up keeps its revision or adopts the latest (DS-38, DS-39, DS-55).
pub fn apply(
    host: &dyn Host,
    call: &Call,
    follow_up: FollowUp,
    choice: String,
    rewrite: Rewrite,
) -> Result<LinkRecorded<AppliedChoice>> {
    let (choice, mut linking): (ApplyChoice, _) = (choice.parse()?, Linking::open(host, call)?);
    let (last, latest) = (linking.select(&follow_up)?, linking.publication(None)?);
    let of = &last.of;
    let about = |result: ApplyResult| AppliedChoice {
        result,
        brief_path: last.brief_path.clone(),
        target: of.target.clone(),
    };
    if let Some((record, stored)) = linking.links.apply(of, latest) {
        if stored.choice != choice {
            let message = format!(
                "{} already chose to {} for {} and {}.",
                record.id, stored.choice, of.follow_up, latest.revision_id
            );
            return Err(Error::new("already-chosen", message)
                .hint("To start it afresh, retire it and write its brief again."));
        }
        refuse_new_end_states(&linking, &last, &rewrite.end_states)?;
        linking.restore(&last, rewrite.replace)?;
        return Ok(linking.resent(record, about(stored.result)));
    }
    if last.revision_id == latest.revision_id {
        linking.restore(&last, rewrite.replace)?;
        return Err(Error::new(
            "already-current",
            format!("{} already pins {}.", of.follow_up, latest.revision_id),
        ));
    }
    if !(rewrite.replace && choice == ApplyChoice::Adopt) {
        tracking::read_pin(&linking.session, &last)
            .map_err(|error| error.suggest(Step::ShowLinks.of(&linking.session.state.task)))?;
    }
    let plans = if choice == ApplyChoice::Adopt {
        tracking::planning_runs(&linking.session, of)?
    } else {
        Vec::new()
    };
    let (plan_report_seq, plan_report) =
        plans.iter().rev().find_map(|run| Some((run.sequence, run.plan.as_ref()?.path.clone()))).unzip();
    if !rewrite.end_states.is_empty() && (choice == ApplyChoice::Keep || !plans.is_empty()) {
        return Err(Error::new(
            "invalid-end-state",
            "This choice writes no brief, so it can take no end state.",
        )
        .hint("For a follow-up with a plan, give --end-state to complete-amendment."));
    }
    let (result, link) = match choice {
        ApplyChoice::Keep => (ApplyResult::Kept, None),
        ApplyChoice::Adopt if !plans.is_empty() => (ApplyResult::Routed, None),
        ApplyChoice::Adopt => {
            let end_states = linking.end_states(of, latest, &rewrite.end_states)?;
            (
                ApplyResult::Adopted,
                Some(LinkEvent::Linked(linking.write(of, latest, end_states, rewrite.replace)?)),
            )
        }
    };
    let applied = LinkEvent::Applied(Apply {
        of: of.clone(),
        previous_revision_id: last.revision_id.clone(),
        revision_id: latest.revision_id.clone(),
        content_digest: latest.content_digest.clone(),
        choice,
        result,
        plan_report,
        plan_report_seq: plan_report_seq.unwrap_or(0),
    });
    linking.commit([applied].into_iter().chain(link).collect(), about(result))
}

/// DS-58: a follow-up that has a plan moves only once an amended plan is approved.
pub fn complete_amendment(
    host: &dyn Host,
    call: &Call,
    follow_up: FollowUp,
    rewrite: Rewrite,
) -> Result<LinkRecorded<CompletedAmendment>> {
    let mut linking = Linking::open(host, call)?;
    let (last, latest, session) = (linking.select(&follow_up)?, linking.publication(None)?, &linking.session);
    let of = &last.of;
    let about = |it: &Amendment| CompletedAmendment {
        brief_path: last.brief_path.clone(),
        unmentioned_requirements: it.unmentioned_requirements.clone(),
    };
    if let Some((record, stored)) = linking.links.amendment(of, &latest.revision_id) {
        refuse_new_end_states(&linking, &last, &rewrite.end_states)?;
        linking.restore(&last, rewrite.replace)?;
        return Ok(linking.resent(record, about(stored)));
    }
    let (record, routed) =
        linking.links.apply(of, latest).filter(|(_, it)| it.result == ApplyResult::Routed).ok_or_else(
            || {
                Error::new(
                    "not-routed",
                    format!(
                        "No adoption of {} by {} waits for an amended plan.",
                        latest.revision_id, of.follow_up
                    ),
                )
                .suggest(Step::ShowLinks.of(&session.state.task))
            },
        )?;
    let plans = tracking::planning_runs(session, of)?;
    let (plan_report_seq, plan) = plans::amended_plan(&plans, routed.plan_report_seq, &of.target)?;
    let pinned = tracking::read_pin(session, &last)?.revision_id;
    let was_interrupted = linking.links.awaits_amendment(of, linking.publication(Some(&pinned))?);
    if pinned != routed.previous_revision_id && pinned != routed.revision_id && !was_interrupted {
        return Err(Error::new(
            "pin-mismatch",
            format!("The brief pins {pinned}, which is neither side of the adoption {}.", record.id),
        ));
    }
    let folder = tasks::find_folder(&tracking::target_store(session, of)?, &of.target)?;
    let folder = folder.ok_or_else(|| Error::damaged(format!("{} is missing.", plan.path)))?;
    let plan_text = plan.text(&folder, plan_report_seq, &of.target)?.to_ascii_uppercase();
    let previous = session.revision(linking.publication(Some(&routed.previous_revision_id))?)?;
    let changes = Impact::between(&session.state, &previous, &session.revision(latest)?, Some(&of.follow_up))
        .requirements;
    // A requirement that was replaced need not be in the plan, as long as its replacement is.
    let changed = changes.changed().filter(|change| change.replaced_by.is_none()).map(|change| change.id);
    let amendment = Amendment {
        of: of.clone(),
        previous_revision_id: routed.previous_revision_id.clone(),
        revision_id: latest.revision_id.clone(),
        apply: record.id,
        plan_report: plan.path.clone(),
        plan_report_seq,
        unmentioned_requirements: changed.filter(|id| !plan_text.contains(&id.to_string())).collect(),
    };
    let link =
        linking.write(of, latest, linking.end_states(of, latest, &rewrite.end_states)?, rewrite.replace)?;
    let about = about(&amendment);
    linking.commit(vec![LinkEvent::Amended(amendment), LinkEvent::Linked(link)], about)
}

pub fn retire(host: &dyn Host, call: &Call, follow_up: FollowUp, reason: String) -> Result<LinkRecorded> {
    let (reason, mut linking) = (text::accept("reason", reason)?, Linking::open(host, call)?);
    let of = linking.select(&follow_up)?.of;
    match linking.links.retirement(&of) {
        Some((record, _)) => Ok(linking.resent(record, NothingMore {})),
        None => linking.commit(vec![LinkEvent::Retired(Retirement { of, reason })], NothingMore {}),
    }
}
