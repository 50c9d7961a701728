name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  everything:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
      # The minimum version, which this run therefore checks.
      - uses: dtolnay/rust-toolchain@1.95.0
        with:
          components: clippy, rustfmt, rust-docs
      - uses: Swatinem/rust-cache@v2
      - uses: mamba-org/setup-micromamba@v2
      - name: Let Chromium use its sandbox
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run

  api:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          # .ci/semver compares the API with that of the last release.
          fetch-depth: 0
      - uses: dtolnay/rust-toolchain@1.95.0
      - run: .ci/semver

  portable:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
      - uses: dtolnay/rust-toolchain@stable
      - uses: ilammy/setup-nasm@v1
        if: runner.os == 'Windows'
      - uses: Swatinem/rust-cache@v2
      - uses: actions/setup-python@v6
        with:
          python-version: "3.10"
      - run: cargo test --locked -p gatepost-robots -p gatepost-llms
      - run: pip install . pytest scrapy
      - run: pytest

  action:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
      - uses: ./
        with:
          target: examples/site
          deny: warnings
