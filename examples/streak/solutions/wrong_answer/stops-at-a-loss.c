// Ends a streak at every negative number, even a small one.
#include <limits.h>
#include <stdio.h>

int main(void) {
    int n;
    long long value, sum = 0, best = LLONG_MIN;
    if (scanf("%d", &n) != 1) return 1;
    while (n-- && scanf("%lld", &value) == 1) {
        sum = value < 0 || sum < 0 ? value : sum + value;
        if (sum > best) best = sum;
    }
    printf("%lld\n", best);
}
