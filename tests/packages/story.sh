#!/bin/sh
# Takes the `okstra` on PATH from an idea to a verified branch, in the new repository $HOME/shop.
# It writes settings for git and okstra, so give it a HOME of its own.
set -eu
here=$(cd "${0%/*}" && pwd)
mkdir "$HOME/shop" "$HOME/.okstra"
printf '[user]\nname = okstra\nemail = okstra@example.com\n' >"$HOME/.gitconfig"
printf '[workers.scripted]\ncommand = ["%s"]\n' "$here/worker.sh" >"$HOME/.okstra/config.toml"
cd "$HOME/shop"
cp "$here"/../../examples/shop/* .
git init --quiet --initial-branch main

okstra prepare limits --task-type discussion --discussion-start 'Allow short bursts' --worker scripted
okstra discussion confirm-subject --subject Bursts --question 'How large may a burst be?'
okstra discussion research
okstra discussion add-requirement --text 'Allow a burst of 10' --verify 'the setting is 10' --applies-to api
okstra discussion add-scope --kind in-scope --text 'The public API'
okstra discussion add-scope --kind excluded --text Billing
version=$(okstra discussion status | sed -n 's/^Draft version: //p')
okstra discussion confirm-completion --draft-version "$version" --direction 'A setting' --risk-confirmation Accepted
okstra discussion follow-up-brief --follow-up api
git add --all
git commit --quiet --message 'Settle the burst'

okstra run limits-api --worker scripted --check 'test -s limits.toml'
okstra plan approve limits-api
okstra run limits-api
okstra task status limits-api --json | grep -q '"verdict":"accepted"'
okstra task handoff limits-api --action keep
[ "$(git show feature/limits-api:burst.toml)" = 'burst = 10' ]
