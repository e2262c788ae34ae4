"""Where memtend is on this machine."""

import os
import shutil
import sys
import sysconfig


def location() -> str:
    """The console script of the install that is running, or ""."""
    schemes = (sysconfig.get_default_scheme(), sysconfig.get_preferred_scheme("user"))
    folders = [os.path.dirname(sys.executable), *(sysconfig.get_path("scripts", scheme) for scheme in schemes)]
    found = shutil.which("memtend", path=os.pathsep.join(folders)) or shutil.which("memtend")
    return os.path.abspath(found).replace(os.sep, "/") if found else ""
