#include "tests/replay/driver.h"

#include <stdlib.h>
#include <string.h>

static object *newest;

object *replay_new(object *owner)
{
    object *made = replay_must(calloc(1, sizeof *made));
    made->dispatch = &replay_dispatch;
    made->older = newest;
    made->references = 1;
    made->owner = owner;
    if (owner)
        owner->references++;
    newest = made;
    return made;
}

object *replay_use(void *handle)
{
    object *used = handle;
    if (!used || !used->references)
        replay_die("an object was used after its release", NULL);
    return used;
}

cl_int replay_retain(const char *call, void *handle)
{
    ENTER(call, NULL, NULL);
    if (!refusal)
        replay_use(handle)->references++;
    return refusal;
}

cl_int replay_release(const char *call, void *handle)
{
    ENTER(call, NULL, NULL);
    for (object *held = refusal ? NULL : replay_use(handle); held && !--held->references;
         held = held->owner) {
        if (!held->is_part)
            free(held->bytes);
        free(held->options);
        held->bytes = held->options = NULL;
    }
    return refusal;
}

long replay_live_objects(void)
{
    long count = 0;
    replay_lock();
    for (const object *each = newest; each; each = each->older)
        count += each->references && !each->answers;
    replay_unlock(NULL);
    return count;
}

void *replay_created(object *made, cl_int code, cl_int *code_out)
{
    if (code_out)
        *code_out = code;
    return made;
}

int replay_place(const object *holder, const void *device)
{
    for (cl_uint i = 0; i < holder->device_count; i++)
        if (holder->devices[i] == device)
            return (int)i;
    return !device && holder->device_count == 1 ? 0 : -1;
}

cl_int replay_give(reply to, const void *bytes, size_t size)
{
    if (to.value && to.room < size)
        return CL_INVALID_VALUE;
    if (to.value && size)
        memcpy(to.value, bytes, size);
    if (to.size)
        *to.size = size;
    return CL_SUCCESS;
}

cl_int replay_give_text(reply to, const char *text)
{
    return replay_give(to, text, strlen(text) + 1);
}
