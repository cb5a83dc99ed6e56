#define TWICE(x) (x << 1)
