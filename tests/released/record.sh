#!/bin/sh
# Freezes a release: makes a store with its binary, and keeps the store with what that binary says of it.
#
#   record.sh BINARY    writes frozen/VERSION/ beside this script. It needs git and jq.
#
# A frozen release shows that later ones still open what it wrote, so it is never recorded again.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
binary=$(realpath "${1:?name the released okstra binary}")
frozen=$here/frozen/$("$binary" --version | awk 'NR == 1 { print $2 }')
if [ -e "$frozen" ]; then
    echo "$frozen is already recorded." >&2
    exit 1
fi

scratch=$(realpath "$(mktemp -d)")
trap 'rm -rf "$scratch"' EXIT
# The projects and the home lie side by side here. The tests put their own folder in the placeholder's place.
base=$scratch/base
placeholder=@BASE@
recording=$scratch/recording

# The PATH holds only what `set_up` links, so no agent of this machine is found.
isolated() {
    env -i PATH="$base/bin" HOME="$base" OKSTRA_HOME="$base/home" GIT_CONFIG_NOSYSTEM=1 "$@"
}

okstra() {
    isolated "$binary" "$@"
}

# exits STATUS ARGUMENT... shows the command's output only when it ends with another status.
exits() {
    expected=$1 status=0
    shift
    okstra "$@" >"$scratch/output" 2>&1 || status=$?
    if [ "$status" != "$expected" ]; then
        echo "okstra $* exited with $status:" | cat - "$scratch/output" >&2
        exit 1
    fi
}

must() {
    exits 0 "$@"
}

with_placeholder() {
    sed "s|$base|$placeholder|g"
}

set_up() {
    mkdir -p "$base/bin" "$base/home" "$base/shop" "$base/gateway" "$recording"
    for program in sh cat sleep git grep sed mkdir rm false; do
        ln -s "$(which $program)" "$base/bin/$program"
    done
    printf '[user]\nname = tester\n' >"$base/.gitconfig"
    for project in shop gateway; do isolated git init --quiet -b main "$base/$project"; done
    cp "$here/worker.sh" "$base/home/"
    for name in reader sceptic proposer broken; do
        printf '[workers.%s]\ncommand = ["sh", "%s", "%s"]\n' $name "$base/home/worker.sh" $name
    done >"$base/home/config.toml"
}

# Git keeps neither empty folders nor modes, so the listing names them. The store's own .gitignore would hide its
# neighbours from git, so it gets a suffix, and .gitattributes with it.
keep_store() (
    cd "$base"
    find shop gateway home -name .git -prune -o \( -type f -o -empty \) -print | LC_ALL=C sort | while read -r path; do
        if [ -d "$path" ]; then
            echo "folder $path"
            continue
        fi
        if [ -n "$(find "$path" -perm -u+w)" ]; then kind='file'; else kind=read-only; fi
        case $path in */.git*) copy=$recording/store/$path.frozen ;; *) copy=$recording/store/$path ;; esac
        if [ -s "$path" ]; then
            mkdir -p "$(dirname "$copy")"
            with_placeholder <"$path" >"$copy"
            echo "$kind $path"
        else
            echo "empty $path"
        fi
    done >"$recording/listing.txt"
)

# Some readings write as well, so each pass starts from the store as it was frozen, as each test does.
for_each_reading() (
    cd "$scratch"
    rm -rf "$base"
    cp -a "$scratch/untouched" "$base"
    cd "$base/shop"
    grep -v '^#' "$here/readings.txt" | while read -r line; do
        # shellcheck disable=SC2086 # A line is split into its words, and has no quotes.
        "$1" $line </dev/null
    done
)

print_answer() {
    status=0
    okstra "$@" --json >"$scratch/output" 2>/dev/null || status=$?
    with_placeholder <"$scratch/output" | jq -ce --arg command "$*" --argjson status $status '{$command, $status, answer: .}'
}

print_text() {
    status=0
    okstra "$@" >"$scratch/output" 2>/dev/null || status=$?
    echo "\$ okstra $*"
    with_placeholder <"$scratch/output"
    echo "[exit $status]"
}

# One line for the command, and one for each of its arguments, flags and listed values. Then the same for the
# commands below it.
list_flags() (
    help=$(okstra "$@" --help)
    command="okstra${1:+ $*}"
    echo "$command"
    printf '%s\n' "$help" | awk -v command="$command" '
        function finish_entry(    words, count, at) {
            if (match(entry, /\[alias(es)?: [^]]*/)) {
                count = split(substr(entry, RSTART, RLENGTH), words, /,? +/)
                for (at = 2; at <= count; at++) print command, words[at] value
            }
            if (match(entry, /\[possible +values: [^]]*/)) {
                count = split(substr(entry, RSTART, RLENGTH), words, /,? +/)
                for (at = 3; at <= count; at++) print command, name "=" words[at]
            }
            entry = ""
        }
        /^Example|^Start with/ { exit }
        /^  [[<][A-Z]/ { finish_entry(); name = "ARGUMENT-" ++arguments; print command, name }
        /^  -[a-zA-Z], --|^      --/ {
            finish_entry()
            long = $1 ~ /^--/ ? 1 : 2
            name = $long
            value = $(long + 1) ~ /^</ ? " VALUE" : ""
            if (long == 2) print command, substr($1, 1, 2) value
            print command, name value
        }
        /^ +- [a-z-]+(:|$)/ { sub(/:$/, "", $2); print command, name "=" $2 }
        { entry = entry " " $0 }
        END { finish_entry() }'
    for below in $(printf '%s\n' "$help" | awk '/^Example|^Start with/ { exit } /^  [a-z]/ && $1 != "help" { print $1 }'); do
        list_flags "$@" "$below"
    done
)

list_mcp_tools() {
    okstra mcp <<'END' | jq -e 'select(.id == 1).result.tools'
{"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}}
{"jsonrpc": "2.0", "method": "notifications/initialized"}
{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
END
}

# shellcheck source=/dev/null # It is checked by itself.
. "$here/story.sh"
set_up
cd "$base/shop"
tell_story
keep_store
cp -a "$base" "$scratch/untouched"
list_flags >"$recording/flags.txt"
list_mcp_tools >"$recording/mcp-tools.json"
for_each_reading print_answer >"$recording/answers.jsonl"
for_each_reading print_text >"$recording/texts.txt"
cd "$scratch"
if grep -rlF -e "$scratch" -e "$binary" -e "$here" "$recording" >&2; then
    echo 'These files hold a path of this machine.' >&2
    exit 1
fi
mkdir -p "$here/frozen"
mv "$recording" "$frozen"
