#include "layer/runner/preload.h"

#include "layer/runner/runner.h"
#include "records/base/file.h"
#include "records/device/opencl_library.h"
#include "support/base/alloc.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_LOADER_BYTES = 64 << 20 };

static const char *const LINKS[] = {"libOpenCL.so.1", "libOpenCL.so"};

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

/* The file of the library that applications get by default, which the caller frees, or NULL. */
static char *system_library(void)
{
    clr_opencl_library library;
    Dl_info file;
    void *function = clr_opencl_library_open(&library, NULL) == CLREC_OK
                         ? clr_opencl_library_find(&library, "clCreateContextFromType")
                         : NULL;
    return function && dladdr(function, &file) ? realpath(file.dli_fname, NULL) : NULL;
}

static void prepend(const char *variable, const char *path)
{
    const char *others = getenv(variable);
    char *list = clr_must(others && *others ? clr_format("%s:%s", path, others) : strdup(path));
    setenv(variable, list, 1);
    free(list);
}

static clrec_status link_and_list(const char *folder, clrec_error *error)
{
    if (strpbrk(folder, " :;"))
        return clr_fail(error, CLREC_FAILED,
                        "LD_PRELOAD cannot name a file in %s; set TMPDIR to a "
                        "folder without spaces and colons",
                        folder);
    char *preload = NULL;
    CLR_TRY(clr_layer_path(CLR_PRELOAD_FILE, &preload, error));
    clrec_status status = CLREC_OK;
    for (size_t i = 0; i < CLR_COUNT(LINKS) && status == CLREC_OK; i++) {
        char *path = clr_must(clr_format("%s/%s", folder, LINKS[i]));
        if (symlink(preload, path) != 0)
            status = clr_fail_errno(error, "cannot make %s", path);
        else if (i == 0)
            prepend("LD_PRELOAD", path);
        free(path);
    }
    prepend("LD_LIBRARY_PATH", folder);
    free(preload);
    return status;
}

clrec_status clr_preload_set_up(const char *folder, bool always, clrec_error *error)
{
    char *real = system_library();
    /* Under an outer command that preloads, everything is in place already. */
    bool is_nested = real && strstr(real, CLR_PRELOAD_FILE);
    clrec_status status = CLREC_OK;
    if (!is_nested && (always || (real && !has_layers(real)))) {
        if (real)
            setenv(CLR_ENV_OPENCL, real, 1);
        status = real ? link_and_list(folder, error)
                      : clr_fail(error, CLREC_NOT_FOUND,
                                 "--preload found no OpenCL library; name it in " CLR_ENV_OPENCL);
    }
    free(real);
    return status;
}

void clr_preload_clean_up(const char *folder)
{
    for (size_t i = 0; i < CLR_COUNT(LINKS); i++) {
        char *path = clr_must(clr_format("%s/%s", folder, LINKS[i]));
        unlink(path);
        free(path);
    }
}
