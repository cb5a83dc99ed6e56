/* Translates T1's Arguments and ReferenceArguments into a spec's "args". */
#include "records/base/json.h"
#include "records/op/reader.h"
#include "support/base/alloc.h"
#include "tuner/spec/t1/translator.h"

#include <stdlib.h>
#include <string.h>

enum { SCALAR, VECTOR, LOCAL, SYMBOL };
enum { CONSTANT, RANDOM, GENERATOR, RAW, UNSUPPORTED };

static clrec_status translate_type(clr_t1 *t1, const clr_json_node *from, json_t *arg,
                                   clr_type *type)
{
    static const char *const names[][2] = {
        {"bool", "uchar"},    {"int8", "char"},   {"uint8", "uchar"}, {"int16", "short"},
        {"uint16", "ushort"}, {"int32", "int"},   {"uint32", "uint"}, {"int64", "long"},
        {"uint64", "ulong"},  {"custom", "bytes"}};
    clr_json_node given = clr_json_node_member(from, "Type");
    const char *name = clr_json_string(from->json, "Type", "");
    for (size_t i = 0; i < CLR_COUNT(names); i++) {
        if (strcmp(name, names[i][0]) == 0) {
            name = names[i][1];
            break;
        }
    }
    if (!clr_type_parse(name, type))
        return clr_json_node_expected(&given, "a T1 type such as \"float\" or \"int32\"",
                                      t1->error);
    json_object_set_new(arg, "type", json_string(name));
    return CLREC_OK;
}

static clrec_status translate_size(clr_t1 *t1, const clr_json_node *from, bool shared, json_t *arg)
{
    clr_json_node size = clr_json_node_member(from, "Size");
    clr_json_node type_size = clr_json_node_member(from, "TypeSize");
    clr_text text = {0};
    clrec_status status = clr_t1_size(t1, &size, shared, &text);
    if (status == CLREC_OK && strcmp(clr_json_string(arg, "type", ""), "bytes") == 0) {
        clr_text_add(&text, " * ");
        status = clr_t1_size(t1, &type_size, shared, &text);
    }
    json_object_set_new(arg, "size", json_string(clr_text_string(&text)));
    clr_t1_origin(t1, &size, "args[%zu].size", from->index);
    clr_text_free(&text);
    return status;
}

static json_t *random_fill(const clr_t1 *t1, const json_t *from)
{
    json_t *fill = clr_must(json_object());
    json_t *high = json_object_get(from, "FillValue");
    /* Kernel Tuner ignores FillValue here. */
    if (json_number_value(high) > 0 && !json_array_size(t1->problem_size))
        json_object_set_new(fill, "random", json_pack("[iO]", 0, high));
    if (clr_json_int(from, "RandomSeed", -1) >= 0)
        json_object_set(fill, "seed", json_object_get(from, "RandomSeed"));
    return fill;
}

/* Sets the key `key` of argument number `index`. */
static clrec_status translate_fill(clr_t1 *t1, const clr_json_node *from, size_t index,
                                   const char *key)
{
    static const clr_enum_name kinds[] = {{"Constant", CONSTANT},
                                          {"Random", RANDOM},
                                          {"Generator", GENERATOR},
                                          {"BinaryRaw", RAW},
                                          {"Script", UNSUPPORTED},
                                          {"BinaryHDF", UNSUPPORTED},
                                          {0}};
    json_t *arg = json_array_get(json_object_get(t1->out, "args"), index);
    clr_json_node type = clr_json_node_member(from, "FillType");
    clr_json_node value = clr_json_node_member(from, "FillValue");
    clr_json_node source = clr_json_node_member(from, "DataSource");
    const char *text = json_string_value(source.json);
    unsigned kind = value.json ? CONSTANT : RANDOM;
    CLR_TRY(clr_json_node_enum(&type, kinds, &kind, t1->error));
    clr_t1_origin(t1, kind == CONSTANT || kind == RANDOM ? &value : &source, "args[%zu].%s", index,
                  key);
    if (!text && (kind == GENERATOR || kind == RAW))
        return clr_json_node_expected(&source, kind == RAW ? "a file" : "an expression of i",
                                      t1->error);
    clr_type element = {0};
    clr_type_parse(clr_json_string(arg, "type", ""), &element);
    if (kind == CONSTANT) {
        json_object_set_new(arg, key, value.json ? json_incref(value.json) : json_integer(0));
    } else if (kind == RANDOM) {
        json_object_set_new(arg, key, random_fill(t1, from->json));
    } else if (kind == GENERATOR) {
        json_object_set_new(arg, key,
                            json_sprintf(element.kind == CLR_FLOATING ? "%s" : "int(%s)", text));
    } else if (kind == RAW) {
        if (clr_source_root_find(t1->source_root, text, false, NULL) != CLREC_OK)
            clr_t1_cannot_run(t1, &source, "%s is not beside the T1 file", text);
        json_object_set_new(arg, key, json_pack("{s:s}", "file", text));
    } else {
        clr_t1_cannot_run(t1, &type, "cltuner runs no scripts and reads no HDF; use BinaryRaw");
    }
    return CLREC_OK;
}

static clrec_status translate_vector(clr_t1 *t1, const clr_json_node *from, json_t *arg)
{
    static const clr_enum_name accesses[] = {
        {"ReadOnly", true}, {"WriteOnly", false}, {"ReadWrite", false}, {0}};
    clr_json_node access = clr_json_node_member(from, "AccessType");
    json_t *output = json_object_get(from->json, "Output");
    bool constant = strcmp(clr_json_string(from->json, "MemType", ""), "Constant") == 0;
    unsigned read_only = constant;
    CLR_TRY(clr_json_node_enum(&access, accesses, &read_only, t1->error));
    read_only = read_only && !json_is_true(output) && !json_integer_value(output);
    /* Both tuners upload an output's fill, and kernels rely on it. */
    json_object_set_new(arg, "access", json_string(read_only ? "in" : "inout"));
    if (constant && read_only)
        json_object_set_new(arg, "memory", json_string("constant"));
    CLR_TRY(translate_fill(t1, from, from->index, "fill"));
    if (!json_object_get(from->json, "Size") &&
        json_object_get(json_object_get(arg, "fill"), "file"))
        return CLREC_OK;
    return translate_size(t1, from, true, arg);
}

