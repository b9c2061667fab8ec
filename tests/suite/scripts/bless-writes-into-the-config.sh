cat > grader.toml <<'END'
[problems.p]
command = "sort"
[problems.p.cases.old]
input = "b\na\n"
output = "stale" # why
[problems.p.cases.new]
input = "z"
END
grader bless -q --overwrite; grader run -q | tail -n 1; grep -c '# why' grader.toml; ls
#> 2 expected outputs: 1 written, 1 replaced.
#> 2 of 2 tests passed.
#> 1
#> grader.toml
