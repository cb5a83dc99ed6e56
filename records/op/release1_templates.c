#include "records/op/release1_templates.h"

#include "records/base/error.h"

#include <string.h>

/* Beyond the signs, these are the products and sums that conv2d.cl computed in an int. */
#define CONV2D                                                                               \
    "min(batch, height, width, in_channels, out_channels, kernel_h, kernel_w) >= 1 and "     \
    "max(height + 2 * padding, width + 2 * padding, "                                        \
    "((kernel_h - 1) * width + kernel_w) * in_channels, kernel_h * kernel_w * in_channels, " \
    "batch * ((height + 2 * padding - kernel_h) // stride + 1) * "                           \
    "((width + 2 * padding - kernel_w) // stride + 1)) < 2 ** 31"

const char *clr_release1_template_constraint(const clr_digest *op_key)
{
    static const struct {
        const char *op_key, *constraint;
    } templates[] = {
        {"63ce422b88282d1b1dada1b4af03103992dd6ea0368098cba68c852fb172fb5e", CONV2D},
        /* gemm */
        {"a0ee1e3f37f09ba77037a7821942eda23eda93c23b46028ab696a7d8be906534", "min(m, n, k) >= 1"},
        /* gemv */
        {"a5d9144589f58ebad436162e384c914475f4d8617a29c8ac1fd3d0f37c86ffd4", "min(m, n) >= 1"},
        /* reduce */
        {"ad08aa85ab55293b6841ee740d6e7030b8d677d862bfe9bac720d489c453ce89", "n >= 1"},
        /* resize */
        {"4e9a72742e436eed5e35769a4d6c2db7d9c16e9761e3505987020c5e4e45dbce",
         "min(in_rows, in_cols, out_rows, out_cols) >= 1"},
        /* softmax */
        {"8899aa77ea124408e6179cc6776a93832b6c0f8e27fe0e0439cb88c0f2be51bf",
         "min(rows, cols) >= 1"},
        /* transpose */
        {"d4447a0afbf6f8320f8d0cf151368d0a948f1c9811a15ae6ef1f5e9d237659fd",
         "min(rows, cols) >= 1"},
    };
    for (size_t i = 0; i < CLR_COUNT(templates); i++)
        if (strcmp(op_key->hex, templates[i].op_key) == 0)
            return templates[i].constraint;
    return NULL;
}
