//! The review: the requirements, the scope, the follow-ups and the direction, on one screen with one prompt.

use console::Style;

use super::bookmark::Position;
use super::labels::distinct;
use super::rows::{Row, Source};
use super::typed::{accepts, first_word};
use super::{Facilitator, Flow, not_a_choice};
use crate::base::error::Error;
use crate::base::text::{self, same_name};
use crate::client::{EntryChange, ItemFields};
use crate::fronts::wording::proposals::{self, AccountRow, statement};
use crate::model::{ClaimId, Classification, EndStateKind, ItemKind, Reference, Wording};

const CHOICES: &str = "Enter: accept · a number: change or drop it · add · labels · direction";
/// The headings, the follow-ups, the prompt and the blank lines between them.
const FRAME_LINES: usize = 14;

fn row_at<'a>(rows: &'a [Row], typed: &str) -> Flow<&'a Row> {
    let number = typed.trim_end_matches('.').parse::<usize>().ok();
    number.and_then(|number| rows.get(number.checked_sub(1)?)).ok_or_else(|| not_a_choice(typed))
}

/// For a line whose end is cut off.
fn with_notes_first(wording: &Wording) -> String {
    let preserved = (wording.end_state == Some(EndStateKind::Preserved)).then(|| "preserve".into());
    match text::join(wording.applies_to.iter().map(ToString::to_string).chain(preserved), ", ") {
        notes if notes.is_empty() => wording.text.clone(),
        notes => format!("{notes}: {}", wording.text),
    }
}

impl Facilitator {
    pub(super) fn review(&mut self) -> Flow {
        let rows = self.rows();
        let labels = self.labels_of(&rows)?;
        let direction = self.direction();
        let texts = rows.iter().flat_map(|row| row.wording.verify.iter().chain([&row.wording.text]));
        let is_whole =
            self.wants_whole_review || self.screen.has_room_for(texts.chain([&direction]), FRAME_LINES);
        self.screen.heading("Review: this is what will be built");
        let warnings = self.show_what_needs_the_user(&rows);
        self.show_rows(&rows, is_whole);
        self.screen.gap();
        self.screen.item("Follow-ups:", &labels.join(", "));
        for idle in self.bookmark.labels.iter().filter(|named| labels.iter().all(|it| !same_name(it, named)))
        {
            self.screen.detail(
                &format!("{idle} has no requirement of its own, so it gets no brief."),
                Style::new().dim(),
            );
        }
        self.show_entry("Direction: ", &direction, is_whole);
        if let Some(old) = self.draft.confirmed_direction.as_ref().filter(|old| **old != direction) {
            self.show_entry("It was:    ", old, is_whole);
        }
        // The top of a long list is off the screen, so what matters there is said beside the prompt too.
        if warnings > 0 && !is_whole {
            self.screen
                .trouble(&format!("Above the list: {} for you to look at.", text::count(warnings, "point")));
        }
        self.refusal.take().inspect(|refusal| self.screen.aside(refusal));
        if !is_whole {
            self.screen
                .faint("This is cut to fit. Type all to read it whole; you also will before you confirm.");
        }
        let reply = self.prompt(CHOICES)?;
        let (word, rest) = first_word(&reply);
        match word.to_lowercase().as_str() {
            _ if accepts(&reply) => self.accept_rows(&rows, labels, is_whole),
            "all" if rest.is_empty() => {
                self.wants_whole_review = !self.wants_whole_review;
                Ok(())
            }
            "add" | "a" => self.add_row(rest),
            "labels" | "l" | "follow-ups" if rest.is_empty() => self.relabel(&rows, &labels),
            "direction" if rest.is_empty() => self.ask_for_direction(),
            "direction" => self.remember(|bookmark| bookmark.direction = Some(rest.into())),
            "keep" | "k" if !rest.is_empty() => self.keep_row(row_at(&rows, rest)?),
            "drop" | "d" if !rest.is_empty() => {
                let numbers = rest.split([' ', ',']).filter(|number| !number.is_empty());
                let named = numbers.map(|number| row_at(&rows, number)).collect::<Flow<Vec<_>>>()?;
                self.drop_rows(&named)
            }
            _ if reply.parse::<ClaimId>().is_ok() => self.settle(&reply),
            _ if let Ok(proposal @ Reference::Proposal(_)) = reply.parse() => self.take_back(proposal),
            _ => self.change_row(row_at(&rows, &reply)?, &labels),
        }
    }

