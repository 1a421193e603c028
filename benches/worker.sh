#!/bin/sh
# A worker that thinks in no time: it prints the reply that lies ready for its duty in the folder $1.
# As the executor it first waits $2 seconds, writes its stage's part, and adds to that part's test.
set -eu
cat >/dev/null
if [ "$OKSTRA_WORKER_DUTY" = implement ]; then
    [ "$2" = 0 ] || sleep "$2"
    echo "PART = $OKSTRA_STAGE" >"part_$OKSTRA_STAGE.py"
    echo "test -s part_$OKSTRA_STAGE.py" >>"tests/test_$OKSTRA_STAGE.sh"
fi
exec cat "$1/$OKSTRA_WORKER_DUTY.json"
