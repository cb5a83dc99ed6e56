/*
 * Finds and reads the files that a spec names by relative path. They lie on disk, starting at the
 * spec's folder, or in a table compiled into the program, as the shipped templates do.
 *
 * The spec loader calls this, and so does the layer. All of support/source therefore runs in other
 * people's processes: it reports a failed allocation, and never aborts.
 */
#ifndef CLR_SUPPORT_SOURCE_SOURCE_ROOT_H
#define CLR_SUPPORT_SOURCE_SOURCE_ROOT_H

#include "records/base/text.h"
#include "support/base/embedded.h"

#include <jansson.h>
#include <sys/types.h>

typedef struct clr_source_root {
    const char *spec_path;             /* paths start at its folder; NULL to use `embedded` */
    const clr_embedded_file *embedded; /* may be NULL, for no files */
    json_t *files_read; /* unless NULL, an object that gets each name read as a key */
    /* Unless NULL, one more file: the source that an application passed to OpenCL. */
    const char *memory_name, *memory_text;
    /* Unless NULL, headers that it passed too: their texts by name. They hide files on disk. */
    const json_t *headers;
    /* Unless NULL, the headers that come with clprobe. Their paths start with CLR_SHIPPED_FOLDER.
     */
    const clr_embedded_file *shipped;
} clr_source_root;

#define CLR_SHIPPED_FOLDER "<clprobe>/"

/* Equal for every path that leads to one file. */
typedef struct clr_source_id {
    const char *memory; /* the text of a file that is not on disk */
    dev_t device;
    ino_t inode;
} clr_source_id;

static inline bool clr_source_id_equal(const clr_source_id *a, const clr_source_id *b)
{
    return a->memory == b->memory && a->device == b->device && a->inode == b->inode;
}

/*
 * Looks for a file, or for a folder when `folder` is set. Returns CLREC_OK, CLREC_NOT_FOUND or
 * CLREC_NO_MEMORY. `id` may be NULL.
 */
CLR_CHECKED clrec_status clr_source_root_find(const clr_source_root *root, const char *name,
                                              bool folder, clr_source_id *id);

/* Appends the file to `out`. One that is missing or cannot be read is CLREC_BAD_INPUT. */
CLR_CHECKED clrec_status clr_source_root_read(const clr_source_root *root, const char *name,
                                              size_t limit_bytes, clr_text *out,
                                              clrec_error *error);

/*
 * The path of `name` inside the folder that is the first `length` bytes of `folder`. The caller
 * frees it. NULL if memory ran out.
 */
char *clr_path_join(const char *folder, size_t length, const char *name);

/* The length of the path's folder, with its slash. */
size_t clr_path_folder_length(const char *path);

#endif