    /// Where requirements have labels, only those get a brief.
    fn labels_of(&self, rows: &[Row]) -> Flow<Vec<String>> {
        let requirements =
            rows.iter().filter(|row| !row.is_dropped && row.wording.kind == ItemKind::Requirement);
        let own =
            distinct(requirements.filter_map(|row| row.wording.applies_to.as_ref()).map(|it| it.as_str()));
        if own.is_empty() { self.known_labels([].into_iter()) } else { Ok(own) }
    }

    /// Returns how many points it has shown.
    fn show_what_needs_the_user(&self, rows: &[Row]) -> usize {
        let (draft, list, yellow) = (&self.draft, &self.draft.proposals, Style::new().yellow());
        let failures = draft.editor.as_ref().map_or(&[][..], |editor| &editor.failures);
        for failure in failures {
            self.screen
                .trouble(&format!("{}\nType /editor to try again.", proposals::editor_failure(failure)));
        }
        if list.stale {
            self.screen.trouble(proposals::STALE);
        } else if list.edited_by.is_none() && list.entries.iter().any(|it| !it.is_the_users()) {
            self.screen.faint("The analysers proposed these before your answers, so check that they fit.");
        }
        let disputed = draft.content.disagreements.iter();
        let contested: Vec<_> =
            disputed.filter(|it| it.classification == Classification::Contested).collect();
        if !contested.is_empty() {
            self.screen
                .heading_in("Contested: type its id to settle one, or it stays a risk", yellow.clone());
        }
        contested.iter().for_each(|claim| self.screen.line(&claim.id.to_string(), &claim.summary));
        let is_gone = |dropped: &&Wording| rows.iter().all(|row| row.as_offered != **dropped);
        let gone: Vec<_> = self.bookmark.dropped.iter().filter(is_gone).collect();
        if !gone.is_empty() {
            self.screen
                .heading_in("You dropped these from the last list. They may be back in other words", yellow);
        }
        gone.iter().for_each(|dropped| self.screen.line("-", &dropped.text));
        failures.len() + usize::from(list.stale) + contested.len() + gone.len() + self.show_accounts()
    }

    /// Returns how many rows it has shown.
    fn show_accounts(&self) -> usize {
        let accounts = proposals::accounts(&self.draft.proposals);
        for (title, rows) in &accounts {
            self.screen.heading_in(title, Style::new().yellow());
            for AccountRow { id, text, why } in rows {
                self.screen.line(&id.to_string(), text);
                why.as_ref().inspect(|why| self.screen.detail(&format!("Why: {why}"), Style::new().dim()));
            }
        }
        let ids: Vec<_> = accounts.iter().flat_map(|(_, rows)| rows).map(|row| row.id).collect();
        if let Some(id) = ids.iter().rfind(|id| id.record().is_none()) {
            self.screen.faint(&format!("To take a proposal after all, type its id, such as {id}."));
        }
        ids.len()
    }

    fn show_entry(&self, mark: &str, text: &str, is_whole: bool) {
        if is_whole { self.screen.item(mark, text) } else { self.screen.line(mark, text) }
    }

    fn show_rows(&self, rows: &[Row], is_whole: bool) {
        for (place, row) in rows.iter().enumerate() {
            if place == 0 || rows[place - 1].wording.kind != row.wording.kind {
                self.screen.heading(proposals::heading(row.wording.kind));
            }
            let (number, words) = (
                format!("{:>2}.", place + 1),
                if is_whole { statement(&row.wording) } else { with_notes_first(&row.wording) },
            );
            match &row.source {
                Source::Withdrawal(withdrawal) if row.is_dropped => {
                    self.show_entry(&number, &format!("[to be withdrawn] {words}"), is_whole);
                    self.screen.detail(
                        &format!("Why: {} (To keep it: keep {})", withdrawal.reason, place + 1),
                        Style::new().yellow(),
                    );
                }
                _ if row.is_dropped => self.screen.line(&number, &format!("[dropped] {words}")),
                Source::Proposal(_) | Source::Suggestion if self.was_reviewed_before() => {
                    self.show_entry(&number, &format!("[new] {words}"), is_whole)
                }
                _ => self.show_entry(&number, &words, is_whole),
            }
            if let Some(how) = row.wording.verify.as_ref().filter(|_| is_whole && !row.is_dropped) {
                self.screen.detail(&format!("Verify: {how}"), Style::new().dim());
            }
        }
    }

