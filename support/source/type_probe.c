#include "support/source/type_probe.h"

#include "records/op/struct_type.h"
#include "support/source/struct_clues.h"

#include <stdlib.h>
#include <string.h>

static const struct scalar {
    const char *name;
    const char *extension; /* that its vectors need; may be NULL */
} SCALARS[] = {{"char", NULL},  {"uchar", NULL},         {"short", NULL},          {"ushort", NULL},
               {"int", NULL},   {"uint", NULL},          {"long", NULL},           {"ulong", NULL},
               {"float", NULL}, {"half", "cl_khr_fp16"}, {"double", "cl_khr_fp64"}};
static const char *const WIDTHS[] = {"", "2", "3", "4", "8", "16"};

/* An array's length is asked as two digits of this base. */
enum { BASE = 128, MAX_DEPTH = 8, MAX_QUESTIONS = 1024 };

/* The answers are read by the same walk over the clues that wrote the questions. */
typedef struct probe {
    clr_struct_clues clues;
    clr_text questions;
    size_t count, types; /* of the constants clr_answer_N, and of the typedefs clr_type_N */
    int answers[MAX_QUESTIONS];
    size_t read;
} probe;

static void begin_question(probe *self)
{
    clr_text_printf(&self->questions, "enum { clr_answer_%zu = ", self->count++);
}

/* The answer is 0 if no type matches, else 1 + the scalar's index * widths + the width's index. */
static void ask_number(probe *self, size_t id)
{
    clr_text *out = &self->questions;
    begin_question(self);
    clr_text_printf(out, "__builtin_types_compatible_p(clr_type_%zu, signed char)\n", id);
    for (size_t code = 0; code < CLR_COUNT(SCALARS) * CLR_COUNT(WIDTHS); code++) {
        const struct scalar *scalar = &SCALARS[code / CLR_COUNT(WIDTHS)];
        const char *width = WIDTHS[code % CLR_COUNT(WIDTHS)];
        /* A pointer to half is allowed everywhere. */
        bool guarded = scalar->extension && (*width || strcmp(scalar->name, "half") != 0);
        if (guarded)
            clr_text_printf(out, "#ifdef %s\n", scalar->extension);
        clr_text_printf(out, "+ %zu * __builtin_types_compatible_p(clr_type_%zu, %s%s)\n%s",
                        code + 1, id, scalar->name, width, guarded ? "#endif\n" : "");
    }
    clr_text_add(out, "};\n");
}

static json_t *read_number(probe *self)
{
    size_t code = (size_t)self->answers[self->read++] - 1;
    return code < CLR_COUNT(SCALARS) * CLR_COUNT(WIDTHS)
               ? json_sprintf("%s%s", SCALARS[code / CLR_COUNT(WIDTHS)].name,
                              WIDTHS[code % CLR_COUNT(WIDTHS)])
               : NULL;
}

static const json_t *inner_members(const probe *self, const json_t *member, unsigned depth)
{
    const char *type = json_string_value(json_array_get(member, 1));
    return depth < MAX_DEPTH ? clr_struct_clue(&self->clues, type, false) : NULL;
}

static json_int_t dimensions_of(const json_t *member)
{
    return json_integer_value(json_array_get(member, 2));
}

static void ask_struct(probe *self, size_t id, const json_t *members, unsigned depth);

/*
 * Declares clr_type_<id> as the member's element, and returns that id. The constants clr_end_<id>,
 * clr_widest_<id> and clr_fits_<id> follow the layout that a spec gives the members so far.
 */
static size_t ask_member(probe *self, size_t outer, size_t previous, const json_t *member,
                         unsigned depth)
{
    clr_text *out = &self->questions;
    const char *name = json_string_value(json_array_get(member, 0));
    size_t id = self->types++;
    clr_text_printf(out, "typedef __typeof__(((clr_type_%zu *)0)->%s", outer, name);
    for (json_int_t i = 0; i < dimensions_of(member); i++)
        clr_text_add(out, "[0]");
    clr_text_printf(out, ") clr_type_%zu;\n", id);
    const json_t *inner = inner_members(self, member, depth);
    if (inner) {
        ask_struct(self, id, inner, depth + 1);
    } else {
        ask_number(self, id);
        clr_text_printf(out, "enum { clr_align_%zu = sizeof(clr_type_%zu) };\n", id, id);
    }
    clr_text_printf(out, "CLR_MEMBER(%zu, %zu, %zu, %s)\n", id, previous, outer, name);
    for (int unit = BASE; dimensions_of(member) && unit; unit /= BASE) {
        begin_question(self);
        clr_text_printf(out, "clr_length_%zu / %d %% %d };\n", id, unit, BASE);
    }
    return id;
}

/* The last answer says whether the struct has the layout that a spec gives it. */
static void ask_struct(probe *self, size_t id, const json_t *members, unsigned depth)
{
    size_t last = self->types++;
    clr_text_printf(&self->questions, "CLR_BEGIN(%zu)\n", last);
    for (size_t i = 0; i < json_array_size(members) && self->count <= MAX_QUESTIONS; i++)
        last = ask_member(self, id, last, json_array_get(members, i), depth);
    begin_question(self);
    clr_text_printf(&self->questions, "CLR_END(%zu, %zu) };\n", id, last);
}

