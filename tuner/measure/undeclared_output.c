#include "tuner/measure/undeclared_output.h"

#include "tuner/measure/host_check.h"

#include <string.h>

/* What a run left behind. */
typedef struct aftermath {
    const clr_data *suspect; /* an input that was written as an output would be */
    bool has_fault;          /* a declared output is wrong, or a stated input was changed */
    clr_digest contents;
} aftermath;

static bool has_output(const clr_test_buffers *buffers)
{
    for (size_t i = 0; i < buffers->count; i++)
        if (clr_data_is_output(buffers->memories[i].data))
            return true;
    return false;
}

/* A stray write changes a few values. An output's are mostly new, even where it began as zeros. */
static bool is_overwritten(const clr_data *data, const unsigned char *content)
{
    size_t stride = clr_type_bytes(&data->arg->type), changed = 0;
    for (size_t at = 0; at < data->bytes; at += stride)
        changed += memcmp(content + at, data->initial + at, stride) != 0;
    return 4 * changed * stride >= data->bytes;
}

static void look_at(const clr_test_buffers *buffers, const clr_data *data,
                    const unsigned char *content, aftermath *left)
{
    clr_text why = {0};
    bool is_right = buffers->dataset->unchecked ? clr_data_is_plausible(data, content, &why)
                                                : clr_data_is_right(data, content, &why);
    clr_text_free(&why);
    if (is_right)
        return;
    if (!clr_data_is_output(data) &&
        (!has_output(buffers) || (!data->arg->has_own_access && is_overwritten(data, content))))
        left->suspect = left->suspect ? left->suspect : data;
    else
        left->has_fault = true;
}

static clrec_status survey(clr_test_buffers *buffers, aftermath *left, clrec_error *error)
{
    clr_hasher hasher;
    clr_hash_begin(&hasher, "buffers");
    *left = (aftermath){0};
    for (size_t i = 0; i < buffers->count; i++) {
        const clr_guarded_memory *memory = &buffers->memories[i];
        const unsigned char *content = NULL;
        if (!memory->data->bytes)
            continue;
        CLR_TRY(clr_guarded_memory_map(buffers->device_context, memory, &content, error));
        look_at(buffers, memory->data, content, left);
        if (memory->data == left->suspect ||
            (clr_data_is_output(memory->data) && !memory->data->arg->unordered && !left->has_fault))
            clr_hash_bytes(&hasher, content, memory->data->bytes);
        CLR_TRY(clr_guarded_memory_unmap(buffers->device_context, memory, content, error));
    }
    left->contents = clr_hash_end(&hasher);
    return CLREC_OK;
}

clrec_status clr_find_undeclared_output(clr_test_buffers *buffers, clr_variant *variant,
                                        const clr_arg **found, clrec_error *error)
{
    clr_reference_kind kind = buffers->dataset->env->op->reference_kind;
    *found = NULL;
    /* A reference that has run has shown which buffers are written. */
    if (kind == CLR_REFERENCE_KERNEL || kind == CLR_REFERENCE_VARIANT)
        return CLREC_OK;
    aftermath first, second;
    CLR_TRY(survey(buffers, &first, error));
    if (!first.suspect || first.has_fault)
        return CLREC_OK;
    if (has_output(buffers)) {
        /* If a run that starts from the written values ends the same, they are never read. */
        for (size_t i = 0; i < buffers->count; i++)
            if (buffers->memories[i].object && buffers->memories[i].data != first.suspect)
                CLR_TRY(clr_guarded_memory_reset(buffers->device_context, &buffers->memories[i],
                                                 error));
        CLR_TRY(clr_run_once(buffers, variant, NULL, error));
        CLR_TRY(survey(buffers, &second, error));
        if (!clr_digest_equal(&first.contents, &second.contents))
            return CLREC_OK;
    }
    *found = first.suspect->arg;
    return CLREC_OK;
}
