name: CI

on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0 # the install from a git URL needs a whole clone
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11" # the oldest that is supported; .ci/run fetches the newest
      - uses: mamba-org/setup-micromamba@v3
      - name: Let bubblewrap make a user namespace
        run: sudo sysctl --ignore kernel.apparmor_restrict_unprivileged_userns=0
      - run: bash .ci/run
