#include "tuner/spec/templates.h"
#include "records/base/json.h"
#include "support/base/alloc.h"
#include "tools/cli/commands.h"
#include "tools/cli/output.h"

#include <stdio.h>

static clrec_status describe(const char *name, json_t *list, clrec_error *error)
{
    clr_spec spec;
    CLR_TRY(clr_template_load(name, NULL, &spec, error));
    json_t *params = json_object_get(spec.op->document, "params");
    json_array_append_new(list, clr_must(json_pack("{s:s, s:s, s:O, s:O?}", "name", name,
                                                   "description", spec.op->description, "shape",
                                                   spec.op->default_shape, "params", params)));
    clr_spec_clear(&spec);
    return CLREC_OK;
}

static void print_template(const json_t *entry)
{
    clr_text shape = {0};
    clr_json_assignments(&shape, json_object_get(entry, "shape"));
    printf("%s\n  %s\n  --shape %s\n", clr_json_string(entry, "name", ""),
           clr_json_string(entry, "description", ""), clr_text_string(&shape));
    clr_text_free(&shape);
}

static int run(const clr_arguments *arguments)
{
    json_t *names = clr_template_names();
    json_t *list = clr_must(json_array());
    clrec_error error;
    clrec_status status = CLREC_OK;
    for (size_t i = 0; status == CLREC_OK && i < json_array_size(names); i++)
        status = describe(json_string_value(json_array_get(names, i)), list, &error);
    if (status == CLREC_OK && clr_json_flag(arguments->options, "json"))
        clr_cli_print_json(list);
    else if (status == CLREC_OK)
        for (size_t i = 0; i < json_array_size(list); i++)
            print_template(json_array_get(list, i));
    json_decref(names);
    json_decref(list);
    return status == CLREC_OK ? CLR_EXIT_DONE : clr_cli_fail(&error);
}

static const clr_option options[] = {{"json", CLR_OPTION_FLAG, NULL, "print JSON"}, {0}};

const clr_command clr_command_templates = {
    .name = "templates",
    .operands = "",
    .summary = "List the shipped kernels, with their default shapes",
    .details = "A template's name stands wherever a spec's file can. To edit a copy of one, use\n"
               "`cltuner init --from NAME`.",
    .example = "cltuner templates",
    .options = options,
    .run = run,
};
