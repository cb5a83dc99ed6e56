/*
 * OpenCL C to a cubin without NVIDIA's driver: clang makes PTX, with libclc's built-in functions,
 * and ptxas assembles it. libclc has no image functions for NVIDIA, so ptxas refuses those.
 */
#include "tuner/compile/clang.h"

#include "support/base/alloc.h"
#include "support/process/tool.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { OLDEST_CLANG = 14, NEWEST_CLANG = 40 };

extern const clr_compiler clr_ptxas_compiler;

/*
 * NVIDIA's driver passes a launch's offset in the registers %envreg3 to 5. It also splits a grid
 * that is too large for one launch, and then the first group and the number of groups are in
 * %envreg0 to 2 and 6 to 8. libclc knows of none of them.
 */
static const char PRELUDE[] =
    "#define __NV_CL_C_VERSION 120\n"
    "#define asm __asm__\n"
    "#define __CLR static inline __attribute__((always_inline, unused))\n"
    "#define __ENV(n) __CLR size_t __env##n(void) "
    "{ uint v; __asm__(\"mov.b32 %0, %%envreg\" #n \";\" : \"=r\"(v)); return v; }\n"
    "__ENV(0) __ENV(1) __ENV(2) __ENV(3) __ENV(4) __ENV(5) __ENV(6) __ENV(7) __ENV(8)\n"
    "#define __PICK(d, x, y, z, rest) "
    "(d == 0 ? __env##x() : d == 1 ? __env##y() : d == 2 ? __env##z() : rest)\n"
    "__CLR size_t __global_id(uint d) "
    "{ return get_group_id(d) * get_local_size(d) + get_local_id(d) + __PICK(d, 3, 4, 5, 0); }\n"
    "__CLR size_t __group_id(uint d) { return get_group_id(d) + __PICK(d, 0, 1, 2, 0); }\n"
    "__CLR size_t __num_groups(uint d) { return __PICK(d, 6, 7, 8, 1); }\n"
    "__CLR size_t __global_size(uint d) { return __num_groups(d) * get_local_size(d); }\n"
    "__CLR size_t __global_offset(uint d) "
    "{ return __PICK(d, 3, 4, 5, 0) - __PICK(d, 0, 1, 2, 0) * get_local_size(d); }\n"
    "#define get_global_id __global_id\n"
    "#define get_group_id __group_id\n"
    "#define get_num_groups __num_groups\n"
    "#define get_global_size __global_size\n"
    "#define get_global_offset __global_offset\n"
    "#line 1\n";

typedef struct toolchain {
    char *clang;
    const char *libclc;
} toolchain;

/* The newest clang, because it must be able to read libclc's bitcode. */
static char *find_clang(void)
{
    char *path = NULL;
    for (int version = NEWEST_CLANG; !path && version >= OLDEST_CLANG; version--) {
        char name[16];
        snprintf(name, sizeof name, "clang-%d", version);
        path = clr_tool_find(name, getenv("PATH"));
    }
    return path ? path : clr_tool_find("clang", getenv("PATH"));
}

static clrec_status find_toolchain(toolchain *tools, clrec_error *error)
{
    static const char *const usual[] = {"/usr/lib/clc/nvptx64--nvidiacl.bc",
                                        "/usr/lib64/clc/nvptx64--nvidiacl.bc",
                                        "/usr/share/clc/nvptx64--nvidiacl.bc"};
    tools->libclc = getenv("CLTUNER_LIBCLC");
    for (size_t i = 0; !tools->libclc && i < CLR_COUNT(usual); i++)
        if (access(usual[i], R_OK) == 0)
            tools->libclc = usual[i];
    if (!tools->libclc || access(tools->libclc, R_OK) != 0)
        return clr_fail(error, CLREC_NOT_FOUND,
                        "libclc was not found. Install the packages clang-N and libclc-N for one "
                        "version N, or set CLTUNER_LIBCLC to its file nvptx64--nvidiacl.bc");
    tools->clang = find_clang();
    return tools->clang ? CLREC_OK
                        : clr_fail(error, CLREC_NOT_FOUND,
                                   "clang is not on the PATH. Install the package clang");
}

static clrec_status describe(clr_text *version, json_t *targets, clrec_error *error)
{
    toolchain tools;
    CLR_TRY(find_toolchain(&tools, error));
    clr_text said = {0};
    clrec_status status = clr_tool_run((const char *[]){tools.clang, "-dumpversion", NULL}, NULL,
                                       &said, &said, error);
    clr_text_add(version, "clang ");
    clr_text_append_utf8(version, clr_text_string(&said), strcspn(clr_text_string(&said), "\n"));
    clr_text_add(version, " with ");
    clr_text_free(&said);
    free(tools.clang);
    CLR_TRY(status);
    return clr_ptxas_compiler.describe(version, targets, error);
}

