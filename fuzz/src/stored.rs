//! What holds for all that is stored of a worker's reply.

use okstra_discussion::base::secrets;
use serde_json::Value;

use crate::disk::Disk;

pub fn assert_no_secret(value: &Value) {
    match value {
        Value::String(text) => assert_eq!(secrets::kinds(text), [""; 0], "{text}"),
        Value::Array(items) => items.iter().for_each(assert_no_secret),
        Value::Object(keys) => keys.values().for_each(assert_no_secret),
        _ => {}
    }
}

/// Whether the reply was accepted. Either way, the end of an attempt may change only that attempt's ledger, and an
/// unusable reply must say why. `ended` is the answer of the command that took the reply.
pub fn check_ending(before: &Disk, after: &Disk, ended: &Value) -> bool {
    let (old, ledger) = (before.durable_files(), ended["resultPath"].as_str().unwrap());
    let new = after.durable_files();
    let changed = Vec::from_iter(new.keys().filter(|path| old.get(*path) != new.get(*path)));
    assert_eq!(changed, [ledger]);

    let ledger: Value = after.text(ledger).parse().unwrap();
    assert_no_secret(&ledger);
    let is_accepted = ended["status"] == "completed";
    assert_eq!(!ledger["reply"].is_null(), is_accepted);
    assert_eq!(ended["fault"]["cause"] != "invalid-reply", is_accepted);
    is_accepted
}
