name: Release

# Only a tag makes a release. Any other run just builds and tries the packages.
on:
  push:
    tags: ["v*"]
  pull_request:
    paths: [.github/workflows/release.yml, build.rs, Cargo.*, packaging/**, scripts/**]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15-intel, macos-15]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    env:
      RUSTUP_TOOLCHAIN: "1.95"
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install Rust
        run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target wasm32-wasip2
      - name: Install bubblewrap, and let it make user namespaces
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq bubblewrap
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: scripts/release
      - name: Check that the tag names this version
        if: github.event_name == 'push'
        run: test "v$("$(scripts/build-binary)" --version | cut -d ' ' -f 2)" = "$GITHUB_REF_NAME"
      - run: scripts/try-install "$(scripts/build-binary)"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          # The launcher is left out, since this one knows only its own platform.
          path: |
            target/dist/*.tar.gz
            target/dist/*.whl
            target/dist/okstra-linux-*.tgz
            target/dist/okstra-darwin-*.tgz
          if-no-files-found: error

  release:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - name: Pack the launcher for every platform
        run: |
          python3 scripts/pack.py dist \
            --launcher-for "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME"
      - name: Attach the packages and their checksums to the release
        working-directory: dist
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum okstra-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes okstra-* SHA256SUMS
