mkdir -p tests/a.files; touch tests/a.in tests/a.files/f
grader bless -q -- realpath f; grader run -q -- realpath f | tail -n 1
#> 1 expected output: 1 written.
#> 1 of 1 test passed.
