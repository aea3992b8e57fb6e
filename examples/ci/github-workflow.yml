# Copy to .github/workflows/graft.yml, and set the variable GRAFT_REPOSITORY to the address of your
# clone of Graft. The rules come from [tool.graft] in pyproject.toml.
# It needs no server. To use your team's, set the variable GRAFT_URL and the secret GRAFT_TOKEN.
name: Graft
on: pull_request
permissions:
  contents: read
jobs:
  models:
    runs-on: ubuntu-24.04
    env:
      GRAFT_REPOSITORY: ${{ vars.GRAFT_REPOSITORY }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Fetch Graft
        id: graft
        run: |
          git clone --depth 1 "$GRAFT_REPOSITORY" "$RUNNER_TEMP/graft"
          echo "commit=$(git -C "$RUNNER_TEMP/graft" rev-parse HEAD)" >> "$GITHUB_OUTPUT"
      - uses: actions/cache@v4
        id: wheels
        with:
          path: ${{ runner.temp }}/wheels
          key: graft-${{ runner.arch }}-${{ steps.graft.outputs.commit }}
      - name: Build its wheels
        if: steps.wheels.outputs.cache-hit != 'true'
        run: |
          "$RUNNER_TEMP/graft/deploy/package" "$RUNNER_TEMP/wheels"
      - name: Install them
        run: pip install "$RUNNER_TEMP"/wheels/*.whl
      - name: Check the models
        run: graft rewrite --check --diff --format github
        env:
          GRAFT_URL: ${{ vars.GRAFT_URL }}
          GRAFT_TOKEN: ${{ secrets.GRAFT_TOKEN }}
