mkdir tests; : > tests/a.in; seq 300 > tests/a.out
echo "defaults.shell = 'seq 300 | sed s/0$/X/'" > grader.toml
for command in run 'bless --check'; do
  eval "grader $command" | grep -e ' got ' -e more
  eval "grader $command -v" | grep -c ' got '
done
#>        got 10 | 1X
#>   And 29 more differences; -v shows them.
#> 30
#>        got 10 | 1X
#>   And 29 more differences; -v shows them.
#> 30
