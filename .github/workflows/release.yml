# A tag such as v0.1.0 makes a draft release with the three packages, for a person to publish.
name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: write
jobs:
  release:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: The tag is the version in Cargo.toml
        run: grep --fixed-strings --line-regexp "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - name: Install the tools
        run: |
          sudo apt-get update
          sudo apt-get install --yes python3-wheel python3-venv
          pipx install uv
      - id: build
        run: |
          packaging/build
          echo "archive=$(echo target/packages/*.tar.gz)" >>"$GITHUB_OUTPUT"
      - run: sudo env PATH="$PATH" packaging/test
      - name: The action runs the project's own suite
        uses: ./
        with:
          archive: ${{ steps.build.outputs.archive }}
          working-directory: tests/suite
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes target/packages/*
        env:
          GH_TOKEN: ${{ github.token }}
