#include <stdlib.h>
#include <string.h>

char *reversed(const char *text) {
    size_t length = strlen(text);
    char *spare = strcpy(malloc(length + 1), text);
    char *copy = calloc(length + 1, 1);
    for (size_t i = 0; i < length; i++) copy[i] = spare[length - 1 - i];
    return copy;
}
