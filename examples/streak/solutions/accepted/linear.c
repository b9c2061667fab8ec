// The best streak that ends here either extends the last one or starts afresh.
#include <limits.h>
#include <stdio.h>

int main(void) {
    int n;
    long long value, sum = 0, best = LLONG_MIN;
    if (scanf("%d", &n) != 1) return 1;
    while (n-- && scanf("%lld", &value) == 1) {
        sum = (sum > 0 ? sum : 0) + value;
        if (sum > best) best = sum;
    }
    printf("%lld\n", best);
}
