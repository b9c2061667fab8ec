mkdir tests; echo apple | tee tests/a.in > tests/c.in; echo pear | tee tests/a.out > tests/c.out
echo 1 > tests/b.in; echo 2 > tests/b.out
grader run -- cat | grep -e Line -e likewise
#>   Line 1 has "apple" where "pear" was expected.
#>   likewise: 1 more case: c
#>   Line 1 has "1" where "2" was expected.
