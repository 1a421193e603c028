//! Chooses which of the workers' questions the user is asked.

use std::collections::BTreeSet;

use crate::base::{names, text};
use crate::model::ProposedQuestion;

const MOST_QUEUED: usize = 7;
const FILLER: &[&str] = &[
    "a", "an", "the", "is", "are", "be", "do", "does", "should", "shall", "would", "will", "we", "you",
    "our", "your", "this", "that", "it", "please", "also", "exactly", "really",
];

/// Two questions are near-duplicates when only filler, punctuation and plurals tell them apart. A looser measure
/// would merge "for reads?" with "for writes?", and a lost question costs more than a repeated one.
fn essence(question: &str) -> Vec<String> {
    let folded = text::fold(question);
    let words = names::words(&folded).filter(|word| !FILLER.contains(word));
    words.map(|word| word.strip_suffix('s').filter(|stem| stem.len() > 2).unwrap_or(word).into()).collect()
}

/// The questions to queue with their authors, taken in turns, and those that there is no room for.
pub fn queue<'a>(
    proposed: &[(&'a str, &[ProposedQuestion])],
    asked: impl Iterator<Item = &'a str>,
) -> (Vec<(&'a str, ProposedQuestion)>, Vec<ProposedQuestion>) {
    let mut seen: BTreeSet<_> = asked.map(essence).collect();
    let turns = proposed.iter().map(|(_, questions)| questions.len()).max().unwrap_or(0);
    let mut queued: Vec<_> = (0..turns)
        .flat_map(|turn| {
            proposed.iter().filter_map(move |(author, questions)| Some((*author, questions.get(turn)?)))
        })
        .filter(|(_, question)| seen.insert(essence(&question.text)))
        .map(|(author, question)| (author, question.clone()))
        .collect();
    let rest = queued.split_off(queued.len().min(MOST_QUEUED));
    (queued, rest.into_iter().map(|(_, question)| question).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn asking(texts: &[&str]) -> Vec<ProposedQuestion> {
        let question =
            |text: &&str| ProposedQuestion { text: text.to_string(), options: Vec::new(), recommended: None };
        texts.iter().map(question).collect()
    }

    #[test]
    fn seven_are_queued_in_turns_without_near_duplicates() {
        let a = asking(&["Should the limit apply to reads?", "a2", "a3", "a4", "a5", "a6"]);
        let b =
            asking(&["Do limits apply to reads", "Should the limit apply to writes?", "Asked before?", "b4"]);
        let (queued, rest) = queue(&[("a", &a), ("b", &b)], ["asked before"].into_iter());
        let texts: Vec<_> = queued.iter().map(|(_, question)| question.text.as_str()).collect();
        assert_eq!(texts[1..], ["a2", "Should the limit apply to writes?", "a3", "a4", "b4", "a5"]);
        assert_eq!((queued[2].0, rest.len(), rest[0].text.as_str()), ("b", 1, "a6"));
    }
}
