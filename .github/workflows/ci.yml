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
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - run: rustup toolchain install 1.95 --component clippy,rustfmt && rustup default 1.95
      - uses: Swatinem/rust-cache@v2
      - if: runner.os == 'Linux'
        uses: taiki-e/install-action@cargo-deny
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
          # The app needs a C library as new as the one it is built with, so the container is the oldest supported.
          - { os: ubuntu-24.04, container: "ubuntu:22.04", kinds: "deb,appimage,archive" }
          - { os: ubuntu-24.04-arm, container: "ubuntu:22.04", kinds: "deb,archive" }
          - { os: macos-latest, kinds: "dmg,archive" }
          - { os: macos-15-intel, kinds: "dmg,archive" }
          - { os: windows-latest, kinds: "nsis,archive" }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    env:
      RUSTUP_TOOLCHAIN: "1.95"
      # The AppImage tools are AppImages, and a container cannot mount them.
      APPIMAGE_EXTRACT_AND_RUN: "1"
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - run: source scripts/setup build && rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: scripts/bundle ${{ matrix.kinds }}
      - uses: actions/upload-artifact@v6
        with:
          name: packages-${{ matrix.os }}
          if-no-files-found: error
          path: target/packages/*

  # On a machine that did not build them, so that nothing left by the build can stand in for a missing file.
  install:
    needs: bundle
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-latest, macos-15-intel, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: actions/download-artifact@v7
        with:
          name: packages-${{ matrix.os }}
          path: target/packages
      - run: tests/packages/run target/packages/*
      - if: always() && runner.os != 'Linux'
        uses: actions/upload-artifact@v6
        with:
          name: screen-${{ matrix.os }}
          path: target/screen.png

  release:
    needs: install
    if: github.ref_type == 'tag'
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v7
        with:
          pattern: packages-*
          merge-multiple: true
          path: target/packages
      - run: scripts/release target/packages "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" "$GITHUB_REF_NAME"
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes target/packages/*
        env:
          GH_TOKEN: ${{ github.token }}
