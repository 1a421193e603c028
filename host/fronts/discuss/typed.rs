//! The words in what the user types.

/// People also type a word of assent where Enter would do.
pub fn accepts(reply: &str) -> bool {
    ["", "y", "yes", "ok", "accept", "confirm"].contains(&reply.to_lowercase().as_str())
}

pub fn declines(reply: &str) -> bool {
    ["", "n", "no", "none", "done"].contains(&reply.to_lowercase().as_str())
}

pub fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(first, rest)| (first, rest.trim()))
}
