/* Where a plan's code comes from, as the driver sees it. */
#include "records/base/file.h"
#include "tests/unit/library/machine.h"

#include <criterion/criterion.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void start(void)
{
    machine_start();
    machine_tune(1024, 64);
}

TestSuite(fallback, .init = start, .fini = machine_stop);

typedef struct attempt {
    int card, n; /* n is 1024 by default */
    uint64_t flags;
    const char *cache_path, *faults;
    /* The expected outcome. */
    clrec_status status;
    clrec_origin origin;
    long binaries_given, sources_given;
    const char *says;
} attempt;

static void expect_at(int line, attempt a)
{
    the.driver->set_faults(a.faults ? a.faults : "");
    long objects = the.driver->live_objects();
    clrec_plan *plan = NULL;
    clrec_error error = {0};
    clrec_status status =
        machine_plan(a.card, a.n ? a.n : 1024, a.flags, a.cache_path, &plan, &error);
    const char *said = plan ? clrec_plan_info(plan)->reason : error.message;
    cr_assert_eq(status, a.status, "line %d: %s: %s", line, clrec_status_name(status), said);
    cr_assert(!plan || clrec_plan_info(plan)->origin == a.origin, "line %d: %s", line, said);
    cr_assert(!plan || clrec_plan_info(plan)->compiled == (a.sources_given > 0), "line %d", line);
    cr_assert(!a.says || strstr(said, a.says), "line %d: %s", line, said);
    cr_assert_eq(the.driver->calls("clCreateProgramWithBinary"), a.binaries_given, "line %d: %s",
                 line, said);
    cr_assert_eq(the.driver->calls("clCreateProgramWithSource"), a.sources_given, "line %d: %s",
                 line, said);
    clrec_plan_destroy(plan);
    cr_assert_eq(the.driver->live_objects(), objects, "line %d", line);
}
#define EXPECT(...) expect_at(__LINE__, (attempt){__VA_ARGS__})

static clr_record stored_record(void)
{
    clr_record_list list;
    clrec_error error;
    fixture_must(clr_store_list_records(the.f.files, "sum", NULL, NULL, &list, &error), &error);
    clr_record record = list.items[0];
    list.items[0] = (clr_record){0};
    clr_record_list_clear(&list);
    return record;
}

static void cut_binary(clr_binary_kind kind)
{
    clr_record record = stored_record();
    char *path = clr_store_binary_path(the.f.files, &record.binaries[kind]);
    cr_assert_eq(truncate(path, 40), 0);
    free(path);
    clr_record_clear(&record);
}

Test(fallback, a_native_binary_compiles_nothing)
{
    EXPECT(.origin = CLREC_FROM_NATIVE_BINARY, .binaries_given = 1);
    EXPECT(.n = 999, .flags = CLREC_NATIVE_ONLY, .binaries_given = 1, .says = "nearest shape");
    EXPECT(.n = 999, .flags = CLREC_EXACT_SHAPE, .status = CLREC_NOT_FOUND);
    EXPECT(.n = 63, .status = CLREC_NOT_FOUND, .says = "'n >= WX' does not hold");
}

Test(fallback, a_refused_binary_gives_way_to_the_next_and_then_to_the_source)
{
    const char *first = "refuse clCreateProgramWithBinary nth=1 code=-42";
    const char *both = "refuse clBuildProgram on=binary code=-42";
    EXPECT(.faults = first, .flags = CLREC_NO_COMPILE, .origin = CLREC_FROM_PORTABLE_BINARY,
           .binaries_given = 2, .says = "CL_INVALID_BINARY");
    EXPECT(.faults = "refuse clCreateKernel nth=2", .origin = CLREC_FROM_PORTABLE_BINARY,
           .binaries_given = 2);
    EXPECT(.faults = first, .flags = CLREC_NATIVE_ONLY, .status = CLREC_WOULD_COMPILE,
           .binaries_given = 1, .says = "not device code");
    EXPECT(.faults = both, .origin = CLREC_FROM_SOURCE, .binaries_given = 2, .sources_given = 1);
    EXPECT(.faults = both, .flags = CLREC_NO_COMPILE, .status = CLREC_WOULD_COMPILE,
           .binaries_given = 2);
    EXPECT(.faults = "refuse clBuildProgram code=-11", .status = CLREC_OPENCL, .binaries_given = 2,
           .sources_given = 1, .says = "CL_BUILD_PROGRAM_FAILURE");
}

Test(fallback, a_damaged_binary_never_reaches_the_driver)
{
    cut_binary(CLR_BINARY_NATIVE);
    EXPECT(.origin = CLREC_FROM_PORTABLE_BINARY, .binaries_given = 1, .says = "damaged");
    cut_binary(CLR_BINARY_PORTABLE);
    EXPECT(.origin = CLREC_FROM_SOURCE, .sources_given = 1);
}

Test(fallback, another_shapes_binary_is_used_if_compiling_is_forbidden)
{
    machine_tune(16, 8);
    cut_binary(CLR_BINARY_NATIVE);
    cut_binary(CLR_BINARY_PORTABLE);
    EXPECT(.flags = CLREC_NO_COMPILE, .binaries_given = 1, .says = "Took the record of n=16");
}

