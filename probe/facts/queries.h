/*
 * The table of every query that the probe asks a driver, with the type of its answer. probe/device
 * asks from it, hw.json copies from it, and the tests' replay driver answers from it. A new
 * property is a new row in queries.c. A row's name is its key in users' recordings, and must not
 * change.
 */
#ifndef CLR_PROBE_FACTS_QUERIES_H
#define CLR_PROBE_FACTS_QUERIES_H

#include <CL/cl.h>
#include <stdbool.h>

/* The C type of an answer, and its form in a recording. */
typedef enum clr_driver_query_kind {
    CLR_QUERY_TEXT,
    CLR_QUERY_UINT,
    CLR_QUERY_BOOL, /* 0 or 1 */
    CLR_QUERY_ULONG,
    CLR_QUERY_SIZE,
    CLR_QUERY_SIZES,       /* an array */
    CLR_QUERY_DEVICE_TYPE, /* "GPU", or "CPU|GPU" */
    CLR_QUERY_MEMORY_TYPE, /* "None", "Local" or "Global" */
    CLR_QUERY_PCI_KHR,     /* "0000:03:00.0" */
    CLR_QUERY_PCI_AMD      /* "03:00.0" */
} clr_driver_query_kind;

typedef struct clr_driver_query {
    const char *name; /* its key in a recording; NULL ends a table */
    cl_uint code;
    clr_driver_query_kind kind;
    const char *hw_key;    /* where hw.json shows the answer unchanged, or NULL */
    const char *extension; /* asked only of a device that lists this, unless NULL */
    int since;             /* asked only from this OpenCL version: 210 for 2.1 */
    bool listed;           /* needed to list devices and choose among them */
} clr_driver_query;

extern const clr_driver_query clr_platform_queries[];
extern const clr_driver_query clr_device_queries[];

typedef struct clr_device_kind {
    cl_device_type bit;
    const char *recorded; /* "GPU" */
    const char *name;     /* "gpu" */
} clr_device_kind;

enum { CLR_DEVICE_KINDS = 4, CLR_MEMORY_TYPES = 3 };
extern const clr_device_kind clr_device_kinds[CLR_DEVICE_KINDS]; /* in --device order */
extern const char *const clr_memory_types[CLR_MEMORY_TYPES];     /* by cl_device_local_mem_type */

/* The layout of CL_DEVICE_TOPOLOGY_AMD. */
typedef struct clr_amd_topology {
    cl_uint type; /* 1 for PCIe */
    cl_uchar unused[17], bus, device, function;
} clr_amd_topology;

/* Questions about a built kernel that the OpenCL 1.2 headers do not name. */
enum { CLR_KERNEL_MAX_SUB_GROUP_SIZE = 0x2033, CLR_KERNEL_WAVE_SIZE_QCOM = 0xAA02 };

#endif
