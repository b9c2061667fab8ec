#include <stdio.h>

int main(void) {
    int count;
    long long number, total = 0;
    scanf("%d", &count);
    for (int i = 0; i < count; i++) {
        scanf("%lld", &number);
        total += number;
    }
    printf("%lld\n", total);
    return 0;
}
