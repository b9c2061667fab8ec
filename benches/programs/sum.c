/* The tiny case: adds two numbers. */
#include <stdio.h>

int main(void) {
    long first, second;
    if (scanf("%ld %ld", &first, &second) != 2) return 1;
    printf("%ld\n", first + second);
    return 0;
}
