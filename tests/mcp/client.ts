// The official MCP client, worked from stdin, so that the tests and their assertions can be in Rust.
//
//   node build/client.js OKSTRA REVISION forms|no-forms [ROOT-URI...]
//
// Each input line is an `Order`. Each output line has one key: `form`, `progress`, `result` or `error`.

import { createInterface } from "node:readline";

import { Client, type ElicitResult, ProtocolError } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

type Request =
  | { do: "listTools" | "listResources" }
  | { do: "readResource"; uri: string }
  | { do: "callTool"; name: string; arguments: Record<string, unknown> };
type Order = Request | { do: "reply"; reply: ElicitResult } | { do: "cancel" };

const [okstra = "", revision = "", forms, ...roots] = process.argv.slice(2);
const client = new Client(
  { name: "okstra-tests", version: "1.0.0" },
  {
    capabilities: {
      ...(forms === "forms" ? { elicitation: { form: {} } } : {}),
      ...(roots.length > 0 ? { roots: {} } : {}),
    },
    versionNegotiation: { mode: revision === "handshake" ? "legacy" : { pin: revision } },
  },
);
let replyToForm: ((reply: ElicitResult) => void) | undefined;
let current = new AbortController();

function print(line: Record<string, unknown>): void {
  process.stdout.write(`${JSON.stringify(line)}\n`);
}

function printError(error: unknown): void {
  print({ error: { code: error instanceof ProtocolError ? error.code : null, message: String(error) } });
}

function send(request: Request): Promise<unknown> {
  switch (request.do) {
    case "listTools":
      return client.listTools();
    case "listResources":
      return client.listResources();
    case "readResource":
      return client.readResource({ uri: request.uri });
    case "callTool":
      return client.callTool(
        { name: request.name, arguments: request.arguments },
        { signal: current.signal, onprogress: (progress): void => print({ progress }) },
      );
  }
}

if (forms === "forms") {
  client.setRequestHandler("elicitation/create", (request): Promise<ElicitResult> => {
    print({ form: request.params });
    return new Promise((resolve) => (replyToForm = resolve));
  });
}

if (roots.length > 0) {
  client.setRequestHandler("roots/list", () => ({ roots: roots.map((uri) => ({ uri })) }));
}

const env = process.env as Record<string, string>;
await client.connect(new StdioClientTransport({ command: okstra, args: ["mcp"], env }));
// From here on, the client holds every result against its tool's output schema.
await client.listTools();

for await (const line of createInterface({ input: process.stdin })) {
  const order = JSON.parse(line) as Order;
  if (order.do === "reply") {
    replyToForm?.(order.reply);
  } else if (order.do === "cancel") {
    current.abort("the test cancelled it");
    current = new AbortController();
  } else {
    send(order).then((result) => print({ result }), printError);
  }
}
await client.close();
