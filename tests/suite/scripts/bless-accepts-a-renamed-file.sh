mkdir -p tests/a.expected; : > tests/a.in
grader bless -q -- sh -c 'mkdir one; echo 1 > one/x.txt'
#> 2 expected outputs: 2 written.
grader bless --overwrite -- sh -c 'echo 1 > one'
#> removed tests/a.expected/one/x.txt
#> wrote tests/a.expected/one
#> 3 expected outputs: 1 up to date, 1 written, 1 removed.

# With nothing like it in its place, the file more likely went by mistake.
grader bless --overwrite -- sh -c 'echo crashed > log' || echo "exit $?"
#> not written tests/a.out
#>   The program did not write the file one.
#>       hint: If that is meant, `grader bless --review` accepts it.
#> ...
#> exit 2
echo a | grader bless --review -- true > /dev/null; find tests/a.expected
#> tests/a.expected
