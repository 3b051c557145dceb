# Publishes the course at https://OWNER.github.io/REPOSITORY/. In your fork, set Settings > Pages >
# Source to "GitHub Actions", and run this from the Actions tab.
#
# Two optional repository variables: PUBLISH_PAGES=true publishes on every push to main, and
# LESSONS=practical,0,1 publishes only those lessons.
name: Pages

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages

jobs:
  export:
    # A fork that has not turned Pages on should not get a failed run with every push.
    if: github.event_name == 'workflow_dispatch' || vars.PUBLISH_PAGES == 'true'
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
      - run: pip install ".[live]" # the runner has npm, which --live also needs
      - run: lifeteach export _site --live ${LESSONS:+--lessons "$LESSONS"}
        env:
          LESSONS: ${{ vars.LESSONS }}
      - uses: actions/upload-pages-artifact@v5

  publish:
    needs: export
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v5
