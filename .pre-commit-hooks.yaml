- id: inquest
  name: inquest
  description: Review the staged change in one quick pass. It needs inquest on the PATH.
  entry: inquest review --staged
  args: [--quick]
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
