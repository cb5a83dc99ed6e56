#include "layer/intercept/typedefs.h"

#include "layer/intercept/driver.h"
#include "records/device/program.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct scalar {
    const char *name;
    const char *extension; /* that its vectors need; may be NULL */
} scalars[] = {
    {"char", NULL},
    {"uchar", NULL},
    {"short", NULL},
    {"ushort", NULL},
    {"int", NULL},
    {"uint", NULL},
    {"long", NULL},
    {"ulong", NULL},
    {"float", NULL},
    {"half", "cl_khr_fp16"},
    {"double", "cl_khr_fp64"},
};
static const char *const widths[] = {"", "2", "3", "4", "8", "16"};

enum { NAME_BYTES = 256 };

/* "const real4 *" gives "real4". */
static void element_name(const char *type_name, char name[NAME_BYTES])
{
    static const char *const qualifiers[] = {"const ",   "volatile ",  "__global ",
                                             "__local ", "__private ", "__constant "};
    for (size_t i = 0; i < CLR_COUNT(qualifiers);) {
        bool found = strncmp(type_name, qualifiers[i], strlen(qualifiers[i])) == 0;
        type_name += found ? strlen(qualifiers[i]) : 0;
        i = found ? 0 : i + 1;
    }
    size_t size = strcspn(type_name, "*");
    while (size && type_name[size - 1] == ' ')
        size--;
    bool spelled_out = strncmp(type_name, "unsigned ", 9) == 0 && size > 9;
    snprintf(name, NAME_BYTES, "%s%.*s", spelled_out ? "u" : "", (int)size - (spelled_out ? 9 : 0),
             type_name + (spelled_out ? 9 : 0));
}

static bool parse_builtin(const char *name, clr_type *type)
{
    return strcmp(name, "bytes") != 0 && clr_type_parse(name, type);
}

static bool may_be_typedef(const char *name)
{
    static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";
    clr_type type;
    return *name && !name[strspn(name, letters)] && !parse_builtin(name, &type) &&
           strcmp(name, "void") != 0 && strcmp(name, "sampler_t") != 0 &&
           strcmp(name, "queue_t") != 0;
}

/* Every name that the program's kernels need, so that one compilation answers them all. */
static json_t *unknown_names(const clr_build *build)
{
    json_t *names = json_object();
    const char *kernel_name;
    json_t *kernel, *arg;
    size_t index;
    json_object_foreach (json_object_get(json_array_get(build->metadata, 0), "kernels"),
                         kernel_name, kernel) {
        json_array_foreach (json_object_get(kernel, "args"), index, arg) {
            char name[NAME_BYTES];
            element_name(clr_json_string(arg, "type", ""), name);
            if (may_be_typedef(name) && clr_json_int(arg, "access", 0) == CL_KERNEL_ARG_ACCESS_NONE)
                json_object_set_new(names, name, json_null());
        }
    }
    return names;
}

/*
 * The kernel's required size is 1 if no type matches, else 2 + scalar index * widths + width index.
 */
static void add_probe_kernel(clr_text *source, const char *name)
{
    clr_text_add(source, "\n__kernel __attribute__((reqd_work_group_size(1\n");
    for (size_t s = 0; s < CLR_COUNT(scalars); s++) {
        for (size_t w = 0; w < CLR_COUNT(widths); w++) {
            /* A pointer to half is allowed everywhere. */
            bool guarded = scalars[s].extension && (w || strcmp(scalars[s].name, "half") != 0);
            if (guarded)
                clr_text_printf(source, "#ifdef %s\n", scalars[s].extension);
            clr_text_printf(source, "+ %zu * __builtin_types_compatible_p(%s, %s%s)\n",
                            1 + s * CLR_COUNT(widths) + w, name, scalars[s].name, widths[w]);
            clr_text_add(source, guarded ? "#endif\n" : "");
        }
    }
    clr_text_printf(source, ", 1, 1))) void clr_type_of_%s(void) {}\n", name);
}

static json_t *read_answer(cl_program probe, cl_device_id device, const char *name)
{
    char *kernel_name = clr_format("clr_type_of_%s", name);
    cl_kernel kernel = kernel_name ? clr_driver.clCreateKernel(probe, kernel_name, NULL) : NULL;
    free(kernel_name);
    size_t size[3] = {0};
    if (kernel) {
        clr_driver.clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                                            sizeof size, size, NULL);
        clr_driver.clReleaseKernel(kernel);
    }
    if (size[0] < 2 || size[0] - 2 >= CLR_COUNT(scalars) * CLR_COUNT(widths))
        return json_null();
    return json_sprintf("%s%s", scalars[(size[0] - 2) / CLR_COUNT(widths)].name,
                        widths[(size[0] - 2) % CLR_COUNT(widths)]);
}

/* A compiler that lacks the builtin leaves every name null: those arguments are plain bytes. */
static json_t *resolve_with_compiler(const clr_program *program)
{
    const clr_build *build = &program->build;
    json_t *names = unknown_names(build);
    clr_text source = {0};
    clr_text_printf(&source, "%s\n", build->resolved.source);
    for (size_t s = 0; s < CLR_COUNT(scalars); s++)
        if (scalars[s].extension)
            clr_text_printf(&source, "#ifdef %s\n#pragma OPENCL EXTENSION %s : enable\n#endif\n",
                            scalars[s].extension, scalars[s].extension);
    const char *name;
    json_t *value;
    json_object_foreach (names, name, value)
        add_probe_kernel(&source, name);
    /* Warnings would reach the program's stderr a second time. */
    char *options = clr_format("%s -w", build->resolved.options);
    cl_program probe = NULL;
    if (options && !source.failed &&
        clr_program_from_source(program->context, build->devices[0], source.data, options, &probe,
                                NULL, NULL) == CLREC_OK) {
        for (void *at = json_object_iter(names); at; at = json_object_iter_next(names, at))
            json_object_iter_set_new(
                names, at, read_answer(probe, build->devices[0], json_object_iter_key(at)));
        clr_driver.clReleaseProgram(probe);
    }
    free(options);
    clr_text_free(&source);
    return names;
}

bool clr_type_resolve(clr_program *program, const char *type_name, clr_type *type)
{
    char name[NAME_BYTES];
    element_name(type_name, name);
    if (!may_be_typedef(name))
        return parse_builtin(name, type);
    pthread_mutex_lock(&program->lock);
    if (!program->build.types)
        program->build.types = resolve_with_compiler(program);
    bool known = parse_builtin(clr_json_string(program->build.types, name, ""), type);
    pthread_mutex_unlock(&program->lock);
    return known;
}
