/* What a buffer or an image holds before a launch, and what it should hold afterwards. */
#include "records/base/json.h"
#include "records/op/image.h"
#include "records/op/reader.h"

#include <string.h>

/* FNV-1a. Keys cover the seed, so this must never change. */
static uint64_t seed_of(const char *name)
{
    uint64_t hash = UINT64_C(0xCBF29CE484222325);
    for (; *name; name++)
        hash = (hash ^ (unsigned char)*name) * UINT64_C(0x100000001B3);
    return hash;
}

static clrec_status read_file(clr_reader *reader, const clr_json_node *node, clr_fill *fill)
{
    static const char *const keys[] = {"file", "repeat", "sha256", "bytes", NULL};
    CLR_TRY(clr_json_node_check_keys(node, "a data file", keys, reader->error));
    clr_json_node file = clr_json_node_member(node, "file");
    int64_t bytes = clr_json_int(node->json, "bytes", -1);
    fill->kind = CLR_FILL_BLOB;
    fill->file = json_string_value(file.json);
    fill->blob_bytes = (uint64_t)bytes;
    clr_json_node repeat = clr_json_node_member(node, "repeat");
    fill->repeats = json_is_true(repeat.json);
    if (repeat.json && !json_is_boolean(repeat.json))
        return clr_json_node_expected(&repeat, "true or false", reader->error);
    if (!fill->file)
        return clr_json_node_expected(&file, "a path", reader->error);
    if (bytes < 0 || !clr_digest_parse(clr_json_string(node->json, "sha256", NULL), &fill->blob))
        return clr_json_node_fail(node, reader->error, "lacks the data's \"sha256\" and \"bytes\"");
    return CLREC_OK;
}

static clrec_status read_random(clr_reader *reader, const clr_json_node *node, clr_fill *fill)
{
    static const char *const keys[] = {"random", "seed", "file", NULL};
    CLR_TRY(clr_json_node_check_keys(node, "a fill", keys, reader->error));
    clr_json_node range = clr_json_node_member(node, "random");
    clr_json_node seed = clr_json_node_member(node, "seed");
    if (seed.json && (!json_is_integer(seed.json) || json_integer_value(seed.json) < 0))
        return clr_json_node_fail(&seed, reader->error, "must be a whole number from 0");
    if (seed.json)
        fill->seed = (uint64_t)json_integer_value(seed.json);
    if (!range.json)
        return CLREC_OK;
    if (json_array_size(range.json) != 2)
        return clr_json_node_fail(&range, reader->error, "must be [low, high]");
    clr_json_node low = clr_json_node_item(&range, 0);
    clr_json_node high = clr_json_node_item(&range, 1);
    if (json_is_number(low.json) && json_is_number(high.json) &&
        json_number_value(low.json) >= json_number_value(high.json))
        return clr_json_node_fail(
            &range, reader->error,
            "is empty: values are at least the first number and under the second");
    CLR_TRY(clr_read_expr(reader, &low, CLR_READS_SHAPE, "a number", &fill->low));
    return clr_read_expr(reader, &high, CLR_READS_SHAPE, "a number", &fill->high);
}

static clrec_status read_fill(clr_reader *reader, const clr_json_node *node, const clr_arg *arg,
                              clr_fill *fill)
{
    const char *text = json_string_value(node->json);
    *fill = (clr_fill){.kind = CLR_FILL_RANDOM, .seed = seed_of(arg->name)};
    if (!node->json || (text && strcmp(text, "random") == 0))
        return CLREC_OK;
    if (json_object_get(node->json, "file"))
        return read_file(reader, node, fill);
    if (json_is_object(node->json))
        return read_random(reader, node, fill);
    fill->kind = CLR_FILL_EXPR;
    return clr_read_expr(reader, node, CLR_READS_INDEX,
                         "\"random\", a number, an expression of i, or {\"file\": ...}",
                         &fill->value);
}

clrec_status clr_read_tolerance(clr_reader *reader, const clr_json_node *node,
                                const clr_expr **rtol, const clr_expr **atol)
{
    static const char *const keys[] = {"rtol", "atol", NULL};
    const clr_expr **bounds[] = {rtol, atol};
    if (!node->json)
        return CLREC_OK;
    CLR_TRY(clr_json_node_check_keys(node, "a tolerance", keys, reader->error));
    for (size_t i = 0; i < CLR_COUNT(bounds); i++) {
        clr_json_node bound = clr_json_node_member(node, keys[i]);
        if (json_number_value(bound.json) < 0)
            return clr_json_node_fail(&bound, reader->error, "must not be negative");
        if (bound.json)
            CLR_TRY(clr_read_expr(reader, &bound, CLR_READS_SHAPE, NULL, bounds[i]));
    }
    return CLREC_OK;
}

