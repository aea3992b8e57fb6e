# Copy to .github/workflows/graft.yml. The rules come from [tool.graft] in pyproject.toml.
# It needs the variables GRAFT_REPOSITORY (your clone of Graft) and GRAFT_URL (your server),
# and the secret GRAFT_TOKEN.
name: Graft
on: pull_request
permissions:
  contents: read
jobs:
  models:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install the client
        run: pip install "graft-client @ git+$GRAFT_REPOSITORY#subdirectory=client"
        env:
          GRAFT_REPOSITORY: ${{ vars.GRAFT_REPOSITORY }}
      - name: Check the models
        run: graft rewrite --check --diff --format github
        env:
          GRAFT_URL: ${{ vars.GRAFT_URL }}
          GRAFT_TOKEN: ${{ secrets.GRAFT_TOKEN }}
