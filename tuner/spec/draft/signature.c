/*
 * Turns the driver's list of a kernel's arguments into a spec's words. A driver names a typedef
 * and not what it stands for, so a probing kernel compares each one with the types that specs have.
 */
#include "records/base/json.h"
#include "records/op/type.h"
#include "support/base/alloc.h"
#include "support/source/type_probe.h"
#include "tuner/spec/draft/study.h"

#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PIPE_QUALIFIER = 1 << 3 }; /* CL_KERNEL_ARG_TYPE_PIPE of OpenCL 2.0 */

static const char *const SCALARS[] = {"char", "uchar", "short", "ushort", "int", "uint",
                                      "long", "ulong", "float", "double", "half"};
static const unsigned LANES[] = {0, 2, 3, 4, 8, 16}; /* "%.0u" prints nothing for 0 */
static const char *const OPAQUE[] = {"sampler", "image2d", "image3d", "image2d_array",
                                     "image1d_buffer"};

/* A type's code is its place in the tables, from 1. 0 is any other type. */
enum { NUMERIC_CODES = CLR_COUNT(SCALARS) * CLR_COUNT(LANES), MAX_TYPE_BYTES = 32 };

static void name_of_code(size_t code, char name[MAX_TYPE_BYTES])
{
    if (code == 0 || code > NUMERIC_CODES + CLR_COUNT(OPAQUE))
        snprintf(name, MAX_TYPE_BYTES, "bytes");
    else if (code > NUMERIC_CODES)
        snprintf(name, MAX_TYPE_BYTES, "%s", OPAQUE[code - NUMERIC_CODES - 1]);
    else
        snprintf(name, MAX_TYPE_BYTES, "%s%.0u", SCALARS[(code - 1) / CLR_COUNT(LANES)],
                 LANES[(code - 1) % CLR_COUNT(LANES)]);
}

static size_t code_of_name(const char *declared)
{
    if (strncmp(declared, "atomic_", strlen("atomic_")) == 0)
        declared += strlen("atomic_");
    for (size_t code = 1; code <= NUMERIC_CODES + CLR_COUNT(OPAQUE); code++) {
        char name[MAX_TYPE_BYTES];
        name_of_code(code, name);
        size_t length = strlen(name);
        if (strncmp(declared, name, length) == 0 &&
            strcmp(declared + length, code > NUMERIC_CODES ? "_t" : "") == 0)
            return code;
    }
    return 0;
}

/* Writes the declaration of a constant, clr_code_<index>, with the code of a type. */
static void write_code_of(clr_text *out, size_t index, const char *type, bool is_image)
{
    clr_text_printf(out,
                    "#undef CLR_IS\n#define CLR_IS(x) __builtin_types_compatible_p(%s, x)\n"
                    "enum { clr_code_%zu = CLR_IS(signed char)\n",
                    type, index);
    for (size_t code = 1; code <= NUMERIC_CODES + (is_image ? CLR_COUNT(OPAQUE) : 1); code++) {
        char name[MAX_TYPE_BYTES];
        name_of_code(code, name);
        const char *needs = strncmp(name, "double", 6) == 0 ? "defined(cl_khr_fp64)"
                            : strncmp(name, "half", 4) == 0 && name[4]
                                ? "defined(cl_khr_fp16) || defined(half)"
                                : "1";
        clr_text_printf(out, "#if %s\n+ %zu * ", needs, code);
        if (code > NUMERIC_CODES + 1)
            clr_text_printf(out, "(CLR_IS(__read_only %s_t) || CLR_IS(__write_only %s_t))", name,
                            name);
        else
            clr_text_printf(out, "CLR_IS(%s%s)", name, code > NUMERIC_CODES ? "_t" : "");
        clr_text_add(out, "\n#endif\n");
    }
    clr_text_add(out, "};\n");
}

static bool is_image(const json_t *declared)
{
    return clr_json_int(declared, "access", 0) != CL_KERNEL_ARG_ACCESS_NONE;
}

static const char *memory_of(const json_t *declared)
{
    switch (is_image(declared) ? 0 : clr_json_int(declared, "address", 0)) {
    case CL_KERNEL_ARG_ADDRESS_GLOBAL:
        return "global";
    case CL_KERNEL_ARG_ADDRESS_CONSTANT:
        return "constant";
    case CL_KERNEL_ARG_ADDRESS_LOCAL:
        return "local";
    default:
        return NULL;
    }
}

static const char *access_of(const clr_study *study, const json_t *declared)
{
    int64_t access = clr_json_int(declared, "access", 0);
    if (is_image(declared))
        return access == CL_KERNEL_ARG_ACCESS_READ_ONLY    ? "in"
               : access == CL_KERNEL_ARG_ACCESS_WRITE_ONLY ? "out"
                                                           : "inout";
    if (clr_json_int(declared, "address", 0) != CL_KERNEL_ARG_ADDRESS_GLOBAL ||
        clr_json_int(declared, "qualifiers", 0) & CL_KERNEL_ARG_TYPE_CONST)
        return "in";
    return clr_clue_access(&study->clues, study->kernel, clr_json_string(declared, "name", ""));
}

/* The type of the argument, or of what it points to, as OpenCL C. The caller frees it. */
static char *element_type(const json_t *declared)
{
    const char *type = clr_json_string(declared, "type", "");
    size_t length = strlen(type);
    if (memory_of(declared) && (!length || type[length - 1] != '*'))
        return clr_must(clr_format("__typeof__(*(%s)0)", type));
    while (length && strchr("* ", type[length - 1]))
        length--;
    return clr_must(strndup(type, length));
}

