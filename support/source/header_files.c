#include "support/source/header_files.h"

#include "support/source/directive.h"
#include "support/text/decode.h"

#include <stdlib.h>
#include <string.h>

clrec_status clr_header_load(const clr_includes *includes, clr_header **list, const char *name,
                             clr_header **found, clrec_error *error)
{
    const clr_source_root *root = includes->source_root;
    clr_source_id id = {0};
    clrec_status status = clr_source_root_find(root, name, false, &id);
    for (*found = *list; status == CLREC_OK && *found; *found = (*found)->next)
        if (clr_source_id_equal(&(*found)->id, &id))
            return CLREC_OK;
    clr_header *file = *found = status == CLREC_NO_MEMORY ? NULL : malloc(sizeof *file);
    if (!file)
        return clr_fail_memory(error);
    *file = (clr_header){.id = id, .number = *list ? (*list)->number + 1 : 0, .next = *list};
    *list = file;
    CLR_TRY(clr_source_root_read(root, name, CLR_MAX_SOURCE_BYTES, &file->text, error));
    CLR_TRY(clr_decode_text(name, &file->text, error));
    if (!clr_find_include_guard(clr_text_string(&file->text), &file->guard, &file->once))
        return clr_fail_memory(error);
    return CLREC_OK;
}

void clr_headers_free(clr_header *list)
{
    for (clr_header *file; (file = list) != NULL; free(file)) {
        list = file->next;
        free(file->guard);
        clr_text_free(&file->text);
    }
}

/* Returns `name` if it is a file's. Otherwise frees it and returns NULL. */
static char *if_found(const clr_source_root *root, char *name, bool *no_memory)
{
    clrec_status status = name ? clr_source_root_find(root, name, false, NULL) : CLREC_NO_MEMORY;
    *no_memory |= status == CLREC_NO_MEMORY;
    if (status == CLREC_OK)
        return name;
    free(name);
    return NULL;
}

char *clr_header_search(const clr_includes *includes, const char *including, const char *target,
                        bool quoted, bool *no_memory)
{
    const json_t *folders = includes->folders;
    for (size_t i = !quoted; i < json_array_size(folders) + 2; i++) {
        const char *folder = i ? json_string_value(json_array_get(folders, i - 1)) : including;
        folder = folder ? folder : "";
        char *name =
            clr_path_join(folder, i ? strlen(folder) : clr_path_folder_length(folder), target);
        name = if_found(includes->source_root, name, no_memory);
        if (name)
            return name;
    }
    static const char prefix[] = "clprobe/";
    if (strncmp(target, prefix, strlen(prefix)) != 0)
        return NULL;
    return if_found(includes->source_root,
                    clr_format(CLR_SHIPPED_FOLDER "%s", target + strlen(prefix)), no_memory);
}

const char *clr_include_name_end(const char *text)
{
    return *text == '"' || *text == '<' ? strchr(text + 1, *text == '"' ? '"' : '>') : NULL;
}

char *clr_include_target(const char *operand)
{
    char *target =
        clr_format("%.*s", (int)(clr_include_name_end(operand) - operand - 1), operand + 1);
    for (char *slash = target; slash && (slash = strchr(slash, '\\')) != NULL;)
        *slash = '/';
    return target;
}
