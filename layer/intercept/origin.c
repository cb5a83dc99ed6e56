/* From a program's source and options to a spec's, by the spec loader's own code. */
#include "layer/intercept/guard.h"
#include "layer/intercept/objects.h"
#include "records/op/launch.h"
#include "records/op/reader.h"
#include "support/base/alloc.h"
#include "support/source/gather_sources.h"

#include <stdlib.h>
#include <string.h>

/* In a folder that does not exist, since a driver has no folder "beside" the source. */
#define SOURCE_NAME "<program>/source.cl"

typedef struct request {
    const char *source, *options;
    bool working_folder_first;
    clr_origin *origin;
} request;

void clr_origin_clear(clr_origin *origin)
{
    free(origin->source);
    free(origin->options);
    *origin = (clr_origin){0};
}

/* A file that reaches the compiler without being in the key could change unnoticed. */
static clrec_status check_complete(const char *source, const json_t *options, clrec_error *error)
{
    static const char *const file_options[] = {"-i", "--include", "--imacros", "@"};
    size_t index;
    json_t *option;
    json_array_foreach (options, index, option)
        for (size_t i = 0; i < CLR_COUNT(file_options); i++)
            if (strncmp(json_string_value(option), file_options[i], strlen(file_options[i])) == 0)
                return clr_fail(error, CLREC_BAD_INPUT,
                                "the option %s names files that cannot be followed; use -I",
                                json_string_value(option));
    if (strstr(source, "include_next") || strstr(source, "__has_include"))
        return clr_fail(error, CLREC_BAD_INPUT,
                        "#include_next or __has_include names a file that cannot be followed");
    return CLREC_OK;
}

static clrec_status take_unit(const json_t *spec, clr_origin *origin, clrec_error *error)
{
    const char *source = clr_json_string(json_object_get(spec, "source"), "text", "\n");
    const json_t *words = json_object_get(spec, "options");
    CLR_TRY(check_complete(source, words, error));
    clr_text options = {0};
    for (size_t i = 0; i < json_array_size(words); i++)
        clr_text_printf(&options, "%s%s", i ? " " : "",
                        json_string_value(json_array_get(words, i)));
    origin->options = clr_must(clr_text_take(&options));
    clr_digest unit_key = clr_unit_key(&(clr_unit){.source = source, .options = origin->options});
    origin->build_key = clr_build_key(&unit_key, "");
    /* Without its first #line mark, which loading the captured spec puts back. */
    origin->source = clr_must(strdup(strchr(source, '\n') + 1));
    return CLREC_OK;
}

static clrec_status gather(void *context, clrec_error *error)
{
    const request *asked = context;
    const clr_source_root source_root = {
        .spec_path = "", .given_name = SOURCE_NAME, .given_text = asked->source};
    json_t *spec =
        json_pack("{ss ss so?}", "source", SOURCE_NAME, "options", asked->options, "include_dirs",
                  asked->working_folder_first ? clr_must(json_pack("[s]", ".")) : NULL);
    if (!spec)
        return clr_fail(error, CLREC_BAD_INPUT, "the build options are not UTF-8");
    clrec_status status = clr_gather_sources(&source_root, spec, error);
    if (status == CLREC_OK)
        status = take_unit(spec, asked->origin, error);
    json_decref(spec);
    return status;
}

/* Drivers differ in whether the working folder comes before the -I folders or after them. */
static clrec_status check_unambiguous(const char *source, const char *options,
                                      const clr_origin *origin, clrec_error *error)
{
    if (!strstr(options, "-I") || !strstr(source, "include"))
        return CLREC_OK;
    clr_origin other = {0};
    clrec_status status = clr_guarded(gather, &(request){source, options, true, &other}, error);
    if (status == CLREC_OK && !clr_digest_equal(&origin->build_key, &other.build_key))
        status = clr_fail(error, CLREC_BAD_INPUT,
                          "a header is in both the working folder and an -I folder, and drivers "
                          "differ in which they take; remove one");
    clr_origin_clear(&other);
    return status;
}

clrec_status clr_origin_make(const char *source, const char *options, clr_origin *origin,
                             clrec_error *error)
{
    clrec_status status = clr_guarded(gather, &(request){source, options, false, origin}, error);
    if (status == CLREC_OK)
        status = check_unambiguous(source, options, origin, error);
    if (status != CLREC_OK)
        clr_origin_clear(origin);
    return status;
}