/* Gives each type in `unknown` its [code, size]. Those that the compiler does not tell stay null.
 */
static void ask_types(clr_study *study, json_t *unknown)
{
    clr_text codes = {0}, statements = {0}, checks = {0};
    const char *type;
    json_t *image;
    size_t index = 0;
    json_object_foreach (unknown, type, image) {
        write_code_of(&codes, index, type, json_is_true(image));
        clr_text_printf(&codes, "enum { clr_size_%zu = sizeof(%s) };\n", index,
                        json_is_true(image) ? "char" : type);
        clr_text_printf(&statements,
                        "CLR_SAY_NUMBER(clr_code_%zu); CLR_SAY_NUMBER(clr_size_%zu);\n", index,
                        index);
        index++;
    }
    char *source = clr_must(clr_format("%s\n\n%s", study->source, clr_text_string(&codes)));
    json_t *answers = clr_prober_ask(&study->prober, study->macros, source,
                                     clr_text_string(&statements), 2 * index);
    bool told = json_array_size(answers) == 2 * index;
    index = 0;
    json_object_foreach (unknown, type, image) {
        long code =
            told ? strtol(json_string_value(json_array_get(answers, 2 * index)), NULL, 10) : 0;
        long size =
            told ? strtol(json_string_value(json_array_get(answers, 2 * index + 1)), NULL, 10) : 0;
        json_object_set_new(unknown, type, json_pack("[ii]", (int)code, (int)size));
        clr_text_printf(
            &checks,
            "typedef char clr_same_%zu[clr_code_%zu == %ld && clr_size_%zu == %ld ? 1 : -1];\n",
            index, index, code, index, size);
        index++;
    }
    if (told)
        clr_text_printf(&study->type_checks, "%s%s", clr_text_string(&codes),
                        clr_text_string(&checks));
    json_decref(answers);
    free(source);
    clr_text_free(&checks);
    clr_text_free(&statements);
    clr_text_free(&codes);
}

static bool ask_compiler(void *context, const char *questions, size_t count, int *numbers)
{
    clr_study *study = context;
    clr_text statements = {0};
    for (size_t i = 0; i < count; i++)
        clr_text_printf(&statements, "CLR_SAY_NUMBER(clr_answer_%zu);\n", i);
    char *source = clr_must(clr_format("%s\n\n%s", study->source, questions));
    json_t *answers =
        clr_prober_ask(&study->prober, study->macros, source, clr_text_string(&statements), count);
    bool told = json_array_size(answers) == count;
    for (size_t i = 0; told && i < count; i++)
        numbers[i] = (int)strtol(json_string_value(json_array_get(answers, i)), NULL, 10);
    json_decref(answers);
    free(source);
    clr_text_free(&statements);
    return told;
}

/* Has each type that is no number as a key, with its {"struct"} or null. */
static json_t *ask_structs(clr_study *study, json_t *resolved)
{
    json_t *structs = clr_must(json_object()), *answer;
    const char *type;
    json_object_foreach (resolved, type, answer)
        if (!json_integer_value(json_array_get(answer, 0)))
            json_object_set_new(structs, type, json_null());
    clr_probe_struct_types(study->source, structs, ask_compiler, study);
    return structs;
}

static json_t *describe(const clr_study *study, const json_t *declared, const json_t *resolved,
                        const json_t *structs)
{
    char *element = element_type(declared), type[MAX_TYPE_BYTES];
    const json_t *answer = json_object_get(resolved, element);
    bool is_pipe = clr_json_int(declared, "qualifiers", 0) & PIPE_QUALIFIER;
    name_of_code(is_pipe  ? 0
                 : answer ? (size_t)json_integer_value(json_array_get(answer, 0))
                          : code_of_name(element),
                 type);
    /* Some drivers put a sampler in constant memory. */
    bool is_sampler = strcmp(type, "sampler") == 0;
    json_t *arg = clr_must(json_pack("{sO ss ss ss*}", "name", json_object_get(declared, "name"),
                                     "type", type, "access", access_of(study, declared), "memory",
                                     is_sampler ? NULL : memory_of(declared)));
    if (!is_pipe && json_is_object(json_object_get(structs, element))) {
        json_object_set(arg, "type", json_object_get(structs, element));
    } else if (strcmp(type, "bytes") == 0) {
        json_object_set(arg, "declared", json_object_get(declared, "type"));
        json_object_set_new(arg, "unsupported", json_boolean(is_pipe || is_image(declared)));
        json_object_set(arg, "bytes", json_array_get(answer, 1));
    }
    free(element);
    return arg;
}

void clr_study_signature(clr_study *study, const json_t *declared)
{
    json_t *unknown = clr_must(json_object()), *arg;
    size_t i;
    json_array_foreach (declared, i, arg) {
        char *element = element_type(arg);
        if (!code_of_name(element) && strcmp(element, "void") != 0)
            json_object_set_new(unknown, element, json_boolean(is_image(arg)));
        free(element);
    }
    ask_types(study, unknown);
    json_t *structs = ask_structs(study, unknown);
    json_array_foreach (declared, i, arg)
        json_array_append_new(study->args, describe(study, arg, unknown, structs));
    json_decref(structs);
    json_decref(unknown);
}
