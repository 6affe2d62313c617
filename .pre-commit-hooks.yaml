- id: omgim-check
  name: omgim check
  description: Finds missing, stale and broken translations in the files that omgim.yaml names.
  entry: omgim check
  language: system # the omgim that is installed; an environment of its own would download torch
  pass_filenames: false
  always_run: true
