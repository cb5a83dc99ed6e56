/* Parses a document's `args`. Each kind of argument has a reader here. */
#include "records/base/json.h"
#include "records/op/image.h"
#include "records/op/reader.h"
#include "records/op/struct_type.h"

#include <string.h>

enum { MAX_HEX_BYTES = 65536 };
enum { GLOBAL_MEMORY, CONSTANT_MEMORY, LOCAL_MEMORY };

static const clr_enum_name memories[] = {
    {"global", GLOBAL_MEMORY}, {"constant", CONSTANT_MEMORY}, {"local", LOCAL_MEMORY}, {0}};
/* A weight is parsed as an input with a flag, since only stores and plans treat it differently. */
enum { WEIGHT_ACCESS = CLR_TEMP + 1 };
static const clr_enum_name accesses[] = {
    {"in", CLR_IN},     {"out", CLR_OUT},          {"inout", CLR_INOUT},
    {"temp", CLR_TEMP}, {"weight", WEIGHT_ACCESS}, {0}};

static clrec_status read_type(clr_reader *reader, const clr_json_node *node, clr_arg *arg)
{
    static const char *const common[] = {
        "float",   "double",         "half",    "int",           "uint",   "long",
        "ulong",   "short",          "ushort",  "char",          "uchar",  "bytes",
        "image2d", "image1d_buffer", "image3d", "image2d_array", "sampler"};
    clr_json_node type = clr_json_node_member(node, "type");
    const char *name = json_string_value(type.json);
    arg->raw = false;
    if (json_is_object(type.json))
        return clr_struct_type_read(&type, &reader->op->arena, &arg->type, reader->error);
    if (!name)
        return clr_json_node_expected(&type, "a type such as \"float\"", reader->error);
    arg->raw = strcmp(name, "bytes") == 0;
    if (clr_type_parse(name, &arg->type))
        return CLREC_OK;
    clr_text hint = {0};
    clr_suggest(&hint, name, common, CLR_COUNT(common), "use a vector such as float4, or one of");
    clrec_status status = clr_json_node_fail(&type, reader->error, "\"%.80s\" is not a type%s",
                                             name, clr_text_string(&hint));
    clr_text_free(&hint);
    return status;
}

static int hex_digit(char c)
{
    static const char digits[] = "0123456789abcdef0123456789ABCDEF";
    const char *at = strchr(digits, c);
    return at ? (int)(at - digits) % 16 : -1;
}

static clrec_status read_hex(clr_reader *reader, const clr_json_node *node, clr_arg *arg)
{
    const char *text = json_string_value(node->json);
    size_t digits = text ? strlen(text) : 0;
    if (!digits || digits % 2 || digits / 2 > MAX_HEX_BYTES)
        return clr_json_node_expected(node, "1 to 65536 pairs of hexadecimal digits",
                                      reader->error);
    arg->hex_bytes = digits / 2;
    if (!arg->raw && arg->hex_bytes != clr_type_bytes(&arg->type))
        return clr_json_node_fail(node, reader->error, "has %zu bytes, but the type has %zu",
                                  arg->hex_bytes, clr_type_bytes(&arg->type));
    unsigned char *bytes = clr_arena_alloc(&reader->op->arena, arg->hex_bytes, 1);
    if (!bytes)
        return clr_fail_memory(reader->error);
    arg->hex = bytes;
    for (size_t i = 0; i < digits; i++) {
        int digit = hex_digit(text[i]);
        if (digit < 0)
            return clr_json_node_expected(node, "only hexadecimal digits", reader->error);
        bytes[i / 2] = (unsigned char)(bytes[i / 2] << 4 | digit);
    }
    return clr_expr_constant(node->json, &reader->op->arena, &arg->value, reader->error);
}

static clrec_status read_scalar(clr_reader *reader, const clr_json_node *node, clr_arg *arg)
{
    CLR_TRY(read_type(reader, node, arg));
    clr_json_node hex = clr_json_node_member(node, "hex");
    clr_json_node value = clr_json_node_member(node, "value");
    if (value.json && (hex.json || arg->raw))
        return clr_json_node_fail(&value, reader->error, "%s",
                                  hex.json ? "give either \"value\" or \"hex\""
                                           : "the type \"bytes\" takes \"hex\" instead");
    if (hex.json)
        return read_hex(reader, &hex, arg);
    if (!json_is_array(value.json))
        return clr_read_expr(reader, &value, CLR_READS_PARAMS, "a number or an expression",
                             &arg->value);
    if (json_array_size(value.json) != clr_type_value_count(&arg->type))
        return clr_json_node_fail(&value, reader->error, "has %zu numbers, but the type has %u",
                                  json_array_size(value.json), clr_type_value_count(&arg->type));
    return clr_read_expr_list(reader, &value, &arg->value);
}

