#include "support/source/source_root.h"

#include "records/base/file.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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
    return clr_format("%.*s%s%s", (int)length, folder,
                      length && folder[length - 1] != '/' ? "/" : "", name);
}

/* Backslashes count as slashes unless such a file exists, for specs written on Windows. */
static char *disk_path(const clr_source_root *root, const char *name)
{
    size_t length = clr_path_folder_length(root->spec_path);
    char *path = clr_path_join(root->spec_path, length, name);
    if (path && access(path, F_OK) != 0)
        for (char *at = path + (*name == '/' ? 0 : strnlen(path, length)); *at; at++)
            if (*at == '\\')
                *at = '/';
    return path;
}

static const clr_embedded_file *find_embedded(const clr_embedded_file *table, const char *name)
{
    for (const clr_embedded_file *file = table; file && file->name; file++)
        if (strcmp(file->name, name) == 0)
            return file;
    return NULL;
}

/*
 * The text of a shipped header, or of a file that an application passed, or NULL. An application's
 * headers lie beside its source.
 */
static const char *find_in_memory(const clr_source_root *root, const char *name)
{
    if (strncmp(name, CLR_SHIPPED_FOLDER, strlen(CLR_SHIPPED_FOLDER)) == 0) {
        const clr_embedded_file *file =
            find_embedded(root->shipped, name + strlen(CLR_SHIPPED_FOLDER));
        return file ? file->data : NULL;
    }
    if (!root->memory_name)
        return NULL;
    if (strcmp(name, root->memory_name) == 0)
        return root->memory_text;
    size_t length = clr_path_folder_length(root->memory_name);
    name += strncmp(name, root->memory_name, length) == 0 ? length : 0;
    return json_string_value(json_object_get(root->headers, name));
}

clrec_status clr_source_root_find(const clr_source_root *root, const char *name, bool folder,
                                  clr_source_id *id)
{
    clr_source_id unused;
    id = id ? id : &unused;
    const char *text = find_in_memory(root, name);
    if (text) {
        *id = (clr_source_id){.memory = text};
        return folder ? CLREC_NOT_FOUND : CLREC_OK;
    }
    if (!root->spec_path) {
        const clr_embedded_file *file = find_embedded(root->embedded, name);
        *id = (clr_source_id){.memory = file ? file->data : NULL};
        return folder || file ? CLREC_OK : CLREC_NOT_FOUND;
    }
    char *path = disk_path(root, name);
    if (!path)
        return CLREC_NO_MEMORY;
    struct stat info = {0};
    bool found = stat(*path ? path : ".", &info) == 0 && (bool)S_ISDIR(info.st_mode) == folder;
    free(path);
    *id = (clr_source_id){.device = info.st_dev, .inode = info.st_ino};
    return found ? CLREC_OK : CLREC_NOT_FOUND;
}

clrec_status clr_source_root_read(const clr_source_root *root, const char *name, size_t limit_bytes,
                                  clr_text *out, clrec_error *error)
{
    if (root->files_read && json_object_set_new_nocheck(root->files_read, name, json_true()) != 0)
        return clr_fail_memory(error);
    const char *text = find_in_memory(root, name);
    if (text) {
        clr_text_add(out, text);
        return out->failed ? clr_fail_memory(error) : CLREC_OK;
    }
    if (!root->spec_path) {
        const clr_embedded_file *file = find_embedded(root->embedded, name);
        if (!file)
            return clr_fail(error, CLREC_BAD_INPUT, "no shipped file is called %s", name);
        clr_text_append(out, file->data, file->size);
        return out->failed ? clr_fail_memory(error) : CLREC_OK;
    }
    char *path = disk_path(root, name);
    if (!path)
        return clr_fail_memory(error);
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
