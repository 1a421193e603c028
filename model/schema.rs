//! The JSON Schemas of the types whose JSON is not derived from their fields. Only tests generate schemas.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

use super::{Header, Id, Kind, Name, RecordId, Reference, StoredRecord, TaskKey};

/// Implemented by `kinds!`.
pub trait KindSchemas {
    const NAME: &str;
    fn kinds(generator: &mut SchemaGenerator) -> Vec<Schema>;
}

pub fn kind<Body: Kind + JsonSchema>(generator: &mut SchemaGenerator, kind: &str) -> Schema {
    json_schema!({
        "properties": {"kind": {"const": kind}, "id": generator.subschema_for::<Id<Body>>()},
        "allOf": [generator.subschema_for::<Body>()],
    })
}

impl<E: KindSchemas> JsonSchema for StoredRecord<E> {
    fn schema_name() -> Cow<'static, str> {
        E::NAME.into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "type": "object",
            "properties": {"format": {"type": "integer", "minimum": 1, "maximum": super::NEWEST_RECORD_FORMAT}},
            "allOf": [generator.subschema_for::<Header>()],
            "oneOf": E::kinds(generator),
        })
    }
}

impl<K: Kind> JsonSchema for Id<K> {
    fn schema_name() -> Cow<'static, str> {
        format!("{}Id", K::PREFIX).into()
    }

    fn inline_schema() -> bool {
        true
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "string", "pattern": format!("^{}-[0-9]{{4,}}$", K::PREFIX)})
    }
}

macro_rules! schemas {
    ($($type:ident = $schema:tt;)+) => {
        $(impl JsonSchema for $type {
            fn schema_name() -> Cow<'static, str> {
                stringify!($type).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!($schema)
            }
        })+
    };
}

schemas! {
RecordId = {"type": "string", "pattern": "^[A-Z]{1,2}-[0-9]{4,}$"};
Reference = {"description": "A proposal such as P7, or a record id", "type": "string"};
Name = {"type": "string", "minLength": 1, "maxLength": 120};
TaskKey = {"description": "project:group:task", "type": "string", "pattern": "^[^:]+:[^:]+:[^:]+$"};
}
