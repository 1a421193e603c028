//! Generates `schemas/` from the types. It is compiled only for tests, so the component does not carry it.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;
use std::{env, fs};

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::Value;

use crate::followup::impact::Impact;
use crate::followup::links::LinkEvent;
use crate::followup::validate::Validation;
use crate::ids::{Id, RecordId};
use crate::io::{self, FORMAT};
use crate::log::{Header, Record};
use crate::names::{Name, TaskKey};
use crate::records::Event;
use crate::research::reply::{RawResearch, RawVerdicts, Words};
use crate::revision::Revision;
use crate::views::{Versioned, models};

const UPDATE: &str = "OKSTRA_UPDATE_SCHEMAS";

/// Each file of `schemas/`, without its `.schema.json`.
fn published() -> Vec<(&'static str, Schema)> {
    vec![
        ("record", written::<Record<Event>>()),
        ("link-record", written::<Record<LinkEvent>>()),
        ("revision", written::<Revision>()),
        ("research-reply", accepted::<RawResearch>()),
        ("verify-reply", accepted::<RawVerdicts>()),
        ("write", read_model::<models::Written>()),
        ("status", read_model::<models::Status>()),
        ("draft", read_model::<models::ShownDraft>()),
        ("overview", read_model::<models::Overview>()),
        ("revisions", read_model::<models::RevisionList>()),
        ("links", read_model::<models::LinkList>()),
        ("impact", read_model::<Impact>()),
        ("check", read_model::<models::CheckReport>()),
        ("drift", read_model::<models::DriftReport>()),
        ("verify", read_model::<models::Verification>()),
        ("replay", read_model::<models::Replayed>()),
        ("memory-sync", read_model::<models::MemorySync>()),
        ("attempts", read_model::<models::AttemptList>()),
        ("validate-brief", read_model::<Validation>()),
    ]
}

fn written<T: JsonSchema>() -> Schema {
    SchemaSettings::draft2020_12().for_serialize().into_generator().into_root_schema_for::<T>()
}

fn read_model<T: JsonSchema>() -> Schema {
    written::<Versioned<T>>()
}

fn accepted<T: JsonSchema>() -> Schema {
    SchemaSettings::draft2020_12().for_deserialize().into_generator().into_root_schema_for::<T>()
}

/// Implemented by `kinds!`.
pub trait KindSchemas {
    const NAME: &str;
    fn kinds(generator: &mut SchemaGenerator) -> Vec<Schema>;
}

pub fn kind<const PREFIX: char, Body: JsonSchema>(generator: &mut SchemaGenerator, kind: &str) -> Schema {
    json_schema!({
        "properties": {"kind": {"const": kind}, "id": generator.subschema_for::<Id<PREFIX>>()},
        "allOf": [generator.subschema_for::<Body>()],
    })
}

impl<E: KindSchemas> JsonSchema for Record<E> {
    fn schema_name() -> Cow<'static, str> {
        E::NAME.into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "type": "object",
            "properties": {"format": {"const": FORMAT}},
            "allOf": [generator.subschema_for::<Header>()],
            "oneOf": E::kinds(generator),
        })
    }
}

impl<const PREFIX: char> JsonSchema for Id<PREFIX> {
    fn schema_name() -> Cow<'static, str> {
        format!("{PREFIX}Id").into()
    }

    fn inline_schema() -> bool {
        true
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "string", "pattern": format!("^{PREFIX}-[0-9]{{4,}}$")})
    }
}

/// A line of either log.
pub struct AnyRecord;

/// For the types whose JSON is not derived from their fields.
macro_rules! schemas {
    ($($type:ident = |$generator:pat_param| $schema:tt;)+) => {
        $(impl JsonSchema for $type {
            fn schema_name() -> Cow<'static, str> {
                stringify!($type).into()
            }

            fn json_schema($generator: &mut SchemaGenerator) -> Schema {
                json_schema!($schema)
            }
        })+
    };
}

schemas! {
    RecordId = |_| {"type": "string", "pattern": "^[A-Z]-[0-9]{4,}$"};
    Name = |_| {"type": "string", "minLength": 1, "maxLength": 120};
    TaskKey = |_| {"description": "project:group:task", "type": "string", "pattern": "^[^:]+:[^:]+:[^:]+$"};
    Words = |_| {"description": "Text. A number is taken as its digits.", "type": ["string", "number"]};
    AnyRecord = |generator| {
        "oneOf": [generator.subschema_for::<Record<Event>>(), generator.subschema_for::<Record<LinkEvent>>()]
    };
}

#[test]
fn the_published_schemas_match_the_types() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../schemas");
    let mut generated = BTreeMap::new();
    for (name, mut schema) in published() {
        schema.insert("title".into(), format!("okstra {name}").into());
        let file = format!("{name}.schema.json");
        if env::var_os(UPDATE).is_some() {
            fs::write(folder.join(&file), io::pretty(&schema)).unwrap();
        }
        generated.insert(file, schema.to_value());
    }
    let files = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let unknown: Vec<_> =
        files.filter(|file| file.ends_with(".json") && !generated.contains_key(file)).collect();
    assert!(unknown.is_empty(), "No type generates {unknown:?}.");

    // Values and not bytes: the order of keys depends on the features that other packages give serde_json.
    let stored = |file: &str| serde_json::from_slice::<Value>(&fs::read(folder.join(file)).ok()?).ok();
    generated.retain(|file, schema| stored(file).as_ref() != Some(schema));
    assert!(
        generated.is_empty(),
        "{:?} differ from the types. Run: {UPDATE}=1 cargo test -p okstra-discussion schema",
        generated.keys()
    );
}
