# Written by plugins/generate.py; do not edit. Usage: sh run.sh EVENT
unset GIT_DIR GIT_CONFIG_PARAMETERS
project=${CURSOR_PROJECT_DIR:-./$GIT_PREFIX}

for memtend in "$(git -C "$project" config memtend.path 2>/dev/null)" "$(command -v memtend)"; do
  test -x "$memtend" && exec "$memtend" hook "$1" --harness cursor --plugin
done

# memtend is missing. Say so once a session, and only in a project that has a memory.
test "$1" = start && cd "$project" || exit 0
until test -e memory/continuity.md; do
  if test -e .git || test . -ef ..; then exit 0; fi
  cd -P .. || exit 0
done
echo '{"additional_context": "This project keeps a memory, but memtend is not installed, so no fact is delivered and no rule is enforced. It is not on PyPI. To install it, run `pipx install git+URL`, with the URL of the repository that the memtend plugin came from, or `pipx install PATH` for a clone of it."}'
