// Takes the discussion in discussion.json from its start to a brief, and prints the revision's digest.
// Usage: node main.js COMPONENT PROJECT

import fs from "node:fs";
import { basename } from "node:path";
import { exitOnRefusal, load } from "./component.js";

/** @import { Discussion } from "./types/discussion.js" */

process.on("uncaughtException", exitOnRefusal);
const script = JSON.parse(fs.readFileSync(new URL("../discussion.json", import.meta.url), "utf8"));
const project = fs.realpathSync(process.argv[3]);
const run = await load(process.argv[2]);

const task = run({ project }, (guest) => guest.tasks.resolveTask(script.task, basename(project), true));
const call = { task: task.key, now: script.now, userName: script.userName };
/** Calls an export about the task, and parses the read model that it answers. */
const send = (/** @type {(guest: Discussion) => string} */ command, briefs = false) =>
  JSON.parse(run({ project, task, briefs }, command));

const workers = script.workers.map((/** @type {string} */ provider) => ({ provider }));
const roster = { start: script.start, workers, defaultWorkers: [], lead: "external", rounds: 1 };
send(({ tasks }) => tasks.prepareWithEditor(call, roster, { named: { provider: script.editor }, agents: [] }));
send(({ inputs }) => inputs.confirmSubject(call, script.subject, script.question));

function dispatch() {
  for (const { id } of send(({ research }) => research.owed(call, false)).invocations) {
    const job = send(({ research }) => research.beginAttempt(call, id, false));
    // A real host passes `job.instruction` to a model.
    const reply = JSON.stringify(script.replies[job.worker.provider][job.duty]);
    const end = { serial: job.serial, protection: "in-process", projectRoot: project, attemptLimit: 2 };
    send(({ research }) => research.finishAttempt(call, id, { reply: { tag: "ok", val: reply }, ...end }));
  }
}

while (send(({ research }) => research.advance(call)).action === "dispatch") {
  dispatch();
}
for (const { id } of send(({ views }) => views.draft(call)).questions) {
  send(({ inputs }) => inputs.answer(call, id, undefined, { tag: "own-words", val: script.answer }));
}
while (send(({ research }) => research.propose(call, false)).action === "dispatch") {
  dispatch();
}
// A real host shows the draft's `proposals`, and accepts only on the user's word.
send(({ inputs }) => inputs.accept(call, undefined, new Uint32Array(), []));
send(({ inputs }) => inputs.addRequirement(call, script.requirement, script.verify, script.followUp));

// A real host shows the draft's `text`, and confirms only on the user's word.
const { draftVersion } = send(({ views }) => views.draft(call));
const { direction, riskConfirmation } = script;
const revision = send(({ revisions }) =>
  revisions.confirmCompletion(call, { draftVersion, direction, riskConfirmation, channel: "command" }),
);
send(({ reports }) => reports.finalizeReport(call));
const rewrite = { endStates: [], replace: false };
send(({ followUps }) => followUps.writeBrief(call, { label: script.followUp }, undefined, rewrite), true);
console.log(revision.contentDigest);
