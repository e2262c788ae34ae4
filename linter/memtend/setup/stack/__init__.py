"""What a repository's manifests, task runners and CI plainly say, as facts with checks. Others use `survey`.

To cover one more ecosystem or task runner, write a function from a `Folder` to claims and tasks, and list it in
`survey.READERS`. It need not guard against bad input: the survey drops what is unsafe or does not hold.
"""
