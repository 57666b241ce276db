name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: rustup toolchain install 1.95 --component clippy,rustfmt && rustup default 1.95
      - uses: Swatinem/rust-cache@v2
      - if: runner.os == 'Linux'
        name: Test and lint, with the real clients in network namespaces
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0 && .ci/run
      - if: runner.os != 'Linux'
        run: scripts/test && cargo clippy --workspace --all-targets --locked -- -D warnings

  bundle:
    needs: test
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-22.04, kinds: "deb,appimage" }
          - { os: macos-latest, kinds: dmg }
          - { os: windows-latest, kinds: nsis }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: rustup toolchain install 1.95 && rustup default 1.95
      - uses: Swatinem/rust-cache@v2
      - run: scripts/bundle ${{ matrix.kinds }}
      - uses: actions/upload-artifact@v4
        with:
          name: freeboard-${{ runner.os }}
          if-no-files-found: error
          path: |
            target/release/bundle/deb/*.deb
            target/release/bundle/appimage/*.AppImage
            target/release/bundle/dmg/*.dmg
            target/release/bundle/nsis/*.exe
