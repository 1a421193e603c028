#!/bin/sh
# Checks the types and the style of the MCP test client.
set -eu
cd "$(dirname "$0")"

./install.sh
node_modules/.bin/tsc --noEmit
node_modules/.bin/eslint --max-warnings 0 client.ts
