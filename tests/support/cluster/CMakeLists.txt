# with-slurm compiles this itself. The target is for the linters.
add_library(slurm_loopback OBJECT EXCLUDE_FROM_ALL loopback.c)
target_link_libraries(slurm_loopback PRIVATE clr_tuner)
