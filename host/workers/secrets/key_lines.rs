//! The lines of a private key that has lost its first or its last line, with something between them, such as numbers.
//!
//! The component's rule stops at the first such number. It stays as it is, since stored quotes are found again in
//! files that it has masked.

use std::ops::Range;

use super::replaced;

const MASK: &str = "[secret: private-key]";
/// The component's mask may have taken the place of the key's first line.
const EDGES: [&str; 3] = [MASK, "PRIVATE KEY-----", "PRIVATE KEY BLOCK-----"];
/// Room for a log's time, a file's path and a line's number.
const WIDEST_GAP: usize = 200;
const SHORTEST_LINE: usize = 16;

/// Masks each line of a key from which a chain of such lines leads to the key's edge.
pub fn mask(text: &str) -> String {
    let edges = EDGES.iter().flat_map(|edge| text.match_indices(edge));
    let mut parts: Vec<_> =
        edges.map(|(at, edge)| Part { place: at..at + edge.len(), is_an_edge: true }).collect();
    if parts.is_empty() {
        return text.into();
    }
    parts.extend(key_lines(text).map(|place| Part { place, is_an_edge: false }));
    parts.sort_by_key(|part| part.place.start);
    let chains = parts.chunk_by(|one, next| next.place.start <= one.place.end + WIDEST_GAP);
    let of_keys = chains.filter(|chain| chain.iter().any(|part| part.is_an_edge)).flatten();
    replaced(text, of_keys.filter(|part| !part.is_an_edge).map(|part| part.place.clone()).collect(), MASK)
}

struct Part {
    place: Range<usize>,
    is_an_edge: bool,
}

fn key_lines(text: &str) -> impl Iterator<Item = Range<usize>> {
    let is_base64 = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/=".contains(byte);
    let mut end = 0;
    text.as_bytes().chunk_by(move |one, next| is_base64(one) == is_base64(next)).filter_map(move |run| {
        let start = end;
        end += run.len();
        // A name or a path has few capitals, and base64 has two in five.
        let capitals = run.iter().filter(|byte| byte.is_ascii_uppercase()).count();
        let is_escaped = start > 0 && text.as_bytes()[start - 1] == b'\\';
        (run.len() >= SHORTEST_LINE && capitals * 6 >= run.len())
            .then_some(start + usize::from(is_escaped)..end)
    })
}

#[cfg(test)]
mod tests {
    use crate::workers::secrets::Masker;

    #[test]
    fn a_key_with_one_edge_is_masked_whatever_stands_between_its_lines() {
        let line = "MIIEowIBAAKCAQEAu1SU1LfVLPHCozMxH2Mo4lgOEePzNm0tRgeLez/6ffAt0gu+";
        let [begin, end] = ["BEGIN", "END"].map(|word| format!("-----{word} RSA PRIVATE KEY-----"));
        let mask = |text: &str| Masker::new(Vec::new(), Vec::new()).mask(text).unwrap();
        for gap in [" 2: ", "\n   0.1s keys/shop.pem:12:", "\\n     2→", "\\n+", "\",\n  \""] {
            let lines = format!("{gap}{line}").repeat(7);
            for key in [format!("{begin}{lines} …"), format!("{lines}{gap}{end}")] {
                let masked = mask(&format!("{key}\nread /home/al/projects/shop/limits"));
                assert!(!masked.contains("MIIE") && masked.ends_with("/shop/limits"), "{masked}");
            }
        }
        assert!(mask(&format!("{end}{}{line}", " far".repeat(60))).ends_with(line));
    }
}
