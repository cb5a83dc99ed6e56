#include "tuner/spec/draft/draft.h"

#include "records/base/json.h"
#include "records/op/json_node.h"
#include "records/op/source.h"
#include "support/base/alloc.h"
#include "tuner/spec/draft/conditions.h"
#include "tuner/spec/draft/layout.h"

#include <stdlib.h>
#include <string.h>

static void set_source(clr_study *study, const char *source)
{
    study->source = source;
    json_decref(study->tests);
    clr_text_free(&study->traced);
    study->tests = clr_conditions_list(source, &study->traced);
}

/* Returns the kernels, or NULL if not even their signatures compile. `bare` keeps the text of
 * those. */
static json_t *compile(clr_study *study, clr_text *bare)
{
    clr_study_host_macros(study);
    if (json_object_get(study->build, "kernels"))
        return json_object_get(study->build, "kernels");
    clr_text_add(study->notes, "The source does not compile on this device, so macros may be "
                               "missing; --define gives them. The compiler says: ");
    clr_study_first_error(study, study->notes);
    clr_text_add(study->notes, "\n");
    clr_source_without_bodies(study->source, bare);
    set_source(study, clr_text_string(bare));
    clr_study_host_macros(study);
    return json_object_get(study->build, "kernels");
}

static clrec_status fail_no_kernel(const char *path, clrec_error *error)
{
    return clr_fail(error, CLREC_BAD_INPUT, "%s has no kernel function", path);
}

static clrec_status fail_other_kernels(const clr_study *study, json_t *kernels, const char *path,
                                       clrec_error *error)
{
    const char **names = clr_alloc(json_object_size(kernels) + 1, sizeof *names), *name;
    size_t count = 0;
    json_t *kernel;
    json_object_foreach (kernels, name, kernel)
        names[count++] = name;
    clr_text hint = {0};
    if (count)
        clr_suggest(&hint, study->kernel, names, count, "it has");
    clrec_status status =
        clr_fail(error, CLREC_BAD_INPUT, "%s has no such kernel%s", path, clr_text_string(&hint));
    clr_text_free(&hint);
    free(names);
    return status;
}

static clrec_status choose_kernel(clr_study *study, json_t *kernels, const char *path,
                                  clrec_error *error)
{
    if (!json_object_size(kernels))
        return fail_no_kernel(path, error);
    if (study->kernel)
        return json_object_get(kernels, study->kernel)
                   ? CLREC_OK
                   : fail_other_kernels(study, kernels, path, error);
    /* Drivers list kernels in any order. */
    size_t first = SIZE_MAX;
    const char *name;
    json_t *kernel;
    json_object_foreach (kernels, name, kernel) {
        size_t position = clr_clue_position(&study->clues, name);
        if (!study->kernel || position < first) {
            study->kernel = name;
            first = position;
        }
    }
    if (json_object_size(kernels) > 1)
        clr_text_printf(study->notes,
                        "The source has %zu kernels; --kernel chooses another than %s.\n",
                        json_object_size(kernels), study->kernel);
    return CLREC_OK;
}

/* Without a compiler's word, the draft is a frame for the user to fill in. */
static clrec_status choose_kernel_unseen(clr_study *study, const char *path, clrec_error *error)
{
    if (study->kernel)
        return json_object_get(study->clues.words, study->kernel)
                   ? CLREC_OK
                   : fail_other_kernels(study, NULL, path, error);
    study->kernel = clr_clue_first_kernel(&study->clues);
    if (!study->kernel)
        return fail_no_kernel(path, error);
    clr_text_add(study->notes, "The kernel's name is a guess.\n");
    return CLREC_OK;
}

static clrec_status study_source(clr_study *study, const char *device, const char *path,
                                 clr_text *bare, clrec_error *error)
{
    json_t *kernels = NULL;
    clrec_status status = clr_prober_open(&study->prober, device, error);
    if (status == CLREC_OK)
        kernels = compile(study, bare);
    else if (device)
        return status;
    else
        clr_text_printf(study->notes, "There is no compiler to ask: %s\n", error->message);
    CLR_TRY(kernels ? choose_kernel(study, kernels, path, error)
                    : choose_kernel_unseen(study, path, error));
    const json_t *args = json_object_get(json_object_get(kernels, study->kernel), "args");
    if (args) {
        clr_study_signature(study, args);
        clr_study_knobs(study);
    } else {
        clr_text_add(study->notes, "The arguments and parameters are unknown: fill in \"args\" "
                                   "and \"params\".\n");
    }
    return CLREC_OK;
}

/* Code that was pasted from a page often has these, and only some drivers take them as spaces. */
static char *without_no_break_spaces(const char *text, clr_text *notes)
{
    static const char no_break[] = "\xC2\xA0";
    clr_text line = {0};
    bool in_code = false;
    for (const char *at = text; *at && !in_code;) {
        at = clr_source_line(at, &line);
        in_code = strstr(clr_text_string(&line), no_break) != NULL;
    }
    clr_text_free(&line);
    if (in_code)
        clr_text_add(notes, "The source has no-break spaces (U+00A0), which some drivers refuse: "
                            "replace them.\n");
    char *plain = clr_must(strdup(text));
    for (char *at = plain; (at = strstr(at, no_break)) != NULL;)
        at[0] = at[1] = ' ';
    return plain;
}

/* The notes go into the draft too, since it outlives the terminal. */
static json_t *description_of(const clr_text *notes)
{
    char *text = clr_must(clr_format("Draft. %.*s", (int)notes->size - 1, clr_text_string(notes)));
    for (char *at = text; (at = strchr(at, '\n')) != NULL;)
        *at = ' ';
    json_t *description = clr_json_text(text);
    free(text);
    return description;
}

clrec_status clr_draft_spec(const char *text, const json_t *macros, const char *device,
                            json_t *spec, clr_text *notes, clrec_error *error)
{
    json_t *wanted = json_incref(json_object_get(spec, "kernel"));
    clr_study study = {.kernel = json_string_value(wanted),
                       .macros = clr_must(json_deep_copy(macros)),
                       .guessed = clr_must(json_object()),
                       .args = clr_must(json_array()),
                       .params = clr_must(json_object()),
                       .notes = notes};
    clr_text bare = {0};
    char *source = without_no_break_spaces(text, notes);
    clr_clues_create(source, &study.clues);
    set_source(&study, source);
    clrec_status status =
        study_source(&study, device, clr_json_string(spec, "source", ""), &bare, error);
    clr_prober_close(&study.prober);
    if (status == CLREC_OK) {
        clr_draft_layout(&study, spec);
        json_object_set_new(spec, "description", description_of(notes));
    }
    json_t *owned[] = {wanted,      study.tests, study.macros, study.guessed,
                       study.build, study.args,  study.params, study.local};
    for (size_t i = 0; i < CLR_COUNT(owned); i++)
        json_decref(owned[i]);
    clr_clues_clear(&study.clues);
    clr_text_free(&study.traced);
    clr_text_free(&study.type_checks);
    clr_text_free(&bare);
    free(source);
    return status;
}
