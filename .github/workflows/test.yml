# Tests muster on Linux and macOS, and keeps each system's binary and packages.
name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-latest, container: "debian:13" }
          - { runner: macos-26 }
          - { runner: macos-26-intel }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    timeout-minutes: 60
    env:
      MAKEFLAGS: -j4
    steps:
      - name: Install what a bare Debian lacks
        if: runner.os == 'Linux'
        run: apt-get update && apt-get install -y ca-certificates curl git make
      - name: Install the tests' tools
        if: runner.os == 'macOS'
        run: brew install kcat
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with: { python-version-file: .python-version }
      - uses: actions/setup-java@v6
        with: { distribution: temurin, java-version: "25" }
      - name: Install Maven 3.10, which Debian does not have
        run: |
          curl -fsS https://repo.maven.apache.org/maven2/org/apache/maven/apache-maven/3.10.3/apache-maven-3.10.3-bin.tar.gz |
            tar -xz -C "$RUNNER_TEMP"
          echo "$RUNNER_TEMP/apache-maven-3.10.3/bin" >>"$GITHUB_PATH"
      - uses: actions/setup-go@v7
        with: { go-version: "1.27" }
      - uses: actions/setup-node@v7
        with: { node-version: "26" }
      - run: conf/install-packages build

      - name: Test on Linux
        if: runner.os == 'Linux'
        run: make test && make test-portable
      # The unit tests need GNU ld's --wrap, and these system tests need /proc or prlimit.
      - name: Test on macOS
        if: runner.os == 'macOS'
        run: >-
          make pytest ARGS="-n 3 -m 'not full' tests/system
          $(printf -- '--ignore=tests/system/test_%s.py ' control_limits durability limits process run)"

      - run: make test-packages
      - name: Check that the binary loads only what every Mac has
        if: runner.os == 'macOS'
        run: |
          otool -L build/static/muster >build/loaded
          awk 'NR > 1 && $1 !~ "^/usr/lib/" { print; found = 1 } END { exit found }' build/loaded
      - uses: actions/upload-artifact@v7
        with:
          name: muster-${{ runner.os }}-${{ runner.arch }}
          path: build/dist
