# Copy to .pre-commit-config.yaml, and put the address of your clone of Graft in the last line.
# The rules come from [tool.graft] in pyproject.toml, and the server from GRAFT_URL.
repos:
  - repo: local
    hooks:
      - id: graft-rewrite
        name: graft rewrite
        entry: graft rewrite --write
        language: python
        types: [python]
        require_serial: true
        additional_dependencies:
          - graft-client @ git+https://git.example.com/graft.git#subdirectory=client
