/* The records through which a program's objects tell the runtime of their device code. Objects
 * store them, so their layouts never change. This comes before the program's own source, so it
 * includes no standard header. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

/* The device image of one object file. */
struct olsycl_image {
  const void *bytes;
  __SIZE_TYPE__ size;
  /* The runtime's own; null at first. */
  void *state;
};

/* One kernel, as its integration header describes it. */
struct olsycl_kernel {
  /* Null if the source was compiled without olsycl++, or has no device code. */
  struct olsycl_image *image;
  /* The entry point; empty if no integration header describes the kernel. */
  const char *name;
  /* `param_count` values of kernel_param_desc_t. */
  const void *params;
  unsigned param_count;
  unsigned object_size;
  /* Nonzero for one of Intel's explicit SIMD kernels. */
  unsigned esimd;
  /* The runtime's own; null at first. */
  void *state;
};

/* A device_global variable. */
struct olsycl_global {
  /* The specialization constant as which kernels ask for its address. */
  const char *id;
  /* The host's object, which holds the initial value. Null if the program defines none. */
  const void *host;
  __SIZE_TYPE__ size;
  __SIZE_TYPE__ align;
};

/* Each object calls these before its static constructors and after its static destructors. */
void olsycl_register_image(struct olsycl_image *image);
void olsycl_register_globals(struct olsycl_image *image, const struct olsycl_global *globals,
                             __SIZE_TYPE__ count);
void olsycl_unregister_image(struct olsycl_image *image);

#ifdef __cplusplus
}
#endif
