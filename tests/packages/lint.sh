#!/bin/sh
# Checks this repository's workflows, and the one that the manual gives to users.
set -eu
cd "$(dirname "$0")/../.."
actionlint=tests/packages/actionlint.sh

"$actionlint" .github/workflows/*.yml
# shellcheck disable=SC2016 # these backticks are Markdown's
sed -n '/^```yaml$/,/^```$/{/^```/!p;}' docs/install.md | "$actionlint" -stdin-filename docs/install.md -
