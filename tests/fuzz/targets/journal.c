/* Lines of a journal, each given the checksum that it ought to have. */
#include "manage/journal/line.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

enum { CHECKSUM_DIGITS = 16 };

static void mend(char *line, size_t size)
{
    static const char key[] = "\"checksum\":\"";
    static const char *const head_keys[] = {"format", "name", "op_key", "device", "shape"};
    char *at = memmem(line, size, key, strlen(key));
    if (!at || (size_t)(line + size - at) < strlen(key) + CHECKSUM_DIGITS)
        return;
    json_t *tail = json_loadb(line, size, 0, NULL), *head = json_object();
    for (size_t i = 0; i < CLR_COUNT(head_keys); i++) {
        json_object_set(head, head_keys[i], json_object_get(tail, head_keys[i]));
        json_object_del(tail, head_keys[i]);
    }
    json_object_del(tail, "checksum");
    clr_hasher hasher;
    clr_hash_begin(&hasher, "trial");
    clr_hash_json(&hasher, head);
    clr_hash_json(&hasher, tail);
    memcpy(at + strlen(key), clr_hash_end(&hasher).hex, CHECKSUM_DIGITS);
    json_decref(head);
    json_decref(tail);
}

bool fuzz_one(clr_text *input, clrec_error *error)
{
    clr_line_parser parser = {0};
    bool accepted = true;
    for (size_t at = 0, size; at < input->size; at += size + 1) {
        char *text = input->data + at;
        size = strcspn(text, "\n");
        mend(text, size);
        clr_line line;
        clr_text again = {0};
        if (clr_line_parse(&parser, text, size, &line) != CLREC_OK)
            accepted = false;
        else if (clr_line_write(line.name, &line.trial, line.number, &again, error) == CLREC_OK)
            FUZZ_REQUIRE(clr_line_parse(&parser, again.data, again.size - 1, &line) == CLREC_OK);
        clr_text_free(&again);
    }
    clr_line_parser_clear(&parser);
    return accepted;
}
