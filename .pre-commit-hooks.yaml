# Both run the `graft` that is on PATH. examples/ci/pre-commit-config.yaml has a form that
# installs Graft itself.
- id: graft-rewrite
  name: graft rewrite
  description: Apply Graft's rules to the staged models
  entry: graft rewrite --write
  language: system
  types: [python]
  require_serial: true
- id: graft-check
  name: graft check
  description: Fail if Graft's rules would change a staged model
  entry: graft rewrite --check --diff
  language: system
  types: [python]
  require_serial: true
