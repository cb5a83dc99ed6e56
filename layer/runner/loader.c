/* Finding the layer, and a loader that will load it. */
#include "layer/runner/runner.h"
#include "records/base/file.h"
#include "support/base/alloc.h"

#include <dlfcn.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LAYER_FILE "libclrecords_layer.so"

enum { MAX_LOADER_BYTES = 64 << 20 };

clrec_status clr_layer_path(char **path, clrec_error *error)
{
    /* An installation's library folder, the build tree's, and a flat copy. */
    static const char *const places[] = {CLR_LIBRARIES_FROM_PROGRAMS, "../lib", "."};
    char *folder = realpath("/proc/self/exe", NULL);
    if (!folder)
        return clr_fail_errno(error, "cannot tell where this program lies");
    *strrchr(folder, '/') = '\0';
    *path = NULL;
    for (size_t i = 0; i < CLR_COUNT(places) && !*path; i++) {
        char *candidate = clr_must(clr_format("%s/%s/" LAYER_FILE, folder, places[i]));
        *path = realpath(candidate, NULL);
        free(candidate);
    }
    clrec_status status = CLREC_OK;
    if (!*path)
        status = clr_fail(error, CLREC_FAILED, LAYER_FILE " is not in %s/%s; install it there",
                          folder, places[0]);
    else if (strchr(*path, ':'))
        status = clr_fail(error, CLREC_FAILED,
                          "OPENCL_LAYERS cannot name %s because of the colon; move it", *path);
    if (status != CLREC_OK)
        free(*path);
    free(folder);
    return status;
}

/* Searches the file for the variable's name, since calling the loader would start its drivers. */
static bool has_layers(const char *library)
{
    static const char variable[] = "OPENCL_LAYERS";
    clr_text bytes = {0};
    bool found = clr_file_read(library, MAX_LOADER_BYTES, &bytes, NULL) == CLREC_OK &&
                 memmem(clr_text_string(&bytes), bytes.size, variable, strlen(variable));
    clr_text_free(&bytes);
    return found;
}

/* The path of the loader that applications get by default. */
static const char *default_loader(void)
{
    void *opened = dlopen("libOpenCL.so.1", RTLD_LAZY);
    void *function = opened ? dlsym(opened, "clGetPlatformIDs") : NULL;
    Dl_info library;
    return function && dladdr(function, &library) ? library.dli_fname : NULL;
}

static void suggest_loader(clr_text *advice)
{
    static const char *const patterns[] = {"/usr/lib/*/libOpenCL.so.1", "/usr/lib*/libOpenCL.so.1",
                                           "/usr/local/lib*/libOpenCL.so.1"};
    glob_t found = {0};
    for (size_t i = 0; i < CLR_COUNT(patterns); i++)
        glob(patterns[i], i ? GLOB_APPEND : 0, NULL, &found);
    size_t at = 0;
    while (at < found.gl_pathc && !has_layers(found.gl_pathv[at]))
        at++;
    if (at < found.gl_pathc) {
        const char *path = found.gl_pathv[at];
        clr_text_printf(advice,
                        "%s has them: run the command again with LD_LIBRARY_PATH=%.*s. If it then "
                        "lacks a device, add the driver to /etc/OpenCL/vendors or OCL_ICD_VENDORS",
                        path, (int)(strrchr(path, '/') - path), path);
    } else {
        clr_text_add(advice, "Install ocl-icd 2.3.0 or later, or the Khronos loader, and put its "
                             "folder first in LD_LIBRARY_PATH");
    }
    globfree(&found);
}

bool clr_loader_diagnose(clr_text *advice)
{
    const char *loader = default_loader();
    if (loader && !has_layers(loader)) {
        clr_text_printf(advice, "the OpenCL loader %s does not support layers. ", loader);
        suggest_loader(advice);
        return true;
    }
    clr_text_add(advice, "the program never loaded the layer. It made no OpenCL call, cleared its "
                         "environment, or uses a loader of its own that does not support layers "
                         "(LD_DEBUG=libs shows which libOpenCL it opens)");
    return false;
}
