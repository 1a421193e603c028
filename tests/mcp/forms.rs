//! A form holds nothing that Claude Code or Codex would cut in a window of 80 by 24.
//!
//! The limits are those of the pinned versions, whose real screens `tests/agents/forms.rs` reads.

use serde_json::{Map, Value, json};
use textwrap::core::display_width;

use crate::client::{Client, PROTOCOLS, Peer, answer};
use crate::consent::paste;
use crate::paging::whole;
use crate::support::{RECORDS, REVISION_1, Shop, assert_has, finding, prints};
use crate::{accepted, text};

const CLAUDE: &str = "claude-code";
const CODEX: &str = "codex-mcp-client";

/// A client that gives itself a name, and has a form open.
struct Asked {
    server: Peer,
    request: Value,
}

impl Asked {
    fn new(shop: &Shop, client: &str, tool: &str, arguments: &Value) -> Self {
        let mut server = Peer::start(&mut shop.command("mcp"));
        let hello = json!({
            "protocolVersion": "2025-11-25", "capabilities": {"elicitation": {"form": {}}},
            "clientInfo": {"name": client, "version": "1"},
        });
        server.send(json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": hello}));
        server.receive();
        server.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        let call = json!({"name": tool, "arguments": arguments});
        server.send(json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}));
        let request = server.receive();
        assert_eq!(request["method"], "elicitation/create", "{request:#}");
        Self { server, request }
    }

    fn schema(&self) -> &Value {
        &self.request["params"]["requestedSchema"]
    }

    fn fields(&self) -> &Map<String, Value> {
        self.schema()["properties"].as_object().unwrap()
    }

    /// The lines that the client draws before the user reaches the box. It fails if the client would cut one.
    fn drawn(&self, client: &str) -> String {
        let fits = |text: &str, rows, columns| {
            let is_narrow = text.lines().all(|line| display_width(line) <= columns);
            assert!(is_narrow && text.lines().count() <= rows, "{client} would cut {text:?}");
        };
        fits(text(&self.request["params"]["message"]), 1, 74);
        let names: Vec<_> = self.fields().keys().collect();
        assert!(names.is_sorted() && names[names.len() - 1] == "confirm", "{names:?}");
        assert_ne!(self.fields()["confirm"]["default"], true);
        let mut drawn = Vec::new();
        for (name, field) in self.fields() {
            let texts = ["default", "description"].into_iter().filter_map(|key| field[key].as_str());
            let (title_columns, rows, columns) = if client == CLAUDE { (5, 1, 62) } else { (74, 11, 74) };
            fits(text(&field["title"]), 1, title_columns);
            drawn.extend(texts.inspect(|text| fits(text, rows, columns)));
            let is_required = self.schema()["required"].as_array().unwrap().contains(&json!(name));
            assert_eq!(is_required, client == CODEX || name == "confirm", "{name}");
        }
        drawn.join("\n")
    }

    /// What the client sends when the user goes to the end and says yes.
    fn yes(&self) -> Value {
        let value = |field: &Value| field.get("default").unwrap_or(&field["oneOf"][0]["const"]).clone();
        let content: Map<_, _> =
            self.fields().iter().map(|(name, field)| (name.clone(), value(field))).collect();
        let mut reply = json!({"action": "accept", "content": content});
        reply["content"]["confirm"] = true.into();
        reply
    }

    fn reply(mut self, reply: &Value) -> Value {
        self.server.send(json!({"jsonrpc": "2.0", "id": self.request["id"], "result": reply}));
        answer(self.server.receive())
    }
}

fn unspaced(text: &str) -> String {
    text.split_whitespace().collect()
}

