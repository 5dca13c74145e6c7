# snakemake --profile profiles/slurm. docs/clusters.md explains it; profiles/default applies as well.
executor: slurm
jobs: 100
local-cores: 2
# A run that outlasts a job's time limit takes one retry for each further job.
retries: 20
# A pre-empted job goes back in the queue.
slurm-requeue: true
# A shared file system may be slow to show another node's files.
latency-wait: 60
# default-resources:
#   slurm_account: my_account
#   slurm_partition: my_partition
