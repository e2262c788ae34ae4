"""Where memtend is on this machine, and where another machine can install it from."""

import json
import os
import re
import shutil
import sys
import sysconfig
from contextlib import suppress

from memtend.core.errors import UsageError
from memtend.store import git
from memtend.store.local_trust import TOOL_SETTING

# Nothing that a shell, YAML or a forge's own templating would act on inside single quotes.
_SOURCE = re.compile(r"[\w./][\w+:/@.~%=#&? -]{0,500}")
_FORMS = "give a git URL such as git+https://HOST/OWNER/memtend.git@TAG, or the URL or path of a wheel or checkout"


def location() -> str:
    """The console script of the install that is running, or ""."""
    schemes = (sysconfig.get_default_scheme(), sysconfig.get_preferred_scheme("user"))
    folders = [os.path.dirname(sys.executable), *(sysconfig.get_path("scripts", scheme) for scheme in schemes)]
    found = shutil.which("memtend", path=os.pathsep.join(folders)) or shutil.which("memtend")
    return os.path.abspath(found).replace(os.sep, "/") if found else ""


def is_recorded(root: str) -> bool:
    return git.line(root, "config", "--local", "--get", TOOL_SETTING) == location()


def record(root: str) -> None:
    git.run(root, "config", "--local", "--replace-all", TOOL_SETTING, location())


def forget(root: str) -> None:
    git.attempt(root, "config", "--local", "--unset-all", TOOL_SETTING)


def checked_source(given: str) -> str:
    """SOURCE as pip takes it. A bare name is refused: whoever holds it in a registry would run in the job."""
    source = given.strip()
    if scp := re.fullmatch(r"(\w+@[\w.-]+):(?!/)(.+)", source):
        source = f"git+ssh://{scp[1]}/{scp[2]}"
    elif re.match(r"ssh://|https?://(?!.*\.(?:whl|tar\.gz|zip)(?:$|[#?]))|file://.*\.git(?:$|@)", source):
        source = f"git+{source}"
    if re.search(r"https?://[^/]*@|://[^/@]*:[^/@]*@", source):
        raise UsageError(
            "the source holds a user name or password, and would be committed",
            "leave out --from, and put the whole URL in a secret CI variable named MEMTEND_SOURCE",
        )
    if not _SOURCE.fullmatch(source):
        raise UsageError(f'"{given}" cannot be written into a CI job as a source', _FORMS)
    if "/" not in source and source != "." and not source.endswith((".whl", ".tar.gz")):
        raise UsageError(f'"{given}" is a bare name, and memtend is in no package registry', _FORMS)
    return source


def installed_source() -> str:
    """The git URL and commit that this copy was installed from, or ""."""
    from importlib.metadata import PackageNotFoundError, distribution

    with suppress(PackageNotFoundError, ValueError, KeyError, UsageError):
        origin = json.loads(distribution("memtend").read_text("direct_url.json") or "{}")
        if origin["vcs_info"]["vcs"] == "git":
            folder = f"#subdirectory={origin['subdirectory']}" if origin.get("subdirectory") else ""
            return checked_source(f"git+{origin['url']}@{origin['vcs_info']['commit_id']}{folder}")
    return ""
