#include "records/base/arena.h"
#include "records/base/hash.h"
#include "records/base/json.h"

#include <criterion/criterion.h>

Test(hash, a_digest_is_plain_sha256)
{
    clr_digest digest = clr_digest_of("abc", 3);
    cr_assert_str_eq(digest.hex,
                     "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

static bool same_key(const char *a, const char *b)
{
    json_t *left = json_loads(a, 0, NULL);
    json_t *right = json_loads(b, 0, NULL);
    cr_assert(left && right);
    clr_digest keys[] = {clr_digest_of_json("test", left), clr_digest_of_json("test", right)};
    json_decref(left);
    json_decref(right);
    return clr_digest_equal(&keys[0], &keys[1]);
}

Test(hash, json_is_hashed_by_value)
{
    cr_assert(same_key("{\"a\": 1, \"b\": 0.5}", "{\"b\": 5e-1, \"a\": 1}"));
    cr_assert_not(same_key("[\"ab\", \"c\"]", "[\"a\", \"bc\"]"));
    cr_assert_not(same_key("[1]", "[1.0]"));
}

Test(hash, a_path_is_no_digest)
{
    clr_digest digest;
    cr_assert_not(clr_digest_parse("../../etc/passwd", &digest));
    cr_assert_not(clr_digest_parse(NULL, &digest));
}

Test(json, bad_utf8_is_replaced)
{
    json_t *text = clr_json_text("caf\xC3\xA9 \xFF \xED\xA0");
    cr_assert_str_eq(json_string_value(text), "caf\xC3\xA9 \xEF\xBF\xBD \xEF\xBF\xBD\xEF\xBF\xBD");
    json_decref(text);
}

Test(text, suggests_only_close_words)
{
    const char *const words[] = {"global", "local", "constraints"};
    cr_assert_str_eq(clr_closest_word("constriants", words, 3), "constraints");
    cr_assert_null(clr_closest_word("tolerance", words, 3));
}

Test(error, a_prefix_keeps_the_cause)
{
    clrec_error error;
    cr_assert_eq(clr_fail_cl(&error, -5, "clFinish"), CLREC_OPENCL);
    clr_error_prefix(&error, "step %d", 2);
    cr_assert_str_eq(error.message, "step 2: clFinish: CL_OUT_OF_RESOURCES (-5)");
    cr_assert_eq(error.cl_code, -5);
}

Test(arena, refuses_a_size_that_overflows)
{
    clr_arena arena = {0};
    cr_assert_null(clr_arena_alloc(&arena, SIZE_MAX / 2, 4));
    cr_assert_not_null(clr_arena_alloc(&arena, 100000, 4));
    clr_arena_free(&arena);
}
