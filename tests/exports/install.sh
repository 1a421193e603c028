#!/bin/sh
# Installs the pinned validators that `cargo test --test exports` runs.
# They go to OKSTRA_TEST_VALIDATORS, by default target/validators. A second run does nothing.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
folder=${OKSTRA_TEST_VALIDATORS:-$here/../../target/validators}

for program in node npm python3; do
    command -v "$program" >/dev/null && continue
    echo "The export tests need $program: install Node.js 20.19 or later, and Python." >&2
    exit 1
done

# The tests run only Spec Kit's shell scripts, so its Python dependencies are left out.
spec_kit=1.2.3
if [ ! -d "$folder/spec-kit/specify_cli-$spec_kit.dist-info" ]; then
    rm -rf "$folder/spec-kit" "$folder/venv"
    python3 -m venv "$folder/venv"
    "$folder/venv/bin/pip" install --quiet --disable-pip-version-check --no-deps --ignore-requires-python \
        --target "$folder/spec-kit" "specify-cli==$spec_kit"
fi

cmp -s "$here/package-lock.json" "$folder/installed.json" && exit 0

mkdir -p "$folder"
cd "$folder"
rm -f installed.json
cp "$here/package.json" "$here/package-lock.json" .
npm ci --ignore-scripts --no-audit --no-fund
cp package-lock.json installed.json
