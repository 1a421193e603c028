#!/bin/sh
# Stands in for the program whose name it is linked under, and leaves all about each call in a folder below $BENCH_TRACE.
# What that program starts in turn is not recorded, since the replay starts it too.
set -eu
PATH=$BENCH_PATH program=${0##*/}
call=$(mktemp -d "$BENCH_TRACE/call-XXXXXX")
echo "$call" >>"$BENCH_TRACE/order"
printf '%s\0' "$(pwd -P)" "$program" "$@" >"$call/words"
env -0 >"$call/environment"
[ ! -e "${GIT_INDEX_FILE:-}" ] || : >"$call/had-its-index"
cat >"$call/input"
status=0
"$program" "$@" <"$call/input" || status=$?
echo "$status" >"$call/status"
exit "$status"
