// y = a * x + y through the Offload API, on the first device.
//
//   cc saxpy.c $(pkg-config --cflags --libs olsycl) -o saxpy && ./saxpy < saxpy.bc

#include <OffloadAPI.h>
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 1024, GROUP = 128 };

static void check(ol_result_t error) {
  if (error) {
    fprintf(stderr, "error: %s\n", error->Details);
    exit(1);
  }
}

static bool take_first(ol_device_handle_t device, void *first) {
  *(ol_device_handle_t *)first = device;
  return false;
}

int main(void) {
  static char image[1 << 20];
  size_t image_size = fread(image, 1, sizeof image, stdin);

  ol_device_handle_t device;
  ol_queue_handle_t queue;
  ol_program_handle_t program;
  ol_symbol_handle_t kernel;
  char name[256];
  check(olInit());
  check(olIterateDevices(take_first, (void *)&device));
  check(olGetDeviceInfo(device, OL_DEVICE_INFO_NAME, sizeof name, name));
  check(olCreateQueue(device, &queue));
  check(olCreateProgram(device, image, image_size, &program));
  check(olGetSymbol(program, "saxpy", OL_SYMBOL_KIND_KERNEL, &kernel));

  // The kernel's parameters, in order.
  struct {
    float a, *x, *y;
  } args = {.a = 2};
  check(olMemAlloc(device, OL_ALLOC_TYPE_MANAGED, COUNT * sizeof(float), (void **)&args.x));
  check(olMemAlloc(device, OL_ALLOC_TYPE_MANAGED, COUNT * sizeof(float), (void **)&args.y));
  for (int i = 0; i < COUNT; ++i) {
    args.x[i] = (float)i;
    args.y[i] = 1;
  }

  ol_kernel_launch_size_args_t shape = {1, {COUNT / GROUP, 1, 1}, {GROUP, 1, 1}, 0};
  check(olLaunchKernel(queue, device, kernel, &args, sizeof args, &shape));
  check(olSyncQueue(queue));
  printf("y[%d] = %g on %s\n", COUNT - 1, args.y[COUNT - 1], name);

  check(olMemFree(args.x));
  check(olMemFree(args.y));
  check(olDestroyProgram(program));
  check(olDestroyQueue(queue));
  check(olShutDown());
}
