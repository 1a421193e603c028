//! The block of YAML between `---` lines that opens a brief, a Memory Book entry or a start file.

use pulldown_cmark::{Event, Options, Parser, Tag};

pub const FENCE: &str = "---";

pub struct Split<'a> {
    pub yaml: &'a str,
    pub body: &'a str,
}

/// None where the text does not open with frontmatter, or never closes it.
pub fn split(text: &str) -> Option<Split<'_>> {
    let (_, after_fence) = text.split_once('\n').filter(|(first, _)| first.trim_end() == FENCE)?;
    // Markdown takes a fence that a blank line follows for a rule. People leave such lines, so a comment, which both
    // Markdown and YAML allow there, stands first.
    let opening = format!("{FENCE}\n#\n");
    let padded = format!("{opening}{after_fence}");
    let mut events = Parser::new_ext(&padded, Options::ENABLE_YAML_STYLE_METADATA_BLOCKS).into_offset_iter();
    let (Event::Start(Tag::MetadataBlock(_)), block) = events.next()? else { return None };
    let closing_line = padded[..block.end].trim_end().rfind('\n')? + 1;
    let (yaml, from_closing_line) = after_fence.split_at_checked(closing_line.checked_sub(opening.len())?)?;
    Some(Split { yaml, body: from_closing_line.split_once('\n').map_or("", |(_, body)| body) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frontmatter_is_found_however_it_was_saved() {
        for (text, yaml, body) in [
            ("---\na: 1\n---\n# Title\n", "a: 1\n", "# Title\n"),
            ("--- \r\na: 1\r\n---  \r\n\r\nText", "a: 1\r\n", "\r\nText"),
            ("---\n\na: 1\n\n---\n---\n", "\na: 1\n\n", "---\n"),
            ("---\n---", "", ""),
        ] {
            assert_eq!(split(text).map(|found| (found.yaml, found.body)), Some((yaml, body)), "{text:?}");
        }
    }

    #[test]
    fn a_block_that_comes_later_or_never_closes_is_not_frontmatter() {
        for text in ["Text\n\n---\na: 1\n---\n", "---\na: 1\n", "---", ""] {
            assert!(split(text).is_none(), "{text:?}");
        }
    }
}
