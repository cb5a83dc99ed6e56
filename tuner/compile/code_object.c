/*
 * An AMD code object describes its kernels in an ELF note, in MessagePack (LLVM's "User Guide for
 * AMDGPU Backend", Code Object V3 Metadata). Only a few integers are needed, so this steps over
 * every other value.
 */
#include "manage/journal/resources.h"
#include "support/base/alloc.h"
#include "tuner/compile/kernel_table.h"

#include <string.h>

typedef struct reader {
    const unsigned char *at, *end;
    bool failed;
} reader;

typedef enum item_kind { OTHER, INTEGER, STRING, ARRAY, MAP } item_kind;

/* The head of a value. The members of an array or a map follow it. */
typedef struct item {
    item_kind kind;
    uint64_t number; /* the integer, the string's length, or the count of members or pairs */
    const char *text;
} item;

static const unsigned char *take(reader *in, uint64_t size)
{
    const unsigned char *start = in->at;
    in->failed |= size > (uint64_t)(in->end - in->at);
    in->at = in->failed ? in->end : in->at + size;
    return start;
}

static uint64_t take_number(reader *in, unsigned size)
{
    const unsigned char *bytes = take(in, size);
    uint64_t number = 0;
    for (unsigned i = 0; !in->failed && i < size; i++)
        number = number << 8 | bytes[i];
    return number;
}

static item take_item(reader *in)
{
    /* With a `size`, the number follows the tag, and is twice as long for each later tag. */
    static const struct {
        unsigned first, last, size;
        item_kind kind;
    } tags[] = {{0x00, 0x7F, 0, INTEGER}, {0x80, 0x8F, 0, MAP},     {0x90, 0x9F, 0, ARRAY},
                {0xA0, 0xBF, 0, STRING},  {0xC0, 0xC3, 0, OTHER},   {0xC4, 0xC6, 1, STRING},
                {0xCA, 0xCB, 4, OTHER},   {0xCC, 0xCF, 1, INTEGER}, {0xD0, 0xD3, 1, OTHER},
                {0xD9, 0xDB, 1, STRING},  {0xDC, 0xDD, 2, ARRAY},   {0xDE, 0xDF, 2, MAP},
                {0xE0, 0xFF, 0, OTHER}};
    unsigned tag = (unsigned)take_number(in, 1);
    for (size_t i = 0; i < CLR_COUNT(tags); i++) {
        if (tag < tags[i].first || tag > tags[i].last)
            continue;
        unsigned place = tag - tags[i].first;
        item value = {tags[i].kind, tags[i].size ? take_number(in, tags[i].size << place) : place,
                      NULL};
        if (value.kind == STRING)
            value.text = (const char *)take(in, value.number);
        return in->failed ? (item){0} : value;
    }
    in->failed = true;
    return (item){0};
}

/* Takes a whole value, and returns its head. */
static item take_value(reader *in)
{
    item head = take_item(in), last = head;
    for (uint64_t left = 0; !in->failed; left--, last = take_item(in)) {
        left += last.kind == ARRAY ? last.number : last.kind == MAP ? 2 * last.number : 0;
        if (!left)
            break;
    }
    return head;
}

static bool is_key(item key, const char *name)
{
    return key.kind == STRING && key.number == strlen(name) &&
           memcmp(key.text, name, strlen(name)) == 0;
}

static void take_kernel(reader *in, json_t *kernels)
{
    static const char *const keys[][2] = {{".vgpr_count", CLR_REGISTERS},
                                          {".private_segment_fixed_size", CLR_SCRATCH_BYTES},
                                          {".group_segment_fixed_size", CLR_LOCAL_BYTES}};
    json_t *resources = clr_must(json_object());
    item map = take_item(in), name = {0};
    in->failed |= map.kind != MAP;
    for (uint64_t pair = 0; pair < map.number && !in->failed; pair++) {
        item key = take_value(in), value = take_value(in);
        if (is_key(key, ".name"))
            name = value;
        for (size_t i = 0; i < CLR_COUNT(keys); i++)
            if (is_key(key, keys[i][0]) && value.kind == INTEGER && value.number <= INT32_MAX)
                json_object_set_new(resources, keys[i][1], json_integer((json_int_t)value.number));
    }
    if (name.kind == STRING && !in->failed)
        json_object_setn(kernels, name.text, (size_t)name.number, resources);
    json_decref(resources);
}

json_t *clr_kernels_of_code_object(const void *bytes, size_t size)
{
    static const char key[] = "\xAE"
                              "amdhsa.kernels";
    const unsigned char *found = size ? memmem(bytes, size, key, strlen(key)) : NULL;
    if (!found)
        return NULL;
    reader in = {found + strlen(key), (const unsigned char *)bytes + size, false};
    json_t *kernels = clr_must(json_object());
    item list = take_item(&in);
    for (uint64_t i = 0; list.kind == ARRAY && i < list.number && !in.failed; i++)
        take_kernel(&in, kernels);
    if (json_object_size(kernels))
        return kernels;
    json_decref(kernels);
    return NULL;
}
