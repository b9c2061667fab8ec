#include <stdio.h>

int main(void) {
    long long x, sum = 0;
    scanf("%lld", &x); /* the count */
    while (scanf("%lld", &x) == 1) sum += x;
    printf("%lld\n", sum);
}
