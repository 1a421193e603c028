#!/bin/sh
# What the frozen store holds. record.sh reads this file, and calls `tell_story` in the project `shop`.

discussion() {
    must discussion "$@"
}

# frame TASK START [FLAG...]
frame() {
    task=$1
    shift
    must prepare "$task" --task-type discussion --discussion-start "$@"
    discussion confirm-subject "$task" --subject "Rate limits: $task" --question 'Which limit, and for whom?'
}

add_scope() {
    discussion add-scope "$1" --kind in-scope --text 'The public API'
    discussion add-scope "$1" --kind excluded --text Billing
}

# publish TASK DIRECTION [FLAG...]
publish() {
    task=$1 direction=$2
    shift 2
    version=$(okstra discussion status "$task" --json | jq -r .draftVersion)
    discussion confirm-completion "$task" --draft-version "$version" --direction "$direction" \
        --risk-confirmation 'I accept the risks shown' "$@"
}

# approve_plan TASK TEXT
approve_plan() {
    echo "$2" >../plan.md
    must plan add "$1" --file ../plan.md
    must plan approve "$1"
}

start_follow_up() {
    must prepare "$1" --task-type requirements-discovery --task-brief ".okstra/briefs/main/$1.md"
}

first_revision_of_limits() {
    frame limits 'Limit how often a client may call the API' --worker reader --worker sceptic --report-writer reader
    discussion research limits
    discussion address limits --to sceptic --text 'What breaks at 60?'
    discussion research limits
    discussion answer limits --question Q-0001 --accept-recommendation
    discussion ask limits --text 'Is a burst allowed?' --option Yes --option No
    discussion answer limits --question Q-0003 --defer
    discussion ask limits --text 'Count by what?' --option Client --option Address
    discussion answer limits --question Q-0004 --option 1
    discussion supersede limits --record A-0004 --text '키마다, "그대로" 🙂' --reason 'Clients share addresses'
    discussion decide limits --text 'No new service'
    discussion supersede limits --record D-0001 --text 'No new database' --reason 'A sidecar is fine'
    discussion add-material limits --kind alternative --text 'A sliding window'
    discussion add-requirement limits --text 'Allow 100 requests a minute' --verify 'one more gets 429' --applies-to api
    discussion add-requirement limits --text 'Document the 429 reply' --applies-to docs
    discussion add-requirement limits --text 'Leave internal callers unlimited'
    discussion add-requirement limits --text 'Pass Retry-After on' --verify 'a 429 has the header' --applies-to edge
    discussion add-requirement limits --text 'Count the refusals' --applies-to ops
    discussion add-requirement limits --text 'Wait after a 429' --applies-to sdk
    add_scope limits
    publish limits 'A token bucket'
}

follow_ups_of_limits() {
    for label in api docs sdk; do discussion follow-up-brief limits --follow-up $label; done
    discussion follow-up-brief limits --follow-up edge --target-project-root ../gateway
    discussion follow-up-brief limits --follow-up ops --end-state 'N-0005=EO:a chart shows them'
    discussion confirm-brief limits --follow-up ops
    (cd ../gateway && start_follow_up limits-edge)
    start_follow_up limits-api
    approve_plan limits-api 'Put a bucket before the handler (N-0001).'
    start_follow_up limits-sdk
    approve_plan limits-sdk 'Sleep, then send again (N-0006).'
    discussion retire limits --follow-up docs --reason Shipped
    for format in openspec speckit madr; do discussion export limits --format $format --follow-up api; done
    discussion export limits --format madr
}

# Each follow-up and export takes the later revisions in its own way, so that every state is there.
later_revisions_of_limits() {
    discussion reopen limits --reason 'The database is too slow'
    discussion withdraw limits --item N-0001 --reason 'Load tests failed'
    discussion add-requirement limits --text 'Allow 60 requests a minute' --verify 'one more gets 429' --applies-to api
    publish limits 'A token bucket'
    discussion reopen limits --reason 'Clients retry all at once'
    discussion add-requirement limits --text 'Add jitter to the wait' --applies-to sdk
    publish limits 'A token bucket'

    discussion apply limits --follow-up api --choice adopt
    approve_plan limits-api 'Make the bucket smaller (N-0007).'
    discussion complete-amendment limits --follow-up api
    discussion apply limits --follow-up sdk --choice adopt
    discussion apply limits --follow-up ops --choice keep
    echo 'A note added by hand.' >>openspec/changes/limits-api/proposal.md
    discussion export limits --format openspec --follow-up api --replace
    discussion apply limits --format speckit --follow-up api --choice keep
    discussion retire limits --format madr --follow-up api --reason 'The whole record replaces it'
    must report finalize limits
    must validate-run limits
}

