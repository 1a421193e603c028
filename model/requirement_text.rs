//! A requirement is stored as one text, which may end in the way to observe it.

/// Stands between a requirement and the way to observe it.
pub const VERIFY_MARK: &str = "— verify:";

/// A requirement's statement, and how it is observed where its text says so. Any dash will do, since few keyboards
/// have the long one.
pub fn split_verify(text: &str) -> (&str, Option<&str>) {
    let around = |(at, word): (usize, &str)| {
        let (before, how) = (text[..at].trim_end(), text[at + word.len()..].trim());
        let statement = before.trim_end_matches(['—', '–', '-']);
        let has_dash = before.ends_with('—') || statement.ends_with(char::is_whitespace);
        has_dash.then_some((statement.trim(), how))
    };
    match text.to_ascii_lowercase().rmatch_indices("verify:").find_map(around) {
        Some((statement, how)) if !how.is_empty() => (statement, Some(how)),
        _ => (text.trim(), None),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_dash_sets_the_way_to_verify_apart() {
        for mark in [" — verify: ", "—verify:", " -- verify: ", " - Verify: ", " – VERIFY:"] {
            assert_eq!(split_verify(&format!("한도 100{mark}a 429")), ("한도 100", Some("a 429")), "{mark}");
        }
        for whole in ["Users re-verify: daily", "We verify: all", "Allow 100 — verify:"] {
            assert_eq!(split_verify(whole), (whole, None));
        }
    }
}
