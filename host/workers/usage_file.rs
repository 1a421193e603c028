//! The file in which a command worker reports its tokens, its cost and its model.
//!
//! It is apart from stdout and stderr, so nothing that a worker prints can be taken for a report.

use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use super::event::{Event, Usage};
use super::launch::Context;
use super::usage_bounds::{MOST_DOLLARS, MOST_TOKENS, is_a_models_name};
use crate::base::{disk, text};

pub const VARIABLE: &str = "OKSTRA_WORKER_USAGE";
const MOST_BYTES: u64 = 64 << 10;

pub fn path(context: &Context) -> PathBuf {
    context.scratch.join("usage.json")
}

/// Call it once the worker's processes have ended, however they did. A fault of the file is only a line in the log.
pub fn report(context: &Context, emit: &mut dyn FnMut(&Event)) {
    if context.settings.command.is_some() {
        events_of(&path(context)).iter().for_each(emit);
    }
}

fn events_of(file: &Path) -> Vec<Event> {
    let (usage, faults) = match read(file) {
        Ok(None) => return Vec::new(),
        Ok(Some(object)) => usage_in(&object),
        Err(fault) => (Usage::default(), vec![format!("{fault}, so the usage is unknown")]),
    };
    let lines = faults.into_iter().map(|fault| Event::Diagnostic(format!("{VARIABLE}: {fault}.")));
    lines.chain((usage != Usage::default()).then_some(Event::Usage(usage))).collect()
}

/// The worker chooses what lies at this path, and okstra reads it outside the sandbox.
fn read(file: &Path) -> Result<Option<Map<String, Value>>, String> {
    let opened = match disk::open_plain_file(file) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(None),
        opened => opened.map_err(|cause| cause.to_string())?,
    };
    if opened.metadata().is_ok_and(|it| it.len() > MOST_BYTES) {
        return Err(format!("it is over {} KiB", MOST_BYTES >> 10));
    }
    let content = text::read(opened.take(MOST_BYTES), file).map_err(|_| "it is not UTF-8 text")?;
    match serde_json::from_str(&content) {
        Ok(Value::Object(object)) => Ok(Some(object)),
        Ok(_) => Err("it is not a JSON object".into()),
        Err(cause) => Err(format!("it is not one JSON object ({cause})")),
    }
}

/// Each key stands alone, so a bad one leaves only itself unknown.
fn usage_in(object: &Map<String, Value>) -> (Usage, Vec<String>) {
    const A_COUNT: &str = "a whole number from 0 to 10^12";
    let (mut usage, mut faults) = (Usage::default(), Vec::new());
    for (key, value) in object.iter().filter(|(_, value)| !value.is_null()) {
        let expected = match key.to_lowercase().replace(['_', '-'], "").as_str() {
            "inputtokens" => keep(&mut usage.input_tokens, tokens(value), A_COUNT),
            "outputtokens" => keep(&mut usage.output_tokens, tokens(value), A_COUNT),
            "costusd" => keep(&mut usage.cost_usd, dollars(value), "a number from 0 to 10^6"),
            "model" => keep(&mut usage.model, model(value), "a name on one short line"),
            _ => None,
        };
        faults.extend(expected.map(|expected| format!("`{key}` is not {expected}, so it is unknown")));
    }
    if faults.is_empty() && (Usage { model: None, ..usage.clone() }) == Usage::default() {
        faults.push("it gives none of `inputTokens`, `outputTokens` and `costUsd`".into());
    }
    (usage, faults)
}

/// Returns what was expected, where the value was not that.
fn keep<T>(field: &mut Option<T>, read: Option<T>, expected: &'static str) -> Option<&'static str> {
    *field = read;
    field.is_none().then_some(expected)
}

/// A shell script may well quote its numbers. Only digits count then, since "1.000" is a thousand in some places.
fn tokens(value: &Value) -> Option<u64> {
    let count = match value {
        Value::String(digits) => digits.trim().parse::<u64>().ok()? as f64,
        other => other.as_f64()?,
    };
    ((0.0..=MOST_TOKENS).contains(&count) && count.fract() == 0.0).then_some(count as u64)
}

fn dollars(value: &Value) -> Option<f64> {
    let amount = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok())?;
    // `abs` takes the sign off a negative zero.
    (0.0..=MOST_DOLLARS).contains(&amount).then_some(amount.abs())
}

