#include <stdio.h>

int main(void) {
    int count;
    int number, total = 0;
    scanf("%d", &count);
    for (int i = 0; i < count; i++) {
        scanf("%d", &number);
        total += number;
    }
    printf("%d\n", total);
    return 0;
}
