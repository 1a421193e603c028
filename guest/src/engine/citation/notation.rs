//! What tools and Markdown add to a path or a quote: line numbers, backticks and ellipses.

use super::notebook;

/// A quote with more ellipses than this is not a quote.
const MOST_PIECES: usize = 16;
/// A path with more folders than this is not looked for in the project.
const MOST_FOLDERS: usize = 32;

/// The number that a text begins with, and the rest of the text.
fn leading_number(text: &str) -> Option<(u32, &str)> {
    let rest = text.trim_start_matches(|character: char| character.is_ascii_digit());
    Some((text[..text.len() - rest.len()].parse().ok()?, rest))
}

/// The line in `12`, `L12` or `line 12`. A range such as `12-14` is cited by its first line.
pub fn line_number(text: &str) -> Option<u32> {
    let digits =
        text.trim_start_matches(|character: char| character.is_alphabetic() || " \t#".contains(character));
    leading_number(digits).map(|(number, _)| number)
}

/// A path, and what was written after it.
pub struct Place<'a> {
    pub path: &'a str,
    pub line: Option<u32>,
    /// The line's text, as `grep -n` prints it after the number.
    pub rest: &'a str,
}

/// Reads `path:12`, `path:12-14`, `path:12:5`, `path#L12-L14` and `path:12: text`, in backticks or not.
pub fn place(written: &str) -> Place<'_> {
    fn bare(path: &str) -> &str {
        let path = path.trim().trim_matches('`');
        notebook::without_cell(path.strip_prefix("file://").unwrap_or(path).trim_start_matches("./"))
    }
    let numbered = written.match_indices([':', '#']).find_map(|(at, _)| {
        let (line, rest) = leading_number(written[at + 1..].strip_prefix('L').unwrap_or(&written[at + 1..]))?;
        Some(Place { path: bare(&written[..at]), line: Some(line), rest: after_the_range(rest) })
    });
    numbered.unwrap_or(Place { path: bare(written), line: None, rest: "" })
}

/// Passes over the end of a range or a column, and the mark that parts it from the text.
fn after_the_range(mut rest: &str) -> &str {
    let further = |rest| {
        let number = str::strip_prefix(rest, ['-', '–', ':', ',', 'C'])?;
        leading_number(number.strip_prefix('L').unwrap_or(number))
    };
    while let Some((_, after)) = further(rest) {
        rest = after;
    }
    let rest = rest.strip_prefix('`').unwrap_or(rest).trim_start();
    [":", "- ", "— "].iter().find_map(|mark| rest.strip_prefix(mark)).unwrap_or(rest).trim()
}

/// The relative paths that an absolute one ends with, the longest first.
pub fn endings(absolute: &str) -> impl Iterator<Item = &str> {
    let is_plain = absolute.split('/').all(|part| part != "..");
    let starts = absolute.match_indices('/').take(if is_plain { MOST_FOLDERS } else { 0 });
    starts.map(|(at, _)| &absolute[at + 1..])
}

/// What stands inside a code fence or a pair of backticks.
pub fn without_backticks(quote: &str) -> Option<&str> {
    let quote = quote.trim();
    let opened = quote.trim_start_matches('`');
    let ticks = &quote[..quote.len() - opened.len()];
    let inside = opened.strip_suffix(ticks).filter(|_| !ticks.is_empty())?;
    let is_a_language =
        |first: &str| first.trim().chars().all(|it| it.is_ascii_alphanumeric() || "+#-".contains(it));
    match inside.split_once('\n') {
        Some((first, code)) if ticks.len() >= 3 && is_a_language(first) => Some(code.trim()),
        _ => Some(inside.trim()),
    }
}

/// The number before a line and the line's own text, from `12: `, `12\t`, `12→`, `12 | ` or `path:12:`.
fn numbered_line<'a>(line: &'a str, path: &str) -> Option<(u32, &'a str)> {
    let line = line.trim_start();
    let line = line.strip_prefix(path).and_then(|rest| rest.strip_prefix([':', '-'])).unwrap_or(line);
    let (number, rest) = leading_number(line.strip_prefix('L').unwrap_or(line))?;
    let marked = rest.trim_start_matches(' ').strip_prefix([':', '\t', '→', '|', '│', '-']);
    let text = marked.or_else(|| (rest.is_empty() || rest.starts_with("  ")).then_some(rest))?;
    Some((number, text.strip_prefix(' ').unwrap_or(text)))
}

/// The first line's number, and the quote without the numbers of its lines.
pub fn without_line_numbers(quote: &str, path: &str) -> Option<(u32, String)> {
    let mut lines = quote.lines().filter(|line| !line.trim_matches([' ', '\t', '.', '…']).is_empty());
    let (first, _) = numbered_line(lines.next()?, path)?;
    let mut bare = String::with_capacity(quote.len());
    for line in quote.lines() {
        bare.extend([numbered_line(line, path).map_or(line, |(_, text)| text), "\n"]);
    }
    Some((first, bare.trim().into()))
}

/// What stands around the ellipses of a quote. None where it has no ellipsis.
pub fn pieces(quote: &str) -> Option<Vec<&str>> {
    let mut parts = vec![quote];
    for ellipsis in ["[...]", "[…]", "// ...", "# ...", "...", "…"] {
        parts = parts.into_iter().flat_map(|part| part.split(ellipsis)).take(MOST_PIECES + 1).collect();
    }
    let pieces = parts.iter().map(|part| part.trim()).filter(|part| !part.is_empty());
    (2..=MOST_PIECES).contains(&parts.len()).then(|| pieces.collect())
}