/// Both clients can draw every character of `review` in the tool's form. The user then declines.
#[track_caller]
pub fn assert_drawn_whole(shop: &Shop, tool: &str, arguments: &Value, review: &str) {
    for client in [CLAUDE, CODEX] {
        let asked = Asked::new(shop, client, tool, arguments);
        let drawn = asked.drawn(client);
        assert!(unspaced(&drawn).contains(&unspaced(review)), "{client} draws\n{drawn}\n\nof\n{review}");
        asked.reply(&json!({"action": "decline"}));
    }
}

fn risk_confirmation(shop: &Shop) -> String {
    let revision: Value = serde_json::from_str(&shop.read(REVISION_1)).unwrap();
    text(&revision["confirmation"]["riskConfirmation"]).into()
}

/// DS-7
#[test]
fn the_whole_draft_is_drawn_and_only_a_yes_to_the_unchanged_text_publishes() {
    let shop = Shop::drafted();
    let long = format!("{} {}\nA second line", "한도를 넘으면 ".repeat(20), "x".repeat(150));
    shop.ok(&format!("discussion add-requirement --text '{long}'"));
    let (direction, records) = (json!({"direction": "A token bucket"}), shop.read(RECORDS));
    let review =
        Client::connect(&shop, PROTOCOLS[0], false).ok("publish", direction.clone())["review"].take();
    assert_has(text(&review), &["Allow 100 requests a minute", "Risks: not verified", "A second line"]);
    assert_drawn_whole(&shop, "publish", &direction, text(&review));

    for (client, field, value) in [
        (CLAUDE, "about000002", json!("Allow 200 requests a minute")),
        (CLAUDE, "about000002", json!("")),
        (CLAUDE, "confirm", json!(false)),
        (CODEX, "confirm", json!(false)),
    ] {
        let asked = Asked::new(&shop, client, "publish", &direction);
        let mut reply = asked.yes();
        reply["content"][field] = value;
        assert_eq!(asked.reply(&reply)["published"], false);
    }
    assert_eq!(shop.read(RECORDS), records);

    let asked = Asked::new(&shop, CLAUDE, "publish", &direction);
    let yes = asked.yes();
    assert_eq!(asked.reply(&yes)["published"], true);
}

/// 60 claims that no second analyser has seen, which are more than an answer has room for.
fn with_many_risks() -> Shop {
    let shop = Shop::new();
    let claim = |number| finding(&format!("Point {number}: {}", "and so on ".repeat(70)), "LIMIT = 100");
    shop.worker("a", &[("research", prints(&json!({"findings": (0..60).map(claim).collect::<Vec<_>>()})))]);
    shop.frame(&["a"]);
    for verb in [
        "research",
        "add-requirement --text Count",
        "add-scope --kind in-scope --text API",
        "add-scope --kind excluded --text Billing",
    ] {
        shop.ok(&format!("discussion {verb}"));
    }
    shop
}

#[test]
fn every_risk_is_shown_in_a_form_or_in_the_pages_of_an_answer() {
    let (shop, direction) = (with_many_risks(), json!({"direction": "Count"}));
    let asked = Asked::new(&shop, CODEX, "publish", &direction);
    let drawn = unspaced(&asked.drawn(CODEX));
    assert!((0..60).all(|number| drawn.contains(&format!("Point{number}:"))), "{drawn}");
    // A client that was written for the form with one field answers only that one.
    assert_eq!(asked.reply(&accepted())["published"], true);
    assert!(risk_confirmation(&shop).starts_with("Shown and accepted"));

    let shop = with_many_risks();
    let mut lead = Client::connect(&shop, PROTOCOLS[0], false);
    let cut = lead.ok("publish", direction);
    paste(&shop, &cut["command"]).exits(0);
    let revision = lead.ok("inspect", json!({"action": "revision"}));
    assert_eq!(whole(&mut lead, revision)["result"], shop.ok("discussion revision-show"));
    let handed = whole(&mut lead, cut);
    assert_eq!(text(&handed["review"]).matches("Point ").count(), 60);
    assert_has(text(&handed["review"]), &[&risk_confirmation(&shop), "Shown and accepted"]);
}
