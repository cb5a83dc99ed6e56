#include "tests/unit/library/fixture.h"

#include "records/device/program.h"
#include "records/op/launch.h"
#include "records/store/bundle.h"
#include "support/base/alloc.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

json_t *fixture_json(const char *text)
{
    if (!text)
        return NULL;
    char *copy = clr_must(strdup(text));
    for (char *quote = copy; (quote = strchr(quote, '\''));)
        *quote = '"';
    json_error_t error;
    json_t *json = json_loads(copy, 0, &error);
    if (!json) {
        fprintf(stderr, "%s in %s\n", error.text, text);
        abort();
    }
    free(copy);
    return json;
}

void fixture_must(clrec_status status, const clrec_error *error)
{
    if (status == CLREC_OK)
        return;
    fprintf(stderr, "%s\n", error->message);
    abort();
}

void fixture_open(fixture *f, const char *spec, const char *source)
{
    *f = (fixture){.folder = "/tmp/clrecords-test-XXXXXX"};
    clr_must(mkdtemp(f->folder));
    snprintf(f->path, sizeof f->path, "%s/store", f->folder);
    json_t *document = fixture_json(spec);
    json_object_set_new(document, "source", json_pack("{s:s}", "text", source));
    clrec_error error;
    fixture_must(clr_store_open(f->path, true, &f->files, &error), &error);
    fixture_must(clr_op_parse(document, &f->op, &error), &error);
    json_decref(document);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

void fixture_remove(const char *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

void fixture_close(fixture *f)
{
    clr_op_destroy(f->op);
    clr_store_close(f->files);
    fixture_remove(f->folder);
}

static clr_launch *launch_of(const fixture *f, const clr_record *record)
{
    clrec_error error;
    clr_env *env = NULL;
    clr_launch *launch = NULL;
    fixture_must(clr_env_create(f->op, record->shape, record->hw, &env, &error), &error);
    fixture_must(clr_env_set_params(env, record->params, &error), &error);
    fixture_must(clr_launch_create(env, &launch, &error), &error);
    clr_env_destroy(env);
    return launch;
}

clr_record fixture_record(fixture *f, const clr_identity *identity, const char *shape,
                          const char *params, const char *hw)
{
    clr_record record = {.op_key = f->op->key,
                         .identity = *identity,
                         .shape = fixture_json(shape),
                         .params = fixture_json(params),
                         .hw = fixture_json(hw),
                         .time_ns = 1000,
                         .checked_against = "nothing",
                         .first_tuned_ns = ++f->record_count};
    snprintf(record.name, sizeof record.name, "%s", f->op->name);
    clrec_error error;
    fixture_must(clr_store_put_op(f->files, f->op, &record.document, &error), &error);
    clr_launch *launch = launch_of(f, &record);
    record.build_key = launch->build_key;
    record.steps = clr_launch_steps_json(launch);
    clr_launch_destroy(launch);
    return record;
}

void fixture_compile(const fixture *f, const clr_record *record, cl_context context,
                     cl_device_id device, clr_text *out)
{
    clr_launch *launch = launch_of(f, record);
    char *source = clr_must(clr_launch_source(launch));
    clrec_error error;
    cl_program program = NULL;
    fixture_must(clr_program_from_source(context, device, source, launch->pipeline->options,
                                         &program, NULL, &error),
                 &error);
    fixture_must(clr_program_binary(program, device, out, &error), &error);
    clReleaseProgram(program);
    free(source);
    clr_launch_destroy(launch);
}

void fixture_add_binary(fixture *f, clr_record *record, clr_binary_kind kind, const clr_text *bytes)
{
    clrec_error error;
    fixture_must(clr_store_put_binary(f->files, &record->build_key, &record->identity, kind,
                                      bytes->data, bytes->size, NULL,
                                      &record->binaries[record->binary_count++], &error),
                 &error);
}

void fixture_publish(fixture *f, clr_record *record)
{
    clrec_error error;
    fixture_must(clr_store_put_record(f->files, record, &error), &error);
    clr_record_clear(record);
}

void fixture_tune(fixture *f, cl_context context, cl_device_id device, const char *shape,
                  const char *params)
{
    clr_identity identity;
    clrec_error error;
    fixture_must(clr_identity_of(device, &identity, &error), &error);
    clr_record record = fixture_record(f, &identity, shape, params, NULL);
    clr_text bytes = {0};
    fixture_compile(f, &record, context, device, &bytes);
    fixture_add_binary(f, &record, CLR_BINARY_NATIVE, &bytes);
    fixture_publish(f, &record);
    clr_text_free(&bytes);
}

void fixture_bundle(fixture *f, clr_text *out)
{
    clrec_error error;
    clr_record_list records;
    fixture_must(clr_store_list_records(f->files, NULL, NULL, NULL, &records, &error), &error);
    fixture_must(clr_bundle_write(f->files, &records, false, out, &error), &error);
    clr_record_list_clear(&records);
}
