name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    # Debian 12 has the clang-format that defines the project's format, and Chromium as a package.
    container:
      image: debian:12
      # Some tests make mount and network namespaces, which Docker otherwise forbids.
      options: --init --privileged --shm-size=5g
    env:
      DEBIAN_FRONTEND: noninteractive
      LANG: C.UTF-8
    steps:
      # Before the checkout, which without git would be an archive. .ci/run installs the rest.
      - name: Install git, Python and a JDK
        run: |
          apt-get -qq update
          apt-get -qq install -y --no-install-recommends ca-certificates git openjdk-17-jdk-headless procps python3

      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false

      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none

      # The sample files are not in the repository, so the tests that read them are skipped here.
      - name: Run .ci/run
        run: |
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
          .ci/run
