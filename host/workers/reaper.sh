# Ends one worker's processes. It waits for a line from okstra, or for the end of
# input, which comes however okstra dies.
group=${1:?} mark=${2:?}
shift 2
trap '' HUP INT TERM
read -r okstra_lives

kill -s KILL -- "-$group"
# A process may fork between the search and the kill, so search until none is left.
# The dead stay listed until they are reaped; `ended` keeps them from being found again.
ended=' ' found=yes
while [ "$found" ]; do
    found=
    # shellcheck disable=SC2013 # these paths hold no spaces
    for limits in $(grep -lsE "^Max file locks +$mark " /proc/[0-9]*/limits </dev/null); do
        process=${limits#/proc/}
        process=${process%/limits}
        case $ended in *" $process "*) continue ;; esac
        kill -s KILL "$process"
        ended="$ended$process " found=yes
    done
done

[ "$okstra_lives" ] || rm -rf -- "$@"
