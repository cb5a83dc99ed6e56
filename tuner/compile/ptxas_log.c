/*
 * ptxas says this of each kernel, and the middle two lines also of each function that it calls:
 *
 *   ptxas info    : Compiling entry function 'gemm' for 'sm_90'
 *   ptxas info    : Function properties for gemm
 *       0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads
 *   ptxas info    : Used 128 registers, used 1 barriers, 16640 bytes smem
 */
#include "manage/journal/resources.h"
#include "support/base/alloc.h"
#include "tuner/compile/kernel_table.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Sets `key` to the number before the first `unit` in the text, if there is one. */
static void put_amount(json_t *resources, const char *key, const char *text, size_t size,
                       const char *unit)
{
    const char *end = memmem(text, size, unit, strlen(unit)), *start = end;
    while (start && start > text && isdigit((unsigned char)start[-1]))
        start--;
    if (start != end)
        json_object_set_new(resources, key, json_integer(strtol(start, NULL, 10)));
}

json_t *clr_kernels_of_ptxas_log(const char *log)
{
    static const char heading[] = "Compiling entry function '";
    json_t *kernels = NULL;
    for (const char *at = strstr(log, heading), *next; at; at = next) {
        at += strlen(heading);
        next = strstr(at, heading);
        size_t size = next ? (size_t)(next - at) : strlen(at);
        /* It does not mention local memory if there is none. */
        json_t *resources = clr_must(json_pack("{si}", CLR_LOCAL_BYTES, 0));
        put_amount(resources, CLR_REGISTERS, at, size, " registers");
        put_amount(resources, CLR_SCRATCH_BYTES, at, size, " bytes stack frame");
        put_amount(resources, CLR_SCRATCH_BYTES, at, size, " bytes cumulative stack size");
        put_amount(resources, CLR_LOCAL_BYTES, at, size, " bytes smem");
        kernels = kernels ? kernels : clr_must(json_object());
        json_object_setn_new(kernels, at, strcspn(at, "'\n"), resources);
    }
    return kernels;
}
