//! A client that was written for a release's MCP tools can still call them, and read what they answer.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::answers::{assert_none, differences};
use crate::release::Release;
use crate::support::Shop;

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Input,
    Output,
}

fn current_tools() -> Vec<Value> {
    let shop = Shop::new();
    let mut server = shop.command("mcp").stdin(Stdio::piped()).spawn().unwrap();
    let client = json!({"name": "test", "version": "1"});
    let params = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
    for message in [
        json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": params}),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        json!({"jsonrpc": "2.0", "id": 1, "method": "tools/list"}),
    ] {
        writeln!(server.stdin.as_ref().unwrap(), "{message}").unwrap();
    }
    let lines = BufReader::new(server.stdout.take().unwrap()).lines();
    let mut replies = lines.map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
    let listed = replies.find(|reply| reply["id"] == 1);
    // Waiting closes stdin, which ends the server.
    server.wait().unwrap();
    listed.expect("the server lists its tools")["result"]["tools"].as_array().unwrap().clone()
}

/// A keyword's list, where one value or none may stand in a list's place.
fn members(keyword: &Value) -> &[Value] {
    match keyword {
        Value::Array(list) => list,
        Value::Null => &[],
        one => std::slice::from_ref(one),
    }
}

fn missing_from<'a>(list: &'a Value, wanted: &'a Value) -> impl Iterator<Item = &'a Value> {
    members(wanted).iter().filter(|member| !members(list).contains(member))
}

/// How `current` breaks the released schema. Order and descriptions are free, and optional things may be added.
fn breaks(place: &str, direction: Direction, released: &Value, current: &Value) -> Vec<String> {
    let (Some(keywords), true) = (released.as_object(), current.is_object()) else {
        return differences(place, released, current);
    };
    let mut problems = Vec::new();
    if direction == Direction::Input {
        let added = missing_from(&released["required"], &current["required"]);
        problems.extend(added.map(|name| format!("{place} now requires {name}")));
    }
    for (keyword, was) in keywords {
        let (place, is) = (format!("{place}.{keyword}"), &current[keyword]);
        match keyword.as_str() {
            "description" | "title" => {}
            "properties" => {
                for (name, schema) in was.as_object().unwrap() {
                    problems.extend(breaks(&format!("{place}.{name}"), direction, schema, &is[name]));
                }
            }
            "items" | "additionalProperties" => problems.extend(breaks(&place, direction, was, is)),
            "required" | "enum" | "type" => {
                problems.extend(missing_from(is, was).map(|lost| format!("{place} has lost {lost}")));
                if keyword == "type" && direction == Direction::Output {
                    problems.extend(missing_from(was, is).map(|added| format!("{place} may now be {added}")));
                }
            }
            "anyOf" | "oneOf" => {
                let is_kept =
                    |form: &Value| members(is).iter().any(|now| breaks("", direction, form, now).is_empty());
                let lost = members(was).iter().filter(|form| !is_kept(form));
                problems.extend(lost.map(|form| format!("{place} has lost {form}")));
            }
            _ => problems.extend(differences(&place, was, is)),
        }
    }
    problems
}

#[test]
fn every_released_tool_keeps_its_schemas() {
    let current_tools = current_tools();
    for release in Release::all() {
        let released_tools: Vec<Value> = serde_json::from_str(&release.read("mcp-tools.json")).unwrap();
        assert!(!released_tools.is_empty());
        let mut problems = Vec::new();
        for released in &released_tools {
            let name = released["name"].as_str().unwrap();
            let Some(current) = current_tools.iter().find(|tool| tool["name"] == name) else {
                problems.push(format!("{name} is gone"));
                continue;
            };
            for (key, direction) in [("inputSchema", Direction::Input), ("outputSchema", Direction::Output)] {
                problems.extend(breaks(&format!("{name}.{key}"), direction, &released[key], &current[key]));
            }
            let key = "annotations";
            problems.extend(differences(&format!("{name}.{key}"), &released[key], &current[key]));
        }
        assert_none(&problems);
    }
}

#[test]
fn a_schema_may_gain_only_what_is_optional() {
    let (text, number) = (json!({"type": "string"}), json!({"type": "integer"}));
    let released =
        json!({"description": "Old", "properties": {"a": text, "b": text}, "required": ["a", "b"]});
    let count = |properties, required| {
        breaks("", Direction::Input, &released, &json!({"properties": properties, "required": required}))
            .len()
    };

    assert_eq!(count(json!({"c": text, "b": text, "a": text}), json!(["b", "a"])), 0);
    assert_eq!(count(json!({"a": text, "b": text, "c": text}), json!(["a", "b", "c"])), 1);
    assert_eq!(count(json!({"a": text, "b": number}), json!(["a", "b"])), 1);
    assert_eq!(count(json!({"a": text}), json!(["a"])), 2);
}
