//! What the user should know of their own answers before they confirm.

use super::editor::authorship::Authorship;
use super::proposals;
use super::revision::risks;
use super::state::Discussion;
use crate::base::text::{self, one_line, shorten};
use crate::model::{Answer, Caution, CautionKind, Entry, Name, Question, RecordId};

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
    let conflicts = proposals::conflicts(state).map(|conflict| Caution {
        kind: CautionKind::ConflictingAnswers,
        id: conflict.between[0],
        text: risks::conflict_of(state, conflict),
    });
    let unused = proposals::unused_answers(state).into_iter().map(|(question, answer)| Caution {
        kind: CautionKind::UnusedAnswer,
        id: answer.id.into(),
        text: format!(
            "The editor's list does not use your answer to {}. Check that it follows it.",
            quote(&question.text)
        ),
    });
    let mut said: Vec<_> = answers()
        .map(|(question, answer)| Said {
            id: answer.id.into(),
            seq: answer.seq,
            verb: "answered",
            words: &question.text,
        })
        .collect();
    let decisions = state.standing_decisions().filter(|decision| decision.seq > state.draft_start());
    said.extend(decisions.map(|it| Said { id: it.id.into(), seq: it.seq, verb: "decided", words: &it.text }));
    let against = answers().filter_map(|(question, answer)| against_recommendation(question, answer));
    conflicts
        .chain(older_requirements(state, said))
        .chain(unused)
        .chain(stray_scope(state))
        .chain(against)
        .collect()
}

fn stray_scope(state: &Discussion) -> impl Iterator<Item = Caution> {
    state.standing_scope().filter_map(|entry| {
        let has_none =
            |label: &&Name| state.standing_requirements().all(|it| it.applies_to.as_ref() != Some(label));
        let label = entry.applies_to.as_ref().filter(has_none)?;
        let text = format!(
            "{} is for {label}, which has no requirement. So every brief gets it.",
            quote(&entry.text)
        );
        Some(Caution { kind: CautionKind::StrayScope, id: entry.id.into(), text })
    })
}

/// Those of a question's recommendations that the answer departs from.
pub fn not_taken<'a>(recommended: impl Iterator<Item = &'a String>, answer: &str) -> Vec<&'a String> {
    recommended.filter(|it| text::gist(it) != text::gist(answer)).collect()
}

fn against_recommendation(question: &Question, answer: &Entry<Answer>) -> Option<Caution> {
    let not_taken = not_taken(question.recommended.iter().chain(&question.split), &answer.text);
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

/// An answer or a decision.
struct Said<'a> {
    id: RecordId,
    seq: u32,
    /// These two follow "you", as in `answered "Which limit?"`.
    verb: &'static str,
    words: &'a str,
}

/// One caution for all that was said after the oldest requirement was written.
fn older_requirements(state: &Discussion, mut said: Vec<Said>) -> Option<Caution> {
    let newest = said.iter().map(|it| it.seq).max()?;
    let authorship = Authorship::of(state);
    let checked_at = state.standing_requirements().map(|requirement| {
        let authored = authorship.of_requirement(requirement);
        let mut sources = authored.provenance.from.iter().filter_map(|it| it.record());
        let has_lost_its_ground = sources.any(|id| state.said_in(id).is_some() && !state.stands(id));
        // An editor that saw the requirement and let it stand has checked it against all that was said by then. That is
        // not enough where it comes from an answer which the user has changed.
        let let_stand = state.lists.last().filter(|list| {
            let is_kept = list.reply.withdraw.iter().all(|it| it.item != requirement.id.into());
            list.seq > requirement.seq && is_kept && !has_lost_its_ground
        });
        (requirement.id, let_stand.map_or(authored.written_at, |list| list.seq))
    });
    let older: Vec<_> = checked_at.filter(|(_, at)| *at < newest).collect();
    let oldest = older.iter().map(|(_, at)| *at).min()?;
    said.retain(|it| it.seq > oldest);
    let which = match older.len() {
        1 => format!("Requirement {} was", older[0].0),
        few if few <= MOST_NAMED => {
            format!("Requirements {} were", text::join(older.iter().map(|(id, _)| id), ", "))
        }
        many => format!("{many} requirements were"),
    };
    let text = match &said[..] {
        [only] => {
            format!("{which} written before you {} {}, and may not fit that.", only.verb, quote(only.words))
        }
        several => format!(
            "{which} written before some or all of your answers and decisions {}, and may not fit them.",
            text::join(several.iter().map(|it| it.id), ", ")
        ),
    };
    Some(Caution { kind: CautionKind::OlderRequirements, id: said.last()?.id, text })
}
