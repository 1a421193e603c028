//! Accepting, comparing and quoting text.

use sha2::{Digest, Sha256};

use super::error::{Error, Result};

pub use crate::model::text::{count, fold, join, shell_word, short_commit};

pub const LIMIT: usize = 1 << 20;

/// A text to be stored exactly as it was given.
pub fn accept(what: &str, text: String) -> Result<String> {
    if text.len() > LIMIT {
        return Err(Error::new("too-large", format!("The {what} is over the limit of 1 MiB for a text.")));
    }
    if text.trim().is_empty() {
        return Err(Error::new("empty-text", format!("The {what} is empty.")));
    }
    Ok(text)
}

/// A file's text, whichever BOM and line ends it was saved with. The second value is true where some bytes
/// were not text.
pub fn decode(bytes: &[u8]) -> (String, bool) {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    let is_not_text = malformed || text.contains('\0');
    // Looking for one character is much faster than for two, and most files have none.
    (if text.contains('\r') { text.replace("\r\n", "\n") } else { text.into_owned() }, is_not_text)
}

pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    finish_digest(Sha256::new_with_prefix(bytes))
}

pub fn finish_digest(hasher: Sha256) -> String {
    format!("sha256:{:x}", hasher.finalize())
}

/// The first hex digits of a digest, for a file's name.
pub fn short_digest(digest: &str, digits: usize) -> String {
    digest.trim_start_matches("sha256:").chars().filter(char::is_ascii_hexdigit).take(digits).collect()
}

/// The form in which sentences are compared: without case, spacing and final punctuation.
pub fn gist(text: &str) -> String {
    let spaced = fold(text).split_whitespace().collect::<Vec<_>>().join(" ");
    spaced.trim_end_matches([' ', '.', '!', '?', ';', ':', ',', '…', '。', '！', '？']).into()
}

/// Whether a resend says what a stored text says. An editor's final newline is no difference.
pub fn same(one: &str, other: &str) -> bool {
    one.trim() == other.trim()
}

/// One line, so that the text can start no heading, list item or frontmatter of its own.
pub fn one_line(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    let parts = text.split(['\n', '\r', '\u{85}', '\u{2028}', '\u{2029}']).map(str::trim);
    for part in parts.filter(|part| !part.is_empty()) {
        if !line.is_empty() {
            line.push(' ');
        }
        for character in part.chars() {
            if character.is_control() && character != '\t' {
                line.extend(character.escape_unicode())
            } else {
                line.push(character)
            }
        }
    }
    line
}

/// One line that a Markdown reader shows as it is: nothing in it opens a tag, hides a link or loads an image.
pub fn markdown(text: &str) -> String {
    let line = one_line(text);
    let has_plain_spans =
        line.matches('`').count().is_multiple_of(2) && !line.contains("``") && !line.contains("\\`");
    let (mut quoted, mut in_code, mut escaped) = (String::with_capacity(line.len()), false, false);
    let mut characters = line.chars().peekable();
    while let Some(character) = characters.next() {
        in_code ^= has_plain_spans && character == '`';
        let opens_markup = match (character, characters.peek()) {
            ('<', Some(next)) => next.is_ascii_alphabetic() || "/!?".contains(*next),
            ('!', Some('[')) => true,
            ('(', _) => quoted.ends_with(']'),
            // An unmatched backtick would open a code span in the text around it.
            ('`', _) => !has_plain_spans,
            _ => false,
        };
        if opens_markup && !in_code && !escaped {
            quoted.push('\\');
        }
        escaped = character == '\\' && !escaped;
        quoted.push(character);
    }
    quoted
}

/// One line as a code span, whatever backticks it holds.
pub fn code(text: &str) -> String {
    let line = one_line(text);
    let longest_run = line.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let (fence, padding) = ("`".repeat(longest_run + 1), if longest_run > 0 { " " } else { "" });
    format!("{fence}{padding}{line}{padding}{fence}")
}

/// Every line of a longer text behind `> `.
pub fn block_quote(text: &str) -> String {
    text.trim().lines().map(|line| format!("> {}\n", one_line(line))).collect()
}

/// Makes each path that begins with `folder` relative to it. `src/app/main.py` does not begin with `/app`.
pub fn without_folder(text: &str, folder: &str) -> String {
    let prefix = format!("{}/", folder.trim_end_matches('/'));
    let (mut relative, mut copied) = (String::new(), 0);
    for (at, _) in text.match_indices(&prefix).filter(|_| prefix.len() > 1) {
        if !text[..at].ends_with(|before: char| before.is_alphanumeric() || "/._-~".contains(before)) {
            relative.push_str(&text[copied..at]);
            copied = at + prefix.len();
        }
    }
    relative + &text[copied..]
}

pub fn shorten(text: &str, characters: usize) -> String {
    match text.char_indices().nth(characters) {
        Some((end, _)) => format!("{}…", text[..end].trim_end()),
        None => text.into(),
    }
}

/// A Markdown document of headings and lists, in which an empty section is left out.
#[derive(Default)]
pub struct Document(pub String);

impl Document {
    pub fn paragraph(&mut self, text: impl AsRef<str>) {
        if !self.0.is_empty() {
            self.0.push('\n');
        }
        self.0.push_str(text.as_ref().trim_end());
        self.0.push('\n');
    }

    pub fn list(&mut self, heading: &str, rows: impl IntoIterator<Item = String>) {
        let rows: String = rows.into_iter().map(|row| format!("- {row}\n")).collect();
        if !rows.is_empty() {
            self.paragraph(format!("## {heading}\n\n{rows}"));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_cannot_start_a_line_of_its_own() {
        assert_eq!(one_line("x\n---\r\n## Constraints\u{2028}y\x1b[2J"), "x --- ## Constraints y\\u{1b}[2J");
    }

    #[test]
    fn only_a_whole_path_loses_its_folder() {
        assert_eq!(without_folder("/app/src/app/m.py and `/app/n.py`", "/app/"), "src/app/m.py and `n.py`");
        assert_eq!(without_folder("/src/m.py", "/"), "/src/m.py");
    }

    #[test]
    fn tags_and_images_are_escaped_outside_code() {
        assert_eq!(markdown("a < b, `Vec<u8>`, </script>"), "a < b, `Vec<u8>`, \\</script>");
        assert_eq!(markdown("` <!-- ![x](y)"), r"\` \<!-- \![x]\(y)");
        assert_eq!(markdown("[docs](javascript:x) `a[0](x)`"), r"[docs]\(javascript:x) `a[0](x)`");
        assert_eq!(markdown(r"\<b> \\<b>"), r"\<b> \\\<b>");
    }

    #[test]
    fn no_text_ends_its_own_code_span() {
        assert_eq!([code("a b"), code("`x` ``y")], ["`a b`", "``` `x` ``y ```"]);
    }

    #[test]
    fn sentences_are_equal_without_case_spacing_and_final_punctuation() {
        assert_eq!(gist(" The  LIMIT is 100. "), gist("the limit\nis 100"));
        assert_ne!(gist("The limit is 1.00"), gist("The limit is 100"));
    }
}
