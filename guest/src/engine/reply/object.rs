//! Chooses the one JSON object that is a worker's answer.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::example::{self, Example};
use super::scan::{self, Object, Scan};
use super::{LIST_LIMIT, REPLY_LIMIT, Unusable, excerpt, json};
use crate::engine::citation::Source;

/// One verifier may judge the findings of all the others.
pub const VERDICT_LIMIT: usize = 10 * LIST_LIMIT;

/// Finds the one JSON object that has one of `keys`, whether it is bare, fenced or among prose.
///
/// `example` is the one in the instruction, and its keys are those of the form. A reply that copies it is refused.
pub fn the_object<T: DeserializeOwned>(printed: &str, keys: &[&str], example: &str) -> Result<T, Unusable> {
    read(printed, keys, example, None)
}

/// Like [`the_object`], for a form with `evidence`. True citations can show that a reply which sounds like the example
/// is no copy of it.
pub fn the_cited_object<T: DeserializeOwned>(
    printed: &str,
    keys: &[&str],
    example: &str,
    source: &mut Source,
) -> Result<T, Unusable> {
    read(printed, keys, example, Some(source))
}

fn read<T: DeserializeOwned>(
    printed: &str,
    keys: &[&str],
    example: &str,
    source: Option<&mut Source>,
) -> Result<T, Unusable> {
    let example = Example::parse(example);
    let answer = the_answer(printed, keys, &example)?;
    if let Some(copy) = example.copies(&example::entries(&answer), source).first() {
        return Err(example::refusal(Some(copy.words)));
    }
    serde_path_to_error::deserialize(Value::Object(answer)).map_err(|cause| excerpt(&cause.to_string(), 300))
}

/// The answer, with what was nested in its entries moved to its place. Its entries may still copy the example.
pub fn the_answer(printed: &str, keys: &[&str], example: &Example) -> Result<Map<String, Value>, Unusable> {
    if printed.len() > REPLY_LIMIT {
        return Err("it is over the limit of 16 MiB".into());
    }
    let mut form = keys.to_vec();
    form.extend(example.keys.keys().map(String::as_str).filter(|key| !keys.contains(key)));
    let mut answer = choose(Scan::of(printed, &form)?, keys, example)?;
    for key in keys {
        let is_a_list = example.keys.get(*key).is_some_and(Value::is_array);
        // Such a text is more often an excuse than an entry.
        if is_a_list && answer.get(*key).is_some_and(Value::is_string) {
            return Err(format!("its \"{key}\" is a text, where a list was asked for"));
        }
    }
    lift_nested(&mut answer, keys[0], example);
    require_short_lists(&answer)?;
    Ok(answer)
}

fn require_short_lists(object: &Map<String, Value>) -> Result<(), Unusable> {
    for (name, list) in object {
        let (limit, shown) =
            if name == "verdicts" { (VERDICT_LIMIT, "10,000") } else { (LIST_LIMIT, "1,000") };
        if json::entries(list).len() > limit {
            return Err(format!("its {:?} are over the limit of {shown}", excerpt(name, 40)));
        }
    }
    Ok(())
}

fn choose(scan: Scan, keys: &[&str], example: &Example) -> Result<Map<String, Value>, Unusable> {
    let Scan { mut objects, longest_broken, last_broken_answer, longest_broken_answer } = scan;
    objects.iter().try_for_each(|object| require_short_lists(&object.keys))?;
    let has_a_key = |object: &Object| keys.iter().any(|key| object.keys.contains_key(*key));
    let (had_an_answer, is_alone) = (objects.iter().any(has_a_key), objects.len() == 1);
    // An object that only sounds like the example is judged later, by its citations, unless there is another.
    objects.retain(|object| object.keys != example.keys && (is_alone || !example.is_all_of(&object.keys)));
    let has_an_answer = objects.iter().any(has_a_key);
    if has_an_answer && objects.len() > 1 {
        return Err(scan::more_than_one(keys[0]));
    }
    let breaks_off = |cause: &str| format!("its JSON breaks off: {cause}");
    let Some(answer) = objects.pop().filter(|_| has_an_answer) else {
        if had_an_answer && last_broken_answer.is_none() {
            return Err(example::refusal(None));
        }
        let broken = longest_broken.or(last_broken_answer);
        let detail = broken.map(|broken| format!(" ({})", breaks_off(&broken.cause))).unwrap_or_default();
        return Err(format!("it holds no JSON object with \"{}\"{detail}", keys[0]));
    };
    // A model may sketch the form, or start again after a mistake. But where the broken JSON comes later or says
    // more, it is the real answer, and the whole object is an example.
    let is_only_an_example = |broken: &scan::Broken| {
        broken.span.start >= answer.span.end || longest_broken_answer > answer.span.len()
    };
    match last_broken_answer.filter(is_only_an_example) {
        Some(broken) => Err(format!("beside one whole object, {}", breaks_off(&broken.cause))),
        None => Ok(answer.keys),
    }
}

/// Moves the parts of the form that stand inside the entries of the list `main`, such as a finding's questions, to
/// the top of the answer.
fn lift_nested(answer: &mut Map<String, Value>, main: &str, example: &Example) {
    let Some(list) = answer.get_mut(main) else { return };
    let mut lifted = Vec::new();
    take_nested(list, main, example, &mut lifted);
    for (key, value) in lifted {
        let is_a_list = example.keys[key].is_array();
        json::add(answer, key.into(), if is_a_list { json::into_entries(value).into() } else { value });
    }
}

fn take_nested<'a>(value: &mut Value, main: &str, example: &'a Example, lifted: &mut Vec<(&'a str, Value)>) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| take_nested(item, main, example, lifted)),
        Value::Object(entry) if !entry.is_empty() => {
            entry.values_mut().for_each(|inner| take_nested(inner, main, example, lifted));
            for key in example.keys.keys() {
                let singular = key.strip_suffix('s').filter(|_| key != main);
                for name in [Some(key.as_str()), singular].into_iter().flatten() {
                    if entry.contains_key(name) && !example.has_in_an_entry(name) {
                        lifted.extend(entry.remove(name).map(|nested| (key.as_str(), nested)));
                    }
                }
            }
            // A misplaced bracket can make a part of the form an entry of its own.
            if entry.is_empty() {
                *value = Value::Null;
            }
        }
        _ => {}
    }
}
