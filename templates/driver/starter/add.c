int add(int a, int b) {
  /* Change this. */
  return a - b;
}
