"""A repository with fragments on, in which branches land by plain git, as they do on a forge."""

from contextlib import contextmanager

from memtend.core.policy import Policy
from tests.support import CONTINUITY, Repo, continuity, fact, log

POLICY = "memory/decay-policy.md"
THREAD = "memory/open-threads/thread-ship-euros.md"
FILES = {
    CONTINUITY: continuity(fact("retry-limit", "Retry twice.") + fact("cache-size", "The cache holds ten pages.")),
    THREAD: fact("ship-euros", "[ ] Ship euros."),
    POLICY: "- fragments: true\n",
    "memory/sessions/2026-03-02-100000.md": log("- Created: retry-limit, cache-size, ship-euros"),
}
PAST_THE_WINDOW = Policy().archive_window + 10


class Team(Repo):
    @classmethod
    def create(cls, path, files=FILES):
        team = super().create(path, files)
        team.commit()
        return team

    @contextmanager
    def branch(self, name):
        """Work on a branch, which is cut from main if it is new. The commit must only add files."""
        is_new = not self.git("branch", "--list", name)
        self.git("switch", "-q", *(["-c", name, "main"] if is_new else [name]))
        yield
        self.commit()
        assert {row[0] for row in self.git("show", "--format=", "--name-status").splitlines()} <= {"A"}
        self.git("switch", "-q", "main")

    def on(self, name, *commands):
        """One session. Returns the id that each command gave."""
        with self.branch(name):
            ids = [self.ok(*command, "--json").json.get("id") for command in commands]
            self.ok("log", f"Worked on {name}.")
        return ids

    def land(self, *names):
        for name in names:
            self.git("merge", "-q", "--no-edit", name)

    def squash(self, name):
        self.git("merge", "-q", "--squash", name)
        self.commit()

    def fold(self):
        result = self.ok("review", "--json").json
        self.commit()
        assert self.fragments() == []
        return result

    def fragments(self):
        return sorted(path for path in self.files() if path.startswith("memory/fragments/") and path.endswith(".md"))

    def facts(self):
        return {each["id"]: each for each in self.ok("export").json["facts"]}

    def show(self, fact_id):
        return self.ok("show", fact_id, "--json").json

    def finding(self, rule):
        (found,) = [each for each in self.run("lint", "--json").json["findings"] if each["rule"] == rule]
        return found
