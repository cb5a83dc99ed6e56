#include "records/op/fill.h"

#include "records/op/output_sample.h"
#include "support/process/parallel.h"
#include "tests/unit/records/op/documents.h"

#include <stdio.h>

typedef bool loop_runner(size_t count, clr_loop_part *part, const void *context);

/* A checksum of what all draws give, or 0 if they are refused. */
static uint32_t checksum_of(const char *type, const char *fill, size_t count, loop_runner *runner)
{
    char changes[256];
    snprintf(changes, sizeof changes,
             "{`args`: [{`name`: `x`, `type`: %s, `size`: 1, `fill`: %s}]}", type, fill);
    clr_op *op = make_op(changes);
    clrec_error error;
    clr_fill_task task = {.arg = op->args,
                          .fill = &op->args->fill,
                          .bytes = count * clr_type_bytes(&op->args->type),
                          .for_parts = runner};
    cr_assert_eq(clr_env_create(op, NULL, NULL, &task.env, &error), CLREC_OK);
    unsigned char *bytes = malloc(task.bytes);
    uint32_t checksum = 0;
    for (task.draw = CLR_DRAW_USUAL; task.draw <= CLR_DRAW_HIGH; task.draw++)
        if (clr_fill_write(&task, bytes, &error) == CLREC_OK)
            checksum = clr_input_checksum(checksum, bytes, task.bytes);
    free(bytes);
    clr_env_destroy(task.env);
    clr_op_destroy(op);
    return checksum;
}

static bool in_odd_parts_backwards(size_t count, clr_loop_part *part, const void *context)
{
    for (size_t first; count; count = first) {
        first = count > 777 ? count - 777 : 0;
        if (!part(context, first, count))
            return false;
    }
    return true;
}

/* Records hold samples of outputs that these bytes lead to, so the checksums must never change. */
Test(fill, gives_the_same_bytes_for_ever_and_in_any_parts)
{
    static const struct {
        const char *type, *fill;
        uint32_t checksum;
    } cases[] = {
        {"`half`", "`random`", 0x8646BFF1},
        {"`float`", "`random`", 0xE5FC83AD},
        {"`double`", "`random`", 0xB4AA5674},
        {"`char`", "`random`", 0x8E67F215},
        {"`uchar`", "`random`", 0xAF1E4F91},
        {"`short`", "`random`", 0x5D2284B1},
        {"`ushort`", "`random`", 0x88FA9485},
        {"`int`", "`random`", 0xBF184635},
        {"`uint`", "`random`", 0x3731C528},
        {"`long`", "`random`", 0x7DA431C4},
        {"`ulong`", "`random`", 0x33CA0B6B},
        {"`float3`", "`random`", 0xCE9027E8},
        {"{`struct`: [[`a`, `half`], [`b`, `int`], [`c`, `double`], [`d`, `char`]]}", "`random`",
         0x42BA187B},
        {"{`struct`: [[`a`, `half`], [`b`, `int`], [`c`, `double`], [`d`, `char`]]}", "7",
         0x2DFE77D8},
        {"`half`", "{`random`: [-1e-4, 1e-4]}", 0x0DDA49F2},
        {"`half`", "{`random`: [-1e5, 1e5]}", 0xDB43652F},
        {"`half`", "{`random`: [0.1, 0.7]}", 0x7340D521},
        {"`float`", "{`random`: [1, 1.000001]}", 0x712F544F},
        {"`double`", "{`random`: [-1e-307, 1e-307]}", 0x7CD7144E},
        {"`int`", "{`random`: [-2.5, 3.5]}", 0x700974D6},
        {"`int`", "{`random`: [-2147483648, 2147483648]}", 0xB2539830},
        {"`long`", "{`random`: [-9e18, 9e18]}", 0x7955F142},
        {"`ulong`", "{`random`: [0, 1.8e19]}", 0x4E438A8C},
        {"`uchar`", "{`random`: [300, 400]}", 0},
        {"`uint`", "{`random`: [-9, -1]}", 0},
        {"`short`", "{`random`: [-32769, 32768]}", 0x42E1E3C0},
        {"`half`", "0.3", 0x642432E4},
        {"`int`", "`i % 7`", 0x384935E8},
    };
    for (size_t i = 0; i < CLR_COUNT(cases); i++) {
        const char *type = cases[i].type, *fill = cases[i].fill;
        cr_expect_eq(checksum_of(type, fill, 40001, NULL), cases[i].checksum, "%s %s", type, fill);
        cr_expect_eq(checksum_of(type, fill, 40001, in_odd_parts_backwards), cases[i].checksum,
                     "%s %s", type, fill);
    }
}