/* PTX serves every later architecture too. These are the ones that OLDEST_CLANG knows. */
static const char *ptx_architecture(const clr_target *target)
{
    static const char *const known[] = {"-march=sm_86", "-march=sm_80", "-march=sm_75",
                                        "-march=sm_70", "-march=sm_60", "-march=sm_53",
                                        "-march=sm_50", "-march=sm_35"};
    size_t i = 0;
    while (i + 1 < CLR_COUNT(known) && strtol(strchr(known[i], '_') + 1, NULL, 10) > target->number)
        i++;
    return known[i];
}

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Cuts the next word out of the options, in place. Double quotes keep spaces in it. */
static char *next_word(char **rest)
{
    char *word = *rest + strspn(*rest, " \t\r\n"), *from = word, *to = word;
    for (bool quoted = false; *from && (quoted || !strchr(" \t\r\n", *from)); from++) {
        if (*from == '"')
            quoted = !quoted;
        else
            *to++ = *from;
    }
    *rest = from + (*from != '\0');
    *to = '\0';
    return from == word ? NULL : word;
}

/* Passes on only what OpenCL defines, since clang's own options can load code and write files. */
static clrec_status add_options(char *options, const char **words, size_t *count,
                                clrec_error *error)
{
    for (const char *word; (word = next_word(&options));) {
        bool has_value = word[0] == '-' && word[1] && strchr("DUI", word[1]);
        if (starts_with(word, "-cl-nv-") || !word[strspn(word, "0123456789")])
            continue; /* ptxas reads these */
        if (!has_value && !starts_with(word, "-cl-") && strcmp(word, "-w") != 0 &&
            strcmp(word, "-Werror") != 0)
            return clr_fail(error, CLREC_BAD_INPUT, "'%s' is not a build option of OpenCL", word);
        words[(*count)++] = word;
        if (has_value && !word[2] && !(words[(*count)++] = next_word(&options)))
            return clr_fail(error, CLREC_BAD_INPUT, "the build option '%s' needs a value", word);
    }
    return CLREC_OK;
}

static clrec_status make_ptx(const toolchain *tools, const clr_target *target,
                             const clr_build_unit *unit, clr_text *ptx, clr_text *log,
                             clrec_error *error)
{
    /* clang-format off */
    const char *const fixed[] = {
        tools->clang, "-x", "cl", "-", "-S", "-o", "-", "-O3", "-cl-std=CL1.2", "-ffp-contract=fast",
        "--target=nvptx64-nvidia-nvcl", ptx_architecture(target),
        "-Xclang", "-target-feature", "-Xclang", "+ptx72",
        "-Xclang", "-mlink-builtin-bitcode", "-Xclang", tools->libclc, "-Wno-linker-warnings"};
    /* clang-format on */
    size_t count = CLR_COUNT(fixed);
    const char **words = (const char **)clr_alloc(count + strlen(unit->options) + 2, sizeof *words);
    memcpy((void *)words, (const void *)fixed, sizeof fixed);
    char *options = clr_must(strdup(unit->options));
    clr_text source = {0};
    clr_text_printf(&source, "%s%s", PRELUDE, clr_text_string(&unit->source));
    clrec_status status = add_options(options, words, &count, error);
    if (status == CLREC_OK)
        status = clr_tool_run(words, &source, ptx, log, error);
    clr_text_free(&source);
    free(options);
    free((void *)words);
    return status;
}

clrec_status clr_clang_make_ptx(const clr_target *target, const clr_build_unit *unit, clr_text *ptx,
                                clr_text *log, clrec_error *error)
{
    toolchain tools;
    CLR_TRY(find_toolchain(&tools, error));
    clrec_status status = make_ptx(&tools, target, unit, ptx, log, error);
    free(tools.clang);
    return status;
}

static clrec_status check_target(const clr_target *target, clrec_error *error)
{
    if (target->vendor != CLR_TARGET_NVIDIA)
        return clr_fail(error, CLREC_NOT_FOUND,
                        "the compiler 'clang' builds only for NVIDIA's GPUs");
    return CLREC_OK;
}

static clrec_status compile(const clr_compile_target *target, const clr_build_unit *unit,
                            clr_compilation *build, clrec_error *error)
{
    clr_build_unit ptx = {.options = unit->options};
    clrec_status status =
        clr_clang_make_ptx(&target->architecture, unit, &ptx.source, &build->log, error);
    if (status == CLREC_OK)
        status = clr_ptxas_compiler.compile(target, &ptx, build, error);
    clr_build_unit_clear(&ptx);
    return status;
}

const clr_compiler clr_clang_compiler = {.name = CLR_CLANG_COMPILER,
                                         .check_target = check_target,
                                         .compile = compile,
                                         .describe = describe};
