#!/bin/sh
# Stands in for the program of its name. It asks the test what to do before that runs and, if told to, after it.
real=$HOME/real/${0##*/} pauses=$HOME/pauses run=${PAUSED_RUN-}
# Only okstra's own calls pause, and not those of the test, a hook or a gate.
[ "$run" ] || exec "$real" "$@"
unset PAUSED_RUN

ask() {
    printf '%s\t%s\t%s\t%s\t%.900s\0' "$run" $$ "$1" "${PWD##*/}${GIT_INDEX_FILE:++index}" "$command" >>"$pauses/asks"
    read -r answer <&7
    [ "$answer" != stop ] || exit 1
}

command="${0##*/} $*"
[ -p "$pauses/$$" ] || mkfifo "$pauses/$$"
exec 7<>"$pauses/$$"
ask before
case $answer in
go) exec "$real" "$@" 7<&- ;;
watch) "$real" "$@" ;;
*) strace -qq -z -o "$pauses/$$.trace" -e 'trace=/^(rename|link|unlink|mkdir|rmdir)' "$answer" "$real" "$@" ;;
esac 7<&-
status=$?
ask $status
exit $status
