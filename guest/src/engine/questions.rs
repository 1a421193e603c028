//! Chooses which of the workers' questions the user is asked.

use std::collections::BTreeSet;

use super::merging::{numbered, partition};
use crate::base::{names, text};
use crate::model::{Grouping, ProposedQuestion};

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

/// A question, with the worker in whose words it is.
pub type Authored<'a> = (&'a str, ProposedQuestion);

/// Every worker's first question, then every second one, and so on.
pub fn in_turns<'a>(proposed: &[(&'a str, &[ProposedQuestion])]) -> Vec<Authored<'a>> {
    let turns = proposed.iter().map(|(_, questions)| questions.len()).max().unwrap_or(0);
    let of_turn = |turn| {
        proposed.iter().filter_map(move |(author, questions)| Some((*author, questions.get(turn).cloned()?)))
    };
    (0..turns).flat_map(of_turn).collect()
}

/// One question for each of an editor's groups, in the turn of the member that would have come first.
pub fn as_edited<'a>(
    proposed: &[(&'a str, &'a [ProposedQuestion])],
    grouping: &Grouping,
) -> Vec<Authored<'a>> {
    let all = numbered(proposed);
    let turns: Vec<_> = proposed.iter().flat_map(|(_, questions)| 0..questions.len()).collect();
    let mut groups = partition(all.len(), &grouping.questions);
    groups.sort_by_key(|group| group.iter().map(|place| turns[*place]).min());
    let merge = |group: Vec<usize>| {
        let (author, first) = all[group[0]];
        let is_split = group.iter().any(|place| grouping.split.contains(&(*place as u32 + 1)));
        let recommendation = |place: &usize| {
            let pair = grouping.recommends.iter().find(|pair| pair.first() == Some(&(*place as u32 + 1)));
            let same_option =
                pair.and_then(|pair| first.options.get((*pair.get(1)? as usize).checked_sub(1)?));
            all[*place].1.recommended.as_ref().map(|own| same_option.unwrap_or(own))
        };
        let recommendations = group.iter().filter_map(recommendation);
        (author, if is_split { with_split(first.clone(), recommendations) } else { first.clone() })
    };
    groups.into_iter().map(merge).collect()
}

/// Offers each recommendation as an option, and recommends none of them.
fn with_split<'a>(
    mut question: ProposedQuestion,
    recommendations: impl Iterator<Item = &'a String>,
) -> ProposedQuestion {
    let mut seen = BTreeSet::new();
    let different: Vec<_> = recommendations.filter(|it| seen.insert(text::gist(it))).collect();
    if different.len() < 2 {
        return question;
    }
    for recommended in different {
        let listed = question.options.iter().find(|it| text::gist(it) == text::gist(recommended)).cloned();
        question.options.extend(listed.is_none().then(|| recommended.clone()));
        question.split.push(listed.unwrap_or_else(|| recommended.clone()));
    }
    ProposedQuestion { recommended: None, ..question }
}

/// The questions that are no near-duplicates, of each other or of one that was asked.
pub fn unasked<'a, 'b>(
    mut proposed: Vec<Authored<'a>>,
    asked: impl Iterator<Item = &'b str>,
) -> Vec<Authored<'a>> {
    let mut seen: BTreeSet<_> = asked.map(essence).collect();
    proposed.retain(|(_, question)| seen.insert(essence(&question.text)));
    proposed
}

/// The questions to queue, and those that there is no room for.
pub fn queue(mut queued: Vec<Authored>) -> (Vec<Authored>, Vec<ProposedQuestion>) {
    let rest = queued.split_off(queued.len().min(MOST_QUEUED));
    (queued, rest.into_iter().map(|(_, question)| question).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn asking(texts: &[&str]) -> Vec<ProposedQuestion> {
        let question = |text: &&str| ProposedQuestion {
            text: text.to_string(),
            options: Vec::new(),
            recommended: None,
            split: Vec::new(),
        };
        texts.iter().map(question).collect()
    }

    #[test]
    fn seven_are_queued_in_turns_without_near_duplicates() {
        let a = asking(&["Should the limit apply to reads?", "a2", "a3", "a4", "a5", "a6"]);
        let b =
            asking(&["Do limits apply to reads", "Should the limit apply to writes?", "Asked before?", "b4"]);
        let (queued, rest) = queue(unasked(in_turns(&[("a", &a), ("b", &b)]), ["asked before"].into_iter()));
        let texts: Vec<_> = queued.iter().map(|(_, question)| question.text.as_str()).collect();
        assert_eq!(texts[1..], ["a2", "Should the limit apply to writes?", "a3", "a4", "b4", "a5"]);
        assert_eq!((queued[2].0, rest.len(), rest[0].text.as_str()), ("b", 1, "a6"));
    }
}
