#include "tuner/spec/t1/t1.h"

#include "records/base/json.h"
#include "records/op/reader.h"
#include "records/op/source.h"
#include "support/base/alloc.h"
#include "tuner/spec/t1/translator.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

bool clr_is_t1(const json_t *root)
{
    return json_object_get(root, "ConfigurationSpace") ||
           json_object_get(root, "KernelSpecification");
}

static clrec_status translate_param(clr_t1 *t1, const clr_json_node *param, json_t *defaults)
{
    static const char *const keys[] = {"Name", "Type", "Values", "Default", NULL};
    CLR_TRY(clr_t1_keys(t1, param, keys));
    json_t *params = json_object_get(t1->out, "params");
    clr_json_node name = clr_json_node_member(param, "Name");
    clr_json_node values = clr_json_node_member(param, "Values");
    const char *text = json_string_value(name.json);
    if (!text || !clr_is_identifier(text))
        return clr_json_node_expected(&name, "a macro's name", t1->error);
    if (json_object_get(params, text))
        return clr_json_node_fail(&name, t1->error, "an earlier parameter is called %s too", text);
    if (!json_is_string(values.json) && !json_is_array(values.json))
        return clr_json_node_expected(&values, "a list, or an expression that gives one",
                                      t1->error);
    json_object_set(params, text, values.json);
    clr_t1_origin(t1, &values, "params.%s", text);
    json_t *usual = json_object_get(param->json, "Default");
    if (json_array_size(usual) == 1)
        usual = json_array_get(usual, 0);
    if (json_is_number(usual) || json_is_string(usual) || json_is_boolean(usual))
        json_object_set(defaults, text, usual);
    return CLREC_OK;
}

static clrec_status translate_params(clr_t1 *t1, const clr_json_node *space)
{
    clr_json_node list = clr_json_node_member(space, "TuningParameters");
    size_t count;
    if (!list.json)
        return clr_json_node_expected(&list, "a list of parameters", t1->error);
    CLR_TRY(clr_json_node_list(&list, CLR_MAX_PARAMS, &count, t1->error));
    json_t *start = clr_must(json_pack("[{}]"));
    json_object_set_new(t1->out, "start", start);
    for (size_t i = 0; i < count; i++) {
        clr_json_node param = clr_json_node_item(&list, i);
        CLR_TRY(translate_param(t1, &param, json_array_get(start, 0)));
    }
    if (json_object_size(json_array_get(start, 0)) < count)
        json_array_clear(start);
    return CLREC_OK;
}

static clrec_status translate_space(clr_t1 *t1, const clr_json_node *root)
{
    static const char *const keys[] = {"TuningParameters", "Conditions", NULL};
    static const char *const condition_keys[] = {"Expression", "Parameters", NULL};
    clr_json_node space = clr_json_node_member(root, "ConfigurationSpace");
    CLR_TRY(clr_t1_keys(t1, &space, keys));
    CLR_TRY(translate_params(t1, &space));
    clr_json_node list = clr_json_node_member(&space, "Conditions");
    size_t count;
    CLR_TRY(clr_json_node_list(&list, CLR_MAX_ENTRIES, &count, t1->error));
    for (size_t i = 0; i < count; i++) {
        clr_json_node condition = clr_json_node_item(&list, i);
        clr_json_node expression = clr_json_node_member(&condition, "Expression");
        CLR_TRY(clr_t1_keys(t1, &condition, condition_keys));
        if (!json_is_string(expression.json))
            return clr_json_node_expected(&expression, "an expression", t1->error);
        json_array_append(json_object_get(t1->out, "constraints"), expression.json);
        clr_t1_origin(t1, &expression, "constraints[%zu]", i);
    }
    return CLREC_OK;
}

enum { COUNT, FRACTION, DURATION };

/* Reaching any budget ends the run, so the smallest of each kind is kept. */
static clrec_status set_budget(clr_t1 *t1, unsigned kind, const clr_json_node *place)
{
    clr_t1_result *result = t1->result;
    double value = json_number_value(place->json);
    if (value <= 0 || (kind == COUNT && (value < 1 || value > 0x1p62)))
        return clr_json_node_fail(place, t1->error, "must be a number above 0");
    if (kind == COUNT && (!result->budget || value < (double)result->budget))
        result->budget = (uint64_t)value;
    if (kind == FRACTION)
        result->budget_fraction =
            fmin(value, result->budget_fraction > 0 ? result->budget_fraction : 1);
    if (kind == DURATION && (result->time_limit_s == 0 || value < result->time_limit_s))
        result->time_limit_s = value;
    return CLREC_OK;
}

