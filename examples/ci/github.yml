# Save as .github/workflows/cases.yml. In place of OWNER, write who hosts your copy of grader.
name: Cases
on: [push, pull_request]
permissions:
  contents: read
jobs:
  cases:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      # This runs `grader run`. grader.toml has the build in `setup`, and your tool in `command`.
      - uses: OWNER/grader@main
