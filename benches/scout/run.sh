#!/usr/bin/env bash
# Scores scout on cases.tsv through the okstra binary. Needs jq, cargo, pip, npm and Debian's apt-get.
#
#   run.sh OKSTRA [PACKAGES]
#
# Packages are fetched once into the folder PACKAGES (default: okstra-scout in the user's cache).
set -euo pipefail

# apt runs on lists of its own, so source entries need neither root nor a change to the system.
apt_source() {
    local state=$packages/.apt
    local apt=(apt-get -qq -o "Dir::Etc::SourceList=$state/sources.list" -o "Dir::Etc::SourceParts=$state/none"
        -o "Dir::State::Lists=$state/lists" -o "Dir::Cache=$state" -o "APT::Sandbox::User=$(id -un)")
    if [[ ! -e $state/updated ]]; then
        mkdir -p "$state/lists/partial" "$state/none"
        # shellcheck disable=SC2016 # $(NAME) is apt's own format.
        apt-get indextargets --no-release-info --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' |
            grep -E ' bookworm(-security)? main$' | sort -u >"$state/sources.list"
        "${apt[@]}" update
        touch "$state/updated"
    fi
    "${apt[@]}" source --download-only "$1"
}

# Unpacks a package's source archive into the folder that is named last.
fetch() (
    manager=$1 package=$2 version=$3 folder=$4
    cd "$(mktemp -d -p "$scratch")"
    case $manager in
    cargo)
        cargo info --quiet "$package@$version" >/dev/null
        archives=("${CARGO_HOME:-$HOME/.cargo}"/registry/cache/*/"$package-$version.crate")
        ;;
    pip)
        pip download --quiet --no-deps --no-binary "$package" "$package==$version"
        archives=(./*.tar.gz)
        ;;
    npm)
        npm pack --silent "$package@$version" >/dev/null
        archives=(./*.tgz)
        ;;
    apt)
        # Debian's revisions come and go; the upstream archive inside them stays the same.
        apt_source "$package"
        archives=(./*_"$version".orig.tar.?z)
        ;;
    esac
    mkdir source
    tar -xf "${archives[0]}" -C source --strip-components 1
    mv source "$folder"
)

# Prints the first path of each finding, best first.
research() (
    subject=$2
    run=$(mktemp -d -p "$scratch")
    cp -R "$1" "$run/project"
    cd "$run/project"
    export OKSTRA_HOME=$run/home
    {
        "$okstra" prepare t --task-type discussion --discussion-start "$subject" --worker scout --project-root .
        "$okstra" discussion confirm-subject t --subject "$subject" --question "What has to change?"
        "$okstra" discussion research t
    } >"$run/log" 2>&1 || { cat "$run/log" >&2 && exit 1; }
    "$okstra" discussion draft t --json | jq -c '[.claims[].evidence[0].path]'
    rm -rf "$run"
)

okstra=$(realpath "${1:?usage: run.sh OKSTRA [PACKAGES]}")
packages=$(realpath -m "${2:-${XDG_CACHE_HOME:-$HOME/.cache}/okstra-scout}")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir -p "$packages"

while IFS=$'\t' read -r -u 3 set manager package version expected subject; do
    folder=$packages/$package-$version
    [[ -d $folder ]] || fetch "$manager" "$package" "$version" "$folder" >&2
    rank=$(research "$folder" "$subject" | jq -r --arg path "$expected" 'index($path) | if . then . + 1 else "-" end')
    printf '%s\t%s\t%s\t%s\n' "$set" "$rank" "$package" "$subject" | tee -a "$scratch/ranks"
done 3< <(grep -v '^#' "$(dirname "$0")/cases.tsv")

jq -Rrn '[inputs | split("\t") | {set: .[0], rank: (.[1] | tonumber? // infinite)}] | group_by(.set)[]
    | def within($n): map(select(.rank <= $n)) | length;
    "\(.[0].set): first \(within(1)), top three \(within(3)), top ten \(within(10)), of \(length)"' "$scratch/ranks"
