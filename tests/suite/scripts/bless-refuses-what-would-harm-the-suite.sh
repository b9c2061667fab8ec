mkdir t; echo 1 > t/a.x; echo 2 > t/b.x
config() { printf '%s\n' '[problems.p]' 'inputs = "t/*.x"' 'command = "cat"' "$@" > grader.toml; }

config 'expected = "{input}"' 'scrub = [["1", "one"]]'
grader bless -q --overwrite || cat t/a.x
#> not rewritten t/a.x
#> ...
#>       hint: It is also an input. Edit it, or let `grader bless --review` do it.
#> 2 expected outputs: 1 up to date, 1 left for you to edit.
#> 1

config; echo 1 > t/a.out; ln -s a.out t/b.out
grader bless -q --overwrite || cat t/a.out; rm t/*.out
#> ...
#>       hint: 2 outputs share this file; give each its own, or pick one with --case or -p.
#> ...
#> 1

config 'compare = "json"'
grader bless -q --case a -- echo oops || ls t
#> not written t/a.out
#>   The output is not JSON.
#> ...
#> a.x
#> b.x

# A lone ... would accept any output.
config 'compare = "wildcards"'; printf '...\ndone\n' > t/a.out
grader bless -q --overwrite --case a -- true > /dev/null; grep -c '[.]' t/a.out || true
#> 0
grader bless -q --case b -- echo 'a[..]'
#> wrote t/b.out
#>   The output itself has [..] which count as wildcards now.
#> 1 expected output: 1 written.

# Standard error gets a file only if it is the same twice.
grader bless -q --overwrite --case a -- sh -c 'echo 1; echo $$ >&2'; find t -name '*.err'
#> 1 expected output: 1 replaced.
