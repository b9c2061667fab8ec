mkdir tests
for name in a b c d; do echo "$name" > tests/$name.in; echo old > tests/$name.out; done
printf 'what\nreject\naccept\nquit\n' | grader bless --review -- cat
#> [..] a (1 of 4)
#> would change tests/a.out
#>   Line 1 has "a" where "old" was expected.
#> ...
#> [a]ccept, [r]eject, [s]kip or [q]uit?[..]
#> [a]ccept, [r]eject, [s]kip or [q]uit?[..]
#>
#> [..] b (2 of 4)
#> ...
#> [..] c (3 of 4)
#> ...
#> replaced tests/b.out
#> 4 expected outputs: 1 replaced, 3 not accepted.
cat tests/*.out
#> old
#> b
#> old
#> old
grader bless --review -- cat < /dev/null > /dev/null || echo "exit $?"
#> exit 1
