mkdir tests; printf 'a\r\n' | tee tests/a.in > tests/a.out
grader run -q -- cat 2>&1 | grep -c -e --fix || true
#> 0
grader check --fix -q --sandbox off > /dev/null; cat tests/a.in tests/a.out | tr '\r' R
#> aR
#> aR
echo 'defaults.command = "cat"' > grader.toml
grader check --fix -q --sandbox off; tr '\r' R < tests/a.in
#> 1 problem, 1 case: no faults found[..]
#> aR

# A command's input stays even while its case fails.
echo b > tests/a.out
grader check --fix -q --sandbox off > /dev/null || tr '\r' R < tests/a.in
#> aR
