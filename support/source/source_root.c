#include "support/source/source_root.h"

#include "records/base/file.h"
#include "support/base/alloc.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const clr_embedded_file *clr_template_file(const char *name, const char *extension)
{
    size_t length = strlen(name);
    for (const clr_embedded_file *file = clr_template_files; file->name; file++)
        if (strncmp(file->name, name, length) == 0 && strcmp(file->name + length, extension) == 0)
            return file;
    return NULL;
}

size_t clr_path_folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash + 1 - path) : 0;
}

char *clr_path_join(const char *folder, size_t length, const char *name)
{
    if (*name == '/' || (length == 1 && *folder == '.'))
        length = 0;
    while (name[0] == '.' && name[1] == '/')
        name += 1 + strspn(name + 1, "/");
    return clr_must(clr_format("%.*s%s%s", (int)length, folder,
                               length && folder[length - 1] != '/' ? "/" : "", name));
}

/* A path written on Windows has backslashes. */
static char *disk_path(const clr_source_root *source_root, const char *name)
{
    size_t length = clr_path_folder_length(source_root->spec_path);
    char *path = clr_path_join(source_root->spec_path, length, name);
    if (access(path, F_OK) != 0)
        for (char *at = path + (*name == '/' ? 0 : strnlen(path, length)); *at; at++)
            if (*at == '\\')
                *at = '/';
    return path;
}

static bool is_given(const clr_source_root *source_root, const char *name)
{
    return source_root->given_name && strcmp(name, source_root->given_name) == 0;
}

char *clr_source_root_identify(const clr_source_root *source_root, const char *name, bool folder)
{
    if (is_given(source_root, name))
        return folder ? NULL : clr_must(strdup(name));
    if (!source_root->spec_path)
        return folder || clr_template_file(name, "") ? clr_must(strdup(name)) : NULL;
    char *path = disk_path(source_root, name);
    struct stat info;
    bool found = stat(*path ? path : ".", &info) == 0 && (bool)S_ISDIR(info.st_mode) == folder;
    free(path);
    return found ? clr_must(clr_format("%ju:%ju", (uintmax_t)info.st_dev, (uintmax_t)info.st_ino))
                 : NULL;
}

clrec_status clr_source_root_read(const clr_source_root *source_root, const char *name,
                                  size_t limit_bytes, clr_text *out, clrec_error *error)
{
    if (source_root->files_read)
        json_object_set_new(source_root->files_read, name, json_true());
    if (is_given(source_root, name)) {
        clr_text_add(out, source_root->given_text);
        return out->failed ? clr_fail_memory(error) : CLREC_OK;
    }
    if (!source_root->spec_path) {
        const clr_embedded_file *file = clr_template_file(name, "");
        if (!file)
            return clr_fail(error, CLREC_BAD_INPUT, "no shipped file is called %s", name);
        clr_text_append(out, file->data, file->size);
        return out->failed ? clr_fail_memory(error) : CLREC_OK;
    }
    char *path = disk_path(source_root, name);
    struct stat info;
    clrec_status status;
    /* A pipe or a device could block for ever, and would not give the same bytes twice. */
    if (stat(path, &info) == 0 && !S_ISREG(info.st_mode))
        status = clr_fail(error, CLREC_BAD_INPUT, "%s is not a plain file", path);
    else
        status = clr_file_read(path, limit_bytes, out, error);
    free(path);
    if (status == CLREC_NOT_FOUND || status == CLREC_IO)
        return clr_fail(error, CLREC_BAD_INPUT, "%s%s", error ? error->message : "",
                        status == CLREC_NOT_FOUND ? " (paths start at the spec's folder)" : "");
    return status;
}