static json_t *read_struct(probe *self, const json_t *members, unsigned depth)
{
    json_t *fields = json_array();
    bool is_whole = true;
    for (size_t i = 0; i < json_array_size(members); i++) {
        const json_t *member = json_array_get(members, i);
        const json_t *inner = inner_members(self, member, depth);
        json_t *field = json_pack("[Oo]", json_array_get(member, 0),
                                  inner ? read_struct(self, inner, depth + 1) : read_number(self));
        if (dimensions_of(member)) {
            int length = self->answers[self->read] * BASE + self->answers[self->read + 1];
            self->read += 2;
            is_whole &= !json_array_append_new(field, json_integer(length));
        }
        is_whole &= !json_array_append_new(fields, field);
    }
    is_whole &= self->answers[self->read++] == 1;
    json_t *type = is_whole ? json_pack("{sO}", "struct", fields) : NULL;
    json_decref(fields);
    return type;
}

size_t clr_struct_type_bytes(json_t *type)
{
    clr_arena arena = {0};
    clr_type layout;
    clrec_error error;
    bool is_valid =
        json_is_object(type) &&
        clr_struct_type_read(&(clr_json_node){.json = type}, &arena, &layout, &error) == CLREC_OK;
    clr_arena_free(&arena);
    return is_valid ? clr_type_bytes(&layout) : 0;
}

static const char LAYOUT_MACROS[] =
    "#define CLR_ROUND(bytes, unit) (((bytes) + (unit) - 1) / (unit) * (unit))\n"
    "#define CLR_BEGIN(n) enum { clr_end_##n = 0, clr_widest_##n = 1, clr_fits_##n = 1 };\n"
    "#define CLR_MEMBER(n, previous, outer, name) enum {"
    " clr_at_##n = __builtin_offsetof(clr_type_##outer, name),"
    " clr_end_##n = clr_at_##n + sizeof(((clr_type_##outer *)0)->name),"
    " clr_length_##n = (clr_end_##n - clr_at_##n) / sizeof(clr_type_##n),"
    " clr_widest_##n = +clr_align_##n > +clr_widest_##previous ? +clr_align_##n"
    "                                                          : +clr_widest_##previous,"
    " clr_fits_##n = clr_fits_##previous && clr_length_##n < 128 * 128 &&"
    "                clr_at_##n == CLR_ROUND(clr_end_##previous, clr_align_##n) };\n"
    "#define CLR_END(n, last) clr_fits_##last &&"
    " sizeof(clr_type_##n) == CLR_ROUND(clr_end_##last, clr_widest_##last),"
    " clr_align_##n = clr_widest_##last\n";

static void write_questions(probe *self, json_t *types, bool of_structs)
{
    for (size_t i = 0; i < CLR_COUNT(SCALARS); i++)
        if (SCALARS[i].extension)
            clr_text_printf(&self->questions,
                            "#ifdef %s\n#pragma OPENCL EXTENSION %s : enable\n#endif\n",
                            SCALARS[i].extension, SCALARS[i].extension);
    clr_text_add(&self->questions, of_structs ? LAYOUT_MACROS : "");
    const char *name;
    json_t *type;
    json_object_foreach (types, name, type) {
        const json_t *members = clr_struct_clue(&self->clues, name, true);
        if (!json_is_null(type) || (of_structs && !members))
            continue;
        size_t id = self->types++;
        clr_text_printf(&self->questions, "typedef %s clr_type_%zu;\n", name, id);
        if (of_structs)
            ask_struct(self, id, members, 0);
        else
            ask_number(self, id);
    }
}

static void read_answers(probe *self, json_t *types, bool of_structs)
{
    for (void *at = json_object_iter(types); at; at = json_object_iter_next(types, at)) {
        const json_t *members = clr_struct_clue(&self->clues, json_object_iter_key(at), true);
        if (!json_is_null(json_object_iter_value(at)) || (of_structs && !members))
            continue;
        json_t *type = of_structs ? read_struct(self, members, 0) : read_number(self);
        if (json_is_string(type) || clr_struct_type_bytes(type))
            json_object_iter_set(types, at, type);
        json_decref(type);
    }
}

/* With a source it looks for structs, and without one for numbers. */
static void run_probe(const char *source, json_t *types, clr_type_asker ask, void *context)
{
    probe self = {0};
    if (source)
        clr_struct_clues_create(source, &self.clues);
    write_questions(&self, types, source != NULL);
    if (self.count && self.count <= MAX_QUESTIONS && !self.questions.failed &&
        ask(context, self.questions.data, self.count, self.answers))
        read_answers(&self, types, source != NULL);
    clr_text_free(&self.questions);
    clr_struct_clues_clear(&self.clues);
}

void clr_probe_numeric_types(json_t *types, clr_type_asker ask, void *context)
{
    run_probe(NULL, types, ask, context);
}

void clr_probe_struct_types(const char *source, json_t *types, clr_type_asker ask, void *context)
{
    run_probe(source, types, ask, context);
}
