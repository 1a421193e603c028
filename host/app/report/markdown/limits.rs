//! Keeps texts and lists short, and shows where something is left out.

use crate::base::text;
use crate::model::markdown::{code_span, quote};

#[derive(Clone, Copy)]
pub struct Limits {
    /// Of each list.
    pub entries: usize,
    /// Of each text that a user or a worker wrote.
    pub characters: usize,
}

impl Limits {
    /// The text on one line, cut and quoted.
    pub fn words(self, words: &str) -> String {
        let line = text::join(text::for_terminal(words).split_whitespace(), " ");
        match line.char_indices().nth(self.characters) {
            None => quote(&line),
            Some((end, _)) => {
                // Half a word or half a number would say something else than the whole.
                let last_space = line[..end].rfind(' ').filter(|at| *at > end / 2);
                quote(&format!("{} …", &line[..last_space.unwrap_or(end)]))
            }
        }
    }

    /// A command, a path or a name on one line, cut and set as code.
    pub fn code(self, code: &str) -> String {
        let line = text::for_terminal(code).replace('\n', " ");
        match line.char_indices().nth(self.characters) {
            None => code_span(&line),
            Some((end, _)) => format!("{} …", code_span(&line[..end])),
        }
    }

    /// A heading and its list, or nothing for no entries.
    pub fn section(self, heading: &str, entries: Vec<String>) -> Option<String> {
        let left_out = entries.len().saturating_sub(self.entries);
        let shown = entries.iter().take(self.entries).map(|entry| format!("- {entry}"));
        let lines = shown.chain((left_out > 0).then(|| format!("- *… and {left_out} more*")));
        (!entries.is_empty()).then(|| format!("### {heading}\n\n{}", text::join(lines, "\n")))
    }
}
