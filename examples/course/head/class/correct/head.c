#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    FILE *file = argc == 3 ? fopen(argv[2], "r") : NULL;
    if (!file) return 1;
    char line[100];
    for (int left = atoi(argv[1]); left > 0 && fgets(line, sizeof line, file); left--) fputs(line, stdout);
    return fclose(file);
}
