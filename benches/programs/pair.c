// Prints two numbers for sum.c. oj gives a generator no seed, so the clock stands in for one.
#include <stdio.h>
#include <time.h>

int main(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    printf("%ld %ld\n", (long)now.tv_sec % 1000, now.tv_nsec);
}
