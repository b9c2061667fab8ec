mkdir -p cases/sum
echo 'problems.sum.reference = "ref.sh"' > grader.toml
echo 'read a b; echo $((a + b))' > ref.sh
echo 1 1 > cases/sum/new.in; echo 2 3 > cases/sum/stale.in; echo 6 > cases/sum/stale.ans
bless() { grader bless --sandbox off "$@" || echo "exit $?"; }

bless --check
#> missing cases/sum/new.ans
#> would change cases/sum/stale.ans
#> ...
#> exit 1
bless
#> wrote cases/sum/new.ans
#> would change cases/sum/stale.ans
#> ...
#> 2 expected outputs: 1 written, 1 different (--overwrite replaces them).
cat cases/sum/*.ans
#> 2
#> 6
bless -q --overwrite; cat cases/sum/stale.ans; bless --check
#> 2 expected outputs: 1 up to date, 1 replaced.
#> 5
#> 2 expected outputs: 2 up to date.
