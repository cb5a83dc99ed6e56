#include "tuner/measure/variant.h"

#include "records/device/program.h"
#include "records/op/image.h"
#include "support/base/alloc.h"

#include <stdlib.h>
#include <string.h>

/* PoCL has one version of a kernel for grids under this width, and one for the rest. */
enum { SMALL_GRID_ITEMS = 65535 };

static clrec_status fail_no_kernel(const clr_pipeline *unit, const clr_step *step,
                                   cl_program program, clrec_error *error)
{
    char *names = clr_program_kernel_list(program);
    clr_error_set(error, CLREC_BAD_INPUT,
                  CLR_SIGNATURE_MISMATCH ": the source has no kernel '%s'%s%.511s", step->kernel,
                  names && *names ? ", only " : "", names ? names : "");
    free(names);
    clr_step_prefix_error("", unit, step, "kernel", error);
    return CLREC_BAD_INPUT;
}

clrec_status clr_variant_create(clr_variant *variant, const clr_launch *launch, cl_program program,
                                clrec_error *error)
{
    return clr_variant_create_suffixed(variant, launch, program, "", error);
}

clrec_status clr_variant_create_suffixed(clr_variant *variant, const clr_launch *launch,
                                         cl_program program, const char *suffix, clrec_error *error)
{
    *variant = (clr_variant){.launch = launch,
                             .kernels = clr_alloc(launch->step_count, sizeof(cl_kernel))};
    for (size_t i = 0; i < launch->step_count; i++) {
        const char *name = launch->steps[i].step->kernel;
        cl_int code = CL_SUCCESS;
        char *full_name = clr_must(clr_format("%s%s", name, suffix));
        variant->kernels[i] = clCreateKernel(program, full_name, &code);
        free(full_name);
        if (code == CL_INVALID_KERNEL_NAME) {
            variant->cause = CLR_CAUSE_SIGNATURE_MISMATCH;
            return fail_no_kernel(launch->pipeline, launch->steps[i].step, program, error);
        }
        if (!variant->kernels[i])
            return clr_fail_cl(error, code, "clCreateKernel for '%s'", name);
    }
    return CLREC_OK;
}

void clr_variant_clear(clr_variant *variant)
{
    for (size_t i = 0; variant->kernels && i < variant->launch->step_count; i++)
        if (variant->kernels[i])
            clReleaseKernel(variant->kernels[i]);
    free(variant->kernels);
    *variant = (clr_variant){0};
}

typedef struct parameter {
    char name[128], type[128];
    cl_kernel_arg_address_qualifier space;
} parameter;

static bool read_parameter(cl_kernel kernel, cl_uint index, parameter *out)
{
    *out = (parameter){0};
    if (clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_NAME, sizeof out->name - 1, out->name,
                           NULL) != CL_SUCCESS)
        out->name[0] = '\0';
    return clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_TYPE_NAME, sizeof out->type - 1,
                              out->type, NULL) == CL_SUCCESS &&
           clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof out->space,
                              &out->space, NULL) == CL_SUCCESS &&
           out->type[0];
}

/* A buffer may be viewed as vectors, integers of any width, or the bits of halves. */
static bool types_agree(const clr_arg *arg, const char *declared, bool is_pointer)
{
    char name[32] = "";
    size_t length = strcspn(declared, "* ");
    clr_type theirs;
    if (arg->raw || length >= sizeof name ||
        !clr_type_parse(memcpy(name, declared, length), &theirs))
        return true;
    const clr_type *ours = &arg->type;
    bool both_real = ours->kind == CLR_FLOATING && theirs.kind == CLR_FLOATING;
    bool both_whole = ours->kind != CLR_FLOATING && theirs.kind != CLR_FLOATING;
    bool same_size = ours->scalar_bytes == theirs.scalar_bytes;
    if (is_pointer)
        return both_whole || (same_size && (both_real || ours->scalar_bytes == 2));
    return same_size && ours->stored_lanes == theirs.stored_lanes && (both_real || both_whole);
}

/* A typedef's name tells nothing, so only another of OpenCL's own image types disagrees. */
static bool images_agree(const clr_arg *arg, const char *declared)
{
    const char *ours = clr_enum_name_of(clr_image_types, arg->image_type);
    size_t length = strlen(ours);
    bool is_builtin = strncmp(declared, "image", 5) == 0 && declared[5] >= '1' &&
                      declared[5] <= '3' && strncmp(declared + 6, "d_", 2) == 0;
    return !is_builtin ||
           (strncmp(declared, ours, length) == 0 && strcmp(declared + length, "_t") == 0);
}

