#!/bin/sh
# Installs the pinned agent CLIs (about 800 MB) that `cargo test --test agents` runs.
# They go to OKSTRA_TEST_AGENTS, by default target/agents. A second run does nothing.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
folder=${OKSTRA_TEST_AGENTS:-$here/../../target/agents}

for program in node npm bwrap; do
    command -v "$program" >/dev/null && continue
    echo "The agent tests need $program: install Node.js 20 or later, and bubblewrap." >&2
    exit 1
done
cmp -s "$here/package-lock.json" "$folder/installed.json" && exit 0

mkdir -p "$folder"
cd "$folder"
rm -f installed.json
cp "$here/package.json" "$here/package-lock.json" .
npm ci --ignore-scripts --no-audit --no-fund
# The one install script that is needed: it puts Claude Code's native binary in place.
node node_modules/@anthropic-ai/claude-code/install.cjs
cp package-lock.json installed.json
