/* The members of a record, which get a true checksum and the path that they call for. */
#include "records/base/json.h"
#include "records/store/content.h"
#include "tests/fuzz/fuzz.h"

static bool read_back(const char *path, const clr_text *file, clrec_error *error)
{
    clr_text bundle = {0};
    clr_store *store;
    clr_record_list list = {0};
    fuzz_bundle_of(path, file, &bundle);
    FUZZ_REQUIRE(clr_store_open_bundle(bundle.data, bundle.size, &store, error) == CLREC_OK);
    bool accepted =
        clr_store_list_records(store, NULL, NULL, NULL, &list, error) == CLREC_OK && list.count;
    if (accepted) {
        json_decref(clr_record_body(list.items));
        FUZZ_REQUIRE(clr_path_kind(path) == CLR_FILE_RECORD);
    }
    clr_record_list_clear(&list);
    clr_store_close(store);
    clr_text_free(&bundle);
    return accepted;
}

bool fuzz_one(clr_text *input, clrec_error *error)
{
    json_t *body = json_loadb(clr_text_string(input), input->size, 0, NULL);
    clr_identity identity = {0};
    if (clr_identity_from_json(json_object_get(body, "device"), &identity, NULL) != CLREC_OK)
        identity.model_key = clr_digest_of("", 0);
    clr_path path = clr_path_of_record(clr_json_string(body, "name", "k"), &identity.model_key,
                                       json_object_get(body, "shape"));
    clr_text file = {0};
    bool sealed =
        json_is_object(body) && clr_envelope_dump(CLR_TYPE_RECORD, body, &file, error) == CLREC_OK;
    bool accepted = read_back(path.text, sealed ? &file : input, error);
    clr_text_free(&file);
    json_decref(body);
    return accepted;
}
