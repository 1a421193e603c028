#!/bin/sh
# Installs and compiles the pinned MCP client that `cargo test --test mcp` runs. A second run does nothing.
set -eu
cd "$(dirname "$0")"

for program in node npm; do
    command -v "$program" >/dev/null && continue
    echo "The MCP tests need $program: install Node.js 20 or later." >&2
    exit 1
done
cat package-lock.json client.ts | cmp -s - build/installed && exit 0

rm -rf build
npm ci --ignore-scripts --no-audit --no-fund
node_modules/.bin/tsc
cat package-lock.json client.ts >build/installed
