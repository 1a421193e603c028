#!/bin/sh
# Installs the pinned packages of the Node and Python hosts, each beside its host. A second run does nothing.
set -eu
cd "$(dirname "$0")"

for program in node npm python3 flock; do
    command -v "$program" >/dev/null && continue
    echo "The example hosts need $program: install Node.js 20.19, Python 3.11 or later, and flock." >&2
    exit 1
done

cd node
if ! cmp -s package-lock.json node_modules/installed.json; then
    npm ci --ignore-scripts --no-audit --no-fund
    cp package-lock.json node_modules/installed.json
fi

cd ../python
if ! cat requirements*.txt | cmp -s - .venv/installed.txt; then
    python3 -m venv --clear .venv
    .venv/bin/pip install --quiet --requirement requirements-lint.txt
    cat requirements*.txt >.venv/installed.txt
fi
