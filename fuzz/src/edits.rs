//! Mutates lines and JSON values as a hand would. Byte mutations alone seldom get past the JSON parser.

use libfuzzer_sys::fuzzer_mutate;
use serde_json::{Value, json};

/// Pieces that mean something in a path, a command, a page or a terminal, and that no mutation of bytes would hit on.
const AWKWARD: [&str; 16] = [
    "../",
    "/",
    "/shop/",
    "\\",
    ".git/",
    "/.",
    "\n## Stage 9: ",
    "\r",
    "\u{1b}[2J",
    "\u{202e}",
    "\u{feff}",
    " ",
    "`",
    " password=",
    "9fQ2xZ7kLm4Rt8Vb",
    " Bearer 9fQ2xZ7kLm4Rt8Vb",
];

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

/// The first line names a scene, and stays.
pub fn mutate_in_its_scene(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let kept = data[..size].iter().position(|byte| *byte == b'\n').map_or(0, |end| end + 1);
    if kept >= max_size {
        return mutate(data, size, max_size, seed);
    }
    kept + mutate(&mut data[kept..], size - kept, max_size - kept, seed)
}

/// None leaves this turn to libFuzzer.
fn edited(input: &[u8], dice: &mut Dice) -> Option<Vec<u8>> {
    let mut lines: Vec<_> = input.split(|byte| *byte == b'\n').map(<[u8]>::to_vec).collect();
    let (one, other) = (dice.below(lines.len()), dice.below(lines.len()));
    // To move a reply's only line would waste the turn.
    match if lines.len() == 1 { 4 + dice.below(7) } else { dice.below(12) } {
        0 => drop(lines.remove(one)),
        1 => drop(lines.drain(one.min(other)..one.max(other))),
        2 => lines.insert(other, lines[one].clone()),
        3 => lines.swap(one, other),
        4..=8 => {
            let (mut value, mut all) = (serde_json::from_slice(&lines[one]).ok()?, Vec::new());
            places(&value, String::new(), &mut all);
            edit(value.pointer_mut(&all[dice.below(all.len())])?, dice);
            lines[one] = value.to_string().into();
        }
        _ => return None,
    }
    Some(lines.join(&b'\n'))
}

/// The JSON pointers of a value and of all that it holds.
fn places(value: &Value, pointer: String, all: &mut Vec<String>) {
    match value {
        Value::Object(keys) => keys.iter().for_each(|(key, it)| places(it, format!("{pointer}/{key}"), all)),
        Value::Array(items) => {
            (0..).zip(items).for_each(|(at, it)| places(it, format!("{pointer}/{at}"), all))
        }
        _ => {}
    }
    all.push(pointer);
}

fn edit(value: &mut Value, dice: &mut Dice) {
    let (keeps_its_type, pick) = (dice.below(5) > 0, dice.below(1 << 16));
    match value {
        Value::Object(keys) if keeps_its_type && !keys.is_empty() => {
            let key = keys.keys().nth(pick % keys.len()).unwrap().clone();
            keys.remove(&key);
        }
        Value::Array(items) if keeps_its_type && !items.is_empty() => {
            let place = pick % items.len();
            if dice.below(2) == 0 { drop(items.remove(place)) } else { items.push(items[place].clone()) }
        }
        Value::String(text) if keeps_its_type && pick.is_multiple_of(2) => {
            let place = [0, text.len(), text.floor_char_boundary(dice.below(text.len() + 1))][dice.below(3)];
            text.insert_str(place, AWKWARD[dice.below(AWKWARD.len())]);
        }
        Value::String(text) if keeps_its_type => *text = mutated_text(text),
        Value::Bool(flag) if keeps_its_type => *flag = !*flag,
        Value::Number(_) if keeps_its_type => *value = json!([0, 1, 2, 3, u32::MAX - 1, u32::MAX][pick % 6]),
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
