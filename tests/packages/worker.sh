#!/bin/sh
# The one worker of story.sh. It plans a stage, builds it, and finds the requirement met where the code says so.
cat >/dev/null
case $OKSTRA_WORKER_DUTY in
    research) echo '{"findings": [{"summary": "One setting holds the limit",
        "evidence": [{"path": "limits.toml", "line": 2, "quote": "requests-per-minute = 100"}]}]}' ;;
    discover) echo '{"category": "feature", "next": "implementation-option-selection", "rationale": "It is new"}' ;;
    options) echo '{"options": [{"title": "A setting", "summary": "Put it beside the limit", "covers": ["N-0001"]}]}' ;;
    plan) echo '{"outcome": "plan-ready", "stages": [{"id": 1, "title": "Allow a burst", "files": ["burst.toml"],
        "tests": ["test-burst.sh"], "steps": ["Set it"], "covers": ["N-0001"], "proof": "sh test-burst.sh"}]}' ;;
    implement)
        echo 'burst = 10' >burst.toml
        echo 'grep -q "burst = 10" burst.toml' >test-burst.sh
        echo '{"status": "done", "summary": "The burst is set"}'
        ;;
    review)
        if grep -qs 'burst = 10' burst.toml; then verdict=met; else verdict=unmet; fi
        echo '{"requirements": [{"id": "N-0001", "verdict": "'$verdict'", "reason": "The setting decides it",
            "evidence": [{"path": "burst.toml", "line": 1, "quote": "burst = 10"}]}]}'
        ;;
    *) echo "The story has no reply to $OKSTRA_WORKER_DUTY." >&2 && exit 1 ;;
esac