    fn accept_rows(&mut self, rows: &[Row], labels: Vec<String>, was_whole: bool) -> Flow {
        let is_lacking = |kind: &ItemKind| rows.iter().all(|row| row.is_dropped || row.wording.kind != *kind);
        if let Some(kind) = ItemKind::ALL.into_iter().find(is_lacking) {
            let message =
                format!("Nothing is left under \"{}\". Add an entry, or keep one.", proposals::heading(kind));
            return Err(Error::new("incomplete", message).into());
        }
        let (mut dropped, mut changes, mut suggestions) = (Vec::new(), Vec::new(), Vec::new());
        for row in rows {
            match &row.source {
                Source::Withdrawal(withdrawal) if !row.is_dropped => dropped.push(withdrawal.number),
                Source::Proposal(number) if row.is_dropped => dropped.push(*number),
                Source::Proposal(number) if row.wording != row.as_offered => {
                    changes.push(EntryChange { number: *number, fields: ItemFields::of(&row.wording) })
                }
                Source::Suggestion if !row.is_dropped => suggestions.push(&row.wording),
                _ => {}
            }
        }
        if self.draft.proposals.wait_for_the_user() {
            self.task.accept(Some(&self.draft.draft_version), &dropped, &changes)?;
        } else if self.task.status()?.draft_version != self.draft.draft_version {
            return Err(Error::new(
                "stale-draft",
                "Another command has changed the draft, so here it is again.",
            )
            .into());
        }
        for suggestion in suggestions {
            self.task.add_item(suggestion.kind, &ItemFields::of(suggestion))?;
        }
        self.read_draft()?;
        let seen = rows.iter().filter(|row| !row.is_dropped).count();
        self.reviewed = (was_whole && self.draft.content.items().count() == seen)
            .then(|| self.draft.draft_version.clone());
        let from_scout = self.scouts_proposals().into_iter().map(|it| (it.kind, it.text));
        let from_scout: Vec<_> = from_scout.collect();
        self.remember(|bookmark| {
            bookmark.answered_proposals = from_scout;
            bookmark.has_accepted = true;
            bookmark.dropped.clear();
            bookmark.changed.clear();
            bookmark.kept.clear();
            bookmark.to_review.clear();
            (bookmark.labels, bookmark.position) = (labels, Position::Confirmation);
        })
    }

    fn add_row(&mut self, typed: &str) -> Flow {
        self.screen.heading("Add");
        let reply = self.prompt("Enter: a requirement · i: something in scope · x: something excluded")?;
        let kind = match reply.to_lowercase().as_str() {
            "" | "r" => ItemKind::Requirement,
            "i" => ItemKind::InScope,
            "x" => ItemKind::Excluded,
            _ => return Err(not_a_choice(&reply)),
        };
        let text = if typed.is_empty() { self.prompt("Type it · Enter: go back")? } else { typed.into() };
        if text.is_empty() {
            return Ok(());
        }
        let mut fields = ItemFields { text: Some(text), ..ItemFields::NONE };
        if kind == ItemKind::Requirement {
            self.screen.say("How will you see that it is met?");
            fields.verify =
                Some(self.prompt("Type it · Enter: leave that open")?).filter(|how| !how.is_empty());
        }
        Ok(self.task.add_item(kind, &fields).map(drop)?)
    }

    /// A proposal that the editor dropped or forgot goes into the draft as its analyser wrote it.
    fn take_back(&mut self, id: Reference) -> Flow {
        let list = &self.draft.proposals;
        let dropped = list.dropped.iter().find(|it| it.proposal == id).map(|it| &it.wording);
        let forgotten = list.unaccounted.iter().find(|it| it.id == id).and_then(|it| it.proposal.as_ref());
        let wording = dropped.or(forgotten).ok_or_else(|| not_a_choice(&id.to_string()))?;
        Ok(self.task.add_item(wording.kind, &ItemFields::of(wording)).map(drop)?)
    }

    /// A proposal whose label the user does not name again is for all follow-ups.
    fn relabel(&mut self, rows: &[Row], known: &[String]) -> Flow {
        let labels = self.ask_for_labels(known)?;
        let is_orphan = |row: &&Row| {
            row.wording
                .applies_to
                .as_ref()
                .is_some_and(|old| labels.iter().all(|new| !same_name(new, old.as_str())))
        };
        let (own, offered): (Vec<_>, Vec<_>) =
            rows.iter().filter(is_orphan).partition(|row| row.item().is_some());
        if !own.is_empty() {
            let ids = text::join(own.iter().filter_map(|row| row.item()), ", ");
            let message = format!(
                "Nothing was changed: the draft has {ids} for another follow-up. Move that first, by its number."
            );
            return Err(Error::usage(message).into());
        }
        let common =
            |row: &Row| (row.as_offered.clone(), Wording { applies_to: None, ..row.wording.clone() });
        self.bookmark.changed.extend(offered.into_iter().map(common));
        if labels.len() > 1 {
            self.screen.say("To give an entry to one follow-up alone, type its number.");
        }
        self.remember(|bookmark| bookmark.labels = labels)
    }
}
