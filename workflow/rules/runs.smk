"""Training, evaluation and the exact experiments.

Snakemake deletes a job's outputs before it starts, so the only declared output is an empty marker.
The records and the checkpoint beside it are the job's own: it resumes from them, or finds them finished.
"""


rule train:
    output:
        touch(RESULTS / "{run}/done/train"),
    log:
        RESULTS / "{run}/logs/train.log",
    priority: training_cost
    params:
        run=planned_run,
        folder=run_folder,
        options=job_options,
    shell:
        "{JOB} train {params.run:q} {params.folder:q} {params.options:q} 2>&1 | tee {log:q} >&2"


rule evaluate:
    input:
        ancient(RESULTS / "{run}/done/train"),
    output:
        touch(RESULTS / "{run}/done/evaluate-{key}"),
    log:
        RESULTS / "{run}/logs/evaluate-{key}.log",
    params:
        run=planned_evaluation,
        folder=run_folder,
        options=job_options,
    shell:
        "{JOB} evaluate {params.run:q} {params.folder:q} {params.options:q} 2>&1 | tee {log:q} >&2"


rule exact:
    output:
        touch(RESULTS / "{experiment}/done"),
    log:
        RESULTS / "{experiment}/exact.log",
    params:
        scale=USER.scale,
        folder=lambda wildcards: str(RESULTS / wildcards.experiment),
    shell:
        "{JOB} exact {params.scale} {params.folder:q} 2>&1 | tee {log:q} >&2"
