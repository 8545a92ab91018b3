# This workflow has never run on GitHub. See docs/development/releases.md.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  ci:
    uses: ./.github/workflows/ci.yml

  files:
    needs: ci
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: "26"
      - uses: mamba-org/setup-micromamba@v3
      - name: Check that the tag is the package's version
        run: test "$GITHUB_REF_NAME" = "v$(node --print 'require("./package.json").version')"
      - run: npm run release
      - uses: actions/upload-artifact@v7
        with:
          name: release
          path: release

  # From the npm package, so that the images hold the very bundles that the checksums cover.
  images:
    needs: files
    runs-on: ubuntu-24.04
    permissions:
      packages: write
    strategy:
      matrix:
        target: [operator, package-agent, network-agent, dnsmasq]
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: release
      - run: |
          tar -xzf "slipway-${GITHUB_REF_NAME#v}.tgz"
          echo "REPOSITORY=ghcr.io/${GITHUB_REPOSITORY,,}" >> "$GITHUB_ENV"
      - uses: docker/setup-qemu-action@v4
      - uses: docker/setup-buildx-action@v4
      - uses: docker/login-action@v4
        with:
          registry: ghcr.io
          username: ${{ github.actor }}
          password: ${{ github.token }}
      - uses: docker/build-push-action@v7
        with:
          context: package
          file: package/Containerfile
          target: ${{ matrix.target }}
          platforms: linux/amd64,linux/arm64
          tags: ${{ env.REPOSITORY }}/${{ matrix.target }}:${{ github.ref_name }}
          push: true

  publish:
    needs: images
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: release
      - env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh release create "$GITHUB_REF_NAME" ./* --repo "$GITHUB_REPOSITORY" --verify-tag --notes \
            "Read the [changelog]($GITHUB_SERVER_URL/$GITHUB_REPOSITORY/blob/$GITHUB_REF_NAME/CHANGELOG.md) before you upgrade."
