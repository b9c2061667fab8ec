# Save as .github/workflows/cases.yml, and set the variable GRADER_REPOSITORY to grader's Git URL.
name: Cases
on: [push, pull_request]
permissions:
  contents: read
jobs:
  cases:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: cargo install --locked --git "$GRADER_REPOSITORY" grader
        env:
          GRADER_REPOSITORY: ${{ vars.GRADER_REPOSITORY }}
      # grader.toml has the build in `setup`, and your tool in `command`.
      - run: grader run --markdown "$GITHUB_STEP_SUMMARY"