static clrec_status translate_scalar(clr_t1 *t1, const clr_json_node *from, json_t *arg)
{
    clr_json_node value = clr_json_node_member(from, "FillValue");
    clr_t1_origin(t1, &value, "args[%zu].value", from->index);
    if (!value.json)
        return clr_json_node_expected(&value, "the scalar's value", t1->error);
    if (!json_is_string(value.json) || !strstr(json_string_value(value.json), "ProblemSize")) {
        json_object_set(arg, "value", value.json);
        return CLREC_OK;
    }
    clr_text text = {0};
    clrec_status status = clr_t1_size(t1, &value, false, &text);
    json_object_set_new(arg, "value", json_string(clr_text_string(&text)));
    clr_text_free(&text);
    return status;
}

static clrec_status translate_argument(clr_t1 *t1, const clr_json_node *from, json_t *arg)
{
    static const char *const keys[] = {
        "Name",       "Type",       "Size",       "TypeSize", "FillType", "FillValue", "DataSource",
        "RandomSeed", "AccessType", "MemoryType", "MemType",  "Output",   NULL};
    static const clr_enum_name memories[] = {
        {"Scalar", SCALAR}, {"Vector", VECTOR}, {"Local", LOCAL}, {"Symbol", SYMBOL}, {0}};
    CLR_TRY(clr_t1_keys(t1, from, keys));
    const char *name = clr_json_string(from->json, "Name", "");
    json_object_set_new(arg, "name",
                        *name ? json_string(name) : json_sprintf("arg%zu", from->index));
    clr_t1_origin(t1, from, "args[%zu]", from->index);
    clr_type type;
    CLR_TRY(translate_type(t1, from, arg, &type));
    clr_json_node memory = clr_json_node_member(from, "MemoryType");
    unsigned kind = json_object_get(from->json, "Size") ? VECTOR : SCALAR;
    CLR_TRY(clr_json_node_enum(&memory, memories, &kind, t1->error));
    if (kind == SCALAR)
        return translate_scalar(t1, from, arg);
    if (kind == VECTOR)
        return translate_vector(t1, from, arg);
    if (kind == SYMBOL) {
        clr_t1_cannot_run(t1, &memory, "OpenCL has no symbols; pass it as a Vector");
        return CLREC_OK;
    }
    json_object_set_new(arg, "memory", json_string("local"));
    return translate_size(t1, from, false, arg);
}

static clrec_status translate_reference(clr_t1 *t1, const clr_json_node *from)
{
    static const char *const keys[] = {
        "Name",       "TargetName", "FillType",         "FillValue",
        "DataSource", "RandomSeed", "ValidationMethod", "ValidationThreshold",
        NULL};
    static const clr_enum_name methods[] = {{"AbsoluteDifference", false},
                                            {"SideBySideComparison", false},
                                            {"SideBySideRelativeComparison", true},
                                            {0}};
    CLR_TRY(clr_t1_keys(t1, from, keys));
    clr_json_node target = clr_json_node_member(from, "TargetName");
    clr_json_node method = clr_json_node_member(from, "ValidationMethod");
    clr_json_node threshold = clr_json_node_member(from, "ValidationThreshold");
    unsigned relative = false;
    CLR_TRY(clr_json_node_enum(&method, methods, &relative, t1->error));
    if (threshold.json &&
        (!json_is_number(threshold.json) || json_number_value(threshold.json) < 0))
        return clr_json_node_fail(&threshold, t1->error, "must be a number from 0");
    double bound = threshold.json ? json_number_value(threshold.json) : 1e-4;
    size_t index;
    json_t *arg;
    json_array_foreach (json_object_get(t1->out, "args"), index, arg) {
        if (!json_equal(json_object_get(arg, "name"), target.json) ||
            !json_object_get(arg, "access"))
            continue;
        json_object_update_new(
            arg, clr_must(json_pack("{s:s, s:{s:f, s:f}}", "access", "inout", "tolerance", "rtol",
                                    relative ? bound : 0, "atol", relative ? 0 : bound)));
        return translate_fill(t1, from, index, "expect");
    }
    return clr_json_node_expected(&target, "the Name of a Vector argument", t1->error);
}

clrec_status clr_t1_arguments(clr_t1 *t1)
{
    clr_json_node arguments = clr_json_node_member(t1->kernel, "Arguments");
    clr_json_node references = clr_json_node_member(t1->kernel, "ReferenceArguments");
    json_t *args = clr_must(json_array());
    json_object_set_new(t1->out, "args", args);
    size_t count;
    CLR_TRY(clr_json_node_list(&arguments, CLR_MAX_ENTRIES, &count, t1->error));
    for (size_t i = 0; i < count; i++) {
        clr_json_node from = clr_json_node_item(&arguments, i);
        json_array_append_new(args, clr_must(json_object()));
        CLR_TRY(translate_argument(t1, &from, json_array_get(args, i)));
    }
    CLR_TRY(clr_json_node_list(&references, CLR_MAX_ENTRIES, &count, t1->error));
    for (size_t i = 0; i < count; i++) {
        clr_json_node from = clr_json_node_item(&references, i);
        CLR_TRY(translate_reference(t1, &from));
    }
    return CLREC_OK;
}
