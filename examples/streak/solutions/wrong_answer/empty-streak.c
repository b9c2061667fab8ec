// Takes no numbers at all where every one is negative.
#include <stdio.h>

int main(void) {
    int n;
    long long value, sum = 0, best = 0;
    if (scanf("%d", &n) != 1) return 1;
    while (n-- && scanf("%lld", &value) == 1) {
        sum = (sum > 0 ? sum : 0) + value;
        if (sum > best) best = sum;
    }
    printf("%lld\n", best);
}
