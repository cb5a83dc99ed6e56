/* Which record is chosen for which shape and device. No driver takes part. */
#include "records/base/json.h"
#include "records/load/choose.h"
#include "records/load/ranges.h"
#include "tests/unit/library/fixture.h"

#include <criterion/criterion.h>

static const char SPEC[] =
    "{'name': 'op', 'kernel': 'op', 'shape': {'n': 1024, 'taps': 3},"
    " 'params': {'WX': [8, 64], 'ID': [0]}, 'defines': {'TAPS': 'taps'},"
    " 'constraints': ['n >= 4 * WX', 'WX >= hw.warp_size'],"
    " 'global': ['n'], 'local': ['WX'],"
    " 'args': [{'name': 'y', 'type': 'float', 'size': 'n', 'access': 'out'},"
    "          {'name': 'tile', 'type': 'float', 'size': 'n * WX // 64', 'memory': 'local'}]}";

typedef struct model {
    const char *vendor, *name;
    int compute_units;
} model;

static clr_identity identity_of(model m)
{
    json_t *json =
        json_pack("{s:{s:s, s:s, s:i, s:i}, s:{s:s, s:s, s:s}}", "model", "vendor", m.vendor,
                  "name", m.name, "compute_units", m.compute_units, "adreno_model", 0, "driver",
                  "platform_version", "1", "device_version", "1", "driver_version", "1");
    clr_identity identity;
    clrec_error error;
    fixture_must(clr_identity_from_json(json, &identity, &error), &error);
    json_decref(json);
    return identity;
}

static const struct {
    model model;
    const char *shape, *params;
} RECORDS[] = {
    {{"AMD", "gfx906", 60}, "{'n': 4096, 'taps': 3}", "{'WX': 64, 'ID': 1}"},
    {{"AMD", "gfx906", 60}, "{'n': 1024, 'taps': 3}", "{'WX': 64, 'ID': 2}"},
    {{"AMD", "gfx906", 60}, "{'n': 32, 'taps': 3}", "{'WX': 8, 'ID': 3}"},
    {{"AMD", "gfx906", 60}, "{'n': 65536, 'taps': 5}", "{'WX': 8, 'ID': 4}"},
    {{"AMD", "gfx906", 20}, "{'n': 1024, 'taps': 3}", "{'WX': 8, 'ID': 5}"},
    {{"NVIDIA Corporation", "T4", 40}, "{'n': 1024, 'taps': 3}", "{'WX': 64, 'ID': 6}"},
};

/* Writes the ID of each skipped record with the check that it failed, then the one that fits. */
static clrec_status note(void *context, clr_candidate *candidate, bool *done, clrec_error *error)
{
    static const char *const checks[] = {
        [CLR_RECORD_FITS] = "",
        [CLR_RECORD_MISMATCH_VENDOR] = ":vendor ",
        [CLR_RECORD_MISMATCH_DAMAGE] = ":damage ",
        [CLR_RECORD_MISMATCH_SHAPE] = ":shape ",
        [CLR_RECORD_MISMATCH_HARDWARE] = ":hardware ",
        [CLR_RECORD_MISMATCH_CONSTRAINT] = ":constraint ",
        [CLR_RECORD_MISMATCH_DEFINES] = ":defines ",
        [CLR_RECORD_MISMATCH_LAUNCH] = ":launch ",
    };
    (void)error;
    *done = candidate->mismatch == CLR_RECORD_FITS;
    clr_text_printf(context, "%d%s%s", (int)clr_json_int(candidate->record.params, "ID", 0),
                    checks[candidate->mismatch], *done && candidate->exact_shape ? " exact" : "");
    return CLREC_OK;
}

static void note_damage(void *context, const clrec_error *damage)
{
    clr_text_add(context, damage->message);
}

#define TUNED               \
    {                       \
        "AMD", "gfx906", 60 \
    }

static const struct {
    const char *shape;
    model model;
    bool exact_shape_only, other_models;
    uint64_t work_group_size;
    const char *expected;
} CASES[] = {
    {"{'n': 1024, 'taps': 3}", TUNED, .expected = "2 exact"},
    {"{}", TUNED, .expected = "1 exact"},
    {"{'taps': 3}", TUNED, .expected = "2 exact"},
    {"{'n': 4096}", TUNED, .exact_shape_only = true, .expected = "1 exact"},
    {"{'n': 2048}", TUNED, .exact_shape_only = true, .expected = ""},
    {"{'n': 2560}", TUNED, .expected = "1"},
    {"{'n': 1536}", TUNED, .expected = "2"},
    {"{'n': 192}", TUNED, .expected = "2:constraint 3"},
    {"{'n': 1032}", TUNED, .expected = "2:launch 1:launch 3"},
    {"{'n': 1024, 'taps': 5}", TUNED, .expected = "2:defines 1:defines 3:defines 4"},
    {"{'n': 1024, 'taps': 4}", TUNED, .expected = "2:defines 1:defines 3:defines 4:defines 2"},
    {"{'n': 32768}", TUNED, .expected = "4:defines 1:launch 2:launch 3"},
    {"{'m': 1}", TUNED, .expected = "2:shape 3:shape 1:shape 4:shape "},
    {"{'n': 1024}", TUNED, .work_group_size = 32, .expected = "2:launch 1:launch 3"},
    {"{'n': 1024}", {"AMD", "gfx906", 56}, .expected = ""},
    {"{'n': 1024}", {"AMD", "gfx906", 56}, .other_models = true, .expected = "2 exact"},
    {"{}", {"AMD", "gfx906", 24}, .other_models = true, .expected = "5 exact"},
    {"{'n': 1024}", {"NVIDIA Corporation", "L4", 58}, .other_models = true, .expected = "6 exact"},
    {"{'n': 1024, 'taps': 3}",
     {"AMD", "gfx1100", 48},
     .exact_shape_only = true,
     .other_models = true,
     .expected = "2:hardware 5:hardware 6:vendor "},
};

Test(choose, the_nearest_valid_record_is_taken)
{
    fixture f;
    fixture_open(&f, SPEC, "kernel void op(global float *y, local float *tile) { y[0] = TAPS; }");
    for (size_t i = 0; i < CLR_COUNT(RECORDS); i++) {
        clr_identity identity = identity_of(RECORDS[i].model);
        clr_record record =
            fixture_record(&f, &identity, RECORDS[i].shape, RECORDS[i].params, "{'warp_size': 8}");
        fixture_publish(&f, &record);
    }
    for (size_t i = 0; i < CLR_COUNT(CASES); i++) {
        clr_device_info target = {
            .identity = identity_of(CASES[i].model),
            .limits = {.work_group_size = CASES[i].work_group_size, .local_mem_bytes = 32768}};
        clr_op_cache ops = {0};
        json_t *shape = fixture_json(CASES[i].shape);
        clr_lookup query = {f.files,
                            &ops,
                            &target,
                            "op",
                            shape,
                            &(clr_kindred){0},
                            CASES[i].exact_shape_only,
                            CASES[i].other_models,
                            &(clr_tuned_ranges){0}};
        clr_text seen = {0};
        clrec_error error;
        fixture_must(clr_choose(&query, &(clr_chooser){note, note_damage, &seen}, &error), &error);
        cr_expect_str_eq(clr_text_string(&seen), CASES[i].expected, "case %zu, %s: got \"%s\"", i,
                         CASES[i].shape, clr_text_string(&seen));
        clr_text_free(&seen);
        json_decref(shape);
        clr_op_cache_clear(&ops);
    }
    fixture_close(&f);
}
