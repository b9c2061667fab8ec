mkdir -p tests/a.expected; : > tests/a.in
echo out > tests/a.out; echo err > tests/a.err; echo file > tests/a.expected/f
grader run --keep kept -- sh -c 'echo OUT; echo E >&2; echo F > f; echo G > g; exit 3' || echo "exit $?"
#> ...
#> FAIL [..] a (wrong exit status, or a crash)
#>   The program ended with exit status 3, not 0.
#>   Only upper and lower case differ: "OUT" should be "out".
#>   expected 1 | out
#>        got 1 | OUT
#>                ^
#>   In standard error: Line 1 has "E" where "err" was expected.
#> ...
#>   In the file f: Line 1 has "F" where "file" was expected.
#> ...
#> 0 of 1 test passed (1 failed).
#> exit 1
cat kept/*/a.stdout kept/*/a.stderr kept/*/a.actual/f kept/*/a.actual/g
#> OUT
#> E
#> F
#> G
grader run -q --keep kept -- true > /dev/null || ls kept/*
#> a.stdout