static clrec_status translate_budget(clr_t1 *t1, const clr_json_node *root)
{
    static const clr_enum_name kinds[] = {{"ConfigurationCount", COUNT},
                                          {"ConfigurationFraction", FRACTION},
                                          {"TuningDuration", DURATION},
                                          {0}};
    clr_json_node budget = clr_json_node_member(root, "Budget");
    size_t count = json_object_size(budget.json) > 0;
    if (!json_is_object(budget.json))
        CLR_TRY(clr_json_node_list(&budget, CLR_MAX_ENTRIES, &count, t1->error));
    for (size_t i = 0; i < count; i++) {
        clr_json_node entry = json_is_array(budget.json) ? clr_json_node_item(&budget, i) : budget;
        clr_json_node type = clr_json_node_member(&entry, "Type");
        clr_json_node value = clr_json_node_member(&entry, "BudgetValue");
        unsigned kind = COUNT;
        if (!type.json)
            return clr_json_node_expected(&type, "a kind of budget, such as ConfigurationCount",
                                          t1->error);
        CLR_TRY(clr_json_node_enum(&type, kinds, &kind, t1->error));
        CLR_TRY(set_budget(t1, kind, &value));
    }
    return CLREC_OK;
}

static clrec_status translate_search(clr_t1 *t1, const clr_json_node *root)
{
    static const char *const strategies[][2] = {{"Deterministic", "exhaustive"},
                                                {"brute_force", "exhaustive"},
                                                {"Random", "random"},
                                                {"random_sample", "random"}};
    static const char *const budgets[] = {
        [COUNT] = "max_fevals", [FRACTION] = "fraction", [DURATION] = "time_limit"};
    clr_json_node search = clr_json_node_member(root, "Search");
    for (size_t i = 0; i < CLR_COUNT(strategies); i++)
        if (strcasecmp(clr_json_string(search.json, "Name", ""), strategies[i][0]) == 0)
            t1->result->strategy = strategies[i][1];
    clr_json_node attributes = clr_json_node_member(&search, "Attributes");
    for (size_t i = 0; i < json_array_size(attributes.json); i++) {
        clr_json_node attribute = clr_json_node_item(&attributes, i);
        clr_json_node value = clr_json_node_member(&attribute, "Value");
        for (unsigned kind = 0; json_is_number(value.json) && kind < CLR_COUNT(budgets); kind++)
            if (strcmp(clr_json_string(attribute.json, "Name", ""), budgets[kind]) == 0)
                CLR_TRY(set_budget(t1, kind, &value));
    }
    return translate_budget(t1, root);
}

/*
 * Looks beside the T1 file as KTT does, then a folder up and in the working folder as Kernel Tuner
 * does.
 */
static void find_source(clr_t1 *t1, const clr_json_node *file)
{
    const char *name = json_string_value(file->json);
    char *places[] = {clr_must(clr_path_join("", 0, name)), clr_must(clr_path_join("..", 2, name)),
                      realpath(name, NULL)};
    bool found = false;
    for (size_t i = 0; i < CLR_COUNT(places); i++) {
        if (places[i] && !found &&
            clr_source_root_find(t1->source_root, places[i], false, NULL) == CLREC_OK) {
            json_object_set_new(t1->out, "source", clr_json_text(places[i]));
            found = true;
        }
        free(places[i]);
    }
    if (!found)
        clr_t1_cannot_run(t1, file, "%s is not beside the T1 file, a folder up, or here", name);
}

