# Save as .github/workflows/cases.yml, and commit the grader's archive in ci/.
name: Cases
on: [push, pull_request]
permissions:
  contents: read
jobs:
  cases:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: mkdir ~/grader && tar -xf ci/grader-*.tar.gz -C ~/grader --strip-components 1
      # grader.toml has the build in `setup`, and your tool in `command`.
      - run: ~/grader/grader run --markdown "$GITHUB_STEP_SUMMARY" --junit junit.xml --keep actual
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: results
          path: |
            junit.xml
            actual
