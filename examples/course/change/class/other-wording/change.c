#include <stdio.h>

int main(void) {
    int cents;
    do {
        printf("How many cents? ");
        if (scanf("%d", &cents) != 1) return 1;
    } while (cents < 0);
    printf("%d\n", cents / 25 + cents % 25 / 10 + cents % 25 % 10 / 5 + cents % 5);
    return 0;
}
