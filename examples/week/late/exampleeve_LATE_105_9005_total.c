#include <stdio.h>

int main(void) {
    long long x, sum = 0;
    scanf("%lld", &x);
    while (scanf("%lld", &x) == 1) if (x > 0) sum += x;
    printf("%lld\n", sum);
}
