// Calls a function of callee.c, which calls back.
int doubled_successor(int value);

int successor(int value) { return value + 1; }

__attribute__((nvptx_kernel)) void imports(int *out) { *out = doubled_successor(20); }
__attribute__((nvptx_kernel)) void alone(int *out) { *out = 7; }
