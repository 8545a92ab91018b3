# This workflow has never run on GitHub. See docs/development/releases.md.
name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - { node: "20", kubernetes: "1.30" }
          - { node: "26", kubernetes: "1.34" }
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: ${{ matrix.node }}
      - uses: mamba-org/setup-micromamba@v3
      # The runner's own Helm is version 3, which the tests would otherwise find first.
      - name: Fetch the control plane and Helm, and allow the sandbox's user namespaces
        env:
          KUBERNETES: ${{ matrix.kubernetes }}
        run: |
          micromamba create --yes --prefix "$RUNNER_TEMP/kubernetes" --override-channels --channel conda-forge \
            etcd kubernetes-helm=4 "kubernetes-server=$KUBERNETES" "kubernetes-client=$KUBERNETES"
          echo "KUBEBUILDER_ASSETS=$RUNNER_TEMP/kubernetes/bin" >> "$GITHUB_ENV"
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: npm run setup
      - run: npm run format:check
      - run: npm run lint
      - run: npm run typecheck
      - run: npm test

  lab:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    # The lab needs Debian 12, root, and cgroups that it may write. `--init` reaps the processes that it orphans.
    container:
      image: node:26-bookworm
      options: --privileged --cgroupns=host --init
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
      - run: npm run test:lab

  images:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    strategy:
      matrix:
        target: [operator, package-agent, network-agent, dnsmasq]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: docker/setup-qemu-action@v4
      - uses: docker/setup-buildx-action@v4
      - uses: docker/build-push-action@v7
        with:
          context: .
          file: Containerfile
          target: ${{ matrix.target }}
          platforms: linux/amd64,linux/arm64
