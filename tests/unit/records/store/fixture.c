#include "tests/unit/records/store/fixture.h"

#include "records/base/file.h"

#include <fcntl.h>
#include <ftw.h>
#include <unistd.h>

fixture the;

static void count_damage(void *context, const clrec_error *damage)
{
    (void)context;
    cr_assert_eq(damage->status, CLREC_DAMAGED);
    the.damaged++;
}

void set_up(void)
{
    const char *temporary = getenv("TMPDIR");
    snprintf(the.folder, sizeof the.folder, "%s/store-XXXXXX", temporary ? temporary : "/tmp");
    cr_assert(mkdtemp(the.folder) && chdir(the.folder) == 0);
    the.sink.report = count_damage;
    MUST(clr_store_open(".", true, &the.store, &error));
    MUST(clr_spec_load(TESTS_DIR "/support/store_tools/fill.json", &the.spec, &error));
    clr_identity device = made_up_device("Alpha", "1.0");
    clr_record *record = &the.record;
    *record = made_up_record("fill", the.spec.op, &device, json_pack("{si}", "n", 64),
                             json_pack("{si sf ss}", "WX", 8, "GAIN", 0.1, "TYPE", "float"));
    record->time_ns = 1234;
    record->first_tuned_ns = INT64_C(1700000000123456789);
    record->flops = 1e12 / 3;
    record->binary_count = 1;
    MUST(clr_store_put_op(the.store, the.spec.op, &record->document, &error));
    MUST(clr_store_put_binary(the.store, &record->build_key, &device, CLR_BINARY_PORTABLE,
                              BINARY_BYTES, sizeof BINARY_BYTES, NULL, record->binaries, &error));
    MUST(clr_store_put_record(the.store, record, &error));
}

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *place)
{
    (void)info, (void)type, (void)place;
    return remove(path);
}

void tear_down(void)
{
    clr_record_clear(&the.record);
    clr_spec_clear(&the.spec);
    clr_store_close(the.store);
    nftw(the.folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

void put_like(const char *name, json_t *shape)
{
    clr_record record = the.record;
    snprintf(record.name, sizeof record.name, "%s", name);
    record.shape = shape;
    MUST(clr_store_put_record(the.store, &record, &error));
    json_decref(shape);
}

clr_text file_bytes(const char *path)
{
    clr_text text = {0};
    MUST(clr_file_read(path, SIZE_MAX / 8, &text, &error));
    return text;
}

/* Truncating to nothing first would make ext4 flush the file each time. */
void overwrite(const char *path, const void *bytes, size_t size)
{
    int fd = open(path, O_WRONLY);
    if (fd < 0 || !clr_write_all(fd, bytes, size) || ftruncate(fd, (off_t)size) != 0)
        cr_assert_fail("cannot write %s", path);
    close(fd);
}
