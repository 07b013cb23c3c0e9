# Not --strict: pre-commit hides unstaged edits, so a partial commit can make honest evidence look stale.
- id: check-state
  name: check-state
  description: Stops a commit whose task has an [x] that no evidence supports
  entry: check-state --allow-missing
  language: node
  pass_filenames: false
  always_run: true
