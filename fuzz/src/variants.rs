//! Other forms of an input. Each depends only on the input, so a finding can be seen again.

use std::hash::{DefaultHasher, Hash, Hasher};

const STRETCHED_SIZE: usize = 128 << 10;

/// A number that is as good as random, and the same for the same input.
pub fn lot(input: &[u8]) -> usize {
    let mut hasher = DefaultHasher::new();
    input.hash(&mut hasher);
    hasher.finish() as usize
}

/// With a BOM, and with `line_end` for each newline.
pub fn resaved(input: &[u8], line_end: &str) -> Vec<u8> {
    let lines: Vec<_> = input.split(|byte| *byte == b'\n').collect();
    ["\u{feff}".as_bytes(), &lines.join(line_end.as_bytes())].concat()
}

/// For one input in a thousand: two of its pieces repeated, until work that is quadratic in one, or grows with their
/// product, would meet the timeout.
pub fn stretched(input: &[u8]) -> Option<Vec<u8>> {
    let lot = lot(input);
    let mut places = [10, 28].map(|shift| (lot >> shift) % (input.len() + 1));
    places.sort_unstable();
    lot.is_multiple_of(1000).then(|| {
        let mut long = input.to_vec();
        for (at, shift) in places.into_iter().rev().zip([46, 54]) {
            let unit = &input[at..input.len().min(at + 1 + (lot >> shift) % 24)];
            long.splice(at..at, unit.repeat(STRETCHED_SIZE / unit.len().max(1)));
        }
        long
    })
}
