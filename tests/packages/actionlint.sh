#!/bin/sh
# Runs the pinned actionlint. The first run installs it from conda-forge, or else from its source with Go.
# It goes to OKSTRA_TEST_ACTIONLINT, by default target/actionlint.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
folder=${OKSTRA_TEST_ACTIONLINT:-$here/../../target/actionlint}
version=1.7.12

install() (
    mkdir -p "$folder"
    cd "$folder"
    rm -rf actionlint unpacked
    if command -v micromamba >/dev/null; then
        micromamba create --yes --quiet --no-deps --prefix "$PWD/unpacked" --channel conda-forge "actionlint=$version"
        mv unpacked/bin/actionlint actionlint
        rm -rf unpacked
    elif command -v go >/dev/null; then
        GOBIN=$PWD go install "github.com/rhysd/actionlint/cmd/actionlint@v$version"
    else
        echo "The workflows are checked with actionlint $version: install micromamba or Go, or put it into $folder." >&2
        exit 1
    fi
)

if ! "$folder/actionlint" --version 2>/dev/null | grep -qx "v\{0,1\}$version"; then
    install </dev/null
fi
exec "$folder/actionlint" "$@"
