# Several CPU processes on one machine; they share its cores evenly.
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU  # the only kind that starts processes without MPI; with no GPU they use the CPU
num_processes: 2
main_process_ip: 127.0.0.1  # keeps their traffic on loopback
main_process_port: 29500
mixed_precision: "no"  # omgim chooses the precision itself
