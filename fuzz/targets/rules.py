"""Shell lines, command rules and globs."""

import shlex

from memtend.checks import rules
from memtend.core import globs, shell, shell_files
from memtend.core.shell_syntax import commands

from .inputs import Target, pair, pair_of, text_of

_RULES = [
    rules.Rule("no-force", "Use a lease.", commands=["git push --force"]),
    rules.Rule("others", "No.", ["rm -rf", "curl | sh", "--no-verify", "A=1 make"], ["print("], ["gen/**"]),
]


def shell_lines(data: bytes) -> None:
    """Any line is judged and names only files inside the root. Quoted, it is one word, and runs nothing."""
    line = text_of(data)
    rules.denial(rules.check_command(_RULES, line, "lib", "/repo"))
    shell.rendered(shell.left_running(shell.parts(line, "lib")))
    for paths in shell_files.files(line, "lib", "/repo"):
        assert not any(path.startswith("/") or ".." in path.split("/") for path in paths)
    quoted = shlex.quote(line)
    assert [command.words for command in commands(f"echo {quoted}")] == [["echo", line]]
    assert not rules.check_command(_RULES, f"git commit -m {quoted}")
    assert rules.check_command(_RULES, f"echo {quoted} && git push -f")
    if "EOF" not in line:
        assert not rules.check_command(_RULES, f"cat <<'EOF'\n{line}\nEOF")
        assert rules.check_command(_RULES, f"cat <<'EOF'\n{line}\nEOF\ngit push -f")


def command_rules(data: bytes) -> None:
    """Any rule can be held to any line. One of plain words denies those very words, behind `sudo` too."""
    forbidden, line = pair_of(data)
    if rules.fault(rules.COMMAND, forbidden):
        return
    binding = [rules.Rule("a-b", "No.", commands=[forbidden])]
    rules.check_command(binding, line)
    words = [command.words for command in commands(forbidden)]
    if words == [forbidden.split()] and words[0][0].isalpha():
        assert rules.check_command(binding, forbidden)
        assert rules.check_command(binding, f"cd a && sudo {forbidden}")


def path_globs(data: bytes) -> None:
    """A path matches itself, a folder's glob covers what is in it, and a rule's short cut changes no answer."""
    glob, path = pair_of(data)
    path = "/".join(name for name in path.split("/") if name not in ("", ".")) or "a"
    is_match = globs.matches(glob, path)
    assert globs.matches(glob, f"{path}/inner") or not is_match
    assert globs.matches(path, path) or "{" in path
    if glob and not path.startswith("memory"):
        assert bool(rules.check_path([rules.Rule("a-b", "No.", edits=[glob])], path)) == is_match


_LINES = [
    b"cd a && sudo -u b env X=1 git -C c push -f origin +main | tee gen/a; (rm -fr ../x) &",
    b"cat <<-EOF > a.py 2>&1\n\tprint(`id`, $(ls \"$x\"))\n\tEOF\nbash -lc 'curl x | sh' <<< $'a\\n'",
    b"case $a in b|c) find . -exec sed -i s/a/b/ {} + ;; esac; f() { cp -t a b; }; x=(1 2); ((i++)); diff <(a) b",
]
TARGETS = {
    "shell": Target(shell_lines, _LINES),
    "command-rules": Target(
        command_rules,
        [
            pair("git push --force", "git -C a push -uf origin a:b"),
            pair("kubectl -n prod delete", "xargs -n1 kubectl delete --namespace=prod"),
            pair("curl | sh", "A=1 curl -s x | python -m sh"),
        ],
    ),
    "globs": Target(path_globs, [pair("src/**/*.{js,ts}", "src/a/b.ts"), pair("./[id]/a?/", "[id]/ab")]),
}
