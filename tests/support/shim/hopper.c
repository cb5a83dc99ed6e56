/*
 * Preloaded after pose.c, this gives a real driver "PTX" in which a marker matters. That text is
 * PTX's two directives and then the OpenCL C source, so an uncommented marker is a live statement.
 * It is loaded for sm_90a only if the posed card is 9.0.
 *
 * The probe's tiles are multiplied in plain OpenCL C, and its benchmarks of speed do not build.
 *   HOPPER_FAULT    such as "ptx_mma:wrong"; the others are crash and refuse
 *   HOPPER_WORDS    the largest local array that the probe may build
 *   HOPPER_LOG      a file that gets the via of each tile that is built
 */
#include <CL/cl.h>
#include <dlfcn.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REAL(function) (__extension__(__typeof__(&(function))) dlsym(RTLD_NEXT, #function))
#define GUARD "#ifdef CLR_PTX_REWRITER"

static const char PLAIN[] = ".version 8.0\n.target sm_90\n";
static const char REWRITTEN[] = ".version 8.0\n.target sm_90a\n";
static const char WGMMA_MODEL[] =
    "kernel __attribute__((reqd_work_group_size(8, 1, 1)))\n"
    "void multiply_tile(global float *c, global const half *a, global const half *b) {\n"
    "    for (int i = get_local_id(0); i < 64 * 8; i += 8) for (int k = 0; k < 16; k++) {\n"
    "        //WGMMA c[i] += vload_half(i / 8 * 16 + k, a) * vload_half(i % 8 * 16 + k, b);\n"
    "    }\n"
    "}\n";

enum { MAX_PROGRAMS = 64, MAX_TEXT = 1 << 16 };

/* The newest programs. A released program's address may be used again, so the newest one counts. */
static struct program {
    cl_program handle;
    char text[sizeof REWRITTEN + MAX_TEXT];
} programs[MAX_PROGRAMS];
static size_t program_count;

static char *text_of(cl_program handle)
{
    for (size_t i = program_count; i-- && i + MAX_PROGRAMS >= program_count;)
        if (programs[i % MAX_PROGRAMS].handle == handle)
            return programs[i % MAX_PROGRAMS].text;
    abort();
}

static cl_program create(cl_context context, const char *header, const char *source, cl_int *code)
{
    struct program *made = &programs[program_count++ % MAX_PROGRAMS];
    snprintf(made->text, sizeof made->text, "%s%s", header, source);
    return made->handle = REAL(clCreateProgramWithSource)(context, 1, &source, NULL, code);
}

static bool has_fault(const char *via, const char *fault)
{
    char word[64];
    snprintf(word, sizeof word, "%s:%s", via, fault);
    const char *planned = getenv("HOPPER_FAULT");
    return planned && strstr(planned, word);
}

static void overwrite(char *text, const char *old, const char *new)
{
    char *at = strstr(text, old);
    if (!at)
        abort();
    memset(at, ' ', strlen(old));
    for (size_t i = 0; new[i]; i++)
        at[i] = new[i];
}

static const char *model_of_tile(const char *source)
{
    static char model[MAX_TEXT];
    bool is_wgmma = strstr(source, "wgmma.mma_async") != NULL;
    const char *via = is_wgmma ? "ptx_wgmma" : "ptx_mma", *log = getenv("HOPPER_LOG");
    FILE *file = log ? fopen(log, "a") : NULL;
    if (file) {
        fprintf(file, "%s\n", via);
        fclose(file);
    }
    if (has_fault(via, "crash"))
        raise(SIGKILL);
    if (has_fault(via, "refuse"))
        return "#error no such instruction\n";
    snprintf(model, sizeof model, "%s", is_wgmma ? WGMMA_MODEL : source);
    if (!is_wgmma)
        overwrite(model, "MATRIX_VIA ptx_mma", "MATRIX_VIA plain");
    if (has_fault(via, "wrong"))
        overwrite(model, is_wgmma ? "k < 16" : "right[i] = b[i]",
                  is_wgmma ? "k < 15" : "right[i]=b[i^1]");
    return model;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the headers' names vary
cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **sources,
                                     const size_t *lengths, cl_int *code)
{
    if (count != 1 || lengths)
        abort();
    return create(context, PLAIN,
                  strstr(*sources, "multiply_tile") ? model_of_tile(*sources) : *sources, code);
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id *devices,
                                     const size_t *sizes, const unsigned char **binaries,
                                     cl_int *accepted, cl_int *code)
{
    (void)count, (void)devices;
    const char *ptx = (const char *)*binaries, *minor = getenv("POSE_4001");
    const char *header =
        minor && strcmp(minor, "u:0") == 0 && strstr(ptx, REWRITTEN) ? REWRITTEN : PLAIN;
    if (accepted)
        *accepted = CL_SUCCESS;
    if (ptx[*sizes - 1] == '\0' && strncmp(ptx, header, strlen(header)) == 0)
        return create(context, header, ptx + strlen(header), code);
    *code = CL_INVALID_BINARY;
    return NULL;
}

/* As in real PTX, the one guarded block of a test's kernel is either there or gone. */
static void preprocess(char *text, const char *options)
{
    char *guard = strstr(text, GUARD);
    if (guard && strstr(options, "-DCLR_PTX_REWRITER"))
        overwrite(guard, GUARD, "#if 1");
    else if (guard)
        memset(guard + strlen(GUARD) + 1, '\n',
               (size_t)(strstr(guard, "#e") - guard) - strlen(GUARD) - 1);
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices,
                      const char *options, void(CL_CALLBACK *notify)(cl_program, void *),
                      void *data)
{
    char *text = text_of(program);
    const char *words = strstr(options, "-DWORDS="), *most = getenv("HOPPER_WORDS");
    if (strstr(text, "void measured(") &&
        (!words || !most || strtol(strchr(words, '=') + 1, NULL, 10) > strtol(most, NULL, 10)))
        return CL_BUILD_PROGRAM_FAILURE;
    preprocess(text, options);
    return REAL(clBuildProgram)(program, count, devices, options, notify, data);
}

cl_int clGetProgramInfo(cl_program program, cl_program_info query, size_t room, void *value,
                        size_t *size)
{
    if (query != CL_PROGRAM_BINARY_SIZES && query != CL_PROGRAM_BINARIES)
        return REAL(clGetProgramInfo)(program, query, room, value, size);
    size_t bytes = strlen(text_of(program)) + 1;
    if (value && query == CL_PROGRAM_BINARY_SIZES)
        *(size_t *)value = bytes;
    else if (value)
        memcpy(*(char **)value, text_of(program), bytes);
    if (size)
        *size = sizeof bytes;
    return CL_SUCCESS;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
