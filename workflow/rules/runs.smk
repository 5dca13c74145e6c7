"""Training, evaluation and the exact experiments. Each job has one thread.

Snakemake deletes a job's outputs before it starts, so the only declared output is an empty marker.
The records and the checkpoint beside it are the job's own: it resumes from them, or finds them finished.
"""


rule train:
    output:
        touch(RESULTS / "{run}/done/train"),
    log:
        RESULTS / "{run}/logs/train.log",
    conda:
        ENVIRONMENT
    priority: longest_first
    resources:
        **resources_for(cost_of_training),
        gpu=gpu_resource("gpu"),
        gres=gpu_resource("gres"),
        slurm_extra=f"--signal=TERM@{cluster.WARNING_SECONDS}",
    params:
        run=planned_run,
        folder=run_folder,
        options=job_options,
    shell:
        job("train {params.run:q} {params.folder:q} {params.options:q}")


rule evaluate:
    input:
        ancient(RESULTS / "{run}/done/train"),
    output:
        touch(RESULTS / "{run}/done/evaluate-{key}"),
    log:
        RESULTS / "{run}/logs/evaluate-{key}.log",
    conda:
        ENVIRONMENT
    priority: straight_after_training
    resources:
        **resources_for(cost_of_evaluating),
    params:
        run=planned_evaluation,
        folder=run_folder,
        options=job_options,
    shell:
        job("evaluate {params.run:q} {params.folder:q} {params.options:q}")


rule exact:
    output:
        touch(RESULTS / "{experiment}/done"),
    log:
        RESULTS / "{experiment}/exact.log",
    conda:
        ENVIRONMENT
    resources:
        **resources_for(lambda wildcards: exact_cost(USER.scale)),
    params:
        scale=USER.scale,
        folder=lambda wildcards: str(RESULTS / wildcards.experiment),
    shell:
        job("exact {params.scale} {params.folder:q}")