Test(fallback, a_damaged_record_is_skipped_and_reported)
{
    char pattern[128];
    snprintf(pattern, sizeof pattern, "%s/records/*/*/*.json", the.f.path);
    glob_t found;
    cr_assert(glob(pattern, 0, NULL, &found) == 0 && truncate(found.gl_pathv[0], 100) == 0);
    globfree(&found);
    EXPECT(.status = CLREC_DAMAGED, .says = "clrecords verify");
    machine_tune(16, 8);
    EXPECT(.binaries_given = 1, .says = "damaged");
}

Test(fallback, a_driver_update_costs_one_build_with_a_cache)
{
    the.driver->set_answer(the.cards[0], "accepts_any_binary", "true");
    const char *versions[] = {"CL_DRIVER_VERSION", "CL_DEVICE_VERSION", "CL_PLATFORM_VERSION"};
    for (size_t i = 0; i < CLR_COUNT(versions); i++) {
        the.driver->set_answer(the.cards[0], versions[i], "\"OpenCL 2.0 new\"");
        EXPECT(.flags = CLREC_NO_COMPILE, .cache_path = the.cache_path,
               .status = CLREC_WOULD_COMPILE, .says = "another driver");
        EXPECT(.cache_path = the.cache_path, .origin = CLREC_FROM_SOURCE, .sources_given = 1);
        EXPECT(.flags = CLREC_NO_COMPILE, .cache_path = the.cache_path,
               .origin = CLREC_FROM_PORTABLE_BINARY, .binaries_given = 1, .says = "cache folder");
    }
}

Test(fallback, a_cache_that_cannot_be_made_is_no_failure)
{
    the.driver->set_answer(the.cards[0], "CL_DRIVER_VERSION", "\"new\"");
    clrec_error error;
    fixture_must(clr_file_publish(the.cache_path, "a file", 6, &error), &error);
    EXPECT(.cache_path = the.cache_path, .origin = CLREC_FROM_SOURCE, .sources_given = 1,
           .says = "could not keep");
}

Test(fallback, a_binary_that_the_record_does_not_list_is_found)
{
    clr_record record = stored_record();
    record.binary_count = 0;
    fixture_publish(&the.f, &record);
    EXPECT(.flags = CLREC_NATIVE_ONLY, .binaries_given = 1);
}

Test(fallback, a_card_with_the_same_strings_never_gets_its_neighbours_binary)
{
    the.driver->set_answer(the.cards[1], "accepts_any_binary", "true");
    const uint64_t similar = CLREC_ALLOW_SIMILAR_DEVICE;
    EXPECT(.card = 1, .status = CLREC_NOT_FOUND, .says = "32 compute units");
    EXPECT(.card = 1, .flags = similar | CLREC_NO_COMPILE, .status = CLREC_WOULD_COMPILE);
    EXPECT(.card = 1, .flags = similar, .cache_path = the.cache_path,
           .origin = CLREC_FROM_SIMILAR_DEVICE, .sources_given = 1, .says = "36 compute units");
    EXPECT(.card = 1, .flags = similar, .cache_path = the.cache_path,
           .origin = CLREC_FROM_SIMILAR_DEVICE, .binaries_given = 1);
    the.driver->set_answer(the.cards[1], "CL_DEVICE_MAX_WORK_GROUP_SIZE", "32");
    EXPECT(.card = 1, .flags = similar, .status = CLREC_NOT_FOUND,
           .says = "'WX <= hw.max_work_group_size' does not hold");
}

Test(fallback, the_second_of_two_equal_cards_in_a_context_gets_the_binary)
{
    the.driver->set_answer(the.cards[1], "CL_DEVICE_MAX_COMPUTE_UNITS", "36");
    EXPECT(.card = 1, .flags = CLREC_NATIVE_ONLY, .binaries_given = 1);
}

Test(fallback, local_arrays_count_at_an_untuned_shape)
{
    the.driver->set_answer(the.cards[0], "CL_KERNEL_LOCAL_MEM_SIZE", "65500");
    EXPECT(.n = 999, .status = CLREC_NOT_FOUND, .binaries_given = 1, .says = "65756 bytes");
}

Test(fallback, options_of_other_releases_are_understood_or_refused)
{
    struct {
        clrec_options known;
        uint64_t added;
    } later = {{.size = sizeof later}, 0}, asking = {{.size = sizeof later}, 1};
    const clrec_options earlier = {.size = offsetof(clrec_options, flags), .flags = UINT64_MAX};
    const struct {
        const clrec_options *options;
        clrec_status status;
    } cases[] = {
        {&earlier, CLREC_OK},
        {&later.known, CLREC_OK},
        {&asking.known, CLREC_BAD_INPUT},
        {&(clrec_options){0}, CLREC_BAD_INPUT},
        {&(clrec_options){.size = sizeof earlier, .base_shape_json = "n=1"}, CLREC_BAD_INPUT},
        {&(clrec_options){.size = sizeof earlier, .base_shape_json = "[1]"}, CLREC_BAD_INPUT},
        {&(clrec_options){.size = sizeof earlier, .flags = 1 << 20}, CLREC_BAD_INPUT},
    };
    clrec_store *store = NULL;
    cr_assert_eq(clrec_store_open(the.f.path, &store, NULL), CLREC_OK);
    for (size_t i = 0; i < CLR_COUNT(cases); i++) {
        clrec_plan *plan = NULL;
        cr_expect_eq(clrec_plan_create(store, the.context, the.cards[0], "sum", NULL, 0,
                                       cases[i].options, &plan, NULL),
                     cases[i].status, "case %zu", i);
        clrec_plan_destroy(plan);
    }
    clrec_store_close(store);
}
