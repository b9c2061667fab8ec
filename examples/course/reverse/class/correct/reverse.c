#include <stdlib.h>
#include <string.h>

char *reversed(const char *text) {
    size_t length = strlen(text);
    /* No strcpy is needed. */
    char *copy = malloc(length + 1);
    for (size_t i = 0; i < length; i++) copy[i] = text[length - 1 - i];
    copy[length] = 0;
    return copy;
}
