/* The large case: reads "THOUSANDS LAST", prints that many thousand ten-byte lines, then LAST. */
#include <stdio.h>
#include <string.h>

int main(void) {
    static char block[10 * 1000];
    static char buffer[1 << 16];
    long thousands, last;
    if (scanf("%ld %ld", &thousands, &last) != 2) return 1;
    setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
    for (size_t at = 0; at < sizeof block; at += 10) memcpy(block + at, "1234 6789\n", 10);
    while (thousands-- > 0) fwrite(block, 1, sizeof block, stdout);
    printf("%ld\n", last);
    return 0;
}
