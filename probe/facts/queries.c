#include "probe/facts/queries.h"

#define NAMED(query, type) .name = #query, .code = (query), .kind = CLR_QUERY_##type
#define NUMBERED(query, number, type) .name = #query, .code = (number), .kind = CLR_QUERY_##type

#define AMD "cl_amd_device_attribute_query"
#define NVIDIA "cl_nv_device_attribute_query"

const clr_driver_query clr_platform_queries[] = {
    {NAMED(CL_PLATFORM_NAME, TEXT), .listed = true},
    {NAMED(CL_PLATFORM_VENDOR, TEXT), .listed = true},
    {NAMED(CL_PLATFORM_VERSION, TEXT), .listed = true},
    {0},
};

const clr_driver_query clr_device_queries[] = {
    /* These two come first, since they decide which others are asked. */
    {NAMED(CL_DEVICE_VERSION, TEXT), .listed = true},
    {NAMED(CL_DEVICE_EXTENSIONS, TEXT), .listed = true},

    {NAMED(CL_DEVICE_NAME, TEXT), .listed = true},
    {NAMED(CL_DEVICE_VENDOR, TEXT), .listed = true},
    {NAMED(CL_DEVICE_VENDOR_ID, UINT), .listed = true},
    {NAMED(CL_DEVICE_TYPE, DEVICE_TYPE), .listed = true},
    {NAMED(CL_DRIVER_VERSION, TEXT)},
    {NAMED(CL_DEVICE_OPENCL_C_VERSION, TEXT)},
    {NAMED(CL_DEVICE_PROFILE, TEXT)},
    {NAMED(CL_DEVICE_MAX_COMPUTE_UNITS, UINT), .hw_key = "compute_units", .listed = true},
    {NAMED(CL_DEVICE_MAX_WORK_GROUP_SIZE, SIZE), .hw_key = "max_work_group_size"},
    {NAMED(CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS, UINT)},
    {NAMED(CL_DEVICE_MAX_WORK_ITEM_SIZES, SIZES), .hw_key = "max_work_item_sizes"},
    {NAMED(CL_DEVICE_MAX_CLOCK_FREQUENCY, UINT), .hw_key = "max_clock_mhz"},
    {NAMED(CL_DEVICE_ADDRESS_BITS, UINT), .hw_key = "address_bits"},
    {NAMED(CL_DEVICE_ENDIAN_LITTLE, BOOL), .hw_key = "little_endian"},
    {NAMED(CL_DEVICE_COMPILER_AVAILABLE, BOOL), .hw_key = "compiler_available"},
    {NAMED(CL_DEVICE_PROFILING_TIMER_RESOLUTION, SIZE), .hw_key = "timer_resolution_ns"},
    {NAMED(CL_DEVICE_MAX_PARAMETER_SIZE, SIZE), .hw_key = "max_parameter_bytes"},
    {NUMBERED(CL_DEVICE_MAX_NUM_SUB_GROUPS, 0x105C, UINT), .hw_key = "max_sub_groups",
     .since = 210},
    {NUMBERED(CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, 0x1067, SIZE), .since = 300},

    /* Memory */
    {NAMED(CL_DEVICE_LOCAL_MEM_SIZE, ULONG), .hw_key = "local_mem_bytes"},
    {NAMED(CL_DEVICE_LOCAL_MEM_TYPE, MEMORY_TYPE)},
    {NAMED(CL_DEVICE_GLOBAL_MEM_SIZE, ULONG), .hw_key = "global_mem_bytes"},
    {NAMED(CL_DEVICE_MAX_MEM_ALLOC_SIZE, ULONG), .hw_key = "max_alloc_bytes"},
    {NAMED(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, ULONG), .hw_key = "max_constant_buffer_bytes"},
    {NAMED(CL_DEVICE_MAX_CONSTANT_ARGS, UINT), .hw_key = "max_constant_args"},
    {NAMED(CL_DEVICE_GLOBAL_MEM_CACHE_TYPE, UINT)},
    {NAMED(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, ULONG), .hw_key = "global_mem_cache_bytes"},
    {NAMED(CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE, UINT), .hw_key = "global_mem_cache_line_bytes"},
    {NAMED(CL_DEVICE_MEM_BASE_ADDR_ALIGN, UINT), .hw_key = "mem_base_align_bits"},
    {NAMED(CL_DEVICE_HOST_UNIFIED_MEMORY, BOOL), .hw_key = "host_unified_memory"},
    {NAMED(CL_DEVICE_ERROR_CORRECTION_SUPPORT, BOOL), .hw_key = "error_correction"},

    /* Arithmetic */
    {NAMED(CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR, UINT), .hw_key = "preferred_vector_width_char"},
    {NAMED(CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT, UINT), .hw_key = "preferred_vector_width_short"},
    {NAMED(CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT, UINT), .hw_key = "preferred_vector_width_int"},
    {NAMED(CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG, UINT), .hw_key = "preferred_vector_width_long"},
    {NAMED(CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF, UINT), .hw_key = "preferred_vector_width_half"},
    {NAMED(CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT, UINT), .hw_key = "preferred_vector_width_float"},
    {NAMED(CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, UINT),
     .hw_key = "preferred_vector_width_double"},
    {NAMED(CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR, UINT), .hw_key = "native_vector_width_char"},
    {NAMED(CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT, UINT), .hw_key = "native_vector_width_short"},
    {NAMED(CL_DEVICE_NATIVE_VECTOR_WIDTH_INT, UINT), .hw_key = "native_vector_width_int"},
    {NAMED(CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG, UINT), .hw_key = "native_vector_width_long"},
    {NAMED(CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF, UINT), .hw_key = "native_vector_width_half"},
    {NAMED(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, UINT), .hw_key = "native_vector_width_float"},
    {NAMED(CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE, UINT), .hw_key = "native_vector_width_double"},
    {NAMED(CL_DEVICE_SINGLE_FP_CONFIG, ULONG)},
    {NAMED(CL_DEVICE_DOUBLE_FP_CONFIG, ULONG)},

    /* Images */
    {NAMED(CL_DEVICE_IMAGE_SUPPORT, BOOL), .hw_key = "image_support"},
    {NAMED(CL_DEVICE_IMAGE2D_MAX_WIDTH, SIZE), .hw_key = "image2d_max_width"},
    {NAMED(CL_DEVICE_IMAGE2D_MAX_HEIGHT, SIZE), .hw_key = "image2d_max_height"},
    {NAMED(CL_DEVICE_IMAGE3D_MAX_WIDTH, SIZE), .hw_key = "image3d_max_width"},
    {NAMED(CL_DEVICE_IMAGE3D_MAX_HEIGHT, SIZE), .hw_key = "image3d_max_height"},
    {NAMED(CL_DEVICE_IMAGE3D_MAX_DEPTH, SIZE), .hw_key = "image3d_max_depth"},
    {NAMED(CL_DEVICE_IMAGE_MAX_ARRAY_SIZE, SIZE), .hw_key = "image_max_array_size", .since = 120},
    {NAMED(CL_DEVICE_IMAGE_MAX_BUFFER_SIZE, SIZE), .hw_key = "image_max_buffer_pixels",
     .since = 120},
    {NAMED(CL_DEVICE_MAX_READ_IMAGE_ARGS, UINT), .hw_key = "max_read_image_args"},
    {NAMED(CL_DEVICE_MAX_WRITE_IMAGE_ARGS, UINT), .hw_key = "max_write_image_args"},
    {NUMBERED(CL_DEVICE_IMAGE_PITCH_ALIGNMENT, 0x104A, UINT), .hw_key = "image_pitch_align_pixels",
     .since = 120},
    {NUMBERED(CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT, 0x104B, UINT),
     .hw_key = "image_base_align_pixels", .since = 120},

    /* Extensions. Another vendor's driver may give one of these numbers another meaning. */
    {NUMBERED(CL_DEVICE_PCI_BUS_INFO_KHR, 0x410F, PCI_KHR), .extension = "cl_khr_pci_bus_info",
     .listed = true},
    {NUMBERED(CL_DEVICE_TOPOLOGY_AMD, 0x4037, PCI_AMD), .extension = AMD, .listed = true},
    {NUMBERED(CL_DEVICE_BOARD_NAME_AMD, 0x4038, TEXT), .extension = AMD, .listed = true},
    {NUMBERED(CL_DEVICE_GFXIP_MAJOR_AMD, 0x404A, UINT), .extension = AMD, .listed = true},
    {NUMBERED(CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD, 0x4031, SIZE),
     .hw_key = "hardware_max_work_group_size", .extension = AMD},
    {NUMBERED(CL_DEVICE_SIMD_PER_COMPUTE_UNIT_AMD, 0x4040, UINT),
     .hw_key = "simds_per_compute_unit", .extension = AMD},
    {NUMBERED(CL_DEVICE_SIMD_WIDTH_AMD, 0x4041, UINT), .hw_key = "simd_width", .extension = AMD},
    {NUMBERED(CL_DEVICE_WAVEFRONT_WIDTH_AMD, 0x4043, UINT), .extension = AMD},
    {NUMBERED(CL_DEVICE_LOCAL_MEM_BANKS_AMD, 0x4048, UINT), .hw_key = "local_mem_banks",
     .extension = AMD},
    {NUMBERED(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, 0x4000, UINT),
     .hw_key = "compute_capability_major", .extension = NVIDIA, .listed = true},
    {NUMBERED(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, 0x4001, UINT),
     .hw_key = "compute_capability_minor", .extension = NVIDIA, .listed = true},
    {NUMBERED(CL_DEVICE_REGISTERS_PER_BLOCK_NV, 0x4002, UINT), .hw_key = "registers_per_work_group",
     .extension = NVIDIA},
    {NUMBERED(CL_DEVICE_WARP_SIZE_NV, 0x4003, UINT), .extension = NVIDIA},
    {NUMBERED(CL_DEVICE_PCI_BUS_ID_NV, 0x4008, UINT), .extension = NVIDIA, .listed = true},
    {NUMBERED(CL_DEVICE_PCI_SLOT_ID_NV, 0x4009, UINT), .extension = NVIDIA, .listed = true},
    {NUMBERED(CL_DEVICE_PCI_DOMAIN_ID_NV, 0x400A, UINT), .extension = NVIDIA, .listed = true},
    {NUMBERED(CL_DEVICE_SUB_GROUP_SIZES_INTEL, 0x4108, SIZES),
     .extension = "cl_intel_required_subgroup_size"},
    {NUMBERED(CL_DEVICE_IP_VERSION_INTEL, 0x4250, UINT),
     .extension = "cl_intel_device_attribute_query", .listed = true},
    {0},
};

const clr_device_kind clr_device_kinds[CLR_DEVICE_KINDS] = {
    {CL_DEVICE_TYPE_GPU, "GPU", "gpu"},
    {CL_DEVICE_TYPE_ACCELERATOR, "ACCELERATOR", "accelerator"},
    {CL_DEVICE_TYPE_CPU, "CPU", "cpu"},
    {CL_DEVICE_TYPE_CUSTOM, "CUSTOM", "custom"},
};

const char *const clr_memory_types[CLR_MEMORY_TYPES] = {"None", "Local", "Global"};
