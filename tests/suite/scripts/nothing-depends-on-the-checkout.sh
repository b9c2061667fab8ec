mkdir -p mytool/tests/b.files; echo x > mytool/tests/a.in; echo X > mytool/tests/a.out; : > mytool/tests/b.in
cat > mytool/grader.toml <<'END'
[problems.mytool]
ignore_case = true
command = "cat"
cases.b.shell = "pwd; echo {input}"
END
(cd mytool; grader bless -q; tr '{}' '()' < tests/b.out)
#> 2 expected outputs: 1 up to date, 1 written.
#> (tmp)
#> (config_dir)/tests/b.in
mv mytool workspace; cd workspace; grader run -q | tail -n 3
#> [..] mytool [..] PASS [..]
#>
#> 2 of 2 tests passed.
