/* Parses image and sampler arguments. */
#include "records/base/json.h"
#include "records/op/image.h"
#include "records/op/reader.h"

#include <string.h>

static clrec_status require_type(const clr_place *place, const char *name, clrec_error *error)
{
    clr_place type = clr_place_member(place, "type");
    if (strcmp(clr_json_string(place->json, "type", ""), name) != 0)
        return clr_place_fail(&type, error, "must be \"%s\" in an argument with these keys", name);
    return CLREC_OK;
}

clrec_status clr_read_image(clr_reader *reader, const clr_place *place, clr_arg *arg)
{
    clr_place width = clr_place_member(place, "width");
    clr_place height = clr_place_member(place, "height");
    clr_reads reads = arg->access == CLR_TEMP ? CLR_READS_PARAMS : CLR_READS_SHAPE;
    CLR_TRY(require_type(place, "image2d", reader->error));
    CLR_TRY(clr_read_expr(reader, &width, reads, "a number of pixels", &arg->width));
    CLR_TRY(clr_read_expr(reader, &height, reads, "a number of pixels", &arg->height));
    CLR_TRY(clr_image_format_at(place, &arg->format, &arg->type, reader->error));
    return clr_read_data(reader, place, arg);
}

clrec_status clr_read_sampler(clr_reader *reader, const clr_place *place, clr_arg *arg)
{
    clr_place normalized = clr_place_member(place, "normalized");
    clr_place addressing = clr_place_member(place, "addressing");
    clr_place filter = clr_place_member(place, "filter");
    CLR_TRY(require_type(place, "sampler", reader->error));
    if (normalized.json && !json_is_boolean(normalized.json))
        return clr_place_wants(&normalized, "true or false", reader->error);
    clr_type_parse("bytes", &arg->type);
    arg->normalized = json_is_true(normalized.json);
    arg->addressing = CL_ADDRESS_CLAMP_TO_EDGE;
    arg->filter = CL_FILTER_NEAREST;
    CLR_TRY(clr_place_word(&addressing, clr_addressing_modes, &arg->addressing, reader->error));
    return clr_place_word(&filter, clr_filter_modes, &arg->filter, reader->error);
}
