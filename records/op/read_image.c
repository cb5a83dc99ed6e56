/* Parses image and sampler arguments. */
#include "records/base/json.h"
#include "records/op/image.h"
#include "records/op/reader.h"

#include <string.h>

static clrec_status require_type(const clr_place *node, const char *name, clrec_error *error)
{
    clr_place type = clr_place_member(node, "type");
    if (strcmp(clr_json_string(node->json, "type", ""), name) != 0)
        return clr_place_fail(&type, error, "must be \"%s\" in an argument with these keys", name);
    return CLREC_OK;
}

clrec_status clr_read_image(clr_reader *reader, const clr_place *node, clr_arg *arg)
{
    clr_place width = clr_place_member(node, "width");
    clr_place height = clr_place_member(node, "height");
    clr_reads reads = arg->access == CLR_TEMP ? CLR_READS_PARAMS : CLR_READS_SHAPE;
    CLR_TRY(require_type(node, "image2d", reader->error));
    CLR_TRY(clr_read_expr(reader, &width, reads, "a number of pixels", &arg->width));
    CLR_TRY(clr_read_expr(reader, &height, reads, "a number of pixels", &arg->height));
    CLR_TRY(clr_image_format_at(node, &arg->format, &arg->type, reader->error));
    return clr_read_data(reader, node, arg);
}

clrec_status clr_read_sampler(clr_reader *reader, const clr_place *node, clr_arg *arg)
{
    clr_place normalized = clr_place_member(node, "normalized");
    clr_place addressing = clr_place_member(node, "addressing");
    clr_place filter = clr_place_member(node, "filter");
    CLR_TRY(require_type(node, "sampler", reader->error));
    if (normalized.json && !json_is_boolean(normalized.json))
        return clr_place_wants(&normalized, "true or false", reader->error);
    clr_type_parse("bytes", &arg->type);
    arg->normalized = json_is_true(normalized.json);
    arg->addressing = CL_ADDRESS_CLAMP_TO_EDGE;
    arg->filter = CL_FILTER_NEAREST;
    CLR_TRY(clr_place_word(&addressing, clr_addressing_modes, &arg->addressing, reader->error));
    return clr_place_word(&filter, clr_filter_modes, &arg->filter, reader->error);
}
