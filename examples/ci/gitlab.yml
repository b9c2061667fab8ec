# Add to .gitlab-ci.yml, and commit the grader's archive in ci/.
cases:
  # Any Linux image that can build your tool.
  image: gcc:latest
  script:
    - mkdir ~/grader && tar -xf ci/grader-*.tar.gz -C ~/grader --strip-components 1
    # grader.toml has the build in `setup`, and your tool in `command`.
    - ~/grader/grader run --junit junit.xml --keep actual
  artifacts:
    when: always
    paths: [actual]
    reports:
      junit: junit.xml
