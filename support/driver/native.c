#include "support/driver/native.h"

#include "support/driver/ptx_library.h"
#include "support/driver/ptx_linker.h"

#include <string.h>

static bool starts_with(const void *bytes, size_t size, const char *magic)
{
    return size >= strlen(magic) && memcmp(bytes, magic, strlen(magic)) == 0;
}

bool clr_binary_is_ptx(const void *bytes, size_t size)
{
    static const char target[] = "\n.target sm_";
    size_t text_size = size ? strnlen(bytes, size < 4096 ? size : 4096) : 0;
    return text_size && memmem(bytes, text_size, target, sizeof target - 1);
}

/* Rusticl puts a header before its SPIR-V: three numbers in Mesa 22, and later its own name. */
static bool is_spirv(const char *bytes, size_t size)
{
    static const char magic[] = "\x03\x02\x23\x07";
    const size_t header_bytes = 12;
    return starts_with(bytes, size, magic) || starts_with(bytes, size, "rusticl") ||
           (size > header_bytes && starts_with(bytes + header_bytes, size - header_bytes, magic));
}

clr_binary_kind clr_binary_kind_of(const void *bytes, size_t size)
{
    bool bitcode =
        starts_with(bytes, size, "BC\xC0\xDE") || starts_with(bytes, size, "\xDE\xC0\x17\x0B");
    return bitcode || is_spirv(bytes, size) || clr_binary_is_ptx(bytes, size) ? CLR_BINARY_PORTABLE
                                                                              : CLR_BINARY_NATIVE;
}

clrec_status clr_assembler_open(clr_assembler *assembler, cl_device_id device, clrec_error *error)
{
    return clr_ptx_library_exists() ? CLREC_OK : clr_ptx_linker_open(assembler, device, error);
}

clrec_status clr_assemble_ptx(clr_assembler *assembler, cl_device_id device, const void *ptx,
                              size_t size, const char *options, clr_text *cubin, clrec_error *error)
{
    return clr_ptx_library_assemble(device, ptx, size, options, cubin)
               ? CLREC_OK
               : clr_ptx_linker_assemble(assembler, device, ptx, size, options, cubin, error);
}