fn model(value: &Value) -> Option<String> {
    let name = value.as_str()?.trim();
    is_a_models_name(name).then(|| name.into())
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::process::Command;

    use super::*;

    fn events_after(make: impl FnOnce(&Path)) -> Vec<Event> {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("usage.json");
        make(&file);
        events_of(&file)
    }

    fn events_for(content: impl AsRef<[u8]>) -> Vec<Event> {
        events_after(|file| fs::write(file, content).unwrap())
    }

    #[test]
    fn every_way_to_write_a_report_reads_the_same() {
        let plain = r#"{"inputTokens": 1200, "outputTokens": 0, "costUsd": 0.25, "model": "큰 모델"}"#;
        let windows = format!("\u{feff}{}\r\n\r\n", plain.replace(", ", ",\r\n"));
        let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let loose = r#"{"input_tokens": 1.2e3, "output_tokens": "0", "cost_usd": "0.25", "model": "큰 모델", "id": []}"#;
        let usage = Usage {
            input_tokens: Some(1200),
            output_tokens: Some(0),
            cost_usd: Some(0.25),
            model: Some("큰 모델".into()),
        };
        for content in [plain.as_bytes(), windows.as_bytes(), &utf16, loose.as_bytes()] {
            assert_eq!(events_for(content), [Event::Usage(usage.clone())]);
        }
        assert_eq!(events_after(|_| ()), []);
    }

    #[test]
    fn a_bad_value_leaves_only_itself_unknown() {
        let counts = ["-1", "1.5", "1e13", r#""1,200""#, r#""1.000""#, "true"].map(|it| ("inputTokens", it));
        let costs = ["-0.01", "1e300", r#""NaN""#, r#""0,25""#, r#""$1""#].map(|it| ("costUsd", it));
        let models = ["7", r#""""#, r#""a\nb""#].map(|it| ("model", it));
        for (key, value) in [&counts[..], &costs, &models].concat() {
            let events = events_for(format!(r#"{{"{key}": {value}, "outputTokens": 7}}"#));
            let [Event::Diagnostic(line), Event::Usage(usage)] = &events[..] else { panic!("{events:?}") };
            assert!(line.starts_with(&format!("OKSTRA_WORKER_USAGE: `{key}` is not")), "{line}");
            assert_eq!(*usage, Usage { output_tokens: Some(7), ..Usage::default() });
        }
    }

    #[test]
    fn a_file_that_is_no_report_is_one_line_in_the_log() {
        let link = |file: &Path| {
            fs::write(file.with_extension("real"), r#"{"costUsd": 1}"#).unwrap();
            std::os::unix::fs::symlink(file.with_extension("real"), file).unwrap();
        };
        let fifo = |file: &Path| assert!(Command::new("mkfifo").arg(file).status().unwrap().success());
        for (events, why) in [
            (events_after(link), "it is a symlink"),
            (events_after(fifo), "it is not a file"),
            (events_after(|file| fs::create_dir(file).unwrap()), "it is not a file"),
            (events_after(|file| fs::File::create(file).unwrap().set_len(1 << 30).unwrap()), "over 64 KiB"),
            (events_for(b"\xff\x00"), "not UTF-8"),
            (events_for(""), "not one JSON object"),
            (events_for("{\"costUsd\": 1}\n{\"costUsd\": 2}"), "not one JSON object"),
            (events_for("[1]"), "not a JSON object"),
            (events_for(r#"{"tokens": 5}"#), "none of `inputTokens`"),
        ] {
            assert!(
                matches!(&events[..], [Event::Diagnostic(line)] if line.contains(why)),
                "{why}: {events:?}"
            );
        }
    }
}
