#!/bin/sh
# Activates this clone: git hooks, the merge driver and skill adapters. The same as `memtend init`.

CDPATH='' cd -- "$(dirname -- "$0")/.." || exit
# shellcheck source=.githooks/memtend.sh
. ./.githooks/memtend.sh

if ! run_memtend --version >/dev/null 2>&1; then
    echo "memtend: the tool cannot run, so this clone was not activated." >&2
    say_how_to_install
    exit 1
fi
run_memtend init "$@"
