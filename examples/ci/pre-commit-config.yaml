# Copy to .pre-commit-config.yaml, and put the address of your clone of Graft in the last lines.
# The rules come from [tool.graft] in pyproject.toml. It needs no running server.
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
          # This builds the server, with the packages of Graft's deploy/packages.txt. The address of
          # a wheel from deploy/package needs none. If GRAFT_URL names a server, leave it out.
          - graft-server @ git+https://git.example.com/graft.git
