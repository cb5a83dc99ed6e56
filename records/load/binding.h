/*
 * A binding holds what a plan passes for one named argument: memory or a value that the application
 * set, or a temp, weight, sub-buffer or sampler that the plan made. Bindings go by name so that
 * they survive a change of shape or of record. A binding holds a reference to each OpenCL object in
 * it.
 */
#ifndef CLR_RECORDS_LOAD_BINDING_H
#define CLR_RECORDS_LOAD_BINDING_H

#include "records/op/launch.h"
#include "records/store/store.h"

/* A memory object that the binding holds a reference to. */
typedef struct clr_held_memory {
    cl_mem handle;                 /* NULL for none */
    cl_mem_object_type image_type; /* 0 for a buffer */
    size_t bytes, region[3];
    cl_image_format format; /* of an image that the plan made */
    cl_mem parent;          /* of a sub-buffer */
    size_t offset_bytes;    /* in the parent */
    clr_digest weight;      /* the blob that the plan uploaded into it; empty for none */
} clr_held_memory;

typedef struct clr_binding {
    struct clr_binding *next;
    const char *name;
    clr_held_memory given; /* by the caller */
    clr_held_memory made;  /* a temp, a weight or a sub-buffer */
    clr_text value;        /* the caller's scalar; empty for the spec's */
    cl_sampler sampler;
    const clr_arg *sampler_of;
} clr_binding;

/* Adds it to the list if need be. NULL without memory. The name must outlive the list. */
clr_binding *clr_binding_named(clr_binding **list, const char *name);
void clr_bindings_destroy(clr_binding *list);

/* Retains the application's memory object, or with NULL drops it. On failure nothing changes. */
CLR_CHECKED clrec_status clr_binding_give(clr_binding *binding, cl_context context, cl_mem memory,
                                          clrec_error *error);

/*
 * Returns the memory for a buffer or image argument: the application's, after checking its size, or
 * else a temp or a weight from `store`, made if need be. The handle of an empty temp is NULL.
 */
CLR_CHECKED clrec_status clr_binding_memory(clr_binding *binding, cl_context context,
                                            clr_store *store, const clr_arg *arg,
                                            const clr_launch_arg *sized,
                                            const clr_held_memory **memory, clrec_error *error);

/* The sub-buffer of `whole` that an alias argument stands for. */
CLR_CHECKED clrec_status clr_binding_part(clr_binding *binding, const clr_held_memory *whole,
                                          const clr_launch_arg *sized, cl_mem *part,
                                          clrec_error *error);

CLR_CHECKED clrec_status clr_binding_sampler(clr_binding *binding, cl_context context,
                                             const clr_arg *arg, clrec_error *error);

#endif
