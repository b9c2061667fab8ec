// Keeps the sum in 32 bits.
#include <limits.h>
#include <stdio.h>

int main(void) {
    int n;
    int value, sum = 0, best = INT_MIN;
    if (scanf("%d", &n) != 1) return 1;
    while (n-- && scanf("%d", &value) == 1) {
        sum = (int)((sum > 0 ? sum : 0) + (long long)value);
        if (sum > best) best = sum;
    }
    printf("%d\n", best);
}
