//! What no SDK would send, written to the server by hand.

use serde_json::{Value, json};

use crate::accepted;
use crate::client::{Peer, answer, refusal};
use crate::support::Shop;

fn initialize(server: &mut Peer) {
    let client = json!({"name": "by-hand", "version": "1"});
    let params = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
    server.send(json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": params}));
    assert_eq!(server.receive()["result"]["serverInfo"]["name"], "okstra");
    server.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
}

pub fn initialized(shop: &Shop) -> Peer {
    let mut server = Peer::start(&mut shop.command("mcp"));
    initialize(&mut server);
    server
}

#[test]
fn malformed_requests_get_protocol_errors_and_the_server_stays_up() {
    let shop = Shop::new();
    let mut server = Peer::start(&mut shop.command("mcp"));
    server.send(r#"{"jsonrpc": "2.0", "id": 7, "result": {}}"#);
    server.send("before the handshake");
    assert_eq!(server.receive()["error"]["code"], -32700);
    initialize(&mut server);

    let request = |method: &str, params| {
        json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).to_string()
    };
    let cases: [(Vec<u8>, _, _); 11] = [
        (b"{\"cut\": ".into(), Value::Null, -32700),
        (b"\xff\xfe".into(), Value::Null, -32700),
        ("[".repeat(1000).into(), Value::Null, -32700),
        (b"[1]".into(), Value::Null, -32600),
        (br#"{"jsonrpc": "2.0", "id": "a"}"#.into(), json!("a"), -32600),
        (br#"{"jsonrpc": "1.0", "id": 2, "method": "ping"}"#.into(), json!(2), -32600),
        ("x".repeat(17 << 20).into(), Value::Null, -32600),
        (request("no/such", json!({})).into(), json!(1), -32601),
        (request("tools/call", json!({"name": "no_such"})).into(), json!(1), -32602),
        (request("tools/call", json!({"name": "status", "arguments": 5})).into(), json!(1), -32602),
        (request("resources/read", json!({})).into(), json!(1), -32602),
    ];
    for (index, (line, id, code)) in cases.into_iter().enumerate() {
        server.send_bytes(&line);
        let answered = server.receive();
        assert_eq!(
            (&answered["id"], &answered["error"]["code"]),
            (&id, &json!(code)),
            "case {index}: {answered}"
        );
    }

    server.send("");
    server.send(r#"{"jsonrpc": "2.0", "method": "notifications/unheard-of"}"#);
    server.send(request("tools/call", json!({"name": "status"})));
    assert_eq!(answer(server.receive()), json!({"discussions": []}));
    assert!(server.child.wait().unwrap().success());
}

/// DS-7
#[test]
fn a_reply_to_a_form_that_was_never_shown_publishes_nothing() {
    let shop = Shop::drafted();
    let mut server = initialized(&shop);
    let mut params = json!({"name": "publish", "arguments": {"direction": "Mine"}, "inputResponses": {"confirmation": accepted()}});

    server.send(json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}));
    assert_eq!(answer(server.receive())["published"], false);
    params["requestState"] = "0".into();
    server.send(json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": params}));
    assert_eq!(refusal(server.receive())["code"], "stale-draft");
    assert_eq!(shop.ok("discussion revisions")["revisions"], json!([]));
}

#[test]
fn stdout_carries_nothing_but_the_protocol() {
    assert_eq!(Shop::new().run("mcp --json").exits(0).stdout, "");
}
