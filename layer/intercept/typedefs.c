#include "layer/intercept/typedefs.h"

#include "layer/intercept/driver.h"
#include "records/device/program.h"
#include "support/source/type_probe.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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
    if (strncmp(name, "struct ", strlen("struct ")) == 0)
        name += strlen("struct ");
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

static bool read_answer(cl_program probe, cl_device_id device, size_t index, int *answer)
{
    char name[NAME_BYTES];
    snprintf(name, sizeof name, "clr_question_%zu", index);
    cl_kernel kernel = clr_driver.clCreateKernel(probe, name, NULL);
    size_t size[3] = {0};
    if (kernel) {
        clr_driver.clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                                            sizeof size, size, NULL);
        clr_driver.clReleaseKernel(kernel);
    }
    *answer = (int)size[0] - 1;
    return size[0] != 0;
}

static bool ask_compiler(void *context, const char *questions, size_t count, int *answers)
{
    const clr_program *program = context;
    const clr_build *build = &program->build;
    clr_text source = {0};
    clr_text_printf(&source, "%s\n\n%s", build->resolved.source, questions);
    for (size_t i = 0; i < count; i++)
        clr_text_printf(&source,
                        "__kernel __attribute__((reqd_work_group_size(1 + clr_answer_%zu, 1, 1)))\n"
                        "void clr_question_%zu(void) {}\n",
                        i, i);
    /* Warnings would reach the program's stderr a second time. */
    char *options = clr_format("%s -w", build->resolved.options);
    cl_program probe = NULL;
    bool told = options && !source.failed &&
                clr_program_from_source(program->context, build->devices[0], source.data, options,
                                        &probe, NULL, NULL) == CLREC_OK;
    for (size_t i = 0; told && i < count; i++)
        told = read_answer(probe, build->devices[0], i, &answers[i]);
    if (probe)
        clr_driver.clReleaseProgram(probe);
    free(options);
    clr_text_free(&source);
    return told;
}

json_t *clr_type_resolve(clr_program *program, const char *type_name)
{
    char name[NAME_BYTES];
    clr_type builtin;
    element_name(type_name, name);
    if (!may_be_typedef(name))
        return parse_builtin(name, &builtin) ? json_string(name) : NULL;
    clr_build *build = &program->build;
    pthread_mutex_lock(&program->lock);
    if (!build->types) {
        build->types = unknown_names(build);
        clr_probe_numeric_types(build->types, ask_compiler, program);
        clr_probe_struct_types(build->resolved.source, build->types, ask_compiler, program);
    }
    const json_t *known = json_object_get(build->types, name);
    json_t *type = json_is_null(known) ? NULL : json_deep_copy(known);
    pthread_mutex_unlock(&program->lock);
    return type;
}