/* The bounds for the argument's values of one type. A struct's integers must always be exact. */
static clrec_status choose_bounds(clr_reader *reader, const clr_json_node *own, clr_arg *arg,
                                  const clr_type *type, clr_bounds *bounds)
{
    /* Default tolerances for floats of 2, 4 and 8 bytes: enough for summing in another order. */
    static const char *const floating[][2] = {
        {"0.01", "0.001"}, {"0.0001", "1e-05"}, {"1e-10", "1e-12"}};
    const char *rtol = "0";
    /* OpenCL lets a device round either way when it writes a normalised channel. */
    const char *atol = arg->kind == CLR_ARG_IMAGE && clr_image_normalized(&arg->format) ? "1" : "0";
    bool is_real = type->kind == CLR_FLOATING;
    if (is_real) {
        rtol = floating[type->scalar_bytes / 4][0];
        atol = floating[type->scalar_bytes / 4][1];
    }
    CLR_TRY(clr_read_text(reader, own, rtol, CLR_READS_SHAPE, &bounds->rtol));
    CLR_TRY(clr_read_text(reader, own, atol, CLR_READS_SHAPE, &bounds->atol));
    const clr_expr *default_atol = bounds->atol;
    clr_json_node shared = clr_json_node_member(reader->root, "tolerance");
    if (is_real)
        CLR_TRY(clr_read_tolerance(reader, &shared, &bounds->rtol, &bounds->atol));
    if (is_real || type == &arg->type)
        CLR_TRY(clr_read_tolerance(reader, own, &bounds->rtol, &bounds->atol));
    arg->has_own_atol |= bounds->atol != default_atol;
    return CLREC_OK;
}

static clrec_status choose_tolerance(clr_reader *reader, const clr_json_node *own, clr_arg *arg)
{
    clr_bounds whole;
    CLR_TRY(choose_bounds(reader, own, arg, &arg->type, &whole));
    arg->rtol = whole.rtol;
    arg->atol = whole.atol;
    if (!arg->type.fields)
        return CLREC_OK;
    clr_bounds *bounds = clr_arena_alloc(&reader->op->arena, arg->type.field_count, sizeof *bounds);
    if (!bounds)
        return clr_fail_memory(reader->error);
    arg->field_bounds = bounds;
    const clr_field *fields = arg->type.fields;
    for (size_t i = 0; i < arg->type.field_count; i++) {
        /* Each type is read once, which keeps a large struct cheap. */
        size_t first = 0;
        while (fields[first].type.scalar != fields[i].type.scalar)
            first++;
        if (first == i)
            CLR_TRY(choose_bounds(reader, own, arg, &fields[i].type, &bounds[i]));
        bounds[i] = bounds[first];
    }
    return CLREC_OK;
}

clrec_status clr_read_data(clr_reader *reader, const clr_json_node *node, clr_arg *arg)
{
    clr_json_node fill = clr_json_node_member(node, "fill");
    clr_json_node expect = clr_json_node_member(node, "expect");
    clr_json_node tolerance = clr_json_node_member(node, "tolerance");
    clr_json_node compare = clr_json_node_member(node, "compare");
    if (fill.json && arg->access == CLR_TEMP)
        return clr_json_node_fail(&fill, reader->error,
                                  "a \"temp\" argument starts undefined; let a step write it");
    CLR_TRY(read_fill(reader, &fill, arg, &arg->fill));
    if (arg->weight && arg->fill.kind != CLR_FILL_BLOB)
        return clr_json_node_fail(node, reader->error,
                                  "a \"weight\" needs its data, as \"fill\": {\"file\": ...}");
    /* An output that is given starting values keeps them, instead of being poisoned. */
    if (arg->access == CLR_OUT && (arg->fill.kind != CLR_FILL_RANDOM || arg->fill.low))
        arg->access = CLR_INOUT;
    if (arg->constant && arg->access != CLR_IN && arg->access != CLR_TEMP)
        return clr_json_node_fail(node, reader->error, "an output cannot be in constant memory");
    if (arg->access == CLR_IN || arg->access == CLR_TEMP) {
        if (expect.json || tolerance.json || compare.json)
            return clr_json_node_fail(
                expect.json      ? &expect
                : tolerance.json ? &tolerance
                                 : &compare,
                reader->error, "only outputs are checked; set \"access\" to \"out\" or \"inout\"");
        return CLREC_OK;
    }
    static const clr_enum_name orders[] = {{"ordered", false}, {"unordered", true}, {0}};
    unsigned unordered = false;
    CLR_TRY(clr_json_node_enum(&compare, orders, &unordered, reader->error));
    arg->unordered = unordered;
    arg->has_expect = expect.json != NULL;
    if (arg->has_expect)
        CLR_TRY(read_fill(reader, &expect, arg, &arg->expect));
    if (arg->expect.repeats)
        return clr_json_node_fail(&expect, reader->error, "only a fill can \"repeat\"");
    return choose_tolerance(reader, &tolerance, arg);
}
