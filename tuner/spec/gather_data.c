#include "tuner/spec/gather_data.h"
#include "records/base/json.h"
#include "records/op/image.h"
#include "records/op/struct_type.h"
#include "support/base/alloc.h"
#include "tuner/spec/npy.h"

#include <string.h>
#include <strings.h>

static const uint64_t max_file_bytes = UINT64_C(16) << 30;

/* Why a file with this extension must not be read as raw bytes, or NULL if it may be. */
static const char *wrong_format(const char *name)
{
    static const char *const formats[][2] = {
        {".npy", "does not begin as a .npy file does; save it with numpy.save"},
        {".npz", "is an archive; save the one array with numpy.save"},
        {".csv", "is text; give a .npy file or raw bytes"},
        {".json", "is text; give a .npy file or raw bytes"}};
    const char *extension = strrchr(name, '.');
    for (size_t i = 0; extension && i < CLR_COUNT(formats); i++)
        if (strcasecmp(extension, formats[i][0]) == 0)
            return formats[i][1];
    return NULL;
}

static clrec_status read_numbers(const clr_source_root *source_root, const char *name,
                                 const clr_type *type, bool raw, clr_text *bytes,
                                 clrec_error *error)
{
    size_t limit = (size_t)(max_file_bytes < SIZE_MAX / 8 ? max_file_bytes : SIZE_MAX / 8);
    CLR_TRY(clr_source_root_read(source_root, name, limit, bytes, error));
    if (clr_is_npy(bytes)) {
        clrec_status status = clr_npy_convert(bytes, raw ? NULL : type, error);
        if (status != CLREC_OK)
            return clr_fail(error, status, "%s %s", name, error->message);
    } else if (!raw && wrong_format(name)) {
        return clr_fail(error, CLREC_BAD_INPUT, "%s %s", name, wrong_format(name));
    }
    if (!bytes->size || bytes->size % clr_type_bytes(type))
        return clr_fail(error, CLREC_BAD_INPUT,
                        "%s has %zu bytes of data, which is not one or more elements of %zu bytes",
                        name, bytes->size, clr_type_bytes(type));
    return CLREC_OK;
}

static clrec_status gather_file(const clr_source_root *source_root, const clr_json_node *arg,
                                const char *key, clr_arena *arena, clr_blobs *blobs,
                                clrec_error *error)
{
    clr_json_node fill = clr_json_node_member(arg, key);
    clr_json_node file = clr_json_node_member(&fill, "file");
    const char *type_name = clr_json_string(arg->json, "type", "");
    bool image = clr_image_type_named(type_name) != 0;
    clr_type type;
    cl_image_format format;
    clr_json_node given_type = clr_json_node_member(arg, "type");
    bool is_struct = json_is_object(given_type.json);
    if (!json_is_string(file.json) || (!image && !is_struct && !clr_type_parse(type_name, &type)))
        return CLREC_OK;
    if (is_struct)
        CLR_TRY(clr_struct_type_read(&given_type, arena, &type, error));
    if (image)
        CLR_TRY(clr_image_format_at(arg, &format, &type, error));
    blobs->items = clr_grow(blobs->items, blobs->count, sizeof *blobs->items);
    clr_blob *blob = &blobs->items[blobs->count++];
    *blob = (clr_blob){0};
    const char *name = json_string_value(file.json);
    clrec_status status = read_numbers(source_root, name, &type, strcmp(type_name, "bytes") == 0,
                                       &blob->bytes, error);
    if (status != CLREC_OK) {
        clr_json_node_prefix_error(&file, error);
        return status;
    }
    blob->digest = clr_digest_of(blob->bytes.data, blob->bytes.size);
    if (strcmp(clr_json_string(fill.json, "sha256", blob->digest.hex), blob->digest.hex) != 0)
        return clr_json_node_fail(&file, error, "the data in %s does not have this \"sha256\"",
                                  name);
    json_object_set_new(fill.json, "sha256", json_string(blob->digest.hex));
    json_object_set_new(fill.json, "bytes", json_integer((json_int_t)blob->bytes.size));
    if (!image && !json_object_get(arg->json, "size"))
        json_object_set_new(arg->json, "size",
                            json_integer((json_int_t)(blob->bytes.size / clr_type_bytes(&type))));
    return CLREC_OK;
}

clrec_status clr_gather_data(const clr_source_root *source_root, json_t *spec, clr_blobs *blobs,
                             clrec_error *error)
{
    clr_json_node root = {.json = spec};
    clr_json_node args = clr_json_node_member(&root, "args");
    clr_arena arena = {0}; /* for structs' fields */
    clrec_status status = CLREC_OK;
    for (size_t a = 0; a < json_array_size(args.json) && status == CLREC_OK; a++) {
        clr_json_node arg = clr_json_node_item(&args, a);
        status = gather_file(source_root, &arg, "fill", &arena, blobs, error);
        if (status == CLREC_OK)
            status = gather_file(source_root, &arg, "expect", &arena, blobs, error);
    }
    clr_arena_free(&arena);
    return status;
}
