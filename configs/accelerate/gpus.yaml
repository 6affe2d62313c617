# One process for each GPU of one machine.
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU
num_processes: 2  # the number of GPUs; --num_processes overrides it
gpu_ids: all
mixed_precision: "no"  # omgim chooses the precision itself
