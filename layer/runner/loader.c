/* Finds the installed layer. */
#include "layer/runner/runner.h"
#include "support/base/alloc.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

clrec_status clr_layer_path(const char *file, char **path, clrec_error *error)
{
    /* An installation's library folder, the build tree's, and a flat copy. */
    static const char *const places[] = {CLR_LIBRARIES_FROM_PROGRAMS, "../lib", "."};
    char *folder = realpath("/proc/self/exe", NULL);
    if (!folder)
        return clr_fail_errno(error, "cannot tell where this program lies");
    *strrchr(folder, '/') = '\0';
    *path = NULL;
    for (size_t i = 0; i < CLR_COUNT(places) && !*path; i++) {
        char *candidate = clr_must(clr_format("%s/%s/%s", folder, places[i], file));
        *path = realpath(candidate, NULL);
        free(candidate);
    }
    clrec_status status = CLREC_OK;
    if (!*path)
        status = clr_fail(error, CLREC_FAILED, "%s is not in %s/%s; install it there", file, folder,
                          places[0]);
    else if (strchr(*path, ':'))
        status = clr_fail(error, CLREC_FAILED,
                          "OPENCL_LAYERS cannot name %s because of the colon; move it", *path);
    if (status != CLREC_OK)
        free(*path);
    free(folder);
    return status;
}
