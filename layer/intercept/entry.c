/*
 * The OpenCL layer behind `cltuner capture` and `clrecords exec`; start reading here. A loader
 * calls these functions to get the layer's hooks, and puts them between the application and the
 * driver.
 *
 * The hooks are in programs.c, linking.c, kernels.c, queues.c, events.c, launches.c and
 * other_loaders.c. A build goes on to build.c, a captured launch to capture.c, and a tuned one to
 * tuned_launch.c.
 *
 * The layer lives in other people's processes. It never prints or exits, and when something of its
 * own fails, the application's call goes to the driver as it was made.
 */
#include "layer/intercept/driver.h"
#include "layer/intercept/events.h"
#include "layer/intercept/info_reply.h"
#include "layer/intercept/kernels.h"
#include "layer/intercept/launches.h"
#include "layer/intercept/linking.h"
#include "layer/intercept/log.h"
#include "layer/intercept/other_loaders.h"
#include "layer/intercept/programs.h"
#include "layer/intercept/queues.h"
#include "layer/intercept/settings.h"

#include <CL/cl_layer.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define EXPORTED __attribute__((visibility("default")))

/* Declarations that older OpenCL headers lack. */
enum { LAYER_NAME = 0x4241 };
#ifndef CL_LAYER_PROPERTIES_LIST_END
cl_int CL_API_CALL clInitLayerWithProperties(cl_uint num_entries,
                                             const cl_icd_dispatch *target_dispatch,
                                             cl_uint *num_entries_ret,
                                             const cl_icd_dispatch **layer_dispatch_ret,
                                             const cl_ulong *properties);
cl_int CL_API_CALL clDeinitLayer(void);
#endif

static cl_icd_dispatch hooks; /* the loader passes on the calls whose entries are NULL */

/*
 * Keeps the first loader in memory: the application may close it, and go on with another loader
 * while clr_driver still points into the first.
 */
static void pin_library_of(const cl_icd_dispatch *target)
{
    void *function = NULL;
    memcpy(&function, &target->clBuildProgram, sizeof function);
    Dl_info library;
    if (dladdr(function, &library) && library.dli_fname)
        (void)dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

/*
 * ocl-icd 2.3.1 cuts OPENCL_LAYERS at its first colon in the environment itself, so that child
 * processes and other loaders would get only the first layer.
 */
static void restore_layer_list(void)
{
    const char *listed = getenv("OPENCL_LAYERS");
    Dl_info library;
    if (!listed || !dladdr(&hooks, &library) || strstr(listed, basename(library.dli_fname)))
        return;
    char *list = clr_format("%s:%s", listed, library.dli_fname);
    if (list)
        setenv("OPENCL_LAYERS", list, 1);
    free(list);
}

static void start(const cl_icd_dispatch *target, size_t entries)
{
    size_t bytes = entries * sizeof(void *);
    memcpy(&clr_driver, target, bytes < sizeof clr_driver ? bytes : sizeof clr_driver);
    clr_driver_share();
    pin_library_of(target);
    clr_layer_read_settings();
    if (clr_layer.capture_state || clr_layer.store_path) {
        clr_program_hooks(&hooks);
        clr_linking_hooks(&hooks);
        clr_kernel_hooks(&hooks);
        clr_other_loader_hooks(&hooks);
    }
    if (clr_layer.capture_state) {
        clr_queue_hooks(&hooks);
        clr_event_hooks(&hooks);
    }
    if (clr_layer_inspects_launches() || clr_layer.learn)
        clr_launch_hooks(&hooks);
    clr_layer_log("loaded", json_object());
}

EXPORTED cl_int CL_API_CALL clGetLayerInfo(cl_layer_info param_name, size_t param_value_size,
                                           void *param_value, size_t *param_value_size_ret)
{
    const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (param_name == CL_LAYER_API_VERSION)
        return clr_info_reply(&version, sizeof version, param_value_size, param_value,
                              param_value_size_ret);
    if (param_name == LAYER_NAME)
        return clr_info_reply_string("clrecords " CLR_VERSION, param_value_size, param_value,
                                     param_value_size_ret);
    return CL_INVALID_VALUE;
}

/*
 * A process can hold several loaders, since Python wheels bring their own, and each calls this.
 * Every hooked call is dispatched by its object, so the first loader's table serves them all.
 */
static cl_int init(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                   cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static bool started;
    const size_t ours = sizeof hooks / sizeof(void *);
    const size_t needed = offsetof(cl_icd_dispatch, clCreateFromGLTexture) / sizeof(void *);
    if (!target_dispatch || !num_entries_ret || !layer_dispatch_ret || num_entries < needed)
        return CL_INVALID_VALUE;
    pthread_mutex_lock(&lock);
    if (!started)
        start(target_dispatch, num_entries);
    started = true;
    restore_layer_list();
    pthread_mutex_unlock(&lock);
    *num_entries_ret = num_entries < ours ? num_entries : (cl_uint)ours;
    *layer_dispatch_ret = &hooks;
    return CL_SUCCESS;
}

EXPORTED cl_int CL_API_CALL clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                                        cl_uint *num_entries_ret,
                                        const cl_icd_dispatch **layer_dispatch_ret)
{
    return init(num_entries, target_dispatch, num_entries_ret, layer_dispatch_ret);
}

/* Recent loaders reject a layer that lacks these two. No property concerns us. */
EXPORTED cl_int CL_API_CALL clInitLayerWithProperties(cl_uint num_entries,
                                                      const cl_icd_dispatch *target_dispatch,
                                                      cl_uint *num_entries_ret,
                                                      const cl_icd_dispatch **layer_dispatch_ret,
                                                      const cl_ulong *properties)
{
    (void)properties;
    return init(num_entries, target_dispatch, num_entries_ret, layer_dispatch_ret);
}

/* Another loader may still be using the layer, and its exit handlers store what is learned. */
EXPORTED cl_int CL_API_CALL clDeinitLayer(void)
{
    return CL_SUCCESS;
}
