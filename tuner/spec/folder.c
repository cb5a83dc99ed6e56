#include "tuner/spec/folder.h"

#include "records/store/layout.h"
#include "support/base/alloc.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool is_store_folder(const char *path, const char *name)
{
    bool named = false;
    for (size_t i = 0; clr_store_areas[i]; i++)
        named |= strcmp(name, clr_store_areas[i]) == 0;
    char *mark = clr_must(clr_format("%s/.gitattributes", path));
    struct stat info;
    bool marked = named && stat(mark, &info) == 0;
    free(mark);
    return marked;
}

static clrec_status load_file(const char *path, clr_spec **specs, size_t *count, clrec_error *error)
{
    json_t *json = NULL;
    CLR_TRY(clr_user_json_load(path, &json, error));
    bool is_spec = json_object_get(json, "kernel") || json_object_get(json, "steps") ||
                   json_object_get(json, "KernelSpecification");
    json_decref(json);
    if (!is_spec)
        return CLREC_OK;
    *specs = clr_grow(*specs, *count, sizeof **specs);
    CLR_TRY(clr_spec_load(path, &(*specs)[*count], error));
    ++*count;
    return CLREC_OK;
}

static clrec_status load_entry(const char *folder, const char *name, clr_spec **specs,
                               size_t *count, clrec_error *error)
{
    char *path = clr_must(clr_format("%s/%s", folder, name));
    const char *extension = strrchr(name, '.');
    struct stat info;
    clrec_status status = CLREC_OK;
    /* A link to a folder could lead in a circle. */
    if (lstat(path, &info) == 0 && S_ISDIR(info.st_mode) && !is_store_folder(path, name))
        status = clr_spec_load_folder(path, specs, count, error);
    else if (extension && strcmp(extension, ".json") == 0 && stat(path, &info) == 0 &&
             S_ISREG(info.st_mode))
        status = load_file(path, specs, count, error);
    free(path);
    return status;
}

clrec_status clr_spec_load_folder(const char *path, clr_spec **specs, size_t *count,
                                  clrec_error *error)
{
    struct dirent **entries;
    int found = scandir(path, &entries, NULL, alphasort);
    if (found < 0)
        return clr_fail_errno(error, "cannot read the folder %s", path);
    clrec_status status = CLREC_OK;
    for (int i = 0; i < found; i++) {
        if (status == CLREC_OK && entries[i]->d_name[0] != '.')
            status = load_entry(path, entries[i]->d_name, specs, count, error);
        free(entries[i]);
    }
    free(entries);
    return status;
}
