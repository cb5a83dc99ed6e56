#include "layer/intercept/driver.h"

#include "records/device/opencl.h"

cl_icd_dispatch clr_driver;

void clr_driver_share(void)
{
#define COPY(name, ...) .name = clr_driver.name,
    clr_opencl_use(&(clr_opencl_table){CLR_EACH_OPENCL_CALL(COPY, COPY)});
#undef COPY
}
