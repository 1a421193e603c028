#!/bin/sh
# Installs the pinned agent CLIs (about 2 GB) that `cargo test --test agents` runs.
# They go to OKSTRA_TEST_AGENTS, by default target/agents. A second run does nothing.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
folder=${OKSTRA_TEST_AGENTS:-$here/../../target/agents}

for program in node npm bwrap; do
    command -v "$program" >/dev/null && continue
    echo "The agent tests need $program: install Node.js 20 or later, and bubblewrap." >&2
    exit 1
done

# Installs the packages that $1 lists into $2 with npm's command $3, and changes to that folder. Fails if they are
# there already.
fetch() {
    cmp -s "$1/package-lock.json" "$2/installed.json" && return 1
    mkdir -p "$2" && cd "$2" && rm -f installed.json && cp "$1/package.json" "$1/package-lock.json" . &&
        npm "$3" --no-save --ignore-scripts --no-audit --no-fund && return
    exit 1
}

mkdir -p "$folder"
folder=$(cd "$folder" && pwd)

# Of the install scripts, only those run that put a native binary in place.
if fetch "$here" "$folder" ci; then
    node node_modules/@anthropic-ai/claude-code/install.cjs
    cp "$here/package-lock.json" installed.json
fi

# The lock file has Grok's binary only for x64 Linux, which `npm ci` would refuse. `install` keeps to it too.
if fetch "$here/acp" "$folder/acp" install; then
    # Grok and Copilot unpack themselves into a home, which must not be the user's.
    rm -rf home && mkdir home
    for step in opencode-ai/postinstall.mjs @xai-official/grok/bin/postinstall.js "@github/copilot/npm-loader.js --version"; do
        # shellcheck disable=SC2086 # A step is a script and its arguments.
        env -i PATH="$PATH" HOME="$PWD/home" bwrap --dev-bind / / --unshare-net node node_modules/$step
    done
    cp "$here/acp/package-lock.json" installed.json
fi
