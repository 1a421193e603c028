#!/bin/sh
# The workers of the frozen store. The argument says which one this is.
cat >/dev/null
case $1:$OKSTRA_WORKER_DUTY in
    reader:research) cat <<'END' ;;
{"findings": [
  {"summary": "One setting holds the limit", "evidence": [{"path": "limits.toml", "line": 1, "quote": "requests = 100"}]},
  {"summary": "Internal callers are exempt", "evidence": [{"path": "limits.toml", "line": 1, "quote": "exempt = [\"internal\"]"}]},
  {"summary": "Clients retry after a 429", "evidence": [{"url": "https://example.com/clients"}]}],
 "questions": [{"text": "Do internal callers stay exempt?", "options": ["Yes", "No"], "recommended": "Yes"}],
 "alternatives": ["A queue"], "direction": "A token bucket"}
END
    sceptic:research) cat <<'END' ;;
{"findings": [{"summary": "The limit applies to every caller", "evidence": [{"path": "limits.toml", "line": 2, "quote": "exempt = []"}]}]}
END
    proposer:research) cat <<'END' ;;
{"findings": [{"summary": "A burst is allowed", "evidence": [{"path": "limits.toml", "line": 3, "quote": "burst = 10"}]}],
 "requirements": [
  {"text": "Keep the burst", "verify": "ten calls at once pass", "appliesTo": "api"},
  {"text": "Queue what is over the limit"},
  {"text": "Explain the limit"}],
 "inScope": ["The public API"], "excluded": ["Billing"]}
END
    reader:verify) cat <<'END' ;;
{"verdicts": [{"finding": "F-004", "verdict": "disagree", "reason": "Line 2 exempts some", "evidence": [{"path": "limits.toml", "line": 2, "quote": "internal"}]}]}
END
    sceptic:verify) cat <<'END' ;;
{"verdicts": [
  {"finding": "F-001", "verdict": "agree", "reason": "It is on line 1"},
  {"finding": "F-002", "verdict": "disagree", "reason": "Nothing reads that setting"},
  {"finding": "F-003", "verdict": "unverifiable", "reason": "The page was not fetched"}]}
END
    sceptic:question) echo 'The nightly import sends 80 requests a minute.' ;;
    reader:report) echo 'The limit is one setting, and internal callers stay exempt.' ;;
    *) echo 'The model did not answer.' >&2 && exit 1 ;;
esac
