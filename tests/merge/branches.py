"""Two branches of one memory, and the ways in which git brings them together."""

from datetime import UTC, datetime
from itertools import count

from memtend.api import ProjectMemory
from memtend.setup import merge_driver
from memtend.write.writer import Writer
from tests.support import CONTINUITY, Repo

OPERATIONS = ("merge", "rebase", "cherry-pick", "stash")
NOW = datetime(2026, 3, 30, 12, tzinfo=UTC).timestamp()
EDITOR = {"GIT_EDITOR": "true"}


class Branches(Repo):
    """`main` and `topic`. A side is a dict of files, or a function that takes the API; a list is several commits."""

    @classmethod
    def start(cls, path, files, driver=True, attributes=merge_driver.ATTRIBUTES):
        repo = cls.create(path)
        repo.clock = count(NOW, 60)
        repo.commit({".gitattributes": "".join(f"{line}\n" for line in attributes), **files})
        if driver:
            merge_driver.activate(str(path))
        return repo

    def edit(self, side):
        if callable(side):
            api = ProjectMemory(Writer(str(self.path), "Codex", now=next(self.clock)))
            side(api)
            api.log("Did some work.")
        else:
            self.write(side)

    def combine(self, ours, theirs, operation="merge", env=None):
        """Git's result. Whatever the operation, `ours` is the side that git calls ours."""
        self.git("checkout", "-qb", "topic")
        for side in theirs if isinstance(theirs, list) else [theirs]:
            self.edit(side)
            if operation == "stash":
                self.git("add", "-A")
                self.git("stash")
            else:
                self.commit()
        self.git("checkout", "-q", "main")
        self.edit(ours)
        self.commit()
        commands = {
            "merge": ["merge", "topic"],
            "rebase": ["rebase", "main", "topic"],
            "cherry-pick": ["cherry-pick", "topic"],
            "stash": ["stash", "pop"],
        }
        return self.shell("git", *commands[operation], env=EDITOR | (env or {}))

    def carry_on(self, operation="merge"):
        self.git("add", "-A")
        return self.shell("git", operation, "--continue", env=EDITOR)

    def ids(self, where="live"):
        return sorted(fact.id for fact in getattr(self.memory, where))

    def errors(self):
        return [each["rule"] for each in self.run("lint", "--json").json["findings"] if each["level"] == "error"]


def page(text):
    return {CONTINUITY: text}
