//! Revisions and briefs. A URI is only ever compared with the listed ones, so none can name another file.
//!
//! A client parses a resource as its type, so one is never cut, however long it is.

use rmcp::model::{ListResourcesResult, ReadResourceResult, Resource, ResourceContents};

use crate::base::error::Result;
use crate::client::briefs::{self, Brief};
use crate::client::project::Project;
use crate::client::task::Task;
use crate::runtime::folder::STORE;

enum Source {
    Revision(Box<Task>),
    Brief(Brief),
}

fn uri(kind: &str, name: &str) -> String {
    let encode = |byte: u8| {
        if byte.is_ascii_alphanumeric() || b"-._~:/".contains(&byte) {
            char::from(byte).to_string()
        } else {
            format!("%{byte:02X}")
        }
    };
    format!("okstra://{kind}/{}", name.bytes().map(encode).collect::<String>())
}

pub fn revision_uri(revision_id: &str) -> String {
    uri("revisions", revision_id)
}

pub fn brief_uri(path: &str) -> String {
    uri("briefs", path.trim_start_matches(&format!("{STORE}/briefs/")))
}

fn all(project: &Project) -> Result<Vec<(Resource, Source)>> {
    let mut found = Vec::new();
    for task in project.discussions()? {
        // One discussion's damage does not hide the others. `status` reports it.
        let revisions = task.revisions().map(|list| list.revisions).unwrap_or_default();
        for id in revisions.iter().map(|revision| &revision.revision_id) {
            let resource = Resource::new(revision_uri(id), id)
                .with_description("What the user confirmed. It never changes.")
                .with_mime_type("application/json");
            found.push((resource, Source::Revision(Box::new(task.clone()))));
        }
    }
    for brief in briefs::list(project)? {
        let resource = Resource::new(brief_uri(&brief.path()), brief.path())
            .with_description("The brief of a follow-up.")
            .with_mime_type("text/markdown");
        found.push((resource, Source::Brief(brief)));
    }
    Ok(found)
}

pub fn list(project: &Project) -> Result<ListResourcesResult> {
    Ok(ListResourcesResult::with_all_items(all(project)?.into_iter().map(|(resource, _)| resource).collect()))
}

pub fn read(project: &Project, uri: &str) -> Result<Option<ReadResourceResult>> {
    let Some((resource, source)) = all(project)?.into_iter().find(|(resource, _)| resource.uri == uri) else {
        return Ok(None);
    };
    let text = match source {
        Source::Brief(brief) => brief.read(project)?,
        Source::Revision(task) => task.revision_text(Some(&resource.name))?,
    };
    let contents = ResourceContents::text(text, uri).with_mime_type(resource.mime_type.unwrap_or_default());
    Ok(Some(ReadResourceResult::new(vec![contents])))
}
