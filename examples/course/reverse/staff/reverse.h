/* Returns a reversed copy of the text, which the caller frees. */
char *reversed(const char *text);
