#include "tuner/spec/npy.h"
#include "tests/fuzz/fuzz.h"

bool fuzz_one(clr_text *input, clrec_error *error)
{
    static const char *const names[] = {NULL, "char", "ulong", "half", "float3", "double"};
    bool accepted = false;
    for (size_t i = 0; i < CLR_COUNT(names) && clr_is_npy(input); i++) {
        clr_type type;
        FUZZ_REQUIRE(!names[i] || clr_type_parse(names[i], &type));
        clr_text file = {0};
        clr_text_append(&file, input->data, input->size);
        accepted = clr_npy_convert(&file, names[i] ? &type : NULL, error) == CLREC_OK;
        clr_text_free(&file);
    }
    clr_field fields[2] = {{.name = "x"}, {.name = "id", .offset = 4}};
    FUZZ_REQUIRE(clr_type_parse("float", &fields[0].type) &&
                 clr_type_parse("int", &fields[1].type));
    const clr_type pair = {"struct", CLR_UNSIGNED, 1, 8, 8, fields, 2};
    return accepted || (clr_is_npy(input) && clr_npy_convert(input, &pair, error) == CLREC_OK);
}