static clrec_status read_memory(clr_reader *reader, const clr_json_node *node, clr_arg *arg)
{
    clr_json_node memory = clr_json_node_member(node, "memory");
    unsigned which = GLOBAL_MEMORY;
    CLR_TRY(clr_json_node_enum(&memory, memories, &which, reader->error));
    arg->constant = which == CONSTANT_MEMORY;
    if (which == LOCAL_MEMORY)
        return clr_json_node_fail(&memory, reader->error,
                                  "this argument cannot be in local memory");
    return CLREC_OK;
}

static clrec_status read_size(clr_reader *reader, const clr_json_node *node, clr_arg *arg)
{
    clr_json_node size = clr_json_node_member(node, "size");
    bool per_variant = arg->kind == CLR_ARG_LOCAL || arg->access == CLR_TEMP;
    return clr_read_expr(reader, &size, per_variant ? CLR_READS_PARAMS : CLR_READS_SHAPE,
                         arg->kind == CLR_ARG_LOCAL
                             ? "the number of elements"
                             : "the number of elements of a buffer, or the \"value\" of a scalar",
                         &arg->size);
}

static clrec_status read_buffer(clr_reader *reader, const clr_json_node *node, clr_arg *arg)
{
    CLR_TRY(read_type(reader, node, arg));
    CLR_TRY(read_memory(reader, node, arg));
    CLR_TRY(read_size(reader, node, arg));
    return clr_read_data(reader, node, arg);
}

static clrec_status read_local(clr_reader *reader, const clr_json_node *node, clr_arg *arg)
{
    CLR_TRY(read_type(reader, node, arg));
    return read_size(reader, node, arg);
}

static clrec_status read_null(clr_reader *reader, const clr_json_node *node, clr_arg *arg)
{
    clr_json_node null = clr_json_node_member(node, "null");
    if (!json_is_true(null.json))
        return clr_json_node_expected(&null, "true", reader->error);
    arg->raw = clr_type_parse("bytes", &arg->type);
    if (clr_json_node_member(node, "type").json)
        CLR_TRY(read_type(reader, node, arg));
    return read_memory(reader, node, arg);
}

static clrec_status read_alias(clr_reader *reader, const clr_json_node *node, clr_arg *arg)
{
    clr_json_node alias = clr_json_node_member(node, "alias");
    clr_json_node offset = clr_json_node_member(node, "offset");
    clr_json_node size = clr_json_node_member(node, "size");
    CLR_TRY(clr_read_arg_name(reader, &alias, node->index, &arg->target));
    const clr_arg *target = &reader->op->args[arg->target];
    if (target->kind != CLR_ARG_BUFFER)
        return clr_json_node_fail(&alias, reader->error, "%s is not a buffer", target->name);
    arg->type = target->type;
    arg->raw = target->raw;
    arg->access = target->access;
    arg->weight = target->weight;
    if (clr_json_node_member(node, "type").json)
        CLR_TRY(read_type(reader, node, arg));
    CLR_TRY(read_memory(reader, node, arg));
    clr_reads reads = target->access == CLR_TEMP ? CLR_READS_PARAMS : CLR_READS_SHAPE;
    CLR_TRY(clr_read_expr(reader, &offset, reads, NULL, &arg->offset));
    CLR_TRY(clr_read_expr(reader, &size, reads, NULL, &arg->size));
    if (arg->size && !arg->offset)
        return clr_read_text(reader, &offset, "0", reads, &arg->offset);
    return CLREC_OK;
}

static const struct {
    const char *what;
    clrec_status (*read)(clr_reader *reader, const clr_json_node *node, clr_arg *arg);
    const char *keys[13];
} kinds[] = {
    [CLR_ARG_SCALAR] = {"a scalar argument", read_scalar, {"name", "type", "value", "hex"}},
    [CLR_ARG_BUFFER] = {"a buffer argument",
                        read_buffer,
                        {"name", "type", "size", "access", "memory", "fill", "expect", "tolerance",
                         "compare",
                         /* These keys select other kinds; listed for "did you mean". */
                         "value", "alias"}},
    [CLR_ARG_LOCAL] = {"a local argument", read_local, {"name", "type", "size", "memory"}},
    [CLR_ARG_IMAGE] = {"an image argument",
                       clr_read_image,
                       {"name", "type", "width", "height", "depth", "layers", "channel_order",
                        "channel_type", "access", "fill", "expect", "tolerance"}},
    [CLR_ARG_SAMPLER] = {"a sampler argument",
                         clr_read_sampler,
                         {"name", "type", "normalized", "addressing", "filter"}},
    [CLR_ARG_ALIAS] = {"an alias",
                       read_alias,
                       {"name", "alias", "type", "memory", "offset", "size"}},
    [CLR_ARG_NULL] = {"a null argument", read_null, {"name", "null", "type", "memory"}},
};
_Static_assert(CLR_COUNT(kinds) == CLR_ARG_KIND_COUNT, "an argument kind has no row");

