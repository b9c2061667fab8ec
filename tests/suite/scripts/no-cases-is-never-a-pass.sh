run() { grader run "$@" -- cat || echo "exit $?"; }
mkdir cases; touch cases/readme.txt
run; run --cases cases; run --cases nowhere
#> error: no cases in .: [..]
#> exit 2
#> error: no cases in cases: [..]
#> exit 2
#> error: cannot open the cases folder nowhere: [..]
#> exit 2
mkdir cases/sum; touch cases/sum/1.in cases/sum/1.out
run --case 'x*'; run -p sun
#> error: no case matches --case `x*`; [..]
#> exit 2
#> error: there is no problem `sun` in cases; did you mean `sum`?
#> exit 2
touch cases/sum/3.in cases/sum/4.ans; run
#> error: the suite has 2 faults:
#>   cases/sum/3.in has no expected output: add cases/sum/3.out, or run `grader bless PROGRAM`
#>   cases/sum/4.ans has no input: add cases/sum/4.in, or remove it
#> exit 2
