"""What the report's first page says of the planned work that it leaves out."""

from doubleq.analysis.exact_sections import title_of
from doubleq.analysis.latex import escape, flag, listing
from doubleq.manifest import Manifest


def omission_values(manifest: Manifest) -> dict[str, str]:
    items = [
        rf"\emph{{{escape(study.title)}}}{' (the whole study)' * study.whole}:"
        f" {listing(map(escape, study.labels))}."
        for study in manifest.omitted_studies
    ]
    if manifest.omitted_exact:
        names = listing(title_of(name).lower() for name in manifest.omitted_exact)
        items.append(rf"\emph{{Exact experiments}}: {names if manifest.exact else 'all'}.")
    return {"has.omissions": flag(items), "omissions": "\n".join(rf"\item {item}" for item in items)}
