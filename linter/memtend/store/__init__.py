"""The disk and git: reading a memory from either, writing files safely, and what is kept between runs.

Start with `root.find_root` and `workspace.Workspace` to read, and with `transaction` to write. `files` and `git` are
plumbing that hooks can afford to import; `history` is GitPython, which they cannot. `local_state` is `.memtend/`.
"""
