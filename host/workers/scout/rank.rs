//! Scores files and lines: BM25 over the text, plus what names and neighbouring lines say.

use super::query::{Matches, Query, TermSet, members};
use super::scan::{Hit, Scanned};

/// BM25's `k1` and `b`. `k1` is far above its value for prose: code repeats the words that it is about.
const SATURATION: f64 = 8.0;
const LENGTH_PENALTY: f64 = 0.5;

/// These weigh a term by where it stands. A file whose text is full of the term scores 1 for that.
const IN_NAME: f64 = 0.45;
const IN_FOLDER: f64 = 0.2;
const IN_DEFINITION: f64 = 0.3;
const IN_PASSAGE: f64 = 0.3;
/// Two of the user's words in one name are rarely a coincidence.
const IN_PHRASE: f64 = 0.5;

/// An abbreviation or a part of a word counts for this share of an exact match.
const LOOSE: f64 = 0.3;
const PASSAGE_LINES: usize = 4;

pub struct Ranking<'a> {
    query: &'a Query,
    /// Each term's weight in the query, multiplied by its rarity in the project.
    weights: Vec<f64>,
    mean_length: f64,
}

impl<'a> Ranking<'a> {
    pub fn new(query: &'a Query, files: &[Scanned]) -> Self {
        let mut holders = vec![0.0; query.terms.len()];
        for file in files {
            let held = file.matches();
            members(held.all).for_each(|term| holders[term] += share(held, term));
        }
        let count = files.len() as f64;
        let rarity = |holders: f64| (1.0 + (count - holders + 0.5) / (holders + 0.5)).ln();
        let weights =
            query.terms.iter().zip(holders).map(|(term, holders)| term.weight * rarity(holders)).collect();
        let mean_length = (files.iter().map(|file| file.length as f64).sum::<f64>() / count).max(1.0);
        Self { query, weights, mean_length }
    }

    /// The files that match, best first. Equal ones keep their order.
    pub fn order<'f>(&self, files: &'f [Scanned]) -> Vec<(&'f Scanned, f64)> {
        let mut scored: Vec<_> = files
            .iter()
            .filter(|file| {
                file.matches().exact != 0
                    || file.in_name.all != 0
                    || file.hits.iter().any(|hit| hit.defines.all != 0)
            })
            .map(|file| (file, self.score(file)))
            .collect();
        scored.sort_by(|(_, one), (_, other)| other.total_cmp(one));
        scored
    }

    fn score(&self, file: &Scanned) -> f64 {
        let definition = file.hits.iter().map(|hit| self.weigh_name(hit.defines)).fold(0.0, f64::max);
        let passage = (0..file.hits.len()).map(|index| self.passage(&file.hits[index..])).fold(0.0, f64::max);
        let score = self.text_score(file)
            + IN_NAME * self.weigh_name(file.in_name)
            + IN_FOLDER * self.weigh(file.in_folders)
            + IN_DEFINITION * definition
            + IN_PASSAGE * passage;
        if self.query.names_file(&file.path) {
            return score + 2.0 * self.weights.iter().sum::<f64>();
        }
        score * file.role.weight()
    }

    fn text_score(&self, file: &Scanned) -> f64 {
        let mut counts = vec![0.0; self.weights.len()];
        for hit in &file.hits {
            members(hit.matches.all).for_each(|term| counts[term] += share(hit.matches, term));
        }
        let half =
            SATURATION * (1.0 - LENGTH_PENALTY + LENGTH_PENALTY * file.length as f64 / self.mean_length);
        counts.iter().zip(&self.weights).map(|(count, weight)| weight * count / (count + half)).sum()
    }

    /// Weighs the terms in the few lines that begin with the first hit.
    fn passage(&self, hits: &[Hit]) -> f64 {
        let mut together = Matches::default();
        let near = hits.iter().take_while(|hit| hit.line < hits[0].line + PASSAGE_LINES);
        near.filter(|hit| !hit.is_incidental).for_each(|hit| together |= hit.matches);
        self.weigh(together)
    }

    fn weigh(&self, matches: Matches) -> f64 {
        members(matches.all).map(|term| self.weights[term] * share(matches, term)).sum()
    }

    fn weigh_name(&self, matches: Matches) -> f64 {
        self.weigh(matches) * if matches.all.count_ones() > 1 { 1.0 + IN_PHRASE } else { 1.0 }
    }

    /// The lines worth citing: the best definition, and the best other line where it adds something.
    pub fn best_lines<'f>(&self, file: &'f Scanned) -> Vec<&'f Hit> {
        let worth = |index: usize| {
            let hit = &file.hits[index];
            let own = self.weigh(hit.matches)
                + self.weigh_name(hit.defines)
                + 0.5 * self.passage(&file.hits[index..]);
            if hit.is_incidental { 0.1 * own } else { own }
        };
        let mut lines: Vec<(&Hit, f64)> =
            file.hits.iter().enumerate().map(|(index, hit)| (hit, worth(index))).collect();
        lines.sort_by(|(_, one), (_, other)| other.total_cmp(one));
        let Some(&(best, top)) = lines.first() else { return Vec::new() };
        // Comments match a subject's words best, but a reader would rather land on a definition, so a definition
        // may score lower.
        lines.retain(|&(hit, worth)| worth >= top * if hit.defines.all != 0 { 0.25 } else { 0.4 });
        let first = lines.iter().map(|&(hit, _)| hit).find(|hit| hit.defines.all != 0).unwrap_or(best);
        let adds = |hit: &&Hit| hit.matches.exact & !first.matches.all != 0;
        [first].into_iter().chain(lines.iter().map(|&(hit, _)| hit).find(adds)).collect()
    }

    /// The user's words for these terms, weightiest first.
    pub fn words(&self, terms: TermSet) -> Vec<&'a str> {
        let mut terms: Vec<usize> = members(terms).collect();
        terms.sort_by(|&one, &other| self.weights[other].total_cmp(&self.weights[one]));
        terms.into_iter().map(|term| self.query.terms[term].word.as_str()).collect()
    }
}

fn share(matches: Matches, term: usize) -> f64 {
    if matches.exact >> term & 1 == 1 { 1.0 } else { LOOSE }
}
