#include "support/base/alloc.h"
#include "tools/cli/build_requests.h"
#include "tools/cli/commands.h"
#include "tools/cli/output.h"
#include "tuner/spec/folder.h"
#include "tuner/tvm/module.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const clr_option OPTIONS[] = {
    {"records", CLR_OPTION_TEXT, "DIR",
     "the store (default: the folder given, else ./tuning-records)"},
    {"params", CLR_OPTION_VALUES, "WX=8,...",
     "the variant; the other parameters take valid values"},
    {"shape", CLR_OPTION_VALUES, "m=64,...", "a shape to build for; may be repeated"},
    CLR_POOL_OPTIONS,
    {0},
};

typedef struct building {
    const json_t *options;
    clr_spec *specs;
    size_t spec_count;
    bool is_folder, is_module;
    json_t *params;
    clr_session session;
    clr_build_report report;
} building;

/* As two captures of one launch do. Either gives the binary that the other would. */
static bool differ_only_in_args(const clr_op *a, const clr_op *b)
{
    json_t *document = clr_must(json_copy(a->document));
    json_object_set(document, "args", json_object_get(b->document, "args"));
    bool same = json_equal(document, b->document);
    json_decref(document);
    return same;
}

/* Records go by name and shape, so a spec would replace the record of an earlier namesake. */
static const clr_op *earlier_namesake(const building *self, size_t index)
{
    const clr_op *op = self->specs[index].op;
    for (size_t i = 0; i < index; i++) {
        const clr_op *other = self->specs[i].op;
        if (strcmp(op->name, other->name) == 0 && !clr_digest_equal(&op->key, &other->key) &&
            json_equal(op->default_shape, other->default_shape))
            return other;
    }
    return NULL;
}

static clrec_status check_specs(building *self, const char *path, clrec_error *error)
{
    if (!self->spec_count)
        return clr_fail(error, CLREC_NOT_FOUND, "there is no spec (*.json) under %s", path);
    for (size_t i = 0; i < self->spec_count; i++) {
        clr_spec *spec = &self->specs[i];
        if (spec->not_runnable && !self->is_module)
            return clr_fail(error, CLREC_BAD_INPUT, "%s", spec->not_runnable);
        const clr_op *namesake = earlier_namesake(self, i);
        if (!namesake)
            continue;
        if (!differ_only_in_args(spec->op, namesake))
            return clr_fail(
                error, CLREC_BAD_INPUT,
                "two different specs under %s are named '%s'; give one another \"name\"", path,
                namesake->name);
        clr_cli_warn("two specs named '%s' differ only in their arguments; the first is built",
                     namesake->name);
        clr_spec_clear(spec);
        memmove(spec, spec + 1, (--self->spec_count - i--) * sizeof *spec);
    }
    return CLREC_OK;
}

static clrec_status load_specs(building *self, const char *path, clrec_error *error)
{
    struct stat info;
    const char *extension = strrchr(path, '.');
    self->is_folder = stat(path, &info) == 0 && S_ISDIR(info.st_mode);
    self->is_module = !self->is_folder && extension && strcmp(extension, ".cl") == 0;
    if (self->is_folder) {
        CLR_TRY(clr_spec_load_folder(path, &self->specs, &self->spec_count, error));
    } else if (self->is_module) {
        CLR_TRY(clr_tvm_module_load(path, &self->specs, &self->spec_count, error));
    } else {
        self->specs = clr_alloc(1, sizeof *self->specs);
        CLR_TRY(clr_spec_load(path, self->specs, error));
        self->spec_count = 1;
    }
    return check_specs(self, path, error);
}

static clrec_status build_for_model(building *self, clrec_error *error)
{
    const json_t *shapes = json_object_get(self->options, "shape");
    size_t shape_count = shapes ? json_array_size(shapes) : 1;
    size_t count = self->spec_count * shape_count;
    clr_build_request *requests = clr_alloc(count, sizeof *requests);
    for (size_t i = 0; i < count; i++) {
        const clr_spec *spec = &self->specs[i / shape_count];
        if (clr_build_request_init(&requests[i], &self->session, spec,
                                   json_array_get(shapes, i % shape_count), self->params,
                                   error) != CLREC_OK)
            requests[i].failure = *error;
        if (self->is_module)
            requests[i].final.notes = json_pack("{ss}", "module", spec->op->description);
    }
    clrec_status status =
        clr_cli_run_build_requests(&self->session, requests, count, &self->report, error);
    free(requests);
    return status;
}

static clrec_status build(building *self, const clr_arguments *arguments, clrec_error *error)
{
    const char *path = arguments->operands[0];
    const json_t *lists = json_object_get(self->options, "params");
    for (size_t i = 0; i < json_array_size(lists); i++)
        json_object_update(self->params, json_array_get(lists, i));
    CLR_TRY(load_specs(self, path, error));
    const char *records =
        clr_json_string(self->options, "records", self->is_folder ? path : "tuning-records");
    CLR_TRY(clr_cli_open_session(arguments, records, &self->session, error));
    for (size_t i = 0; i < clr_pool_model_count(self->session.pool); i++) {
        clr_cli_choose_model(&self->session, i);
        CLR_TRY(build_for_model(self, error));
    }
    return CLREC_OK;
}

static int run(const clr_arguments *arguments)
{
    building self = {.options = arguments->options, .params = clr_must(json_object())};
    clrec_error error;
    int code = build(&self, arguments, &error) == CLREC_OK
                   ? clr_cli_print_build_report(arguments, &self.report)
                   : clr_cli_fail(&error);
    clr_cli_close_session(&self.session);
    for (size_t i = 0; i < self.spec_count; i++)
        clr_spec_clear(&self.specs[i]);
    free(self.specs);
    json_decref(self.params);
    json_decref(self.report.entries);
    return code;
}

const clr_command clr_command_build = {
    .name = "build",
    .operands = "SPEC|FOLDER|MODULE.cl",
    .summary = "Make records without a search: of one variant, a folder of specs or a TVM module",
    .details = "Each spec is launched and checked before its binary is read.",
    .example = "cltuner build gemm --params TM=4 --shape m=256,n=256,k=256 --records out",
    .options = OPTIONS,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
