//! What the user should know of their own answers before they confirm.

use super::editor::authorship::Authorship;
use super::editor::sources;
use super::state::Discussion;
use crate::base::text::{self, one_line, shorten};
use crate::model::{Answer, Caution, CautionKind, Entry, Question, RecordId};

const QUOTE_CHARACTERS: usize = 200;
/// More requirements than this are counted and not named.
const MOST_NAMED: usize = 5;

fn quote(words: &str) -> String {
    format!("\"{}\"", shorten(&one_line(words), QUOTE_CHARACTERS))
}

/// What was said before a reopening has been through a confirmation already.
pub fn of(state: &Discussion) -> Vec<Caution> {
    if state.is_completed() {
        return Vec::new();
    }
    let answers = || state.standing_user_answers().filter(|(_, answer)| answer.seq > state.draft_start());
    let conflicts = sources::standing_conflicts(state).map(|conflict| Caution {
        kind: CautionKind::ConflictingAnswers,
        id: conflict.between[0],
        text: format!("{} conflict: {}", text::join(&conflict.between, " and "), one_line(&conflict.reason)),
    });
    let mut said: Vec<_> = answers()
        .map(|(question, answer)| {
            (answer.id.into(), answer.seq, format!("answered {}", quote(&question.text)))
        })
        .collect();
    let decisions = state.standing_decisions().filter(|decision| decision.seq > state.draft_start());
    said.extend(decisions.map(|it| (it.id.into(), it.seq, format!("decided {}", quote(&it.text)))));
    let against = answers().filter_map(|(question, answer)| against_recommendation(question, answer));
    conflicts.chain(older_requirements(state, said)).chain(against).collect()
}

fn against_recommendation(question: &Question, answer: &Entry<Answer>) -> Option<Caution> {
    let recommended = question.recommended.iter().chain(&question.split);
    let not_taken: Vec<_> = recommended.filter(|it| text::gist(it) != text::gist(&answer.text)).collect();
    let who = if question.split.is_empty() { "The recommendation was" } else { "Some analysers recommended" };
    (!not_taken.is_empty()).then(|| Caution {
        kind: CautionKind::AgainstRecommendation,
        id: answer.id.into(),
        text: format!(
            "You answered {} with {}. {who} {}.",
            quote(&question.text),
            quote(&answer.text),
            text::join(not_taken.into_iter().map(|it| quote(it)), " or ")
        ),
    })
}

/// `said` has the id and the place of each answer or decision, and what the user did in it.
fn older_requirements(state: &Discussion, said: Vec<(RecordId, u32, String)>) -> Vec<Caution> {
    if said.is_empty() {
        return Vec::new();
    }
    let authorship = Authorship::of(state);
    let checked_at = state.standing_requirements().map(|requirement| {
        // An editor that saw the requirement and let it stand has checked it against all that was said by then.
        let let_stand = state.lists.last().filter(|list| {
            list.seq > requirement.seq
                && list.reply.withdraw.iter().all(|it| it.item != requirement.id.into())
        });
        (
            requirement.id,
            let_stand.map_or_else(|| authorship.of_requirement(requirement).written_at, |it| it.seq),
        )
    });
    let checked_at: Vec<_> = checked_at.collect();
    let caution = |(id, seq, deed): (RecordId, u32, String)| {
        let older: Vec<_> = checked_at.iter().filter(|(_, at)| *at < seq).map(|(id, _)| id).collect();
        let which = match older.len() {
            0 => return None,
            1 => format!("Requirement {} was", older[0]),
            few if few <= MOST_NAMED => format!("Requirements {} were", text::join(&older, ", ")),
            many => format!("{many} requirements were"),
        };
        let text = format!("{which} written before you {deed}, and may not fit that.");
        Some(Caution { kind: CautionKind::OlderRequirements, id, text })
    };
    said.into_iter().filter_map(caution).collect()
}
