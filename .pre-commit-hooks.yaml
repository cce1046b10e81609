- id: dshlens-instructions
  name: dshlens instructions check
  description: Find instruction files, skills and subagents that coding agents lose
  entry: dshlens instructions check
  language: system
  pass_filenames: false
  always_run: true
