//! The follow-up labels, the requirements and the scope, with one prompt for each.
//!
//! Scripts that pipe their replies rely on this sequence. A terminal, or a run with an editor, gets the review instead.

use std::collections::BTreeSet;

use console::Style;

use super::bookmark::Position;
use super::typed::{accepts, declines};
use super::{Facilitator, Flow, not_a_choice};
use crate::base::text::same_name;
use crate::client::ItemFields;
use crate::fronts::wording::changes;
use crate::fronts::wording::proposals::statement;
use crate::fronts::wording::review::with_label;
use crate::model::{EndStateKind, Item, ItemKind, Recorded, Wording};

enum ItemChoice {
    /// With the end state that the user picked in place of `EB`.
    Keep(Option<EndStateKind>),
    Change(String),
    Drop,
}

impl Facilitator {
    /// The proposals that the user has not answered yet.
    fn proposals(&self) -> Vec<Wording> {
        let answered = self.bookmark.answered_proposals.iter().cloned();
        let own = self.draft.content.items().map(Item::wording).map(|it| (it.kind, it.text));
        let mut seen: BTreeSet<_> = answered.chain(own).collect();
        let mut open = self.scouts_proposals();
        open.extend(self.draft.proposals.entries.iter().map(|entry| entry.wording.clone()));
        open.retain(|it| seen.insert((it.kind, it.text.clone())));
        open.sort_by_key(|it| it.kind);
        open
    }

    pub(super) fn choose_labels(&mut self) -> Flow {
        let proposals = self.proposals();
        let proposed = proposals.iter().filter_map(|proposal| proposal.applies_to.as_ref());
        let known = self.known_labels(self.draft.content.labels().into_iter().chain(proposed))?;
        let labels = self.ask_for_labels(&known)?;
        self.remember(|bookmark| (bookmark.labels, bookmark.position) = (labels, Position::Review))
    }

    pub(super) fn review_items(&mut self) -> Flow {
        let waits = |item: &&Item| self.bookmark.to_review.contains(&item.id);
        let carried = ItemKind::ALL.into_iter().find_map(|kind| kind.items(&self.draft).find(waits).cloned());
        match (carried, self.proposals().as_slice()) {
            (Some(item), _) => self.review_own(&item),
            (None, [proposal, later @ ..]) => self.review_proposal(proposal, later.len()),
            (None, []) => self.go_to(Position::Add(ItemKind::Requirement)),
        }
    }

    fn ask_about(&mut self, item: &Wording, keep: &str) -> Flow<ItemChoice> {
        self.screen.quote(&statement(item));
        let is_verified =
            item.verify.as_ref().inspect(|how| self.screen.quote(&format!("Verify: {how}"))).is_some();
        if is_verified {
            self.screen.faint("p: it works so today and must stay · o: it is a result, not behaviour");
        }
        let reply = self.prompt(&format!("Enter: {keep} · e: edit · d: drop · or type a new text"))?;
        Ok(match reply.to_lowercase().as_str() {
            word if accepts(word) || ["a", "k", "keep"].contains(&word) => ItemChoice::Keep(None),
            "p" if is_verified => ItemChoice::Keep(Some(EndStateKind::Preserved)),
            "o" if is_verified => ItemChoice::Keep(Some(EndStateKind::Outcome)),
            "d" | "drop" | "n" | "no" => ItemChoice::Drop,
            "e" | "edit" => ItemChoice::Change(self.edited(&item.text)?),
            word if word.chars().count() == 1 && word.is_ascii() => return Err(not_a_choice(word)),
            _ => ItemChoice::Change(reply),
        })
    }

    fn review_proposal(&mut self, proposal: &Wording, later: usize) -> Flow {
        let more = if later == 0 { "the last one".into() } else { format!("{later} more after it") };
        self.screen.heading(&format!("Proposed: {} ({more})", proposal.kind.title().to_lowercase()));
        match self.ask_about(proposal, "accept")? {
            ItemChoice::Keep(end_state) => {
                self.record_item(Wording {
                    end_state: end_state.or(proposal.end_state),
                    ..proposal.clone()
                })?;
            }
            ItemChoice::Change(text) => {
                // The proposed way to verify was meant for the proposed words, so the user is asked about it.
                let ask_how = |proposed: &String| {
                    self.screen.say("How is it verified?");
                    self.text_or(proposed)
                };
                let verify = proposal.verify.as_ref().map(ask_how).transpose()?;
                self.record_item(Wording { text, verify, ..proposal.clone() })?;
            }
            ItemChoice::Drop => {}
        }
        self.remember(|bookmark| bookmark.answered_proposals.push((proposal.kind, proposal.text.clone())))
    }

