mkdir t; echo 0 > t/a.x; echo 0 > t/b.x; echo 0 > t/c.x
printf '# mine\r\nexit = 0 # why\r\n' > t/c.toml
cat > grader.toml <<'END'
# top
[problems.p] # here
inputs = "t/*.x"
shell = 'read n; [ $n = 0 ] || echo oops >&2; exit $n'

[problems.p.cases."*"]
exit = 0 # shared
END
grader bless -q; echo 3 > t/b.x; echo 4 > t/c.x
#> 3 expected outputs: 3 written.
grader bless -q --check || echo "exit $?"
#> 5 expected outputs: 3 up to date, 2 different (--overwrite replaces them).
#> exit 1
grader bless --overwrite; tail -n 5 grader.toml; cat t/b.err; tr '\r' R < t/c.toml
#> replaced `exit` of b in grader.toml
#>   The exit status is 3, where 0 was expected.
#> wrote t/b.err
#>   It is new.
#>   [..]got 1 | oops[..]
#> replaced `exit` in t/c.toml
#>   The exit status is 4, where 0 was expected.
#> wrote t/c.err
#> ...
#> 7 expected outputs: 3 up to date, 2 written, 2 replaced.
#> [problems.p.cases."*"]
#> exit = 0 # shared
#>
#> [problems.p.cases.b]
#> exit = 3
#> oops
#> # mineR
#> exit = 4 # whyR
grader run -q | tail -n 1; head -n 2 grader.toml
#> 3 of 3 tests passed.
#> # top
#> [problems.p] # here

# A crash is never an intended change.
grader bless -q --overwrite --case a -- sh -c 'kill -SEGV $$' || echo "exit $?"
#> not written t/a.out
#>   The program crashed with a segmentation fault (SIGSEGV).
#> ...
#> exit 2
