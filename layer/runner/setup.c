#include "layer/runner/setup.h"

#include "records/base/file.h"
#include "records/store/store.h"
#include "support/base/alloc.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static clrec_status pack_patterns(const json_t *patterns, const char *option,
                                  char packed[CLR_CAPTURE_TEXT], clrec_error *error)
{
    size_t used = 0, index;
    json_t *pattern;
    json_array_foreach (patterns, index, pattern) {
        size_t size = json_string_length(pattern) + 1;
        if (size == 1 || used + size >= CLR_CAPTURE_TEXT)
            return clr_fail(error, CLREC_BAD_INPUT,
                            "--%s takes patterns that are not empty, of up to %d bytes in all",
                            option, CLR_CAPTURE_TEXT - 2);
        memcpy(packed + used, json_string_value(pattern), size);
        used += size;
    }
    return CLREC_OK;
}

static clrec_status make_folders(const char *out, clr_capture_state *capture_state,
                                 clrec_error *error)
{
    static const char *const parts[] = {"sources", "data"};
    CLR_TRY(clr_folder_make(out, error));
    char *absolute = realpath(out, NULL);
    if (!absolute)
        return clr_fail_errno(error, "cannot use the folder %s", out);
    snprintf(capture_state->folder, sizeof capture_state->folder, "%s", absolute);
    free(absolute);
    clrec_status status = CLREC_OK;
    for (size_t i = 0; i < CLR_COUNT(parts) && status == CLREC_OK; i++) {
        char *path = clr_must(clr_format("%s/%s", out, parts[i]));
        status = clr_folder_make(path, error);
        free(path);
    }
    return status;
}

/*
 * A binary from tinygrad's cache on disk comes without its source, so it could be neither captured
 * nor matched. These are the cache's switches in its newer and older releases.
 */
static void turn_off_binary_caches(void)
{
    setenv("CCACHE", "0", 0);
    setenv("DISABLE_COMPILER_CACHE", "1", 0);
}

clrec_status clr_layer_runner_open_capture(clr_layer_runner *runner,
                                           const clr_capture_options *options, clrec_error *error)
{
    CLR_TRY(clr_layer_runner_open(runner, options->preload, error));
    CLR_TRY(clr_layer_runner_add_capture_state(runner, error));
    turn_off_binary_caches();
    clr_capture_state *capture_state = runner->capture_state;
    capture_state->max_specs_per_kernel = options->max_specs_per_kernel;
    capture_state->max_bytes = options->max_bytes;
    CLR_TRY(pack_patterns(options->kernels, "kernel", capture_state->wanted, error));
    CLR_TRY(pack_patterns(options->excluded, "exclude", capture_state->excluded, error));
    return make_folders(options->folder, capture_state, error);
}

clrec_status clr_layer_runner_open_exec(clr_layer_runner *runner, const clr_exec_options *options,
                                        clrec_error *error)
{
    clr_store *store = NULL;
    clrec_status status = clr_store_open(options->folder, options->learn, &store, error);
    if (status == CLREC_NOT_FOUND)
        clr_error_set(
            error, status,
            "there is no store at %s; pass --learn, or run 'cltuner build' on a capture first",
            options->folder);
    if (status == CLREC_OK)
        status = clr_layer_runner_open(runner, options->preload, error);
    if (status == CLREC_OK) {
        setenv(CLR_ENV_STORE, clr_store_path(store), 1);
        setenv(CLR_ENV_LEARN, options->learn ? "1" : "0", 1);
        setenv(CLR_ENV_TUNED, options->tuned ? "1" : "0", 1);
        if (options->tuned || options->learn)
            turn_off_binary_caches();
    }
    if (store)
        clr_store_close(store);
    return status;
}
