/*
 * The likely members of a source's structs, read from text that has not been preprocessed. No
 * driver lists a struct's members, so type_probe.c takes their names from here and has the compiler
 * confirm them. A struct with a directive, a pointer, a bit-field or a union in it is left out.
 */
#ifndef CLR_SUPPORT_SOURCE_STRUCT_CLUES_H
#define CLR_SUPPORT_SOURCE_STRUCT_CLUES_H

#include <jansson.h>
#include <stdbool.h>

typedef struct clr_struct_clues {
    json_t *structs;  /* the members of each "name" and "struct tag" */
    json_t *typedefs; /* the type that each other typedef names */
} clr_struct_clues;

/* If memory runs out, there are fewer clues. */
void clr_struct_clues_create(const char *source, clr_struct_clues *clues);
void clr_struct_clues_clear(clr_struct_clues *clues);

/*
 * The type's members, each as [name, type, number of array dimensions], or NULL. A name can be a
 * struct in one branch of an #if and a number in another. It counts only with `is_no_number`.
 */
const json_t *clr_struct_clue(const clr_struct_clues *clues, const char *type, bool is_no_number);

#endif
