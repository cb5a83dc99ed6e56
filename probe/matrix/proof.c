#include "probe/matrix/proof.h"

#include "records/base/json.h"
#include "records/device/program.h"
#include "records/op/type.h"
#include "support/base/alloc.h"
#include "support/base/embedded.h"
#include "support/driver/rewritten_program.h"

#include <stdlib.h>
#include <string.h>

extern const clr_embedded_file clr_matrix_proof_files[];

/* Both kernels compute c += a b', with a of rows x DEPTH and b of cols x DEPTH. */
enum { DEPTH = 16, MAX_ROWS = 64, MAX_COLS = 16 };

typedef struct tile {
    cl_context context;
    cl_device_id device;
    cl_command_queue queue;
    int rows, cols;
    cl_program program;
    float c[MAX_ROWS * MAX_COLS];
    uint16_t a[MAX_ROWS * DEPTH], b[MAX_COLS * DEPTH];
} tile;

static const char *embedded(const char *name)
{
    const clr_embedded_file *file = clr_matrix_proof_files;
    while (strcmp(file->name, name) != 0)
        file++;
    return file->data;
}

/* The log's first complaint says more than the driver's code. */
static clrec_status explain(clrec_status status, clr_text *log, clrec_error *error)
{
    const char *complaint = strstr(clr_text_string(log), "error");
    if (status != CLREC_OK && complaint)
        clr_error_set(error, status, "%.*s", (int)strcspn(complaint, "\r\n"), complaint);
    clr_text_free(log);
    return status;
}

static clrec_status build(tile *self, const char *source, clrec_error *error)
{
    clr_text log = {0};
    return explain(clr_program_from_source(self->context, self->device, source, "", &self->program,
                                           &log, error),
                   &log, error);
}

static clrec_status build_with_header(tile *self, const char *via, const json_t *entry,
                                      clrec_error *error)
{
    char *source = clr_must(clr_format("#define MATRIX_VIA %s\n#define MATRIX_SUB_GROUP %d\n%s\n%s",
                                       via, (int)clr_json_int(entry, "n", 0),
                                       embedded("matrix.clh"), embedded("header_tile.cl")));
    clrec_status status = build(self, source, error);
    free(source);
    return status;
}

static clrec_status build_rewritten(tile *self, clrec_error *error)
{
    CLR_TRY(build(self, embedded("wgmma_tile.cl"), error));
    clr_text ptx = {0}, log = {0};
    clrec_status status =
        clr_program_rewrite(self->context, self->device, "", &self->program, &ptx, &log, error);
    clr_text_free(&ptx);
    return explain(status, &log, error);
}

/* Small whole numbers, whose sums are exact. They have no period that could hide a mixed-up lane.
 */
static int value_at(int matrix, int index)
{
    uint32_t mixed = (uint32_t)(3 * index + matrix + 1) * 2654435761u;
    return (int)((mixed ^ mixed >> 15) * 2246822519u >> 27) - 16;
}

static void fill(tile *self)
{
    for (int i = 0; i < self->rows * DEPTH; i++)
        self->a[i] = clr_half_from_double(value_at(0, i));
    for (int i = 0; i < self->cols * DEPTH; i++)
        self->b[i] = clr_half_from_double(value_at(1, i));
    for (int i = 0; i < self->rows * self->cols; i++)
        self->c[i] = (float)value_at(2, i);
}

static cl_int launch(tile *self, cl_kernel kernel, cl_mem buffers[3])
{
    void *const data[] = {self->c, self->a, self->b};
    const size_t sizes[] = {sizeof self->c, sizeof self->a, sizeof self->b};
    size_t group[3] = {0};
    cl_int code = clGetKernelWorkGroupInfo(kernel, self->device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                                           sizeof group, group, NULL);
    for (cl_uint i = 0; i < 3 && code == CL_SUCCESS; i++) {
        buffers[i] = clCreateBuffer(self->context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR,
                                    sizes[i], data[i], &code);
        if (code == CL_SUCCESS)
            code = clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]);
    }
    if (code == CL_SUCCESS)
        code = clEnqueueNDRangeKernel(self->queue, kernel, 1, NULL, group, group, 0, NULL, NULL);
    if (code == CL_SUCCESS)
        code = clEnqueueReadBuffer(self->queue, buffers[0], CL_TRUE, 0, sizeof self->c, self->c, 0,
                                   NULL, NULL);
    return code;
}

static clrec_status multiply(tile *self, clrec_error *error)
{
    cl_int code = CL_SUCCESS;
    cl_kernel kernel = clCreateKernel(self->program, "multiply_tile", &code);
    if (!kernel)
        return clr_fail_cl(error, code, "clCreateKernel");
    cl_mem buffers[3] = {0};
    code = launch(self, kernel, buffers);
    for (size_t i = 0; i < CLR_COUNT(buffers); i++)
        if (buffers[i])
            clReleaseMemObject(buffers[i]);
    clReleaseKernel(kernel);
    return code == CL_SUCCESS ? CLREC_OK : clr_fail_cl(error, code, "launching it");
}

static clrec_status check(const tile *self, clrec_error *error)
{
    for (int i = 0; i < self->rows * self->cols; i++) {
        int row = i / self->cols, col = i % self->cols, expected = value_at(2, i);
        for (int k = 0; k < DEPTH; k++)
            expected += value_at(0, row * DEPTH + k) * value_at(1, col * DEPTH + k);
        if (self->c[i] != (float)expected)
            return clr_fail(error, CLREC_WRONG_RESULT, "row %d, column %d is %g, and should be %d",
                            row, col, (double)self->c[i], expected);
    }
    return CLREC_OK;
}

clrec_status clr_matrix_prove(cl_context context, cl_device_id device, cl_command_queue queue,
                              const json_t *entry, clrec_error *error)
{
    const char *via = clr_json_string(entry, "via", "");
    bool is_wgmma = strcmp(via, "ptx_wgmma") == 0;
    tile self = {.context = context,
                 .device = device,
                 .queue = queue,
                 .rows = is_wgmma ? 64 : 16,
                 .cols = is_wgmma ? 8 : 16};
    fill(&self);
    clrec_status status =
        is_wgmma ? build_rewritten(&self, error) : build_with_header(&self, via, entry, error);
    if (status == CLREC_OK)
        status = multiply(&self, error);
    if (self.program)
        clReleaseProgram(self.program);
    return status == CLREC_OK ? check(&self, error) : status;
}
