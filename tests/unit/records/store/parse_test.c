#include "records/base/random.h"
#include "records/store/parse.h"

#include <criterion/criterion.h>
#include <string.h>

static const char *const texts[] = {
    "{\"a\": [1, -2, 0, -0, 0.1, -1.5e-7, 1E+3, 12e2, 1.7976931348623157e308, 5e-324], \"b\": {}}",
    "[9223372036854775807, -9223372036854775808, true, false, null, [], [[]], \"\"] \r\n",
    "{\"\\u00e9\\ud83d\\ude00\\u20ac\\u0041\": \"\\\"\\\\\\/\\b\\f\\n\\r\\t\", \"é€😀\": 1}",
    "{\"a\": 1, \"b\": {\"a\": 2}, \"c\": 3}",
    "[\"a line that is long enough for several words, \\\"quoted\\\", with é and \\\\ in it #]\"]",
    "[9223372036854775808]",
    "[18446744073709551617]",
    "[1e999]",
    "[01]",
    "[1.]",
    "[1,]",
    "[1] 2",
    "{\"a\": 1, \"a\": 1}",
    "[\"\\ud83d\"]",
    "[\"\\ude00\"]",
    "[\"\\u0000\"]",
    "[\"\xff\"]",
    "",
};

static void compare_with_jansson(const char *text, size_t size)
{
    json_t *ours;
    clrec_status status = clr_json_parse(text, size, &ours, NULL);
    json_t *theirs = json_loadb(text, size, JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, NULL);
    if (memchr(text, 0, size) || !theirs ? status != CLREC_DAMAGED : !json_equal(ours, theirs))
        cr_assert_fail("%.*s", (int)size, text);
    json_decref(ours);
    json_decref(theirs);
}

Test(parse, agrees_with_jansson_on_texts_and_their_mutations)
{
    clr_random random = {1};
    for (size_t i = 0; i < CLR_COUNT(texts); i++) {
        size_t size = strlen(texts[i]);
        for (size_t cut = 0; cut <= size; cut++)
            compare_with_jansson(texts[i], cut);
        for (int round = 0; size && round < 3000; round++) {
            unsigned char changed[256];
            memcpy(changed, texts[i], size + 1);
            for (int flips = round % 2; flips >= 0; flips--)
                changed[clr_random_below(&random, size)] ^=
                    (unsigned char)(1U << clr_random_below(&random, 8));
            compare_with_jansson((const char *)changed, size);
        }
    }
}

Test(parse, nesting_is_bounded)
{
    static char brackets[100000];
    memset(brackets, '[', sizeof brackets);
    json_t *value;
    cr_assert_eq(clr_json_parse(brackets, sizeof brackets, &value, NULL), CLREC_DAMAGED);
}
