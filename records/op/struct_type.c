#include "records/op/struct_type.h"

#include "records/op/source.h"

#include <string.h>

enum { MAX_FIELDS = 1024, MAX_DEPTH = 8, MAX_NAME_LENGTH = 63 };

typedef struct layout {
    clr_arena *arena;
    clrec_error *error;
    unsigned depth;
    clr_text fields; /* an array of clr_field */
    unsigned bytes, alignment;
} layout;

static clrec_status read_struct(const clr_json_node *node, const layout *outer, clr_type *type,
                                unsigned *alignment);

static unsigned round_up(unsigned bytes, unsigned alignment)
{
    return (bytes + alignment - 1) / alignment * alignment;
}

/* Adds the scalars of one value of `type` at the struct's end. `index` is negative if no array. */
static clrec_status add_value(layout *self, const char *name, int index, const clr_type *type)
{
    for (unsigned i = 0; i < clr_type_value_count(type); i++) {
        clr_scalar_place place = clr_type_place(type, i);
        clr_text path = {0};
        clr_text_add(&path, name);
        if (index >= 0)
            clr_text_printf(&path, "[%d]", index);
        clr_type_print_part(&path, type, i);
        clr_field field = {.type = *place.type, .offset = self->bytes + (unsigned)place.at};
        field.type.lanes = field.type.stored_lanes = 1;
        field.name = path.failed ? NULL : clr_arena_copy(self->arena, path.data, path.size);
        clr_text_free(&path);
        clr_text_append(&self->fields, &field, sizeof field);
        if (!field.name || self->fields.failed)
            return clr_fail_memory(self->error);
    }
    self->bytes += (unsigned)clr_type_bytes(type);
    return CLREC_OK;
}

static clrec_status read_member_type(const layout *self, const clr_json_node *node, clr_type *type,
                                     unsigned *alignment)
{
    if (json_is_object(node->json))
        return read_struct(node, self, type, alignment);
    const char *name = json_string_value(node->json);
    if (!name || !clr_type_parse(name, type))
        return clr_json_node_expected(node, "a type such as \"float\" or \"int2\"", self->error);
    *alignment = (unsigned)clr_type_bytes(type);
    return CLREC_OK;
}

static clrec_status read_member(layout *self, const clr_json_node *node)
{
    const json_t *given_name = json_array_get(node->json, 0);
    const char *name = json_string_value(given_name);
    size_t length = json_array_size(node->json);
    if (length < 2 || length > 3 || !name || !clr_is_identifier(name) ||
        strlen(name) > MAX_NAME_LENGTH)
        return clr_json_node_fail(node, self->error,
                                  "must be [name, type], or [name, type, count] for an array");
    for (size_t i = 0; i < node->index; i++)
        if (json_equal(json_array_get(json_array_get(node->parent->json, i), 0), given_name))
            return clr_json_node_fail(node, self->error, "an earlier field is called %s too", name);
    clr_json_node type_node = clr_json_node_item(node, 1);
    clr_type type;
    unsigned alignment = 1;
    CLR_TRY(read_member_type(self, &type_node, &type, &alignment));
    json_int_t count = length == 3 ? json_integer_value(json_array_get(node->json, 2)) : 1;
    if (count < 1)
        return clr_json_node_fail(node, self->error, "the count must be a whole number from 1");
    size_t room = MAX_FIELDS - self->fields.size / sizeof(clr_field);
    if (count > MAX_FIELDS || (size_t)count * clr_type_value_count(&type) > room)
        return clr_json_node_fail(node, self->error, "a struct may hold %d numbers", MAX_FIELDS);
    self->bytes = round_up(self->bytes, alignment);
    self->alignment = alignment > self->alignment ? alignment : self->alignment;
    for (int i = 0; i < count; i++)
        CLR_TRY(add_value(self, name, length == 3 ? i : -1, &type));
    return CLREC_OK;
}

static clrec_status read_members(layout *self, const clr_json_node *node, clr_type *type)
{
    static const char *const keys[] = {"struct", NULL};
    CLR_TRY(clr_json_node_check_keys(node, "a struct type", keys, self->error));
    clr_json_node members = clr_json_node_member(node, "struct");
    if (self->depth > MAX_DEPTH)
        return clr_json_node_fail(node, self->error, "structs may be nested %d deep", MAX_DEPTH);
    if (!json_array_size(members.json))
        return clr_json_node_fail(&members, self->error, "must list one or more [name, type]");
    for (size_t i = 0; i < json_array_size(members.json); i++) {
        clr_json_node member = clr_json_node_item(&members, i);
        CLR_TRY(read_member(self, &member));
    }
    clr_field *fields = clr_arena_alloc(self->arena, self->fields.size, 1);
    if (!fields)
        return clr_fail_memory(self->error);
    memcpy(fields, clr_text_string(&self->fields), self->fields.size);
    unsigned bytes = round_up(self->bytes, self->alignment);
    *type = (clr_type){.scalar = "struct",
                       .kind = CLR_UNSIGNED,
                       .scalar_bytes = 1,
                       .lanes = bytes,
                       .stored_lanes = bytes,
                       .fields = fields,
                       .field_count = (unsigned)(self->fields.size / sizeof *fields)};
    return CLREC_OK;
}

static clrec_status read_struct(const clr_json_node *node, const layout *outer, clr_type *type,
                                unsigned *alignment)
{
    layout self = {
        .arena = outer->arena, .error = outer->error, .depth = outer->depth + 1, .alignment = 1};
    clrec_status status = read_members(&self, node, type);
    *alignment = self.alignment;
    clr_text_free(&self.fields);
    return status;
}

clrec_status clr_struct_type_read(const clr_json_node *node, clr_arena *arena, clr_type *type,
                                  clrec_error *error)
{
    unsigned alignment;
    return read_struct(node, &(layout){.arena = arena, .error = error}, type, &alignment);
}
