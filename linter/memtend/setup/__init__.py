"""Connecting a repository to memtend: `init`, `uninstall`, `doctor`, git hooks, the CI job, hosted agents and skills.

The commands are `monorepo.init_here`, which calls `init.init`; `uninstall.uninstall`; `doctor.examine`; `skills.sync`
and `skills.adopt`; and those of `embed`. `wiring` plans what `init` and `uninstall` change, and `doctor` checks
against that plan. Other packages may also use `changes.Changes`, `adapters`, `adoption`, `harness_wiring`, `markers`,
`pointers` and `seed.VISION_THREAD`.
"""
