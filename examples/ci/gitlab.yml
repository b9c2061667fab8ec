# Add to .gitlab-ci.yml, and set the variable GRADER_REPOSITORY to grader's Git URL.
cases:
  image: rust:latest
  script:
    - cargo install --locked --git "$GRADER_REPOSITORY" grader
    # grader.toml has the build in `setup`, and your tool in `command`.
    - grader run --junit junit.xml
  artifacts:
    when: always
    reports:
      junit: junit.xml