static clrec_status translate_source(clr_t1 *t1, const char *language)
{
    clr_json_node language_at = clr_json_node_member(t1->kernel, "Language");
    clr_json_node name = clr_json_node_member(t1->kernel, "KernelName");
    clr_json_node file = clr_json_node_member(t1->kernel, "KernelFile");
    clr_json_node options = clr_json_node_member(t1->kernel, "CompilerOptions");
    if (strcasecmp(language, "OpenCL") != 0) {
        clr_t1_cannot_run(t1, &language_at,
                          "the kernel is in %.40s, and cltuner runs only OpenCL; `cltuner space` "
                          "can still count its variants",
                          language);
        return CLREC_OK;
    }
    if (!json_is_string(file.json))
        return clr_json_node_expected(&file, "the kernel's file", t1->error);
    json_object_set(t1->out, "kernel", name.json ? name.json : json_null());
    json_object_set(t1->out, "options", options.json);
    clr_t1_origin(t1, &name, "kernel");
    clr_t1_origin(t1, &file, "source");
    clr_t1_origin(t1, &options, "options");
    find_source(t1, &file);
    return CLREC_OK;
}

static clrec_status translate_kernel(clr_t1 *t1)
{
    static const char *const keys[] = {"Language",           "KernelName",  "KernelFile",
                                       "CompilerOptions",    "GlobalSize",  "GlobalSizeType",
                                       "LocalSize",          "ProblemSize", "GridDivX",
                                       "GridDivY",           "GridDivZ",    "Arguments",
                                       "ReferenceArguments", NULL};
    static const clr_enum_name size_types[] = {
        {"OpenCL", false}, {"CUDA", true}, {"Vulkan", true}, {0}};
    CLR_TRY(clr_t1_keys(t1, t1->kernel, keys));
    clr_json_node language = clr_json_node_member(t1->kernel, "Language");
    clr_json_node size_type = clr_json_node_member(t1->kernel, "GlobalSizeType");
    clr_json_node modifiers = clr_json_node_member(t1->kernel, "Modifiers");
    if (!json_is_string(language.json))
        return clr_json_node_expected(&language, "a language such as \"OpenCL\"", t1->error);
    CLR_TRY(translate_source(t1, json_string_value(language.json)));
    if (json_array_size(modifiers.json))
        clr_t1_cannot_run(
            t1, &modifiers,
            "these are from before T1; write GlobalSize and LocalSize as expressions");
    unsigned groups = strcasecmp(json_string_value(language.json), "OpenCL") != 0;
    CLR_TRY(clr_json_node_enum(&size_type, size_types, &groups, t1->error));
    CLR_TRY(clr_t1_geometry(t1, groups));
    if (!t1->result->not_runnable)
        CLR_TRY(clr_t1_arguments(t1));
    if (t1->result->not_runnable)
        json_object_update_new(t1->out, clr_must(json_pack("{s:{s:s}, s:[], s:[]}", "source",
                                                           "text", "", "options", "args")));
    return CLREC_OK;
}

static clrec_status translate(clr_t1 *t1, const clr_json_node *root)
{
    static const char *const keys[] = {
        "General", "ConfigurationSpace", "KernelSpecification", "Search", "Budget", NULL};
    CLR_TRY(clr_t1_keys(t1, root, keys));
    CLR_TRY(translate_space(t1, root));
    CLR_TRY(translate_search(t1, root));
    const char *name = clr_json_string(t1->kernel->json, "KernelName", "");
    if (clr_is_identifier(name))
        json_object_set_new(t1->out, "kernel", json_string(name));
    if (t1->kernel->json)
        return translate_kernel(t1);
    clr_t1_cannot_run(t1, t1->kernel, "is missing, so there is no kernel to run");
    return CLREC_OK;
}

clrec_status clr_t1_translate(const clr_source_root *source_root, clr_user_json *file,
                              clr_t1_result *result, clrec_error *error)
{
    clr_json_node root = {.json = file->root};
    clr_json_node kernel = clr_json_node_member(&root, "KernelSpecification");
    *result = (clr_t1_result){0};
    result->spec = clr_must(json_pack("{s:{s:s}, s:s, s:[i], s:{}, s:{}, s:{}, s:[]}", "source",
                                      "text", "", "kernel", "kernel", "global", 1, "shape",
                                      "params", "defines", "constraints"));
    file->origins = clr_must(json_object());
    clr_t1 t1 = {source_root, file, result, result->spec, &kernel, clr_must(json_array()), error};
    clrec_status status = translate(&t1, &root);
    json_decref(t1.problem_size);
    return status;
}
