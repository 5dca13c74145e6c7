"""From records to tables, figures and the PDF."""


# They are short, and a cluster's nodes may have neither TeX nor the internet.
localrules:
    manifest,
    aggregate,
    plot,
    report,
    upload,
    published,


rule manifest:
    output:
        SCALE / "manifest-{key}.json",
    log:
        SCALE / "logs/manifest-{key}.log",
    conda:
        ENVIRONMENT
    priority: 10**18  # First, while the config is surely as it was when these jobs were planned.
    params:
        config=lambda wildcards: USER.model_dump_json(),
    shell:
        job("manifest {params.config:q} {output:q}")


rule aggregate:
    input:
        result_markers,
        files_in(PACKAGE / "analysis", PACKAGE / "data"),
        manifest=manifest_file,
    output:
        report(directory(SCALE / "tables"), patterns=["{name}.csv"], category="Tables"),
    log:
        SCALE / "logs/aggregate.log",
    conda:
        ENVIRONMENT
    shell:
        job("aggregate {input.manifest:q}")


rule plot:
    input:
        rules.aggregate.output,
        PACKAGE / "rendering.py",
        manifest=manifest_file,
    output:
        report(directory(SCALE / "figures"), patterns=["{name}.pdf"], category="Figures"),
    log:
        SCALE / "logs/plot.log",
    conda:
        ENVIRONMENT
    shell:
        job("plot {input.manifest:q}")


rule report:
    input:
        rules.aggregate.output,
        rules.plot.output,
        files_in(resource("paper")),
        manifest=manifest_file,
    output:
        report(REPORT, category="Report"),
    log:
        SCALE / "logs/report.log",
    conda:
        ENVIRONMENT
    shell:
        job("report {input.manifest:q}")


# With no declared output it always runs, whatever times git gave the files, and a failure leaves the committed PDF.
rule published:
    log:
        ARCHIVE / "logs/published.log",
    conda:
        ENVIRONMENT
    params:
        config=lambda wildcards: archive_config().model_dump_json(),
    shell:
        job("published {params.config:q}")


# With only one marker there, going back to earlier W&B settings uploads again too.
rule upload:
    input:
        REPORT,
        manifest=manifest_file,
    output:
        touch(UPLOADED),
    log:
        SCALE / "logs/upload.log",
    conda:
        ENVIRONMENT
    params:
        options=USER.job_options().model_dump_json(),
        markers=lambda wildcards, output: str(Path(output[0]).with_name("uploaded-")),
    shell:
        job("upload {input.manifest:q} {params.options:q}", first="rm -f {params.markers:q}*;")
