/* Bytes from a link, whole and cut short. */
#include "support/link/message.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

static void require_round_trip(const clr_message *message)
{
    clr_text bytes = {0};
    clr_message again = {0};
    size_t used = 0;
    clr_message_encode(&bytes, message);
    FUZZ_REQUIRE(clr_message_decode(bytes.data, bytes.size, &again, &used, NULL) == CLREC_OK);
    FUZZ_REQUIRE(used == bytes.size && again.worker == message->worker);
    FUZZ_REQUIRE(json_equal(again.head, message->head));
    FUZZ_REQUIRE(again.payload_size == message->payload_size &&
                 memcmp(again.payload, message->payload, again.payload_size) == 0);
    json_decref(again.head);
    clr_text_free(&bytes);
}

bool fuzz_one(clr_text *input, clrec_error *error)
{
    for (size_t at = 0, used = 0; at < input->size; at += used) {
        clr_message message = {0};
        const char *bytes = input->data + at;
        if (clr_message_decode(bytes, input->size - at, &message, &used, error) != CLREC_OK ||
            !used)
            return false;
        FUZZ_REQUIRE(used <= input->size - at);
        require_round_trip(&message);
        clr_message_get_error(message.head, error);
        json_decref(message.head);
        for (size_t size = used - 1, part = 0; size; size /= 2)
            FUZZ_REQUIRE(clr_message_decode(bytes, size, &message, &part, NULL) == CLREC_OK &&
                         !part);
    }
    return true;
}
