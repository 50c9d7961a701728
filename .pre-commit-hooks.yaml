- id: gatepost-check
  name: gatepost check
  description: Audit each robots.txt and llms.txt that changed
  entry: gatepost check
  # pip builds the command from this checkout. The Rust language of pre-commit cannot install from a workspace.
  language: python
  files: (^|/)(robots|llms)\.txt$
