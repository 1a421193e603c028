//! Mutates lines and JSON values as a hand would. Byte mutations alone seldom get past the JSON parser.

use libfuzzer_sys::fuzzer_mutate;
use serde_json::{Value, json};

struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 33) as usize % bound
    }
}

pub fn mutate(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    match edited(&data[..size], &mut Dice(seed.into())).filter(|edited| edited.len() <= max_size) {
        Some(edited) => {
            data[..edited.len()].copy_from_slice(&edited);
            edited.len()
        }
        None => fuzzer_mutate(data, size, max_size),
    }
}

/// None leaves this turn to libFuzzer.
fn edited(input: &[u8], dice: &mut Dice) -> Option<Vec<u8>> {
    let mut lines: Vec<_> = input.split(|byte| *byte == b'\n').map(<[u8]>::to_vec).collect();
    let (one, other) = (dice.below(lines.len()), dice.below(lines.len()));
    match dice.below(12) {
        0 => drop(lines.remove(one)),
        1 => drop(lines.drain(one.min(other)..one.max(other))),
        2 => lines.insert(other, lines[one].clone()),
        3 => lines.swap(one, other),
        4..=8 => {
            let mut value = serde_json::from_slice(&lines[one]).ok()?;
            edit(&mut value, dice);
            lines[one] = value.to_string().into();
        }
        _ => return None,
    }
    Some(lines.join(&b'\n'))
}

fn edit(value: &mut Value, dice: &mut Dice) {
    let (goes_deeper, pick) = (dice.below(5) > 0, dice.below(1 << 16));
    match value {
        Value::Object(keys) if goes_deeper && !keys.is_empty() => {
            let place = pick % keys.len();
            edit(keys.values_mut().nth(place).unwrap(), dice);
        }
        Value::Array(items) if goes_deeper && !items.is_empty() => {
            let place = pick % items.len();
            match dice.below(4) {
                0 => drop(items.remove(place)),
                1 => items.push(items[place].clone()),
                _ => edit(&mut items[place], dice),
            }
        }
        Value::String(text) if goes_deeper => *text = mutated_text(text),
        Value::Number(_) => *value = json!([0, 1, 2, 3, u32::MAX - 1, u32::MAX][pick % 6]),
        _ => {
            let id = format!("{}-{:04}", char::from(b'A' + dice.below(26) as u8), dice.below(5));
            *value = json!([null, "", "한", [], 1, id, id, id])[pick % 8].clone();
        }
    }
}

fn mutated_text(text: &str) -> String {
    let (mut bytes, room) = (text.as_bytes().to_vec(), text.len() + 48);
    bytes.resize(room, 0);
    let size = fuzzer_mutate(&mut bytes, text.len(), room);
    String::from_utf8_lossy(&bytes[..size]).into()
}
