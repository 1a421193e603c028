"""An agent of the Agent Client Protocol that follows `script.json` in the folder that it is given.

The script has a list of steps for each method. `METHOD 2` is for the second such request, and `METHOD DUTY`
for one duty. Every message from the client is added to `received.jsonl`.
"""

import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Any

Message = dict[str, Any]

FOLDER = Path(sys.argv[1])
SESSION = {"sessionId": "only"}
USUAL: dict[str, list[Message]] = {
    "initialize": [{"result": {"protocolVersion": 1}}],
    "session/new": [{"result": SESSION}],
    "session/prompt": [{"work": "worker.sh"}, {"result": {"stopReason": "end_turn"}}],
}
UNKNOWN_METHOD: list[Message] = [{"error": {"code": -32601, "message": "Method not found"}}]


def send(message: Message) -> None:
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def receive() -> Message:
    line = sys.stdin.readline()
    if not line:
        sys.exit()
    with (FOLDER / "received.jsonl").open("a") as received:
        received.write(line)
    message: Message = json.loads(line)
    return message


def update(content: Message) -> None:
    send({"method": "session/update", "params": {**SESSION, "update": content}})


def say(text: str) -> None:
    """Sends the text in small pieces, as a model would."""
    for start in range(0, len(text), 7):
        piece = {"type": "text", "text": text[start : start + 7]}
        update({"sessionUpdate": "agent_message_chunk", "content": piece})


def take(step: Message, request: Message) -> None:
    match step:
        case {"update": content}:
            update(content)
        case {"say": text}:
            say(text)
        case {"work": script}:
            instruction = request["params"]["prompt"][0]["text"]
            say(subprocess.check_output(["sh", FOLDER / script], input=instruction, text=True))
        case {"shell": command}:
            subprocess.run(command, shell=True, check=False)
        case {"ask": method, "id": name, "params": params}:
            send({"id": name, "method": method, "params": {**SESSION, **params}})
            receive()
        case {"exit": status}:
            sys.exit(status)
        case _:
            send({"id": request["id"], **step})


def main() -> None:
    written = (FOLDER / "script.json").read_text()
    script = USUAL | json.loads(written.replace("$CWD", str(Path.cwd())))
    seen: Counter[str] = Counter()
    while True:
        request = receive()
        method = request["method"]
        seen[method] += 1
        keys = [f"{method} {seen[method]}", f"{method} {os.environ['OKSTRA_WORKER_DUTY']}", method]
        for step in next((script[key] for key in keys if key in script), UNKNOWN_METHOD):
            take(step, request)


main()
