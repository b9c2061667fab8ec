name: grader
description: Installs grader, runs the suite, and shows its failures in the job's summary. For Linux runners.
inputs:
  args:
    description: More arguments for `grader run`, such as `-p parser --junit junit.xml`.
    default: ""
  working-directory:
    description: The folder that holds grader.toml.
    default: "."
  archive:
    description: The URL or path of a grader-*.tar.gz. Without it, grader is built from source, which takes minutes.
    default: ""
  run:
    description: With `false`, grader is only installed, for the job's later steps.
    default: "true"
runs:
  using: composite
  steps:
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/packaging/action" install'
      env:
        ARCHIVE: ${{ inputs.archive }}
    - if: inputs.run != 'false'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: '"$GITHUB_ACTION_PATH/packaging/action" run'
      env:
        ARGUMENTS: ${{ inputs.args }}
