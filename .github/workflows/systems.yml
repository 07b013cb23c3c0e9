# This workflow has never run: it was written without access to GitHub's runners. Expect to mend it.
name: Windows and macOS
on:
  workflow_dispatch:
  pull_request:
permissions:
  contents: read
jobs:
  kit:
    strategy:
      fail-fast: false
      matrix:
        system: [windows-latest, macos-latest]
        node: [20, 24]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 30
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
      - run: npm ci --ignore-scripts
      - run: npx vitest run --config tests/windows/vitest.config.ts
