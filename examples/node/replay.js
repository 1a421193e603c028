// Replays a log with nothing granted. Prints a line for each record id to stop at; `end` is the whole log.
// Usage: node replay.js COMPONENT RECORDS [ID | end]...

import fs from "node:fs";
import { exitOnRefusal, load } from "./component.js";

process.on("uncaughtException", exitOnRefusal);
const [component, log, ...stops] = process.argv.slice(2);
const run = await load(component);
const records = fs.readFileSync(log, "utf8");
for (const stop of stops.length > 0 ? stops : ["end"]) {
  console.log(run({}, ({ revisions }) => revisions.replay(records, stop === "end" ? undefined : stop)));
}
