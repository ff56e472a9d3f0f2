- id: opgen-check
  name: opgen check
  description: Fail if a generated file is stale, missing or orphaned.
  entry: opgen check
  language: python
  pass_filenames: false
  always_run: true

- id: opgen-render
  name: opgen render
  description: Bring the generated files up to date.
  entry: opgen render
  language: python
  pass_filenames: false
  always_run: true

- id: opgen-lint
  name: opgen lint
  description: Find mistakes in the hand-written defs that a commit changes.
  entry: opgen lint
  language: python
  files: _def\.cpp$
  require_serial: true
