//! The page's model as HTML. Whatever a template prints is escaped, and no template marks a text as safe.

use minijinja::value::Value as Printed;
use minijinja::{Environment, Output, State};

use crate::base::error::{Error, Result};
use crate::base::text;
use crate::model::Page;

const TEMPLATES: [(&str, &str); 6] = [
    ("page.html", include_str!("templates/page.html")),
    ("parts.html", include_str!("templates/parts.html")),
    ("summary.html", include_str!("templates/summary.html")),
    ("findings.html", include_str!("templates/findings.html")),
    ("history.html", include_str!("templates/history.html")),
    ("page.css", include_str!("templates/page.css")),
];

pub fn render(page: &Page) -> Result<String> {
    let render = || {
        let mut environment = Environment::new();
        environment.set_trim_blocks(true);
        environment.set_lstrip_blocks(true);
        environment.set_formatter(print);
        environment.add_filter("counted", |number: usize, noun: &str| text::count(number, noun));
        environment.add_filter("minute", |time: &str| time.get(..16).unwrap_or(time).replace('T', " "));
        environment.add_filter("revision", revision);
        for (name, source) in TEMPLATES {
            environment.add_template(name, source)?;
        }
        environment.get_template("page.html")?.render(page)
    };
    render().map_err(|cause| Error::new("component", format!("The report cannot be rendered: {cause}.")))
}

/// "revision 2" for `shop:main:limits/revision-002`.
fn revision(id: &str) -> String {
    format!("revision {}", id.rsplit('-').next().unwrap_or(id).trim_start_matches('0'))
}

/// The stock escaping also rewrites `/`, which hides every path from a search of the file, and it lets through the
/// characters that reorder a line.
fn print(output: &mut Output, state: &State, value: &Printed) -> Result<(), minijinja::Error> {
    let Some(text) = value.as_str().filter(|_| !value.is_safe()) else {
        return minijinja::escape_formatter(output, state, value);
    };
    let entities = [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('"', "&quot;"), ('\'', "&#39;")];
    let escaped =
        entities.iter().fold(text::for_terminal(text), |text, (mark, entity)| text.replace(*mark, entity));
    Ok(output.write_str(&escaped)?)
}
