#include "layer/intercept/capture_files.h"

#include "layer/intercept/settings.h"
#include "records/base/file.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Version 1.0: a magic word, the header's length, and a dictionary padded with spaces. */
static void write_npy_header(clr_pending_file *file, const clr_type *type)
{
    static const char magic[] = "\x93NUMPY\x01\x00";
    const uint16_t one = 1;
    const size_t start = sizeof magic - 1 + 2;
    memset(file->header, ' ', sizeof file->header);
    memcpy(file->header, magic, sizeof magic - 1);
    file->header[start - 2] = (char)(sizeof file->header - start);
    file->header[start - 1] = 0;
    int size = snprintf(file->header + start, sizeof file->header - start,
                        "{'descr': '%c%c%u', 'fortran_order': False, 'shape': (%zu,), }",
                        type->scalar_bytes == 1 ? '|'
                        : *(const char *)&one   ? '<'
                                                : '>',
                        type->kind == CLR_FLOATING ? 'f'
                        : type->kind == CLR_SIGNED ? 'i'
                                                   : 'u',
                        type->scalar_bytes, file->size / type->scalar_bytes);
    file->header[start + (size_t)size] = ' ';
    file->header[sizeof file->header - 1] = '\n';
    file->header_bytes = sizeof file->header;
}

clr_pending_file clr_data_file(const clr_type *type, const void *bytes, size_t size)
{
    clr_pending_file file = {.bytes = bytes, .size = size};
    if (type)
        write_npy_header(&file, type);
    snprintf(file.path, sizeof file.path, "data/%.24s.%s%s", clr_digest_of(bytes, size).hex,
             type ? type->scalar : "bin", type ? ".npy" : "");
    return file;
}

clrec_status clr_capture_publish(const char *path, const char *text, size_t size,
                                 clrec_error *error)
{
    char *whole = clr_format("%s/%s", clr_layer.capture_state->folder, path);
    clrec_status status =
        whole ? clr_file_publish(whole, text, size, error) : clr_fail_memory(error);
    free(whole);
    return status;
}

static bool is_missing(const clr_pending_file *files, size_t index)
{
    const clr_pending_file *file = &files[index];
    for (size_t i = 0; i < index; i++)
        if (strcmp(files[i].path, file->path) == 0)
            return false;
    char *whole = clr_format("%s/%s", clr_layer.capture_state->folder, file->path);
    struct stat info;
    bool there = whole && stat(whole, &info) == 0 &&
                 (uint64_t)info.st_size == file->header_bytes + file->size;
    free(whole);
    return !there;
}

static clrec_status write_file(const clr_pending_file *file, clrec_error *error)
{
    if (!file->header_bytes)
        return clr_capture_publish(file->path, file->bytes, file->size, error);
    char *joined = malloc(file->header_bytes + file->size);
    if (!joined)
        return clr_fail_memory(error);
    memcpy(joined, file->header, file->header_bytes);
    memcpy(joined + file->header_bytes, file->bytes, file->size);
    clrec_status status =
        clr_capture_publish(file->path, joined, file->header_bytes + file->size, error);
    free(joined);
    return status;
}

static clrec_status reserve(uint64_t bytes, clrec_error *error)
{
    clr_capture_state *capture_state = clr_layer.capture_state;
    uint64_t used = capture_state->written_bytes;
    do {
        if (used + bytes > capture_state->max_bytes)
            return clr_fail(error, CLREC_FAILED,
                            "its %" PRIu64 " bytes of data pass the cap of %" PRIu64
                            ", with %" PRIu64 " written; raise --max-bytes",
                            bytes, capture_state->max_bytes, used);
    } while (!atomic_compare_exchange_weak(&capture_state->written_bytes, &used, used + bytes));
    return CLREC_OK;
}

clrec_status clr_data_files_write(const clr_pending_file *files, size_t count, clrec_error *error)
{
    bool *missing = calloc(count + 1, sizeof *missing);
    if (!missing)
        return clr_fail_memory(error);
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        missing[i] = is_missing(files, i);
        total += missing[i] ? files[i].header_bytes + files[i].size : 0;
    }
    clrec_status status = reserve(total, error);
    bool reserved = status == CLREC_OK;
    for (size_t i = 0; reserved && i < count; i++) {
        if (missing[i] && status == CLREC_OK)
            status = write_file(&files[i], error);
        if (missing[i] && status != CLREC_OK)
            clr_layer.capture_state->written_bytes -= files[i].header_bytes + files[i].size;
    }
    free(missing);
    return status;
}
