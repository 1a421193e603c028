//! Shortens what a worker prints. A cut drops the word that it goes through, since no rule knows half a secret.

use crate::base::text;

pub const CUT_MARK: char = '…';
/// Where this much of a word would be dropped, a harmless part of it is kept.
const LONG_WORD: usize = 48;
/// Of a secret as long as that, this is little more than the prefix that names its kind.
const HARMLESS_BYTES: usize = 8;

/// Fits the text on one line of at most `width` characters, with terminal escapes spelled out.
pub fn one_line(text: &str, width: usize) -> String {
    let words = text.split_whitespace().flat_map(|word| [' '].into_iter().chain(word.chars()));
    let line = text::for_terminal(&words.skip(1).take(width + 1).collect::<String>());
    if line.chars().count() <= width {
        return line;
    }
    let kept: String = line.chars().take(width - 1).collect();
    if line[kept.len()..].starts_with(' ') { format!("{kept}{CUT_MARK}") } else { cut_off(&kept) }
}

/// Ends a text whose rest is gone.
pub fn cut_off(kept: &str) -> String {
    let word = kept.rsplit(|it: char| it.is_whitespace() || "\"'`<>".contains(it)).next().unwrap_or(kept);
    // A language without spaces is cut anywhere. Only a URL's password may be written in one.
    let before_a_url = word.split("://").next().unwrap_or(word);
    let word = &word[before_a_url.trim_end_matches(|it: char| it.is_ascii()).len()..];
    let harmless = if word.len() < LONG_WORD {
        0
    } else if looks_like_a_path(word) {
        word.rfind('/').map_or(0, |slash| slash + 1)
    } else {
        word.floor_char_boundary(HARMLESS_BYTES)
    };
    format!("{}{CUT_MARK}", &kept[..kept.len() - word.len() + harmless])
}

/// Base64 has slashes too, but many more capitals.
pub fn looks_like_a_path(word: &str) -> bool {
    let capitals = word.bytes().filter(u8::is_ascii_uppercase).count();
    word.contains('/') && !word.contains([':', '=', '+']) && capitals * 6 < word.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_drops_its_word_and_a_text_without_spaces_still_shows_something() {
        let path = "/home/al/shop/".repeat(9);
        for (text, width, expected) in [
            ("one two three", 13, "one two three"),
            ("one two three", 12, "one two …"),
            ("one two three", 8, "one two…"),
            (r#"{"file":"a.py","key":"abcdef"}"#, 27, r#"{"file":"a.py","key":"…"#),
            ("限额是每天一百次请求", 6, "限额是每天…"),
            ("请看db://al:密码密码@host", 13, "请看…"),
            (&path, 60, &format!("{}…", &path[..57])),
            (&"x".repeat(99), 60, "xxxxxxxx…"),
        ] {
            assert_eq!(one_line(text, width), expected);
        }
    }
}
