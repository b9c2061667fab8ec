for command in 'completions bash' man 'schema config'; do
  eval "grader $command" 2>&1 > /dev/full | grep -c 'error: cannot write to standard output'
done
#> 1
#> 1
#> 1
grader man > /dev/full 2>&1 || echo "exit $?"
#> exit 2
