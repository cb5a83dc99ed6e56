#include "support/process/tool.h"

#include "records/base/file.h"
#include "support/base/alloc.h"
#include "support/process/process.h"
#include "support/process/resources.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

char *clr_tool_find(const char *name, const char *folders)
{
    for (const char *at = folders; at && *at; at += *at == ':') {
        int length = (int)strcspn(at, ":");
        char *path = clr_must(clr_format("%.*s/%s", length, at, name));
        if (length && access(path, X_OK) == 0)
            return path;
        free(path);
        at += length;
    }
    return NULL;
}

static void read_whole(int file, clr_text *out)
{
    char block[16384];
    ssize_t got;
    for (off_t offset = 0; (got = pread(file, block, sizeof block, offset)) > 0; offset += got)
        clr_text_append(out, block, (size_t)got);
}

static clrec_status run(const char *const *words, const clr_process_options *options,
                        const clr_text *input, clrec_error *error)
{
    const int *files = options->streams;
    if (files[0] < 0 || files[1] < 0 || files[2] < 0 ||
        !clr_write_all(files[0], input->data, input->size) || lseek(files[0], 0, SEEK_SET) != 0)
        return clr_fail_errno(error, "cannot make temporary files for %s", words[0]);
    clr_process process;
    CLR_TRY(clr_process_fork(options, &process, error));
    if (!process.pid)
        clr_process_exec((char *const *)words);
    clr_process_end end = {0};
    clr_process_reap(&process, CLR_WAIT_FOREVER, &end);
    if (end.exit_code)
        return clr_fail(error, CLREC_FAILED, "%s ended with %s", words[0],
                        clr_process_describe_end(end).text);
    return CLREC_OK;
}

clrec_status clr_tool_run(const char *const *words, const clr_text *input, clr_text *output,
                          clr_text *log, clrec_error *error)
{
    clr_process_options options = {.name = words[0], .parent_death_signal = SIGKILL};
    for (size_t i = 0; i < CLR_COUNT(options.streams); i++)
        options.streams[i] = clr_shared_file();
    clrec_status status = run(words, &options, input ? input : &(clr_text){0}, error);
    clr_text raw_log = {0};
    if (status == CLREC_OK)
        read_whole(options.streams[1], output);
    read_whole(options.streams[2], &raw_log);
    clr_text_append_utf8(log, clr_text_string(&raw_log), raw_log.size);
    clr_text_free(&raw_log);
    for (size_t i = 0; i < CLR_COUNT(options.streams); i++)
        if (options.streams[i] >= 0)
            close(options.streams[i]);
    return status == CLREC_OK && output->failed ? clr_fail_memory(error) : status;
}
