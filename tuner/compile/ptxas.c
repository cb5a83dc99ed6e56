/* NVIDIA's assembler as a program, which needs no GPU and no driver: PTX in, and a cubin out. */
#include "support/base/alloc.h"
#include "support/driver/nvidia.h"
#include "support/driver/ptx_rewrite.h"
#include "support/process/tool.h"
#include "tuner/compile/compiler.h"
#include "tuner/compile/kernel_table.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static clrec_status find_ptxas(char **path, clrec_error *error)
{
    *path = clr_tool_find("ptxas", getenv("PATH"));
    if (!*path)
        *path = clr_tool_find("bin/ptxas",
                              getenv("CUDA_HOME") ? getenv("CUDA_HOME") : "/usr/local/cuda");
    if (*path)
        return CLREC_OK;
    return clr_fail(error, CLREC_NOT_FOUND,
                    "ptxas is not on the PATH or under CUDA_HOME. Install the package "
                    "nvidia-cuda-toolkit, or nvidia-cuda-nvcc with pip; it needs no GPU");
}

/* Its help quotes each target's name, in no useful order. */
static void add_targets(const char *help, json_t *targets)
{
    for (int number = 10; number < 1000; number++) {
        char quoted[16];
        int length = snprintf(quoted, sizeof quoted, "'sm_%d'", number);
        if (strstr(help, quoted))
            json_array_append_new(targets, json_stringn(quoted + 1, (size_t)length - 2));
    }
}

static clrec_status describe(clr_text *version, json_t *targets, clrec_error *error)
{
    char *path;
    CLR_TRY(find_ptxas(&path, error));
    clr_text said = {0};
    clrec_status status =
        clr_tool_run((const char *[]){path, "--version", NULL}, NULL, &said, &said, error);
    if (status == CLREC_OK)
        status = clr_tool_run((const char *[]){path, "--help", NULL}, NULL, &said, &said, error);
    const char *release = strstr(clr_text_string(&said), "release ");
    clr_text_add(version, release ? "ptxas " : "ptxas");
    if (release)
        clr_text_append_utf8(version, release, strcspn(release, "\n"));
    add_targets(clr_text_string(&said), targets);
    clr_text_free(&said);
    free(path);
    return status;
}

static clrec_status check_target(const clr_target *target, clrec_error *error)
{
    if (target->vendor != CLR_TARGET_NVIDIA)
        return clr_fail(error, CLREC_NOT_FOUND, "ptxas builds only for NVIDIA's GPUs");
    return CLREC_OK;
}

static clrec_status compile(const clr_compile_target *target, const clr_build_unit *unit,
                            clr_compilation *build, clrec_error *error)
{
    const char *ptx = clr_text_string(&unit->source), *name = target->architecture.name;
    if (clr_ptx_check_unmarked(ptx, error) != CLREC_OK) {
        clr_text_add(&build->log, error->message);
        return error->status;
    }
    /* These are the same chips, but only sm_90a has wgmma, and local arrays above 48 KiB. */
    if (strcmp(name, "sm_90") == 0)
        name = "sm_90a";
    char *path, level[32], registers[48];
    CLR_TRY(find_ptxas(&path, error));
    clr_ptx_options asked = clr_ptx_options_of(unit->options);
    snprintf(level, sizeof level, "-O%lu", asked.level);
    snprintf(registers, sizeof registers, "--maxrregcount=%lu", asked.max_registers);
    const char *words[] = {path,          "-v",         level,
                           "-arch",       name,         "-o",
                           "/dev/stdout", "/dev/stdin", asked.max_registers ? registers : NULL,
                           NULL};
    clrec_status status = clr_tool_run(words, &unit->source, &build->binary, &build->log, error);
    if (status == CLREC_OK)
        build->kernels = clr_kernels_of_ptxas_log(clr_text_string(&build->log));
    free(path);
    return status;
}

const clr_compiler clr_ptxas_compiler = {.name = CLR_PTXAS_COMPILER,
                                         .check_target = check_target,
                                         .compile = compile,
                                         .describe = describe};
