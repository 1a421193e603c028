#!/bin/sh
# Checks the style and the types of the Node and Python hosts. Run install.sh first.
set -eu
cd "$(dirname "$0")"

cd node
node write-types.js
node_modules/.bin/tsc
node_modules/.bin/eslint --max-warnings 0 .

cd ../python
.venv/bin/ruff check --no-cache
.venv/bin/ruff format --no-cache --check
.venv/bin/mypy --cache-dir .venv/mypy-cache
