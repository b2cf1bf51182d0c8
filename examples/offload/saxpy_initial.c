// y = a * x + y through the Offload API as first published, on the first device.
//
//   cc saxpy_initial.c $(pkg-config --cflags --libs olsycl) -o saxpy && ./saxpy < saxpy.bc

#include <OffloadInitialAPI.h>
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 1024, GROUP = 128 };

static void check(ol_result_t error) {
  if (error) {
    fprintf(stderr, "error: %s\n", error->Details);
    exit(1);
  }
}

int main(void) {
  static char image[1 << 20];
  size_t image_size = fread(image, 1, sizeof image, stdin);

  ol_platform_handle_t platform;
  ol_device_handle_t device;
  ol_queue_handle_t queue;
  ol_program_handle_t program;
  ol_kernel_handle_t kernel;
  check(olInit());
  check(olGetPlatform(1, &platform));
  check(olGetDevice(platform, 1, &device));
  check(olCreateQueue(device, &queue));
  check(olCreateProgram(device, image, image_size, &program));
  check(olCreateKernel(program, "saxpy", &kernel));

  float a = 2, x[COUNT], y[COUNT];
  for (int i = 0; i < COUNT; ++i) {
    x[i] = (float)i;
    y[i] = 1;
  }
  void *device_x, *device_y;
  check(olMemAlloc(device, OL_ALLOC_TYPE_DEVICE, sizeof x, &device_x));
  check(olMemAlloc(device, OL_ALLOC_TYPE_DEVICE, sizeof y, &device_y));
  check(olEnqueueDataWrite(queue, x, device_x, sizeof x, NULL));
  check(olEnqueueDataWrite(queue, y, device_y, sizeof y, NULL));

  check(olSetKernelArgValue(kernel, 0, sizeof a, &a));
  check(olSetKernelArgValue(kernel, 1, sizeof device_x, (void *)&device_x));
  check(olSetKernelArgValue(kernel, 2, sizeof device_y, (void *)&device_y));
  ol_kernel_launch_size_args_t shape = {1, COUNT / GROUP, 1, 1, GROUP, 1, 1};
  check(olEnqueueKernelLaunch(queue, kernel, &shape, NULL));

  ol_event_handle_t read;
  check(olEnqueueDataRead(queue, device_y, y, sizeof y, &read));
  check(olWaitEvent(read));
  printf("y[%d] = %g\n", COUNT - 1, y[COUNT - 1]);

  check(olMemFree(device, OL_ALLOC_TYPE_DEVICE, device_x));
  check(olMemFree(device, OL_ALLOC_TYPE_DEVICE, device_y));
  check(olReleaseEvent(read));
  check(olReleaseKernel(kernel));
  check(olReleaseProgram(program));
  check(olReleaseQueue(queue));
  check(olShutDown());
}
