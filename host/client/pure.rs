//! The exports that work on a text alone. They are granted nothing.

use super::task::parse;
use crate::base::error::Result;
use crate::model::{AnyReplayed, BriefValidation};
use crate::runtime::bindings::Discussion;
use crate::runtime::{Called, Grants, Runtime, Store};

fn call<T>(export: impl FnOnce(&Discussion, &mut Store) -> Called<T>) -> Result<T> {
    Runtime::embedded()?.call(Grants::default(), export)
}

pub fn validate_brief(brief: &str) -> Result<BriefValidation> {
    parse(&call(|guest, store| guest.follow_ups().call_validate_brief(store, brief))?)
}

pub fn replay(records: &str, until: Option<&str>) -> Result<AnyReplayed> {
    parse(&call(|guest, store| guest.revisions().call_replay(store, records, until))?)
}

pub fn secret_kinds(text: &str) -> Result<Vec<String>> {
    call(|guest, store| guest.views().call_secret_kinds(store, text).map(Ok))
}

pub fn mask_secrets(text: &str) -> Result<String> {
    call(|guest, store| guest.views().call_mask_secrets(store, text).map(Ok))
}