static bool suits(const clr_arg *arg, const parameter *declared)
{
    bool is_image = strncmp(declared->type, "image", strlen("image")) == 0;
    bool is_private = declared->space == CL_KERNEL_ARG_ADDRESS_PRIVATE;
    bool is_local = declared->space == CL_KERNEL_ARG_ADDRESS_LOCAL;
    bool is_buffer = !is_image && !is_private && !is_local;
    switch (arg->kind) {
    case CLR_ARG_SCALAR:
        return is_private && strcmp(declared->type, "sampler_t") != 0 &&
               types_agree(arg, declared->type, false);
    case CLR_ARG_BUFFER:
        return is_buffer && types_agree(arg, declared->type, true);
    case CLR_ARG_LOCAL:
        return is_local;
    case CLR_ARG_IMAGE:
        return !is_local && !strchr(declared->type, '*') && (is_image || !is_private) &&
               images_agree(arg, declared->type);
    case CLR_ARG_SAMPLER:
        return !is_image && !is_local && !strchr(declared->type, '*');
    default:
        return is_buffer;
    }
}

static clrec_status fail_mismatch(const clr_step *step, cl_uint index, const clr_arg *arg,
                                  const parameter *declared, clrec_error *error)
{
    static const char *const kinds[] = {
        [CLR_ARG_SCALAR] = "a value of type ", [CLR_ARG_BUFFER] = "a buffer of ",
        [CLR_ARG_LOCAL] = "local memory",      [CLR_ARG_IMAGE] = "an image",
        [CLR_ARG_SAMPLER] = "a sampler",       [CLR_ARG_ALIAS] = "a buffer",
        [CLR_ARG_NULL] = "a null pointer"};
    _Static_assert(CLR_COUNT(kinds) == CLR_ARG_KIND_COUNT, "an argument kind has no row");
    clr_text given = {0};
    clr_text_add(&given, kinds[arg->kind]);
    if (arg->kind == CLR_ARG_SCALAR || arg->kind == CLR_ARG_BUFFER)
        clr_text_printf(&given, "%s%.0u", arg->type.scalar,
                        arg->type.lanes > 1 ? arg->type.lanes : 0);
    if (arg->kind == CLR_ARG_IMAGE)
        clr_text_printf(&given, " of type %s", clr_enum_name_of(clr_image_types, arg->image_type));
    clr_error_set(error, CLREC_BAD_INPUT,
                  "args[%zu]: " CLR_SIGNATURE_MISMATCH
                  ": '%s' is %s, but argument %u of '%s' is '%s%s %s'",
                  step->args[index], arg->name, clr_text_string(&given), index, step->kernel,
                  declared->space == CL_KERNEL_ARG_ADDRESS_LOCAL ? "local " : "", declared->type,
                  declared->name);
    clr_text_free(&given);
    return CLREC_BAD_INPUT;
}

static clrec_status check_signature(const clr_launch *launch, const clr_step *step,
                                    cl_kernel kernel, clrec_error *error)
{
    const clr_op *op = launch->op;
    cl_uint count = 0;
    if (clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL) != CL_SUCCESS)
        return CLREC_OK;
    parameter declared;
    for (cl_uint i = 0; i < count && i < step->arg_count; i++) {
        const clr_arg *arg = &op->args[step->args[i]];
        if (read_parameter(kernel, i, &declared) && !suits(arg, &declared))
            return fail_mismatch(step, i, arg, &declared, error);
    }
    if (count == step->arg_count)
        return CLREC_OK;
    const char *odd = count < step->arg_count ? op->args[step->args[count]].name
                      : read_parameter(kernel, (cl_uint)step->arg_count, &declared) ? declared.name
                                                                                    : "";
    clr_error_set(error, CLREC_BAD_INPUT,
                  CLR_SIGNATURE_MISMATCH ": '%s' takes %u arguments, and the spec gives %zu%s%s%s",
                  step->kernel, count, step->arg_count, *odd ? "; '" : "", odd,
                  !*odd                     ? ""
                  : count < step->arg_count ? "' is one too many"
                                            : "' is missing");
    clr_step_prefix_error("", launch->pipeline, step, "args", error);
    return CLREC_BAD_INPUT;
}

clrec_status clr_variant_check_signatures(clr_variant *variant, clrec_error *error)
{
    const clr_launch *launch = variant->launch;
    clrec_status status = CLREC_OK;
    for (size_t i = 0; i < launch->step_count && status == CLREC_OK; i++)
        status = check_signature(launch, launch->steps[i].step, variant->kernels[i], error);
    if (status != CLREC_OK)
        variant->cause = CLR_CAUSE_SIGNATURE_MISMATCH;
    return status;
}

clr_digest clr_launch_code_key(const clr_launch *launch)
{
    clr_hasher hasher;
    clr_hash_begin(&hasher, "launch code");
    for (size_t i = 0; i < launch->step_count; i++) {
        const clr_launch_step *step = &launch->steps[i];
        bool small = true;
        clr_hash_string(&hasher, step->step->kernel);
        clr_hash_int(&hasher, step->has_offset);
        for (size_t d = 0; d < 3; d++) {
            small = small && step->global[d] < SMALL_GRID_ITEMS;
            clr_hash_int(&hasher,
                         step->has_local ? (int64_t)step->local[d] : -(int64_t)step->global[d]);
        }
        clr_hash_int(&hasher, small);
    }
    return clr_hash_end(&hasher);
}
