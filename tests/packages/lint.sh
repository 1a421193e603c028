#!/bin/sh
# Checks this repository's workflows, and the one that the manual gives to users. Run install.sh first.
set -eu
cd "$(dirname "$0")/../.."
actionlint=${OKSTRA_TEST_ACTIONLINT:-target/actionlint}/actionlint

"$actionlint" .github/workflows/*.yml
# shellcheck disable=SC2016 # these backticks are Markdown's
sed -n '/^```yaml$/,/^```$/{/^```/!p;}' docs/install.md | "$actionlint" -stdin-filename docs/install.md -
