- id: memtend
  name: memtend
  description: Block secrets, and errors that the commit brings into memory/.
  entry: memtend hook pre-commit
  language: python
  pass_filenames: false
  always_run: true
  verbose: true
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"
- id: memtend-merge
  name: memtend
  description: Block secrets that a merge brings in.
  entry: memtend hook pre-merge-commit
  language: python
  pass_filenames: false
  always_run: true
  verbose: true
  stages: [pre-merge-commit]
  minimum_pre_commit_version: "3.2.0"
- id: memory-lint
  name: memory-lint
  description: Check the whole memory as it is staged. Pass --strict to fail on warnings.
  entry: memory-lint --staged
  language: python
  pass_filenames: false
  files: ^(memory|agent-skills)/
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"
