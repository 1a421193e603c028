#!/bin/sh
# Starts `codex exec` in a sandbox mode that works here. In any other, each command would fail and the run would still
# exit 0. Managed settings can override a mode without a word, so a mode is judged by what a command can do in it.
#
# $0 is Codex. OKSTRA_CODEX_SANDBOX says whether its own sandbox is `required`, `preferred` or `off`.
# What went wrong is left in $CODEX_HOME, for codex_sandbox.rs to read.

# shellcheck disable=SC2016 # the probe's shell expands it
write='true >"$TMPDIR/sandbox-probe"'

try() {
    said=$("$0" sandbox -c "sandbox_mode=\"$1\"" -- /bin/sh -c "$2" </dev/null 2>&1)
}

refuse() {
    # Where Codex cannot even load its settings, its own error says more.
    "$0" features list </dev/null >/dev/null || exit
    printf '%s' "$said" >"$CODEX_HOME/$1"
    exit 1
}

if [ "$OKSTRA_CODEX_SANDBOX" != off ]; then
    try read-only "! $write" && exec "$0" exec --sandbox read-only "$@"
    # Status 2 proves nothing: it is a version whose `sandbox` takes other arguments.
    [ "$?:$OKSTRA_CODEX_SANDBOX" = 2:required ] && exec "$0" exec --sandbox read-only "$@"
    said=${said:-it let a write through}
    [ "$OKSTRA_CODEX_SANDBOX" = required ] && refuse no-sandbox
    printf '%s' "$said" >"$CODEX_HOME/fell-back"
fi

try danger-full-access "$write"
case $?:$said in
0:*) ;;
# These prove nothing: a version whose `sandbox` takes other arguments, and macOS, where it always uses Seatbelt.
2:* | *sandbox-exec*) ;;
*) refuse full-access-failed ;;
esac
if [ "$OKSTRA_CODEX_SANDBOX" != off ]; then
    echo "okstra: Codex's own sandbox does not work here, so its shell has the network." >&2
fi
exec "$0" exec --sandbox danger-full-access "$@"
