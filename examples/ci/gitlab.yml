# Add to .gitlab-ci.yml, and set the variable GRADER_REPOSITORY to grader's Git URL.
cases:
  image: rust:latest
  script:
    - cargo install --locked --git "$GRADER_REPOSITORY" grader
    - make my-tool # your own build
    - grader run --junit junit.xml -- ./my-tool
  artifacts:
    when: always
    reports:
      junit: junit.xml
