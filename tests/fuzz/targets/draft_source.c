/* What `cltuner init` reads from OpenCL C itself, before and after it asks the compiler. */
#include "tests/fuzz/fuzz.h"
#include "tuner/spec/draft/clues.h"
#include "tuner/spec/draft/conditions.h"

enum { MAX_WORDS = 64 };

static void ask_about_words(const clr_clues *clues, const char *kernel)
{
    size_t count = 0;
    const char *word;
    json_t *value;
    json_object_foreach (clues->words, word, value) {
        if (++count > MAX_WORDS)
            break;
        size_t position = clr_clue_position(clues, word);
        FUZZ_REQUIRE(position == SIZE_MAX || position < clues->count);
        FUZZ_REQUIRE(clr_clue_role(clues, word) <= CLR_ROLE_DECORATION);
        FUZZ_REQUIRE(clr_word_among(clr_clue_access(clues, kernel, word), " in out inout "));
        FUZZ_REQUIRE(clr_clue_channel_type(clues, kernel, word));
    }
}

bool fuzz_one(clr_text *input, clrec_error *error)
{
    const char *source = clr_text_string(input);
    clr_text traced = {0}, signatures = {0};
    json_decref(clr_conditions_list(source, &traced));
    clr_source_without_bodies(source, &signatures);
    clr_text_free(&traced);
    clr_text_free(&signatures);

    clr_clues clues;
    clr_clues_create(source, &clues);
    const char *kernel = clr_clue_first_kernel(&clues);
    bool accepted = kernel != NULL;
    if (accepted) {
        FUZZ_REQUIRE(clr_clue_dims(&clues, kernel) <= 3);
        ask_about_words(&clues, kernel);
    } else {
        clr_error_set(error, CLREC_NOT_FOUND, "the source has no kernel");
    }
    clr_clues_clear(&clues);
    return accepted;
}
