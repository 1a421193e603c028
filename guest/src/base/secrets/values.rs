//! Tells a secret from a placeholder, a name or an id that stands in its place.

const SHORTEST_PASSWORD: usize = 8;
const SHORTEST_KEY: usize = 16;

/// Returns false for a placeholder in the shape of a key, as manuals show them.
pub fn is_filled_in(value: &str) -> bool {
    let value = value.to_ascii_lowercase();
    !["xxxxxxxx", "your-", "your_", "placeholder", "redacted"].iter().any(|mark| value.contains(mark))
}

/// Returns false for a header that is only quoted, as in the source of a program that parses keys.
pub fn is_key_block(block: &str) -> bool {
    !block.ends_with(['"', '\'', '`'])
}

/// Whatever stands in a URL's password field is a password, so it counts even if it does not look random.
pub fn is_url_password(value: &str) -> bool {
    const STAND_INS: &[&str] =
        &["password", "passwd", "pass", "pwd", "pw", "secret", "token", "changeme", "postgres", "guest"];
    let is_port = value.split_once(['?', '#', ',', ';']).is_some_and(|(port, _)| port.parse::<u16>().is_ok());
    let last_word = value.rsplit(['_', '-']).next().unwrap_or(value);
    is_filled_in(value)
        && !is_port
        && !is_template(value)
        && !value.chars().all(|character| "xX*.…".contains(character))
        && !STAND_INS.iter().any(|word| last_word.eq_ignore_ascii_case(word))
}

pub fn is_random_key(value: &str) -> bool {
    value.len() >= SHORTEST_KEY && is_random(value)
}

pub fn is_random(value: &str) -> bool {
    value.len() >= SHORTEST_PASSWORD
        && value.is_ascii()
        && changes_of_class(value) >= 3
        && is_filled_in(value)
        && !(is_template(value) || is_id(value) || is_location(value) || reads_as_words(value))
}

fn is_template(value: &str) -> bool {
    let is_variable = |name: &str| {
        let one_case = name == name.to_ascii_uppercase() || name == name.to_ascii_lowercase();
        one_case && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    };
    value.starts_with(['<', '{', '['])
        || ["${", "$(", "#{", "%(", "{{", "..."].iter().any(|mark| value.contains(mark))
        || value == "%s"
        || value.strip_prefix('$').is_some_and(is_variable)
}

/// Whether the value is a UUID, or a digest that names its algorithm.
fn is_id(value: &str) -> bool {
    value.split('-').map(str::len).eq([8, 4, 4, 4, 12])
        || ["sha1:", "sha256:", "sha256-", "sha512:", "sha512-", "md5:"]
            .iter()
            .any(|name| value.starts_with(name))
}

fn is_location(value: &str) -> bool {
    value.contains("://")
        || value.contains("::")
        || ["./", "../", "~/", "arn:"].iter().any(|start| value.starts_with(start))
}

/// How often a letter meets a digit, or a capital follows a small letter.
fn changes_of_class(value: &str) -> usize {
    let changes =
        |pair: &&[u8]| pair.iter().all(u8::is_ascii_alphanumeric) && !continues_word(&pair[0], &pair[1]);
    value.as_bytes().windows(2).filter(changes).count()
}

/// Whether most of the value is runs of letters that could be spoken, as in `getAccessTokenV2`.
fn reads_as_words(value: &str) -> bool {
    let is_vowel = |letter: &u8| b"aeiouy".contains(&letter.to_ascii_lowercase());
    let is_word = |run: &&[u8]| {
        run.len() >= 3
            && run.iter().any(is_vowel)
            && run.split(is_vowel).all(|consonants| consonants.len() <= 4)
    };
    let in_words: usize = value.as_bytes().chunk_by(continues_word).filter(is_word).map(<[u8]>::len).sum();
    in_words * 10 >= value.bytes().filter(u8::is_ascii_alphanumeric).count() * 7
}

fn continues_word(before: &u8, after: &u8) -> bool {
    matches!(
        (before, after),
        (b'0'..=b'9', b'0'..=b'9') | (b'a'..=b'z', b'a'..=b'z') | (b'A'..=b'Z', b'A'..=b'Z' | b'a'..=b'z')
    )
}
