# A tag such as v0.1.0 builds binaries, wheels and npm packages, and attaches them to a draft release.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    env:
      NAME: gatepost-${{ github.ref_name }}-${{ matrix.target }}
    steps:
      - uses: actions/checkout@v7
      - uses: dtolnay/rust-toolchain@stable
      - uses: ilammy/setup-nasm@v1
        if: runner.os == 'Windows'
      - uses: actions/setup-python@v6
        with:
          python-version: "3.10"
      - name: Build and pack the binary
        run: |
          cargo install --locked --path crates/cli --root "$NAME" --no-track
          gatepost="$NAME/bin/gatepost"
          test "$("$gatepost" --version)" = "gatepost ${GITHUB_REF_NAME#v}"
          "$gatepost" man --out "$NAME/share/man/man1"
          mkdir "$NAME/completions" dist
          for shell in bash fish powershell zsh; do
            "$gatepost" completions "$shell" > "$NAME/completions/gatepost.$shell"
          done
          cp README.md LICENSE-* "$NAME"
          tar -czf "dist/$NAME.tar.gz" "$NAME"
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - name: Pack and try the npm packages
        run: |
          node node/pack.mjs
          cp target/npm/gatepost-[a-z]*.tgz dist
          npm install --offline --prefix "$RUNNER_TEMP/try" "$PWD"/target/npm/*.tgz
          cd "$RUNNER_TEMP/try"
          npx --no gatepost check "$GITHUB_WORKSPACE/examples/site"
          node -e 'require("gatepost").Robots.parse("")'
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: 2_28
          args: --release --out dist
      - name: Try the wheel
        run: |
          pip install --no-index --find-links dist gatepost
          gatepost check examples/site
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: dist

  draft:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with:
          path: dist
          merge-multiple: true
      - run: pipx run maturin sdist --out dist
      - name: Pack the npm package that names every platform's
        run: |
          mkdir -p target/npm
          cp dist/gatepost-[a-z]*.tgz target/npm
          node node/pack.mjs --main-only
          cp target/npm/gatepost-[0-9]*.tgz dist
      - name: Make the draft
        working-directory: dist
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum -- * > ../SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --generate-notes ./* ../SHA256SUMS
