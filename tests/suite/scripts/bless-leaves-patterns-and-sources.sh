mkdir t
printf 'new\n= old\n' > t/inline.x; echo new > t/rule.x; echo wrong > t/known.x; echo right > t/known.out
printf 'took 9 ms, 4 files\nboom\n' > t/wild.x; printf 'took [..] ms, 3 files\nid=[..]\n' > t/wild.out
cat > grader.toml <<'END'
[problems.p]
inputs = "t/*.x"
command = "grep -v ^="
inline.stdout = '^= (.*)'
cases.rule.stdout.contains = "old"
cases.wild.compare = "wildcards"
cases.known.known_failure = "a bug"
END
grader bless -q --overwrite || echo "exit $?"
#> not rewritten the output stated in t/inline.x
#> ...
#>       hint: Edit the file, or let `grader bless --review` do it.
#> not rewritten the rule for the output of t/rule.x
#>   The output does not contain "old".
#> ...
#> replaced t/wild.out
#>   This drops 1 wildcard that no longer matched.
#> 4 expected outputs: 1 replaced, 2 left for you to edit, 1 left alone for a `skip` or a `known_failure`.
#> exit 1
cat t/inline.x t/known.out; tr '[]' '()' < t/wild.out
#> new
#> = old
#> right
#> took (..) ms, 4 files
#> boom
echo yes | grader bless --review --case inline > /dev/null; cat t/inline.x
#> new
#> = new
