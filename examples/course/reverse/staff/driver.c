#include <stdio.h>
#include <stdlib.h>

#include "reverse.h"

int main(void) {
    char word[100];
    while (scanf("%99s", word) == 1) {
        char *copy = reversed(word);
        puts(copy);
        free(copy);
    }
    return 0;
}