static clr_arg_kind kind_of(const json_t *arg)
{
    const char *type = clr_json_string(arg, "type", "");
    if (json_object_get(arg, "alias"))
        return CLR_ARG_ALIAS;
    if (json_object_get(arg, "null"))
        return CLR_ARG_NULL;
    if (clr_image_type_named(type) || json_object_get(arg, "width"))
        return CLR_ARG_IMAGE;
    if (strcmp(type, "sampler") == 0 || json_object_get(arg, "filter"))
        return CLR_ARG_SAMPLER;
    if (json_object_get(arg, "value") || json_object_get(arg, "hex"))
        return CLR_ARG_SCALAR;
    return strcmp(clr_json_string(arg, "memory", ""), "local") == 0 ? CLR_ARG_LOCAL
                                                                    : CLR_ARG_BUFFER;
}

static clrec_status read_arg(clr_reader *reader, const clr_json_node *node, clr_arg *arg)
{
    arg->kind = kind_of(node->json);
    CLR_TRY(clr_json_node_check_keys(node, kinds[arg->kind].what, kinds[arg->kind].keys,
                                     reader->error));
    clr_json_node name = clr_json_node_member(node, "name");
    arg->name = json_string_value(name.json);
    if (!arg->name || !*arg->name)
        return clr_json_node_expected(&name, "the argument's name", reader->error);
    for (size_t a = 0; a < node->index; a++)
        if (strcmp(reader->op->args[a].name, arg->name) == 0)
            return clr_json_node_fail(&name, reader->error, "args[%zu] is called \"%s\" too", a,
                                      arg->name);
    clr_json_node access = clr_json_node_member(node, "access");
    unsigned which = CLR_IN;
    CLR_TRY(clr_json_node_enum(&access, accesses, &which, reader->error));
    arg->weight = which == WEIGHT_ACCESS;
    arg->access = arg->weight ? CLR_IN : (clr_access)which;
    arg->has_own_access = access.json != NULL;
    return kinds[arg->kind].read(reader, node, arg);
}

clrec_status clr_read_args(clr_reader *reader)
{
    clr_op *op = reader->op;
    /* Checked here too, since there may be no output that takes it. */
    clr_json_node tolerance = clr_json_node_member(reader->root, "tolerance");
    const clr_expr *rtol = NULL, *atol = NULL;
    CLR_TRY(clr_read_tolerance(reader, &tolerance, &rtol, &atol));
    clr_json_node all = clr_json_node_member(reader->root, "args");
    CLR_TRY(clr_json_node_list(&all, CLR_MAX_ENTRIES, &op->arg_count, reader->error));
    clr_arg *args = clr_arena_alloc(&op->arena, op->arg_count, sizeof *args);
    if (!args)
        return clr_fail_memory(reader->error);
    op->args = args;
    for (size_t a = 0; a < op->arg_count; a++) {
        clr_json_node item = clr_json_node_item(&all, a);
        CLR_TRY(read_arg(reader, &item, &args[a]));
    }
    return CLREC_OK;
}

clrec_status clr_read_arg_name(clr_reader *reader, const clr_json_node *node, size_t count,
                               size_t *index)
{
    clr_op *op = reader->op;
    const char *name = json_string_value(node->json);
    if (!name)
        return clr_json_node_expected(node, "the name of one of the spec's \"args\"",
                                      reader->error);
    for (*index = 0; *index < count; ++*index)
        if (strcmp(op->args[*index].name, name) == 0)
            return CLREC_OK;
    const char **names = clr_arena_alloc(&op->arena, count, sizeof *names);
    if (!names)
        return clr_fail_memory(reader->error);
    for (size_t a = 0; a < count; a++)
        names[a] = op->args[a].name;
    clr_text hint = {0};
    clr_suggest(&hint, name, names, count, "there are");
    clrec_status status =
        clr_json_node_fail(node, reader->error, "no %sargument is called \"%.80s\"%s",
                           count < op->arg_count ? "earlier " : "", name, clr_text_string(&hint));
    clr_text_free(&hint);
    return status;
}
