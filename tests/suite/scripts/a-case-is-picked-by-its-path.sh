for name in parse eval; do mkdir -p tests/$name; echo x | tee tests/$name/a.in > tests/$name/a.out; done
for case in tests/parse/a.in tests/parse/a.out tests/parse/a parse/a "$PWD/tests/parse/"; do
  grader run -q --case "$case" --csv - -- cat 2> /dev/null | head -n 1 | cut -d , -f 6,10
done | uniq -c
#> [..]5 parse score
