//! A person's words as the name of an exported file or folder.

use crate::base::{names, text};
use crate::model::{ExportTarget, Name, TaskKey};

const MOST_CHARACTERS: usize = 60;

/// `anhänge` as `anhange` and `straße` as `strasse`. Letters of other scripts than Latin stay.
fn without_accents(words: &str) -> String {
    let mut plain = String::with_capacity(words.len());
    for character in words.chars() {
        if matches!(character, '\u{c0}'..='\u{36f}' | '\u{1e00}'..='\u{1eff}') {
            let ascii = deunicode::deunicode_char(character).unwrap_or_default();
            plain.extend(ascii.to_ascii_lowercase().chars().filter(char::is_ascii_alphanumeric));
        } else {
            plain.push(character);
        }
    }
    plain
}

/// The title in the name of a decision record: the subject, and the follow-up's label.
pub fn decision_title(subject: &str, target: &ExportTarget) -> String {
    let title = Name::slug(names::words(subject), "decision");
    let label = target.follow_up.iter().flat_map(|label| names::words(label.as_str()));
    let label: String = label.map(|word| format!("-{}", text::fold(word))).collect();
    without_accents(&format!("{title}{label}"))
}

/// The task and the label in the ASCII kebab case that OpenSpec and branch names need.
pub struct KebabName {
    pub text: String,
    /// False where more than accents was lost, so that other names are likely to have the same form.
    pub is_faithful: bool,
}

impl KebabName {
    pub fn of(task: &TaskKey, target: &ExportTarget) -> Self {
        let plain = without_accents(&text::fold(&format!("{}{}", task.name(), label_suffix(target))));
        let ascii = deunicode::deunicode_with_tofu(&plain, "-").to_ascii_lowercase();
        let words = ascii.split(|it: char| !it.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let name: String = text::join(words, "-").chars().take(MOST_CHARACTERS).collect();
        let name = name.trim_end_matches('-');
        Self { is_faithful: name == plain, text: if name.is_empty() { "change" } else { name }.into() }
    }
}

/// The name with a short digest, which keeps it apart from the same name of another export.
pub fn made_distinct(name: &str, task: &TaskKey, target: &ExportTarget) -> String {
    let whole = text::fold(&format!("{task}/{}", label_suffix(target)));
    format!("{name}-{}", text::short_digest(&text::digest(whole), 6))
}

fn label_suffix(target: &ExportTarget) -> String {
    target.follow_up.as_ref().map(|label| format!("-{label}")).unwrap_or_default()
}
