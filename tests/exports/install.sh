#!/bin/sh
# Installs the pinned validators that `cargo test --test exports` runs.
# They go to OKSTRA_TEST_VALIDATORS, by default target/validators. A second run does nothing.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
folder=${OKSTRA_TEST_VALIDATORS:-$here/../../target/validators}

for program in node npm; do
    command -v "$program" >/dev/null && continue
    echo "The export tests need $program: install Node.js 20.19 or later." >&2
    exit 1
done
cmp -s "$here/package-lock.json" "$folder/installed.json" && exit 0

mkdir -p "$folder"
cd "$folder"
rm -f installed.json
cp "$here/package.json" "$here/package-lock.json" .
npm ci --ignore-scripts --no-audit --no-fund
cp package-lock.json installed.json
