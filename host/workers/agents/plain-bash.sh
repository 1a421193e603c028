#!/bin/sh
# Claude Code asks for a login shell. That would read the user's profile, which may
# set the credentials that okstra has removed, and another PATH than the checks have.
for word; do
    shift
    [ "$word" = -l ] || set -- "$@" "$word"
done
exec bash --norc "$@"
