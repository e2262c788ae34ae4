# shellcheck shell=sh
# Sourced by memtend's hooks and by init.sh, at the top of the work tree.

# Some git front ends export these, which would change what our patterns match.
unset GIT_LITERAL_PATHSPECS GIT_GLOB_PATHSPECS GIT_NOGLOB_PATHSPECS GIT_ICASE_PATHSPECS

# Runs the tool from PATH, else from where `memtend init` last ran in this clone. 127 if it is in neither place.
run_memtend() {
    if command -v memtend >/dev/null 2>&1; then
        memtend "$@"
    elif recorded=$(git config --local --get memtend.path) && [ -x "$recorded" ]; then
        "$recorded" "$@"
    else
        return 127
    fi
}

say_how_to_install() {
    origin=$(sed -n 's|^ *"source": "\([A-Za-z0-9+:/@._~%=-]\{1,\}\)".*|\1|p' .agent/memtend.json 2>/dev/null)
    echo "  help: install it with: pipx install ${origin:-SOURCE (git+URL of memtend, or the path of a checkout)}"
    echo "        then run: memtend init"
} >&2

# For hooks that run after the fact, and so have nothing to block.
run_hook() {
    run_memtend hook "$@" </dev/null
    if [ $? -ge 126 ]; then
        echo "memtend: the tool cannot run, so its $1 hook was skipped." >&2
        say_how_to_install
    fi
}
