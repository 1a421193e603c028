#!/bin/sh
# Installs a copy of gh for the tests of pull requests, from Debian's or Ubuntu's packages, or else from conda-forge.
# It goes to OKSTRA_TEST_GH, by default target/gh. A second run does nothing.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
folder=${OKSTRA_TEST_GH:-$here/../../target/gh}

# Those tests need a network namespace.
[ "$(uname)" = Linux ] || exit 0
[ -x "$folder/gh" ] && exit 0

mkdir -p "$folder"
cd "$folder"
rm -rf unpacked ./gh_*.deb
# The package is only unpacked, so that the machine's own gh, and its login, stay out of it.
if command -v apt-get >/dev/null && apt-get download -qq gh; then
    dpkg-deb --extract gh_*.deb unpacked
    mv unpacked/usr/bin/gh gh
elif command -v micromamba >/dev/null; then
    micromamba create --yes --quiet --prefix "$PWD/unpacked" --channel conda-forge gh
    mv unpacked/bin/gh gh
else
    echo "The tests of pull requests need gh: run apt-get update, install micromamba, or put a gh into $folder." >&2
    exit 1
fi
rm -rf unpacked ./gh_*.deb
