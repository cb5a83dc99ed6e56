/* load NAME DEVICE allow|strict: prints where the embedded operation's code came from, or why not.
 */
#include <clrecords/clrecords.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

clrec_status embedded_records_open(clrec_store **store, clrec_error *error);

int main(int argc, char **argv)
{
    cl_platform_id platform;
    cl_device_id devices[2];
    clrec_store *store;
    if (argc != 4 || clGetPlatformIDs(1, &platform, NULL) ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 2, devices, NULL) ||
        embedded_records_open(&store, NULL) != CLREC_OK)
        return 1;
    cl_context both = clCreateContext(NULL, 2, devices, NULL, NULL, NULL);
    clrec_options options = CLREC_OPTIONS_INIT;
    options.flags = CLREC_NO_COMPILE | (strcmp(argv[3], "allow") == 0 ? CLREC_ALLOW_UNVERIFIED : 0);
    clrec_plan *plan;
    clrec_status status = clrec_plan_create(store, both, devices[strtol(argv[2], NULL, 10)],
                                            argv[1], NULL, 0, &options, &plan, NULL);
    puts(plan ? clrec_origin_name(clrec_plan_info(plan)->origin) : clrec_status_name(status));
    clrec_plan_destroy(plan);
    clrec_store_close(store);
    clReleaseContext(both);
    return 0;
}
