//! Changing or dropping one requirement or scope entry.

use console::Style;

use super::labels::distinct;
use super::rows::{Row, Source};
use super::{Facilitator, Flow, not_a_choice};
use crate::base::error::Error;
use crate::client::ItemFields;
use crate::fronts::wording::proposals;
use crate::model::requirement_text::split_verify;
use crate::model::{EndStateKind, ItemKind, Name, RecordId, Wording};

const END_STATES: [(EndStateKind, &str); 3] = [
    (EndStateKind::Expected, "New behaviour"),
    (EndStateKind::Preserved, "Behaviour of today, to preserve"),
    (EndStateKind::Outcome, "An outcome that is not behaviour, such as docs"),
];

impl Facilitator {
    pub(super) fn change_row(&mut self, row: &Row, labels: &[String]) -> Flow {
        let (mut new, is_requirement) = (row.wording.clone(), row.wording.kind == ItemKind::Requirement);
        let id = row.item().map(|id| format!(" {id}")).unwrap_or_default();
        self.screen.heading(&format!("{}{id}", new.kind.title()));
        self.screen.quote(&proposals::statement(&new));
        new.verify.as_ref().inspect(|how| self.screen.quote(&format!("Verify: {how}")));
        self.screen.detail(&proposals::provenance(&row.provenance), Style::new().dim());
        let more = if is_requirement { " · v: how it is verified · b: kind of behaviour" } else { "" };
        let last = if row.is_dropped { "k: keep it" } else { "d: drop it" };
        let reply =
            self.prompt(&format!("Type a new text · e: edit · {last} · f: follow-up{more} · Enter: back"))?;
        match reply.to_lowercase().as_str() {
            "" | "back" => return Ok(()),
            "k" | "keep" => return self.keep_row(row),
            "d" | "drop" => return self.drop_rows(&[row]),
            "e" | "edit" => new = with_text(new, self.edited(&row.wording.text)?),
            "v" if is_requirement => {
                new.verify = Some(self.edited(new.verify.as_deref().unwrap_or_default())?)
                    .filter(|how| !how.is_empty())
            }
            "b" if is_requirement => new.end_state = self.ask_for_end_state()?.or(new.end_state),
            "f" => new.applies_to = self.ask_for_follow_up(&new, labels)?,
            word if word.chars().count() == 1 && word.is_ascii() => return Err(not_a_choice(word)),
            _ => new = with_text(new, reply),
        }
        if new == row.wording {
            return Ok(());
        }
        // The way to verify was meant for the old words.
        if let Some(how) =
            new.verify.clone().filter(|_| new.text != row.wording.text && new.verify == row.wording.verify)
        {
            self.screen.say("Is it still verified like this?");
            new.verify = Some(self.text_or(&how)?);
        }
        let Some(id) = row.item() else {
            self.bookmark.changed.push((row.as_offered.clone(), new));
            return self.keep_row(row);
        };
        let reason = self.reason_for_change()?;
        self.edit_item(id, &ItemFields::of(&new), &reason)
    }

    fn ask_for_end_state(&mut self) -> Flow<Option<EndStateKind>> {
        (1..)
            .zip(END_STATES)
            .for_each(|(number, (_, meaning))| self.screen.item(&format!("{number}."), meaning));
        let reply = self.prompt("A number · Enter: as it is")?;
        let chosen = (1..).zip(END_STATES).find(|(number, _): &(u32, _)| number.to_string() == reply);
        if chosen.is_none() && !reply.is_empty() {
            return Err(not_a_choice(&reply));
        }
        Ok(chosen.map(|(_, (end_state, _))| end_state))
    }

    /// None is for every follow-up.
    fn ask_for_follow_up(&mut self, item: &Wording, labels: &[String]) -> Flow<Option<Name>> {
        let known = distinct(labels.iter().chain(&self.bookmark.labels).map(String::as_str)).join(", ");
        Ok(
            match self.prompt(&format!("For which follow-up: {known}, a new one, or all? Enter: as it is"))? {
                reply if reply.is_empty() => item.applies_to.clone(),
                reply if reply.eq_ignore_ascii_case("all") => None,
                reply => Some(Name::parse(&reply).map_err(Error::from)?),
            },
        )
    }

    pub(super) fn keep_row(&mut self, row: &Row) -> Flow {
        let offered = &row.as_offered;
        self.remember(|bookmark| {
            bookmark.kept.extend(row.item());
            bookmark.dropped.retain(|dropped| dropped != offered);
            bookmark.answered_proposals.retain(|(kind, text)| (*kind, text) != (offered.kind, &offered.text));
        })
    }

    pub(super) fn drop_rows(&mut self, rows: &[&Row]) -> Flow {
        let is_recorded_now = |row: &&Row| matches!(row.source, Source::Draft(_));
        let reason = if rows.iter().any(is_recorded_now) { self.reason_for_change()? } else { String::new() };
        for row in rows {
            match &row.source {
                Source::Draft(id) => self.withdraw_item(*id, &reason)?,
                Source::Withdrawal(withdrawal) => self.bookmark.kept.retain(|kept| *kept != withdrawal.item),
                Source::Proposal(_) | Source::Suggestion => {
                    self.bookmark.dropped.push(row.as_offered.clone())
                }
            }
        }
        Ok(self.bookmark.save(&self.task)?)
    }

    pub(super) fn reason_for_change(&mut self) -> Flow<String> {
        self.screen.say("Why?");
        let usual =
            self.draft.reopened.as_ref().map_or("Changed before publication".into(), |it| it.reason.clone());
        self.text_or(&usual)
    }

    pub(super) fn edit_item(&mut self, id: RecordId, fields: &ItemFields, reason: &str) -> Flow {
        let successor = self.task.edit_item(&id.to_string(), fields, reason)?.record.header.id;
        if successor != id {
            self.screen.faint(&format!("{successor} takes the place of {id}."));
        }
        self.remember(|bookmark| {
            let end_state = bookmark.end_states.remove(&id);
            bookmark.end_states.extend(end_state.map(|end_state| (successor, end_state)));
        })
    }

    pub(super) fn withdraw_item(&self, id: RecordId, reason: &str) -> Flow {
        self.task.withdraw(&id.to_string(), reason)?;
        self.screen.faint(&format!("Withdrew {id}."));
        Ok(())
    }
}

/// The way to verify stays, unless the new text ends in one of its own.
fn with_text(wording: Wording, text: String) -> Wording {
    match split_verify(&text) {
        (statement, Some(how)) if wording.kind == ItemKind::Requirement => {
            Wording { text: statement.into(), verify: Some(how.into()), ..wording }
        }
        _ => Wording { text, ..wording },
    }
}