# Every way to recover from a failure, and then a revision that is confirmed in the terminal.
recovered_failures() {
    frame 결제-한도 limits.toml --worker proposer --worker broken
    discussion research 결제-한도
    discussion recover 결제-한도 --failure X-0001 --choice retry
    discussion research 결제-한도
    discussion recover 결제-한도 --failure X-0002 --choice replace
    discussion research 결제-한도 --worker proposer --worker broken:large
    discussion recover 결제-한도 --failure X-0003 --choice reduce
    discussion research 결제-한도
    yes '' | must discuss --task 결제-한도
    echo confirm | must discuss --task 결제-한도
    discussion export 결제-한도 --format speckit
}

# The first proposal is accepted and the second dropped. The third is accepted, and still waits for its label.
review_left_midway() {
    frame bursts 'Allow short bursts' --worker proposer
    discussion research bursts
    printf '%s\n' 'api guide' p api d '' /leave | must discuss --task bursts
}

# A failure that waits for the user, in a log that was torn once and repaired once.
waiting_failure() {
    log=.okstra/tasks/ops/outage/discussion/records.jsonl
    frame ops:outage https://example.com/outage --worker broken
    printf '{"format":1,"id":"D-00' >>$log
    discussion decide outage --text 'Fail open'
    cp $log ../common.jsonl
    discussion decide outage --text 'Page the team'
    other_branch=$(tail -n 1 $log)
    mv ../common.jsonl $log
    discussion decide outage --text 'Keep the counters'
    printf '%s\n' "$other_branch" >>$log
    discussion repair outage
    discussion research outage
    exits 1 validate-run outage
}

# A lead's own session gives the reply, so no agent runs. The worker's question stays open.
native_session() {
    frame headers 'Name the limit in a header' --worker claude --lead claude-code
    discussion cycle-open headers
    must worker record-dispatch headers --worker claude-analyser
    OKSTRA_WORKER_DUTY=research sh ../home/worker.sh reader </dev/null |
        must worker link-result headers --worker claude-analyser --file -
    discussion settle headers
    discussion cycle-close headers
}

# One revision, which the Memory Book did not take. The next cycle has its results, and still owes its votes.
unfinished_cycle() {
    frame quotas 'Give each plan a daily quota' --worker sceptic
    discussion research quotas
    discussion add-requirement quotas --text 'Allow 1000 requests a day' --applies-to api
    add_scope quotas
    publish quotas 'A counter for each day' --okstra-cli ../bin/false
    discussion follow-up-brief quotas --follow-up api
    discussion reopen quotas --reason 'Paid plans need more'
    discussion add-material quotas --kind evidence --text 'A tenth of the clients reach the quota'
    must prepare quotas --task-type discussion --discussion-start shop:main:quotas --worker reader --worker sceptic
    discussion cycle-open quotas
    must worker dispatch quotas
    discussion settle quotas
    must convergence seed quotas
}

# A run is aborted only after 12 hours, so its start is moved back. The next `prepare` then aborts it.
backdate_run() {
    for index in ../home/projects/shop-*/index.jsonl; do
        jq -c --arg id "$1" 'if .runId == $id then .startedAt = "2020-01-01T00:00:00.000Z" else . end' "$index" >../index
        mv ../index "$index"
    done
}

manager_task() {
    must manager task create launch
    for child in limits quotas limits-api limits-docs limits-ops; do must manager task add launch --child $child; done
    must manager task add launch --child limits-edge --child-project-root ../gateway
    mkdir ../removed
    must manager task add launch --child limits-app --child-project-root ../removed
    rmdir ../removed
    must manager task sync launch
    must manager task launch launch --child limits-ops
    must manager task sync launch
}

tell_story() {
    printf '%s\n' 'requests = 100' 'exempt = ["internal"]' 'burst = 10' >limits.toml
    first_revision_of_limits
    follow_ups_of_limits
    later_revisions_of_limits
    recovered_failures
    review_left_midway
    backdate_run shop/main/bursts/discussion/r01
    waiting_failure
    native_session
    unfinished_cycle
    must memory add --text '환불은 7일 안에 끝낸다' --title 'Refunds' --project shop --tag billing --source-key refunds
    must memory add --text 'The gateway has limits of its own' --project gateway
    manager_task
    # Of the quotes that the revisions cite, `drift` then finds one intact, one moved and one changed.
    printf '%s\n' 'requests = 100' 'burst = 20' 'exempt = ["internal"]' >limits.toml
}
