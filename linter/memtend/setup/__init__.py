"""Connecting a repository to memtend: `init`, `uninstall`, `doctor`, git hooks, the CI job and skills.

The commands are `init.init`, `init.uninstall`, `doctor.examine`, `skills.sync` and `skills.adopt`.
Other packages may also use `changes.Changes`, `adapters`, `markers.without_pointers` and `seed.VISION_THREAD`.
"""
