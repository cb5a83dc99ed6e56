#include "records/store/bundle.h"
#include "tests/unit/records/store/fixture.h"

#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

TestSuite(store, .init = set_up, .fini = tear_down);

static const clr_digest *model(void)
{
    return &the.record.identity.model_key;
}

static size_t count_records(clr_store *store, const char *name, const clr_digest *model_key)
{
    clr_record_list list;
    MUST(clr_store_list_records(store, name, model_key, &the.sink, &list, &error));
    size_t count = list.count;
    clr_record_list_clear(&list);
    return count;
}

Test(store, any_name_is_safe_and_distinct_without_case)
{
    char longest[256] = "";
    memset(longest, 'x', sizeof longest - 1);
    const char *names[] = {"gemm", "GEMM", "../up", "/abs", ".", "..",  "a/b",  "a_b",
                           "con",  "",     "a b",   "a\nb", "é", "-rf", longest};
    for (size_t i = 0; i < CLR_COUNT(names); i++) {
        put_like(names[i], json_pack("{si}", "n", 1));
        clr_path path = clr_path_of_records(names[i], NULL);
        const char *slug = path.text + strlen("records/");
        cr_assert(strlen(slug) <= 45 &&
                  !slug[strspn(slug, "abcdefghijklmnopqrstuvwxyz0123456789_-")]);
    }
    for (size_t i = 0; i < CLR_COUNT(names); i++)
        cr_assert_eq(count_records(the.store, names[i], NULL), 1, "%s", names[i]);
    cr_assert_eq(count_records(the.store, NULL, model()), CLR_COUNT(names) + 1);
    clr_identity other = made_up_device("Beta", "1.0");
    cr_assert_eq(count_records(the.store, NULL, &other.model_key), 0);
    cr_assert_eq(the.damaged, 0);
}

static clrec_status collect_shape(void *context, const clr_stored_shape *shape, clrec_error *error)
{
    json_t *json = json_object();
    for (size_t i = 0; i < shape->count; i++)
        json_object_set_new(json, shape->names[i], clr_value_to_json(&shape->values[i]));
    json_object_set_new(context, shape->file, json);
    (void)error;
    return CLREC_OK;
}

static void check_listed_shapes(clr_store *store, size_t expected)
{
    json_t *found = json_object(), *shape;
    MUST(
        clr_store_list_shapes(store, "op", model(), NULL, collect_shape, found, &the.sink, &error));
    cr_assert_eq(json_object_size(found), expected);
    const char *file;
    json_object_foreach (found, file, shape) {
        clr_record record;
        MUST(clr_store_get_listed_record(store, "op", model(), file, &record, &error));
        cr_assert(json_equal(record.shape, shape), "%s", file);
        clr_record_clear(&record);
    }
    json_decref(found);
}

Test(store, every_kind_of_shape_is_listed_from_a_folder_and_a_bundle)
{
    const char *shapes[] = {
        "{}",
        "{\"m\": 1, \"n\": 2}",
        "{\"M\": 1, \"n\": 2}",
        "{\"n\": -3}",
        "{\"n\": 0.5}",
        "{\"n\": \"../x\"}",
        "{\"n\": true}",
        "{\"n\": 9223372036854775807}",
        "{\"a/b\": 1}",
        ("{\"a_very_long_name_of_a_variable_number_one_______\": 1,"
         " \"a_very_long_name_of_a_variable_number_two_______\": 2}"),
    };
    for (size_t i = 0; i < CLR_COUNT(shapes); i++)
        put_like("op", json_loads(shapes[i], 0, NULL));
    put_like("op", json_pack("{si si}", "n", 2, "m", 1));
    check_listed_shapes(the.store, CLR_COUNT(shapes));

    clr_record_list list;
    clr_text bytes = {0};
    clr_store *bundle;
    MUST(clr_store_list_records(the.store, NULL, NULL, NULL, &list, &error));
    MUST(clr_bundle_write(the.store, &list, false, &bytes, &error));
    MUST(clr_store_open_bundle(bytes.data, bytes.size, &bundle, &error));
    check_listed_shapes(bundle, CLR_COUNT(shapes));
    cr_assert_eq(count_records(bundle, NULL, NULL), list.count);
    cr_assert_eq(clr_store_put_record(bundle, &the.record, NULL), CLREC_BAD_INPUT);
    clr_store_close(bundle);

    clr_record first = list.items[0];
    list.items[0] = list.items[5];
    list.items[5] = first;
    clr_text again = {0};
    MUST(clr_bundle_write(the.store, &list, false, &again, &error));
    cr_assert(again.size == bytes.size && memcmp(again.data, bytes.data, bytes.size) == 0);
    clr_text_free(&again);
    clr_text_free(&bytes);
    clr_record_list_clear(&list);
}

