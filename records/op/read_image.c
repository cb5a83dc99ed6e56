/* Parses image and sampler arguments. */
#include "records/base/json.h"
#include "records/op/image.h"
#include "records/op/reader.h"

#include <string.h>

static clrec_status require_type(const clr_json_node *node, const char *name, clrec_error *error)
{
    clr_json_node type = clr_json_node_member(node, "type");
    if (strcmp(clr_json_string(node->json, "type", ""), name) != 0)
        return clr_json_node_fail(&type, error, "must be \"%s\" in an argument with these keys",
                                  name);
    return CLREC_OK;
}

clrec_status clr_read_image(clr_reader *reader, const clr_json_node *node, clr_arg *arg)
{
    clr_reads reads = arg->access == CLR_TEMP ? CLR_READS_PARAMS : CLR_READS_SHAPE;
    clr_json_node type = clr_json_node_member(node, "type");
    arg->image_type = clr_image_type_named(clr_json_string(node->json, "type", ""));
    if (!arg->image_type)
        return clr_json_node_fail(&type, reader->error,
                                  "must be \"image2d\", \"image1d_buffer\", \"image3d\" or "
                                  "\"image2d_array\" in an argument with these keys");
    const struct {
        const char *key;
        size_t axis;
        const clr_expr **size;
    } sizes[] = {{"width", 0, &arg->width},
                 {"height", 1, &arg->height},
                 {"depth", 2, &arg->depth},
                 {"layers", 2, &arg->depth}};
    for (size_t i = 0; i < CLR_COUNT(sizes); i++) {
        clr_json_node size = clr_json_node_member(node, sizes[i].key);
        const char *key = clr_image_axis_key(arg->image_type, sizes[i].axis);
        if (key && strcmp(key, sizes[i].key) == 0)
            CLR_TRY(clr_read_expr(reader, &size, reads, "a number of pixels", sizes[i].size));
        else if (size.json)
            return clr_json_node_fail(&size, reader->error, "an %s has no such size",
                                      json_string_value(type.json));
    }
    CLR_TRY(clr_image_format_at(node, &arg->format, &arg->type, reader->error));
    return clr_read_data(reader, node, arg);
}

clrec_status clr_read_sampler(clr_reader *reader, const clr_json_node *node, clr_arg *arg)
{
    clr_json_node normalized = clr_json_node_member(node, "normalized");
    clr_json_node addressing = clr_json_node_member(node, "addressing");
    clr_json_node filter = clr_json_node_member(node, "filter");
    CLR_TRY(require_type(node, "sampler", reader->error));
    if (normalized.json && !json_is_boolean(normalized.json))
        return clr_json_node_expected(&normalized, "true or false", reader->error);
    clr_type_parse("bytes", &arg->type);
    arg->normalized = json_is_true(normalized.json);
    arg->addressing = CL_ADDRESS_CLAMP_TO_EDGE;
    arg->filter = CL_FILTER_NEAREST;
    CLR_TRY(clr_json_node_enum(&addressing, clr_addressing_modes, &arg->addressing, reader->error));
    return clr_json_node_enum(&filter, clr_filter_modes, &arg->filter, reader->error);
}
