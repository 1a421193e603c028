//! A report's model as HTML. Whatever a template prints is escaped, and no template marks a text as safe.

mod prose;

use minijinja::value::Value as Printed;
use minijinja::{Environment, Output, State, context};

use self::prose::Prose;
use super::summary::Summary;
use crate::base::error::{Error, Result};
use crate::base::text::{self, short_commit};
use crate::model::Page;
use crate::model::lifecycle::TaskReport;

const TEMPLATES: [(&str, &str); 18] = [
    ("head.html", include_str!("templates/head.html")),
    ("page.html", include_str!("templates/page.html")),
    ("parts.html", include_str!("templates/parts.html")),
    ("summary.html", include_str!("templates/summary.html")),
    ("choices.html", include_str!("templates/choices.html")),
    ("follow_ups.html", include_str!("templates/follow_ups.html")),
    ("findings.html", include_str!("templates/findings.html")),
    ("history.html", include_str!("templates/history.html")),
    ("page.css", include_str!("templates/page.css")),
    ("print.css", include_str!("templates/print.css")),
    ("task/page.html", include_str!("templates/task/page.html")),
    ("task/parts.html", include_str!("templates/task/parts.html")),
    ("task/result.html", include_str!("templates/task/result.html")),
    ("task/requirements.html", include_str!("templates/task/requirements.html")),
    ("task/stages.html", include_str!("templates/task/stages.html")),
    ("task/verifications.html", include_str!("templates/task/verifications.html")),
    ("task/background.html", include_str!("templates/task/background.html")),
    ("task/page.css", include_str!("templates/task/page.css")),
];

pub fn render(page: &Page) -> Result<String> {
    fill("page.html", Printed::from_serialize(page), Prose::of(page))
}

pub fn render_task(report: &TaskReport) -> Result<String> {
    let model = context! { summary => Summary::of(report), ..Printed::from_serialize(report) };
    fill("task/page.html", model, Prose::of_task(report))
}

fn fill(template: &str, model: Printed, prose: Prose) -> Result<String> {
    let render = || {
        let mut environment = Environment::new();
        environment.set_trim_blocks(true);
        environment.set_lstrip_blocks(true);
        environment.set_formatter(print);
        environment.add_filter("counted", |number: usize, noun: &str| text::count(number, noun));
        environment.add_filter("minute", |time: &str| time.get(..16).unwrap_or(time).replace('T', " "));
        environment.add_filter("revision", revision);
        environment.add_filter("short", short_commit);
        environment.add_filter("prose", move |text: &str| Printed::from_safe_string(prose.html(text)));
        for (name, source) in TEMPLATES {
            environment.add_template(name, source)?;
        }
        environment.get_template(template)?.render(model)
    };
    render().map_err(|cause| Error::new("component", format!("The report cannot be rendered: {cause}.")))
}

/// "revision 2" for `shop:main:limits/revision-002`.
fn revision(id: &str) -> String {
    format!("revision {}", id.rsplit('-').next().unwrap_or(id).trim_start_matches('0'))
}

fn print(output: &mut Output, state: &State, value: &Printed) -> Result<(), minijinja::Error> {
    match value.as_str().filter(|_| !value.is_safe()) {
        Some(text) => Ok(output.write_str(&prose::escape(text))?),
        None => minijinja::escape_formatter(output, state, value),
    }
}
