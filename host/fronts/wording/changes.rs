//! An impact as a diff: the old text, the new text and the reason.

use crate::model::{
    AppliedChoice, ApplyResult, Change, Changes, DirectionChange, Impact, LinkEvent, LinkRecorded, LinkState,
    Name, Standing,
};

/// `revision-001`, where the task is plain from the context.
pub fn short_revision(id: &str) -> &str {
    id.rsplit('/').next().unwrap_or(id)
}

/// A text's further lines are indented, so that none can pass for a row of its own.
pub fn indented(text: &str) -> String {
    text.trim().replace('\n', "\n      ")
}

/// A brief goes by its label, and an export by its format as well.
pub fn link_name(link: &Standing) -> String {
    match (link.export_format, &link.follow_up) {
        (None, label) => label.as_ref().map(Name::to_string).unwrap_or_default(),
        (Some(format), None) => format!("{format} export"),
        (Some(format), Some(label)) => format!("{label} ({format} export)"),
    }
}

pub fn headline(link: &Standing) -> String {
    let pinned = link.revision_id.as_ref().map(|id| format!(", pinned to {}", short_revision(id)));
    let affected = match link.affected {
        _ if link.state != LinkState::NeedsImpactReview => "",
        Some(true) => ", affected",
        Some(false) | None => ", not affected",
    };
    format!("{}: {}{}{affected}", link_name(link), link.state, pinned.unwrap_or_default())
}

fn row(sign: char, change: &Change) -> String {
    let label = change.applies_to.as_ref().map(|label| format!(" ({label})")).unwrap_or_default();
    format!("  {sign} {}{label}: {}", change.id, indented(&change.text))
}

/// With `binding_only`, what cannot affect a follow-up is left out.
pub fn lines(impact: &Impact, binding_only: bool) -> Vec<String> {
    let mut lines: Vec<_> =
        impact.reasons.iter().map(|reason| format!("Reopened because: {}", indented(reason))).collect();
    if let Some(DirectionChange { from, to }) = &impact.direction {
        lines.extend([
            "Direction".into(),
            format!("  - {}", indented(from)),
            format!("  + {}", indented(to)),
        ]);
    }
    let sections = [
        ("Requirements", &impact.requirements),
        ("In scope", &impact.in_scope),
        ("Excluded", &impact.excluded),
        ("Decisions and answers", &impact.decisions),
        ("Disagreements", &impact.disagreements),
        ("Unverified", &impact.unverified_scope),
    ];
    for (heading, Changes { removed, added, .. }) in
        sections.into_iter().filter(|(_, it)| it.binding || !binding_only)
    {
        if !removed.is_empty() || !added.is_empty() {
            lines.push(heading.into());
        }
        for old in removed {
            lines.push(row('-', old));
            lines.extend(added.iter().find(|new| Some(new.id) == old.replaced_by).map(|new| row('+', new)));
            lines.extend(old.withdrawal.as_ref().map(|it| format!("    Reason: {}", indented(&it.reason))));
        }
        let is_replacement = |new: &&Change| removed.iter().any(|old| old.replaced_by == Some(new.id));
        lines.extend(added.iter().filter(|new| !is_replacement(new)).map(|new| row('+', new)));
    }
    lines
}

/// What became of the user's choice to keep or adopt.
pub fn applied(written: &LinkRecorded<AppliedChoice>) -> String {
    let LinkEvent::Applied(apply) = &written.record.event else {
        return format!("Recorded {}.", written.record.header.id);
    };
    let [old, new] = [&apply.previous_revision_id, &apply.revision_id].map(|id| short_revision(id));
    match apply.result {
        ApplyResult::Kept => format!("{} stays on {old}.", apply.of.follow_up),
        ApplyResult::Adopted => format!("{} now pins {new}.", written.more.brief_path),
        ApplyResult::Routed => {
            format!(
                "{} has a plan, so its brief stays on {old} until an amended plan is added and approved.",
                apply.of.target
            )
        }
    }
}
