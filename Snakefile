"""train -> evaluate -> aggregate -> plot -> report. docs/usage.md has the commands."""

import sys

# The code beside this file is the code that runs, so a copy of the folder is independent of the original.
if Path(workflow.basedir, "src", "doubleq").is_dir():
    sys.path.insert(0, str(Path(workflow.basedir, "src")))


include: "workflow/rules/common.smk"
include: "workflow/rules/resources.smk"
include: "workflow/rules/runs.smk"
include: "workflow/rules/report.smk"


# Snakemake does not remake a missing input of a file that exists, so what is new must be asked for by name.
rule all:
    default_target: True
    input:
        REPORT,
        manifest_file,
        result_markers,
        [UPLOADED] if USER.wandb != "off" else [],


onstart:
    with one_line_errors():
        prepare_jobs(list(workflow.dag.needrun_jobs()))


onsuccess:
    if any(each.rule.name == "published" for each in workflow.dag.jobs):
        print(f"The report is {ARCHIVE / 'report.pdf'}", file=sys.stderr)
    elif Path(REPORT).exists():
        print(f"The report is {REPORT}", file=sys.stderr)
