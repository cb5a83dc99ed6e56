/* Decides whether the name that a user typed is a file or a shipped template, and loads it. */
#include "records/base/file.h"
#include "support/base/alloc.h"
#include "support/text/user_json.h"
#include "tuner/spec/spec.h"
#include "tuner/spec/templates.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static clrec_status no_such_spec(const char *name, clrec_error *error)
{
    char *with_extension = clr_must(clr_format("%s.json", name));
    struct stat info;
    clr_text hint = {0};
    if (stat(with_extension, &info) == 0)
        clr_text_printf(&hint, "; did you mean %s?", with_extension);
    else if (!strpbrk(name, "./"))
        clr_template_suggest(&hint, name);
    clrec_status status =
        clr_fail(error, CLREC_BAD_INPUT, "%s does not exist, and is no shipped template%s", name,
                 clr_text_string(&hint));
    clr_text_free(&hint);
    free(with_extension);
    return status;
}

static clrec_status load_file(const char *path, clr_spec *spec, clrec_error *error)
{
    const char *extension = strrchr(path, '.');
    if (extension && strcmp(extension, ".cl") == 0)
        return clr_fail(error, CLREC_BAD_INPUT,
                        "%s is a kernel, not a spec; `cltuner init %s` drafts one for it", path,
                        path);
    clr_text bytes = {0};
    clrec_status status = clr_file_read(path, CLR_MAX_JSON_BYTES, &bytes, error);
    if (status == CLREC_OK)
        status = clr_spec_read(&(clr_source_root){.spec_path = path}, path, &bytes, spec, error);
    else if (status == CLREC_IO)
        status = error->status = CLREC_BAD_INPUT;
    clr_text_free(&bytes);
    return status;
}

clrec_status clr_spec_load(const char *name, clr_spec *spec, clrec_error *error)
{
    clrec_error ignored;
    error = error ? error : &ignored;
    *spec = (clr_spec){0};
    struct stat info;
    bool exists = stat(name, &info) == 0;
    /* A folder or a program called "gemm" does not hide the template. */
    bool hides = exists && S_ISREG(info.st_mode) && !(info.st_mode & S_IXUSR);
    if (!hides && clr_template_file(name, ".json"))
        return clr_template_load(name, NULL, spec, error);
    if (exists && S_ISDIR(info.st_mode))
        return clr_fail(error, CLREC_BAD_INPUT, "%s is a folder; name the spec's JSON file", name);
    clrec_status status = load_file(name, spec, error);
    return status == CLREC_NOT_FOUND ? no_such_spec(name, error) : status;
}
