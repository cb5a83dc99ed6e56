/* Whatever happens to a file's bytes, a reader gets what was written or CLREC_DAMAGED. */
#include "records/store/bundle.h"
#include "tests/unit/records/store/fixture.h"

TestSuite(damage, .init = set_up, .fini = tear_down);

#define EXPECT(condition) ((condition) ? (void)0 : abort())

static clrec_status read_record(clr_store *store)
{
    const clr_record *put = &the.record;
    clr_record got;
    CLR_TRY(clr_store_get_record(store, "fill", &put->identity.model_key, put->shape, &got, NULL));
    EXPECT(json_equal(got.params, put->params) && json_equal(got.steps, put->steps));
    EXPECT(got.time_ns == put->time_ns && got.flops == put->flops &&
           got.first_tuned_ns == put->first_tuned_ns);
    EXPECT(clr_digest_equal(&got.identity.driver_key, &put->identity.driver_key) &&
           clr_digest_equal(&got.document, &put->document) && got.binary_count == 1 &&
           clr_digest_equal(&got.binaries[0].sha256, &put->binaries[0].sha256));
    clr_record_clear(&got);
    return CLREC_OK;
}

static clrec_status read_op(clr_store *store)
{
    clr_op *op;
    CLR_TRY(clr_store_get_op(store, &the.record.document, &op, NULL));
    EXPECT(json_equal(op->document, the.spec.op->document));
    clr_op_destroy(op);
    return CLREC_OK;
}

static clrec_status read_binary(clr_store *store)
{
    clr_text bytes = {0};
    json_t *notes;
    clrec_status status = clr_store_get_binary(store, the.record.binaries, &bytes, &notes, NULL);
    EXPECT(status == CLREC_OK ? bytes.size == sizeof BINARY_BYTES &&
                                    memcmp(bytes.data, BINARY_BYTES, bytes.size) == 0
                              : bytes.size == 0 && !notes);
    json_decref(notes);
    clr_text_free(&bytes);
    return status;
}

static clrec_status read_blob(clr_store *store)
{
    clr_text bytes = {0};
    clr_digest blob = clr_digest_of("data", 4);
    clrec_status status = clr_store_get_blob(store, &blob, &bytes, NULL);
    EXPECT(strcmp(clr_text_string(&bytes), status == CLREC_OK ? "data" : "") == 0);
    clr_text_free(&bytes);
    return status;
}

/*
 * A few changes are harmless and leave the value as it was: the 17th digit of a real, the last
 * newline.
 */
static void damage_in_every_way(const char *path, clrec_status (*reader)(clr_store *))
{
    clr_text text = file_bytes(path);
    unsigned char *bytes = (unsigned char *)text.data;
    size_t harmless = 0;
    for (size_t at = 0; at < text.size; at++) {
        for (unsigned bit = 0; bit <= 8; bit++) {
            unsigned char mask = (unsigned char)(1U << bit); /* none for 8, which truncates */
            bytes[at] ^= mask;
            overwrite(path, bytes, mask ? text.size : at);
            bytes[at] ^= mask;
            clrec_status status = reader(the.store);
            harmless += status == CLREC_OK;
            if (status != CLREC_OK && status != CLREC_DAMAGED)
                cr_assert_fail("%s, byte %zu, bit %u: status %d", path, at, bit, status);
        }
    }
    cr_assert_lt(harmless, 20, "%s", path);
    overwrite(path, bytes, text.size);
    cr_assert_eq(reader(the.store), CLREC_OK);
    clr_text_free(&text);
}

static clr_path record_path(void)
{
    return clr_path_of_record("fill", &the.record.identity.model_key, the.record.shape);
}

Test(damage, in_a_record)
{
    damage_in_every_way(record_path().text, read_record);
}

Test(damage, in_a_document)
{
    damage_in_every_way(clr_path_of_document(&the.record.document).text, read_op);
}

Test(damage, in_a_binary_its_description_and_a_blob)
{
    damage_in_every_way(clr_path_of_clbin(the.record.binaries).text, read_binary);
    damage_in_every_way(clr_path_of_binary_info(the.record.binaries).text, read_binary);
    clr_digest blob = clr_digest_of("data", 4);
    MUST(clr_store_put_blob(the.store, "data", 4, &error));
    damage_in_every_way(clr_path_of_blob(&blob).text, read_blob);
}

static clrec_status read_everything(clr_store *store)
{
    CLR_TRY(read_record(store));
    CLR_TRY(read_binary(store));
    return read_op(store);
}

static clrec_status read_bundle(const void *bytes, size_t size)
{
    clr_store *bundle;
    CLR_TRY(clr_store_open_bundle(bytes, size, &bundle, NULL));
    clrec_status status = read_everything(bundle);
    clr_store_close(bundle);
    return status;
}

Test(damage, in_a_bundle)
{
    clr_text text = {0};
    MUST(clr_bundle_write(the.store, &(clr_record_list){&the.record, 1}, false, &text, &error));
    cr_assert_eq(read_bundle(text.data, text.size), CLREC_OK);
    unsigned char *bytes = (unsigned char *)text.data;
    size_t harmless = 0;
    /* Every bit of the header and the index, and a sample of the files', which are tried above. */
    for (size_t bit = 0; bit < 8 * text.size; bit += bit < 8 * 512 ? 1 : 29) {
        bytes[bit / 8] ^= (unsigned char)(1U << bit % 8);
        clrec_status status = read_bundle(bytes, text.size);
        bytes[bit / 8] ^= (unsigned char)(1U << bit % 8);
        harmless += status == CLREC_OK;
        if ((status != CLREC_OK && status != CLREC_DAMAGED) ||
            read_bundle(bytes, bit / 8) != CLREC_DAMAGED)
            cr_assert_fail("bit %zu: status %d", bit, status);
    }
    cr_assert_lt(harmless, 5);
    clr_text_free(&text);
}

Test(damage, a_newer_record_is_refused_by_name_and_stays)
{
    const char newer[] = "{\"format\": 3, \"checksum\": \"of another kind\"}";
    overwrite(record_path().text, newer, strlen(newer));
    clrec_error error;
    cr_assert_eq(clr_store_put_record(the.store, &the.record, &error), CLREC_NEWER_FORMAT);
    cr_assert(strstr(error.message, record_path().text) && strstr(error.message, "format 3"));
    clr_record_list list;
    cr_assert_eq(clr_store_list_records(the.store, NULL, NULL, NULL, &list, NULL),
                 CLREC_NEWER_FORMAT);
    clr_text text = file_bytes(record_path().text);
    cr_assert_str_eq(text.data, newer);
    clr_text_free(&text);
}

static long allocations_left;
static bool stays_out;

static void *scarce_malloc(size_t size)
{
    bool fails = stays_out ? --allocations_left < 0 : allocations_left-- == 0;
    return fails ? NULL : malloc(size);
}

Test(damage, running_out_of_memory_is_not_damage)
{
    for (int mode = 0; mode < 2; mode++) {
        stays_out = mode;
        allocations_left = -1;
        for (long n = 0; allocations_left < 0; n++) {
            allocations_left = n;
            json_set_alloc_funcs(scarce_malloc, free);
            clrec_status status = read_record(the.store);
            if (status == CLREC_OK)
                status = read_binary(the.store);
            json_set_alloc_funcs(malloc, free);
            if (status != CLREC_OK && status != CLREC_NO_MEMORY)
                cr_assert_fail("allocation %ld: status %d", n, status);
        }
    }
}
