//! The draft and the proposed list as a lead reads them, within a size that its context can take.

use rmcp::model::JsonObject;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;

use super::answers::{Failure, Question, answers, tool_for, waiting_question};
use super::fitting::{MOST_BYTES, bytes_in};
use crate::base::error::Result;
use crate::base::text;
use crate::client::task::Task;
use crate::fronts::wording::proposals;
use crate::model::{self, ItemKind, Next};

/// The draft's text always has the rest.
const PROPOSAL_BYTES: usize = 24_000;
const REST: &str = "Call draft with whole for the rest.";

answers! {
    pub struct Draft {
        pub task_key: String,
        pub phase: String,
        pub draft_version: String,
        /// The draft as Markdown, with the claims and their evidence. Where it is long, it says what it leaves out.
        pub text: String,
        /// Where the text is cut: how to read the rest.
        pub left_out: Option<String>,
        /// With whole: each worker's reply.
        pub results: Option<Vec<JsonObject>>,
        /// What is proposed. None of it is in the draft until the user accepts it.
        pub proposals: Proposals,
        pub pending_failures: Vec<Failure>,
        pub completion_errors: Vec<String>,
        pub next_tool: Option<String>,
    }

    pub struct Proposed {
        /// Pass it to accept, so that the numbers are those that the user saw.
        pub draft_version: String,
        pub proposals: Proposals,
        /// Warnings to pass on to the user.
        pub notes: Vec<String>,
        /// The editor's own question. After its answer, call propose again.
        pub next_question: Option<Question>,
        pub next_tool: Option<String>,
    }

    /// The entries are numbered from 1: the requirements, then inScope, then excluded, then withdraw.
    pub struct Proposals {
        pub requirements: Vec<ProposedRequirement>,
        pub in_scope: Vec<String>,
        pub excluded: Vec<String>,
        /// The items of the draft that the editor would take out, and why.
        pub withdraw: Vec<String>,
        pub alternatives: Vec<String>,
        pub direction: Option<String>,
        /// Show the user each of these: the editor failed, dropped or forgot something, or its list is out of date.
        pub tell_the_user: Vec<String>,
    }

    pub struct ProposedRequirement {
        pub number: u32,
        pub text: String,
        pub verify: Option<String>,
        pub applies_to: Option<String>,
        /// EB for new behaviour, PB for behaviour to preserve, EO for another outcome.
        pub end_state: Option<String>,
    }
}

fn remarks(draft: &model::Draft) -> Vec<String> {
    let (list, failures) = (&draft.proposals, draft.editor.iter().flat_map(|editor| &editor.failures));
    let conflicts = list
        .conflicts
        .iter()
        .map(|it| format!("{} conflict: {}", text::join(&it.between, " and "), it.reason));
    let accounts = proposals::accounts(list).into_iter().flat_map(|(title, rows)| {
        rows.into_iter().map(move |row| format!("{title}: {} {}", row.id, row.with_reason()))
    });
    (failures.map(|failure| proposals::editor_failure(failure)))
        .chain(list.stale.then(|| proposals::STALE.into()))
        .chain(conflicts)
        .chain(accounts)
        .collect()
}

/// Takes rows from the front of each list until the room is used up, so that the numbers stay right.
struct Room {
    bytes: usize,
    left_out: usize,
}

impl Room {
    fn take<Row: Serialize>(&mut self, rows: impl IntoIterator<Item = Row>) -> Vec<Row> {
        let fits = |row: &Row| {
            let needed = bytes_in(row) + 1;
            let fits = self.left_out == 0 && needed <= self.bytes;
            if fits {
                self.bytes -= needed
            } else {
                self.left_out += 1
            }
            fits
        };
        rows.into_iter().filter(fits).collect()
    }
}

impl Proposals {
    fn of(draft: &model::Draft, bytes: usize) -> Self {
        let (list, mut room) = (&draft.proposals, Room { bytes, left_out: 0 });
        let of_kind = |kind| list.entries.iter().filter(move |entry| entry.wording.kind == kind);
        let scope = |kind| of_kind(kind).map(|entry| proposals::statement(&entry.wording));
        let requirements = of_kind(ItemKind::Requirement).map(|entry| ProposedRequirement {
            number: entry.number,
            text: entry.wording.text.clone(),
            verify: entry.wording.verify.clone(),
            applies_to: entry.wording.applies_to.as_ref().map(ToString::to_string),
            end_state: entry.wording.end_state.map(|end_state| end_state.to_string()),
        });
        let mut shown = Self {
            requirements: room.take(requirements),
            in_scope: room.take(scope(ItemKind::InScope)),
            excluded: room.take(scope(ItemKind::Excluded)),
            withdraw: room
                .take(list.withdraw.iter().map(|it| format!("{}: {} Why: {}", it.item, it.text, it.reason))),
            direction: room.take(list.direction.clone()).pop(),
            tell_the_user: room.take(remarks(draft)),
            alternatives: room.take(list.alternatives.clone()),
        };
        if room.left_out > 0 {
            shown.tell_the_user.push(format!("Left out for length: the last {} rows. {REST}", room.left_out));
        }
        shown
    }
}

impl Draft {
    fn showing(model::ShownDraft { draft, text, results }: model::ShownDraft, proposal_bytes: usize) -> Self {
        Self {
            task_key: draft.task_key.to_string(),
            phase: draft.phase.to_string(),
            proposals: Proposals::of(&draft, proposal_bytes),
            draft_version: draft.draft_version,
            text,
            left_out: None,
            results: serde_json::from_value(json!(results)).unwrap_or_default(),
            pending_failures: draft
                .pending_failures
                .into_iter()
                .map(|it| Failure::of(it.id, it.failure))
                .collect(),
            completion_errors: draft.completion_errors,
            next_tool: tool_for(&draft.next),
        }
    }

    pub fn whole(task: &Task) -> Result<Self> {
        Ok(Self::showing(task.draft_with_results()?, usize::MAX))
    }

    /// The component leaves out what matters least, where paging could only cut the text's middle.
    pub fn of(task: &Task) -> Result<Self> {
        let mut answer = Self::showing(task.draft()?, PROPOSAL_BYTES);
        // The component counts characters, and each takes one byte or several, so the text may have to be cut again.
        let mut room = answer.text.chars().count();
        while room > 0 && bytes_in(&answer) > MOST_BYTES {
            room = (room * 9 / 10).min(room * MOST_BYTES / bytes_in(&answer));
            room = if room < 1000 { 0 } else { room };
            answer.left_out = Some(REST.into());
            answer.text = task.short_draft(room as u32)?;
        }
        Ok(answer)
    }
}

impl Proposed {
    pub fn of(task: &Task, next: &Next) -> Result<Self> {
        let draft = task.draft()?.draft;
        Ok(Self {
            proposals: Proposals::of(&draft, PROPOSAL_BYTES),
            draft_version: draft.draft_version,
            notes: Vec::new(),
            next_question: waiting_question(task)?,
            next_tool: tool_for(next),
        })
    }
}
