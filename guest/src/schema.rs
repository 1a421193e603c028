//! Generates `schemas/` from the types. It is compiled only for tests, so the component does not carry it.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;
use std::{env, fs};

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::Value;

use crate::discussion::editor::replies::{RawGrouping, RawList};
use crate::discussion::research::research_reply::RawResearch;
use crate::engine::reply::{List, RawCitation, Words};
use crate::lifecycle::replies::{diagnose, discover, findings, implement, options, plan, review};
use crate::model::lifecycle::{LifecycleEvent, Machine, Proceeding, Request, ShownPlan, TaskStatus};
use crate::model::{
    AttemptList, BriefValidation, CheckReport, ChildProgress, ConfirmationPreview, DriftReport, Event,
    Filing, Impact, LinkEvent, LinkList, MemorySync, NextRoster, NothingMore, Overview, ProjectStatus,
    Proposed, Replayed, Revision, RevisionList, ShownDraft, Status, StoredRecord, Verification, Versioned,
    Vote, Written,
};
use crate::store::io;

const UPDATE: &str = "OKSTRA_UPDATE_SCHEMAS";

/// Each file of `schemas/`, without its `.schema.json`.
fn published() -> Vec<(&'static str, Schema)> {
    vec![
        ("record", written::<StoredRecord<Event>>()),
        ("link-record", written::<StoredRecord<LinkEvent>>()),
        ("revision", written::<Revision>()),
        ("research-reply", accepted::<RawResearch>()),
        ("verify-reply", accepted::<Verdicts>()),
        ("merge-reply", accepted::<RawGrouping>()),
        ("draft-reply", accepted::<RawList>()),
        ("propose", read_model::<Proposed>()),
        ("write", read_model::<Written<Option<AnyRecord>, NothingMore>>()),
        ("status", read_model::<Status>()),
        ("draft", read_model::<ShownDraft>()),
        ("overview", read_model::<Overview>()),
        ("revisions", read_model::<RevisionList>()),
        ("links", read_model::<LinkList>()),
        ("impact", read_model::<Impact>()),
        ("check", read_model::<CheckReport>()),
        ("drift", read_model::<DriftReport>()),
        ("verify", read_model::<Verification>()),
        ("replay", read_model::<Replayed>()),
        ("memory-sync", read_model::<MemorySync>()),
        ("attempts", read_model::<AttemptList>()),
        ("validate-brief", read_model::<BriefValidation>()),
        ("preview-confirmation", read_model::<ConfirmationPreview>()),
        ("roster-after-failures", read_model::<NextRoster>()),
        ("project-status", read_model::<ProjectStatus>()),
        ("audit-runs", read_model::<crate::model::TaskAudit>()),
        ("filing", written::<Filing>()),
        ("child-progress", read_model::<ChildProgress>()),
        ("lifecycle-record", written::<StoredRecord<LifecycleEvent>>()),
        ("run-request", accepted::<Request>()),
        ("machine", accepted::<Machine>()),
        ("task-status", read_model::<TaskStatus>()),
        ("task-report", read_model::<crate::model::lifecycle::TaskReport>()),
        ("proceed", read_model::<Proceeding>()),
        ("show-plan", read_model::<ShownPlan>()),
        ("critique-reply", accepted::<findings::RawFindings>()),
        ("discover-reply", accepted::<discover::RawDiscovery>()),
        ("diagnose-reply", accepted::<diagnose::RawDiagnosis>()),
        ("options-reply", accepted::<options::RawOptions>()),
        ("plan-reply", accepted::<plan::RawPlan>()),
        ("implement-reply", accepted::<implement::RawImplementation>()),
        ("review-reply", accepted::<review::RawReview>()),
        ("work-outcome", accepted::<crate::model::lifecycle::Outcome>()),
        ("prepare-handoff", read_model::<crate::model::lifecycle::HandoffOrder>()),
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

/// A line of either log.
#[derive(JsonSchema)]
#[schemars(untagged)]
#[expect(dead_code, reason = "only its schema is used")]
enum AnyRecord {
    Discussion(Box<StoredRecord<Event>>),
    Link(Box<StoredRecord<LinkEvent>>),
}

// Verdicts are read one by one and in many spellings, so no type of the engine has the form that is asked for.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used")]
struct Verdicts {
    verdicts: Vec<Verdict>,
}

#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used")]
struct Verdict {
    finding: Words,
    verdict: Vote,
    reason: Option<Words>,
    evidence: Option<Vec<RawCitation>>,
}

/// The schema gives the form to write, and not every shape that is read.
impl<T: JsonSchema> JsonSchema for List<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        Option::<Vec<T>>::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        Option::<Vec<T>>::json_schema(generator)
    }
}

impl JsonSchema for Words {
    fn schema_name() -> Cow<'static, str> {
        "Words".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"description": "Text. A number is taken as its digits.", "type": ["string", "number"]})
    }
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
