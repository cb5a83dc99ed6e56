/*
 * Finding one record among 10,000, and reading 100,000 trials: build/tests/bench_store NEW-FOLDER
 * Every look-up opens the store anew, and ends with the record, its source and its binary checked.
 * The files are in the page cache, so CPU time, which is what it prints, is all the time there is.
 */
#include "manage/journal/journal.h"
#include "records/base/clock.h"
#include "records/base/json.h"
#include "records/load/nearest.h"
#include "records/store/bundle.h"
#include "tests/support/store_tools/made_up.h"
#include "tuner/spec/spec.h"

#include <sys/stat.h>
#include <unistd.h>

enum { RECORDS = 10000, TRIALS = 100000, ROUNDS = 101, BINARY_BYTES = 30000 };

/* Only filling the stores would sync, and that is not measured. */
int fsync(int fd) // NOLINT(readability-inconsistent-declaration-parameter-name)
{
    return fd < 0 ? -1 : 0;
}

typedef struct bench {
    const clr_op *op;
    clr_identity device;
    char *path;
    int names;
    clr_text bundle;
} bench;

static json_t *shape_of(int index)
{
    return json_pack("{si si si}", "m", 64 + 16 * (index % 100), "n", 64 + 16 * (index / 100), "k",
                     512);
}

static void name_of(const bench *b, int index, char name[32])
{
    snprintf(name, 32, "gemm%d", index % b->names);
}

static void fill(bench *b)
{
    static const char bytes[BINARY_BYTES];
    clr_store *store;
    clr_digest document;
    clr_binary binary;
    MUST(clr_store_open(b->path, true, &store, &error));
    MUST(clr_store_put_op(store, b->op, &document, &error));
    MUST(clr_store_put_binary(store, &b->op->key, &b->device, CLR_BINARY_NATIVE, bytes,
                              sizeof bytes, NULL, &binary, &error));
    for (int i = 0; i < RECORDS; i++) {
        char name[32];
        name_of(b, i, name);
        clr_record record =
            made_up_record(name, b->op, &b->device, shape_of(i), json_pack("{si}", "WX", i));
        record.document = document;
        record.binaries[record.binary_count++] = binary;
        MUST(clr_store_put_record(store, &record, &error));
        clr_record_clear(&record);
    }
    clr_record_list all;
    MUST(clr_store_list_records(store, NULL, NULL, NULL, &all, &error));
    if (all.count != RECORDS)
        abort();
    MUST(clr_bundle_write(store, &all, false, &b->bundle, &error));
    clr_record_list_clear(&all);
    clr_store_close(store);
}

/* As a plan does it, for a shape that has no record. */
static void find_nearest(clr_store *store, const char *name, const clr_digest *model, int index,
                         clr_record *record)
{
    json_t *shape = shape_of(index);
    json_object_set_new(shape, "k", json_integer(777));
    clr_neighbours neighbours = {0};
    const char *file;
    MUST(clr_neighbours_find(store, name, model, shape, NULL, &neighbours, &error));
    MUST(clr_neighbours_take(&neighbours, &file, &error));
    MUST(clr_store_get_listed_record(store, name, model, file, record, &error));
    if (clr_json_int(record->params, "WX", -1) != index)
        abort();
    clr_neighbours_clear(&neighbours);
    json_decref(shape);
}

static void look_up(const bench *b, int index, bool bundled, bool exact)
{
    clr_store *store;
    MUST(bundled ? clr_store_open_bundle(b->bundle.data, b->bundle.size, &store, &error)
                 : clr_store_open(b->path, false, &store, &error));
    char name[32];
    name_of(b, index, name);
    const clr_digest *model = &b->device.model_key;
    clr_record record;
    if (exact) {
        json_t *shape = shape_of(index);
        MUST(clr_store_get_record(store, name, model, shape, &record, &error));
        json_decref(shape);
    } else {
        find_nearest(store, name, model, index, &record);
    }
    clr_op *op;
    clr_text bytes = {0};
    MUST(clr_store_get_op(store, &record.document, &op, &error));
    MUST(clr_store_get_binary(store, record.binaries, &bytes, NULL, &error));
    clr_text_free(&bytes);
    clr_op_destroy(op);
    clr_record_clear(&record);
    clr_store_close(store);
}

static int compare_times(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

static double median_ms(const bench *b, bool bundled, bool exact)
{
    int64_t times_ns[ROUNDS];
    for (int i = 0; i < ROUNDS; i++) {
        clock_t start = clock();
        look_up(b, i * 97, bundled, exact);
        times_ns[i] = (clock() - start) * (CLR_NS_PER_S / CLOCKS_PER_SEC);
    }
    qsort(times_ns, ROUNDS, sizeof *times_ns, compare_times);
    size_t middle = ROUNDS / 2;
    return (double)times_ns[middle] / 1e6;
}

static clrec_status count_trial(void *context, const char *name, const clr_trial *trial,
                                clrec_error *error)
{
    (void)name, (void)trial, (void)error;
    ++*(size_t *)context;
    return CLREC_OK;
}

static void time_journal(const bench *b, const char *folder)
{
    clr_store *store;
    clr_journal *journal;
    MUST(clr_store_open(folder, true, &store, &error));
    MUST(clr_journal_open(store, "gemm", &journal, &error));
    json_t *shape = shape_of(0);
    clock_t start = clock();
    for (int i = 0; i < TRIALS; i++) {
        json_t *params = json_pack("{si si si si si si si si}", "WX", i, "WY", 8, "TM", 4, "TN", 4,
                                   "TK", 16, "VW", 4, "STAGE", 1, "PAD", 0);
        clr_trial trial = {.op_key = b->op->key,
                           .identity = &b->device,
                           .shape = shape,
                           .params = params,
                           .time_ns = 2910000,
                           .spread_ns = 1200,
                           .launches = 20,
                           .build_ns = 400000000,
                           .ended_ns = clr_wall_ns(),
                           .elapsed_ns = 9000000000};
        MUST(clr_journal_append(journal, &trial, &error));
        json_decref(params);
    }
    clr_journal_close(journal);
    clock_t written = clock();
    size_t count = 0;
    MUST(clr_journal_read(store, "gemm", count_trial, &count, NULL, &error));
    printf("%zu trials: %.2f s of CPU time to write, %.2f s to read\n", count,
           (double)(written - start) / CLOCKS_PER_SEC,
           (double)(clock() - written) / CLOCKS_PER_SEC);
    json_decref(shape);
    clr_store_close(store);
}

int main(int argc, char **argv)
{
    if (argc != 2 || mkdir(argv[1], 0777) != 0) {
        fputs("usage: bench_store NEW-FOLDER\n", stderr);
        return 2;
    }
    clr_spec spec;
    MUST(clr_spec_load("gemm", &spec, &error));
    bench b = {.op = spec.op, .device = made_up_device("Alpha", "1.0")};
    puts("median ms among 10,000 records    folder: exact nearest   bundle: exact nearest");
    for (b.names = RECORDS; b.names >= 1; b.names /= 100) {
        b.path = clr_format("%s/%d-names", argv[1], b.names);
        fill(&b);
        printf("%5d names with %5d shapes each %12.2f %7.2f %15.2f %7.2f\n", b.names,
               RECORDS / b.names, median_ms(&b, false, true), median_ms(&b, false, false),
               median_ms(&b, true, true), median_ms(&b, true, false));
        clr_text_free(&b.bundle);
        free(b.path);
    }
    time_journal(&b, argv[1]);
    clr_spec_clear(&spec);
    return 0;
}
