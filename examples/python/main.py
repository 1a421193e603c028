"""Takes the discussion in discussion.json from its start to a brief, and prints the revision's digest.

Usage: python main.py COMPONENT PROJECT
"""

import json
import sys
from pathlib import Path
from typing import Any

from wasmtime.component import Variant

from component import Discussion
from imports import Imports
from values import Refusal, record

NO_USAGE = dict.fromkeys(["elapsed_ms", "input_tokens", "output_tokens", "cost_usd", "model"])


def discuss(guest: Discussion, project: Path) -> str:
    script = json.loads((Path(__file__).parent / "../discussion.json").read_bytes())
    task = guest.call(Imports(project), "tasks.resolve-task", script["task"], project.name, True)
    call = record(task=task.key, now=script["now"], run=None, user_name=script["userName"])

    def send(export: str, *arguments: Any, briefs: bool = False) -> Any:
        """Calls an export about the task, and parses the read model that it answers."""
        return json.loads(guest.call(Imports(project, task, briefs), export, call, *arguments))

    workers = [record(provider=name, model=None) for name in script["workers"]]
    run = record(
        start=script["start"],
        workers=workers,
        default_workers=[],
        report_writer=None,
        lead="external",
        rounds=1,
    )
    editor = record(provider=script["editor"], model=None)
    send("tasks.prepare-with-editor", run, record(named=editor, configured=None, agents=[]))
    send("inputs.confirm-subject", script["subject"], script["question"])

    def dispatch() -> None:
        for invocation in send("research.owed", False)["invocations"]:
            job = send("research.begin-attempt", invocation["id"], False)
            # A real host passes job["instruction"] to a model.
            reply = json.dumps(script["replies"][job["worker"]["provider"]][job["duty"]])
            end = record(
                serial=job["serial"],
                reply=reply,
                protection="in-process",
                project_root=str(project),
                attempt_limit=2,
                **NO_USAGE,
            )
            send("research.finish-attempt", invocation["id"], end)

    while send("research.advance")["action"] == "dispatch":
        dispatch()
    for question in send("views.draft")["questions"]:
        send("inputs.answer", question["id"], None, Variant("own-words", script["answer"]))
    while send("research.propose", False)["action"] == "dispatch":
        dispatch()
    # A real host shows the draft's proposals, and accepts only on the user's word.
    send("inputs.accept", None, [], [])
    send("inputs.add-requirement", script["requirement"], script["verify"], script["followUp"])

    # A real host shows the draft's text, and confirms only on the user's word.
    confirmation = record(
        draft_version=send("views.draft")["draftVersion"],
        direction=script["direction"],
        risk_confirmation=script["riskConfirmation"],
        channel="command",
    )
    digest: str = send("revisions.confirm-completion", confirmation)["contentDigest"]
    send("reports.finalize-report")
    follow_up = record(label=script["followUp"], target=None, project=None)
    send("follow-ups.write-brief", follow_up, None, record(end_states=[], replace=False), briefs=True)
    return digest


if __name__ == "__main__":
    try:
        print(discuss(Discussion(sys.argv[1]), Path(sys.argv[2]).resolve(strict=True)))
    except Refusal as refusal:
        sys.exit(str(refusal))