Test(store, native_binaries_come_first_however_many_there_are)
{
    clr_binary put, found[CLR_MAX_BINARIES];
    for (size_t size = 1; size <= 12; size++)
        MUST(clr_store_put_binary(the.store, &the.record.build_key, &the.record.identity,
                                  size == 1 ? CLR_BINARY_NATIVE : CLR_BINARY_PORTABLE,
                                  "twelve bytes", size, NULL, &put, &error));
    size_t count;
    MUST(clr_store_find_binaries(the.store, &put.key, found, &count, &error));
    cr_assert_eq(count, CLR_MAX_BINARIES);
    cr_assert(found[0].kind == CLR_BINARY_NATIVE && found[1].size == sizeof BINARY_BYTES);
    clr_identity updated = made_up_device("Alpha", "2.0");
    clr_digest key = clr_binary_key(&the.record.build_key, &updated);
    MUST(clr_store_find_binaries(the.store, &key, found, &count, &error));
    cr_assert_eq(count, 0);
}

Test(store, a_binary_is_dropped_only_if_nobody_needs_it)
{
    json_t *learned = json_pack("{sb}", "learned", true);
    clr_binary kept, unused;
    const clr_record *r = &the.record;
    const json_t *notes[] = {learned, NULL}; /* the second writer of these bytes says nothing */
    for (size_t i = 0; i < CLR_COUNT(notes); i++)
        MUST(clr_store_put_binary(the.store, &r->build_key, &r->identity, CLR_BINARY_NATIVE, "a", 1,
                                  notes[i], &kept, &error));
    MUST(clr_store_put_binary(the.store, &r->build_key, &r->identity, CLR_BINARY_NATIVE, "b", 1,
                              NULL, &unused, &error));
    const clr_binary *all[] = {r->binaries, &kept, &unused};
    for (size_t i = 0; i < CLR_COUNT(all); i++) {
        MUST(clr_store_drop_binary(the.store, "another", all[i], &error));
        cr_assert_eq(access(clr_path_of_clbin(all[i]).text, F_OK) == 0, all[i] != &unused);
    }
    json_decref(learned);
}

Test(store, a_record_that_could_not_be_read_back_replaces_nothing)
{
    clr_record bad = the.record;
    bad.document = (clr_digest){"../../etc/passwd"};
    cr_assert_eq(clr_store_put_record(the.store, &bad, NULL), CLREC_BAD_INPUT);
    cr_assert_eq(count_records(the.store, "fill", NULL), 1);
}

Test(store, links_and_pipes_are_damage_and_are_not_followed)
{
    clr_path path = clr_path_of_record("fill", model(), the.record.shape);
    clr_record record;
    cr_assert(rename(path.text, "outside") == 0 && symlink("../../../outside", path.text) == 0);
    cr_assert_eq(clr_store_get_record(the.store, "fill", model(), the.record.shape, &record, NULL),
                 CLREC_DAMAGED);
    cr_assert(unlink(path.text) == 0 && mkfifo(path.text, 0666) == 0);
    cr_assert_eq(count_records(the.store, NULL, NULL), 0);
    cr_assert_eq(the.damaged, 1);
    MUST(clr_store_put_record(the.store, &the.record, &error));
    cr_assert_eq(count_records(the.store, NULL, NULL), 1);

    cr_assert(mkdir("elsewhere", 0777) == 0);
    cr_assert(symlink("../elsewhere", clr_path_of_records("linked", NULL).text) == 0);
    record = the.record;
    memcpy(record.name, "linked", sizeof "linked");
    cr_assert_eq(clr_store_put_record(the.store, &record, NULL), CLREC_DAMAGED);
    cr_assert(rmdir("elsewhere") == 0, "it must still be empty");
    cr_assert_eq(
        clr_store_get_listed_record(the.store, "fill", model(), "../00000000.json", &record, NULL),
        CLREC_NOT_FOUND);
}

Test(store, a_record_in_the_place_of_another_is_damage)
{
    json_t *shape = json_pack("{si}", "n", 65);
    cr_assert(rename(clr_path_of_record("fill", model(), the.record.shape).text,
                     clr_path_of_record("fill", model(), shape).text) == 0);
    clr_record record;
    cr_assert_eq(clr_store_get_record(the.store, "fill", model(), shape, &record, NULL),
                 CLREC_DAMAGED);
    json_decref(shape);
}

enum { THREADS = 4, TURNS = 10 };

static void *add_to_time(void *unused)
{
    for (int i = 0; i < TURNS; i++) {
        int lock;
        clr_record record;
        MUST(clr_store_lock(the.store, "fill", &lock, &error));
        MUST(clr_store_get_record(the.store, "fill", model(), the.record.shape, &record, &error));
        record.time_ns++;
        MUST(clr_store_put_record(the.store, &record, &error));
        clr_store_unlock(lock);
        clr_record_clear(&record);
    }
    return unused;
}

Test(store, the_lock_loses_no_update_between_threads)
{
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++)
        cr_assert(pthread_create(&threads[i], NULL, add_to_time, NULL) == 0);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    clr_record record;
    MUST(clr_store_get_record(the.store, "fill", model(), the.record.shape, &record, &error));
    cr_assert_eq(record.time_ns, the.record.time_ns + THREADS * TURNS);
    clr_record_clear(&record);
}
