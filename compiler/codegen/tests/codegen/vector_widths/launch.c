// Runs a kernel that takes three pointers on the first device, once for each launch in a file.
//
//   launch IMAGE KERNEL LAUNCHES
//
// A launch is seven words and then the kernel's memory, which is changed in place. The words are
// the groups along x and y, their width and height, where the second and third pointers start, and
// the length of the memory in words.
#include <OffloadAPI.h>
#include <stdio.h>
#include <stdlib.h>

static void check(ol_result_t error) {
  if (error) {
    fprintf(stderr, "%s\n", error->Details);
    exit(1);
  }
}

static bool take_first(ol_device_handle_t device, void *first) {
  *(ol_device_handle_t *)first = device;
  return false;
}

static size_t read_file(const char *name, void *to, size_t capacity) {
  FILE *file = fopen(name, "rb");
  if (!file)
    abort();
  const size_t size = fread(to, 1, capacity, file);
  fclose(file);
  return size;
}

int main(int argc, char **argv) {
  enum { CAPACITY = 1 << 22 };
  static char image[CAPACITY];
  if (argc != 4)
    return 2;
  ol_device_handle_t device;
  ol_program_handle_t program;
  ol_symbol_handle_t kernel;
  uint32_t *words;
  check(olInit());
  check(olIterateDevices(take_first, (void *)&device));
  check(olCreateProgram(device, image, read_file(argv[1], image, CAPACITY), &program));
  check(olGetSymbol(program, argv[2], OL_SYMBOL_KIND_KERNEL, &kernel));
  check(olMemAlloc(device, OL_ALLOC_TYPE_MANAGED, CAPACITY, (void **)&words));

  const size_t count = read_file(argv[3], words, CAPACITY) / sizeof *words;
  for (uint32_t *at = words; at < words + count; at += 7 + at[6]) {
    const ol_kernel_launch_size_args_t shape = {2, {at[0], at[1], 1}, {at[2], at[3], 1}, 0};
    const uint32_t *pointers[] = {at + 7, at + 7 + at[4], at + 7 + at[5]};
    check(olLaunchKernel(NULL, device, kernel, (const void *)pointers, sizeof pointers, &shape));
  }
  FILE *results = fopen(argv[3], "wb");
  if (!results)
    return 1;
  fwrite(words, sizeof *words, count, results);
  return fclose(results);
}