    fn review_own(&mut self, item: &Item) -> Flow {
        let carried = item
            .carried_from
            .as_ref()
            .map(|from| format!(", carried from {}", changes::short_revision(from)));
        let wording = item.wording();
        self.screen.heading(&format!("{} {}{}", wording.kind.title(), item.id, carried.unwrap_or_default()));
        match self.ask_about(&wording, "keep")? {
            ItemChoice::Keep(end_state) => self.bookmark.end_states.extend(end_state.map(|it| (item.id, it))),
            ItemChoice::Change(text) if [&wording.text, &item.text].iter().any(|old| old.trim() == text) => {}
            ItemChoice::Change(text) => {
                let (reason, label) = (self.reason_for_change()?, self.label_for(&wording)?);
                let applies_to = Some(label.unwrap_or_default());
                self.edit_item(
                    item.id,
                    &ItemFields { text: Some(text), applies_to, ..ItemFields::NONE },
                    &reason,
                )?;
            }
            ItemChoice::Drop => {
                let reason = self.reason_for_change()?;
                self.withdraw_item(item.id, &reason)?;
            }
        }
        self.remember(|bookmark| bookmark.to_review.retain(|waiting| *waiting != item.id))
    }

    /// None makes it a requirement of every follow-up.
    fn label_for(&mut self, item: &Wording) -> Flow<Option<String>> {
        let labels = self.bookmark.labels.clone();
        let known = |name: &str| labels.iter().find(|label| same_name(label, name)).cloned();
        let suggested = item.applies_to.as_ref().and_then(|label| known(label.as_str()));
        if item.kind != ItemKind::Requirement || labels.len() < 2 {
            return Ok(suggested);
        }
        let choices = format!(
            "For which follow-up: {} or all? Enter: {}",
            labels.join(", "),
            suggested.as_deref().unwrap_or("all")
        );
        loop {
            match self.prompt(&choices)? {
                reply if known(&reply).is_some() => return Ok(known(&reply)),
                reply if accepts(&reply) => return Ok(suggested),
                reply if reply.eq_ignore_ascii_case("all") => return Ok(None),
                reply if !self.keyboard.is_terminal() => return Err(not_a_choice(&reply)),
                _ => {}
            }
        }
    }

    /// Asks for its follow-up, and records it.
    fn record_item(&mut self, item: Wording) -> Flow<Recorded> {
        let applies_to = self.label_for(&item)?;
        let written = self.task.add_item(item.kind, &ItemFields { applies_to, ..ItemFields::of(&item) })?;
        self.screen.faint(&format!("Recorded {}.", written.record.header.id));
        Ok(written)
    }

    pub(super) fn add_item(&mut self, kind: ItemKind) -> Flow {
        let next = ItemKind::ALL
            .into_iter()
            .skip_while(|it| *it != kind)
            .nth(1)
            .map_or(Position::Cycle, Position::Add);
        let text = if kind.is_needed(&self.draft) {
            self.screen.heading(&format!("{}: the draft needs one", kind.title()));
            self.text_or(&kind.fallback(&self.draft))?
        } else {
            self.screen.heading(match kind {
                ItemKind::Requirement => "Another requirement?",
                ItemKind::InScope => "Anything else in scope?",
                ItemKind::Excluded => "Anything else to exclude?",
            });
            kind.items(&self.draft).for_each(|item| {
                self.screen.item(&item.id.to_string(), &with_label(&item.text, item.applies_to.as_ref()))
            });
            match self.prompt("Type it · Enter: no")? {
                reply
                    if ["y", "yes"].contains(&reply.to_lowercase().as_str())
                        && self.keyboard.is_terminal() =>
                {
                    self.edited("")?
                }
                reply if declines(&reply) || accepts(&reply) => return self.go_to(next),
                reply => reply,
            }
        };
        if !self.record_item(Wording::bare(kind, text))?.created {
            self.screen.detail("The draft had that already.", Style::new().dim());
            return self.go_to(next);
        }
        Ok(())
    }
}
