// Tries every start with every end.
#include <limits.h>
#include <stdio.h>

static long long values[200000];

int main(void) {
    int n = 0;
    long long best = LLONG_MIN;
    if (scanf("%*d") == EOF) return 1;
    while (n < 200000 && scanf("%lld", &values[n]) == 1) n++;
    for (int start = 0; start < n; start++) {
        long long sum = 0;
        for (int end = start; end < n; end++) {
            sum += values[end];
            if (sum > best) best = sum;
        }
    }
    printf("%lld\n", best);
}
