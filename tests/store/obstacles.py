"""Ways in which a disk refuses a write, which work whether or not the tests run as root."""

import errno
import os
from contextlib import contextmanager
from unittest import mock


@contextmanager
def refusing(*places, code=errno.EROFS, times=None):
    """Renames onto, and deletions of, anything at or below these paths fail: always, or that many times."""
    prefixes = tuple(f"{place}{os.sep}" for place in places)
    refused = []

    def guarded(real):
        def call(*paths, **options):
            if f"{paths[-1]}{os.sep}".startswith(prefixes) and len(refused) != times:
                refused.append(paths[-1])
                raise OSError(code, os.strerror(code))
            return real(*paths, **options)

        return call

    with mock.patch.object(os, "replace", guarded(os.replace)), mock.patch.object(os, "unlink", guarded(os.unlink)):
        yield refused


def commit_links(repo, links):
    """Commit symbolic links, and check them out as Git for Windows does: as files that hold the target."""
    repo.git("config", "core.symlinks", "false")
    repo.write(links).git("add", "-A")
    for path in links:
        repo.git("update-index", "--cacheinfo", f"120000,{repo.git('hash-object', path)},{path}")
    repo.git("commit", "-qm", "Link", "--no-verify")
