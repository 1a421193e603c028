//! The punctuation that code formatters change: quote marks, trailing commas and semicolons at a line's end.
//!
//! The file's language is not known. So where such a mark can also change a value, it is left as it is.

const QUOTE_MARKS: [char; 2] = ['\'', '"'];
const OPENING: [char; 3] = ['(', '[', '{'];
const CLOSING: [char; 3] = [')', ']', '}'];

/// The code on the same lines, with double quote marks, a comma before each closing bracket and no semicolon at a
/// line's end. Commas are added and not removed, so that `timeout=30,` is in `f(timeout=30)` but not in
/// `f(timeout=30 * 2)`.
pub fn uniform(code: &str) -> String {
    let mut uniform = String::with_capacity(code.len() + code.len() / 8);
    for line in code.split('\n').map(str::trim_end) {
        let line = line.strip_suffix(';').unwrap_or(line);
        // Searching again for the end of a mark that has none would take quadratic time on a long line.
        let (mut rest, mut marks) = (line, QUOTE_MARKS.to_vec());
        while let Some(character) = rest.chars().next() {
            if let Some(string) = leading_string(rest, &marks) {
                uniform.push_str(&uniform_string(string));
                rest = &rest[string.len()..];
                continue;
            }
            marks.retain(|mark| *mark != character);
            if CLOSING.contains(&character) && needs_a_comma(&uniform, character) {
                uniform.push(',');
            }
            uniform.push(if character == '\'' { '"' } else { character });
            rest = &rest[character.len_utf8()..];
        }
        uniform.push('\n');
    }
    uniform
}

/// The string literal that the text begins with, its marks included. None if it does not end on this line.
fn leading_string<'a>(text: &'a str, marks: &[char]) -> Option<&'a str> {
    let mark = text.chars().next().filter(|first| marks.contains(first))?;
    let mut is_escaped = false;
    let is_the_end = |character: char| {
        let ends = character == mark && !is_escaped;
        is_escaped = character == '\\' && !is_escaped;
        ends
    };
    Some(&text[..text[1..].find(is_the_end)? + 2])
}

fn uniform_string(string: &str) -> String {
    // A shell, PHP and Ruby fill in a variable between double marks, and not between single ones.
    let opens_a_name = |after: &str| after.starts_with(|it: char| it.is_alphabetic() || it == '{');
    if string.split('$').skip(1).any(opens_a_name) || string.contains("#{") {
        return string.into();
    }
    format!("\"{}\"", string[1..string.len() - 1].replace("\\'", "'").replace("\\\"", "\""))
}

fn needs_a_comma(before: &str, closing: char) -> bool {
    match before.strip_suffix(',') {
        // A comma that is a part of the value is doubled, so that it differs from one that was added.
        Some(list) => is_part_of_the_value(list, closing),
        None => before.trim_end().ends_with(|last| last != ',' && !OPENING.contains(&last)),
    }
}

/// The comma of the tuple `(1,)` or of the repetition `{2,}`. `list` is the code up to that comma.
fn is_part_of_the_value(list: &str, closing: char) -> bool {
    let Some((before, only_entry)) = list.rfind([',', '(', '{']).map(|at| list.split_at(at)) else {
        return false;
    };
    let is_a_call = before.ends_with(|last: char| last.is_alphanumeric() || "_)]>!".contains(last));
    match closing {
        ')' => only_entry.starts_with('(') && !is_a_call,
        '}' => only_entry.strip_prefix('{').is_some_and(|count| count.parse::<u32>().is_ok()),
        _ => false,
    }
}
