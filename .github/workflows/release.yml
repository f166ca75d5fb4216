name: Release

on:
  push:
    tags: ["v*"]

permissions: {}

jobs:
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    permissions:
      contents: read
    # The scripts need Debian, and the image needs mounts. Built on Debian 12, the addon also runs on later ones.
    container:
      image: node:20-bookworm
      options: --privileged
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Check that the tag is the package's version
        run: test "$GITHUB_REF_NAME" = "v$(node -p 'require("./package.json").version')"
      - name: Make the tarball and the Debian packages
        run: scripts/package /tmp/release
      - name: Make the images
        run: |
          for board in pi-zero-2w pi-3 pi-4; do
            scripts/image --board "$board" --out "/tmp/release/pinna-$board.img.xz"
          done
      - name: List them for Raspberry Pi Imager, and sum them
        run: |
          url=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME
          scripts/imager-list /tmp/release "$url" >/tmp/release/pinna-imager.json
          cd /tmp/release
          sha256sum pinna* >SHA256SUMS
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: /tmp/release
          compression-level: 0
          if-no-files-found: error

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: release
      - name: Publish the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --title "Pinna ${GITHUB_REF_NAME#v}" --notes "CHANGELOG.md lists the changes." ./*
