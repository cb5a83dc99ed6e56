#include "layer/runner/runner.h"

#include "layer/runner/preload.h"
#include "support/base/alloc.h"
#include "support/process/process.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Ours goes last, nearest to the application, so the user's layers see what the driver sees. */
static void list_layer(const char *layer)
{
    const char *others = getenv("OPENCL_LAYERS");
    if (others && strstr(others, strrchr(layer, '/') + 1))
        return;
    char *list = clr_must(others && *others ? clr_format("%s:%s", others, layer) : strdup(layer));
    setenv("OPENCL_LAYERS", list, 1);
    free(list);
}

clrec_status clr_layer_runner_open(clr_layer_runner *runner, bool preload, clrec_error *error)
{
    char *layer = NULL;
    CLR_TRY(clr_layer_path(CLR_LAYER_FILE, &layer, error));
    list_layer(layer);
    free(layer);
    const char *parent = getenv("TMPDIR");
    char *folder =
        clr_must(clr_format("%s/clwrap-XXXXXX", parent && *parent == '/' ? parent : "/tmp"));
    if (!mkdtemp(folder)) {
        clrec_status status = clr_fail_errno(error, "cannot make %s (see TMPDIR)", folder);
        free(folder);
        return status;
    }
    runner->folder = folder;
    runner->log_path = clr_must(clr_format("%s/log", folder));
    setenv(CLR_ENV_LOG, runner->log_path, 1);
    /* PyOpenCL's own cache hands the driver binaries, or a source with a random line added. */
    setenv("PYOPENCL_NO_CACHE", "1", 0);
    unsetenv(CLR_ENV_CAPTURE_STATE);
    unsetenv(CLR_ENV_STORE);
    unsetenv(CLR_ENV_LEARN);
    unsetenv(CLR_ENV_TUNED);
    return clr_preload_set_up(folder, preload, error);
}

clrec_status clr_layer_runner_add_capture_state(clr_layer_runner *runner, clrec_error *error)
{
    runner->capture_state_path = clr_must(clr_format("%s/ledger", runner->folder));
    int fd = open(runner->capture_state_path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    void *capture_state = MAP_FAILED;
    /* Allocated now: a full disk under a sparse mapping would kill the program with SIGBUS. */
    if (fd >= 0 && (errno = posix_fallocate(fd, 0, sizeof(clr_capture_state))) == 0)
        capture_state =
            mmap(NULL, sizeof(clr_capture_state), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    clrec_status status = capture_state == MAP_FAILED
                              ? clr_fail_errno(error, "cannot make %s", runner->capture_state_path)
                              : CLREC_OK;
    if (fd >= 0)
        close(fd);
    if (status == CLREC_OK) {
        runner->capture_state = capture_state;
        setenv(CLR_ENV_CAPTURE_STATE, runner->capture_state_path, 1);
    }
    return status;
}

static json_t *read_events(const char *path)
{
    json_t *events = clr_must(json_array());
    FILE *log = fopen(path, "re");
    char *line = NULL;
    size_t room = 0;
    while (log && getline(&line, &room, log) > 0)
        json_array_append_new(events, json_loads(line, 0, NULL));
    free(line);
    if (log)
        fclose(log);
    return events;
}

clrec_status clr_layer_runner_run(clr_layer_runner *runner, char *const *words, bool keep_stdout,
                                  clrec_error *error)
{
    clr_process_end end = {0};
    clrec_status status = clr_process_run_foreground(words, keep_stdout, &end, error);
    runner->signal = end.signal;
    runner->exit_code = end.exit_code;
    CLR_TRY(status);
    runner->events = read_events(runner->log_path);
    return CLREC_OK;
}

bool clr_layer_runner_was_loaded(const clr_layer_runner *runner)
{
    return json_array_size(runner->events) > 0;
}

void clr_layer_runner_close(clr_layer_runner *runner)
{
    if (runner->capture_state)
        munmap(runner->capture_state, sizeof *runner->capture_state);
    if (runner->capture_state_path)
        unlink(runner->capture_state_path);
    if (runner->folder) {
        unlink(runner->log_path);
        clr_preload_clean_up(runner->folder);
        rmdir(runner->folder);
    }
    json_decref(runner->events);
    free(runner->capture_state_path);
    free(runner->log_path);
    free(runner->folder);
    *runner = (clr_layer_runner){0};
}
