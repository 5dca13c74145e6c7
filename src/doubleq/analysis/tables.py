"""The folder of tidy tables: all that the figures and the report are made from."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import pandas as pd

from doubleq.errors import DoubleqError
from doubleq.files import write_text

# Names and hashes stay text even when they look like `1`, `1e5` or `null`.
TEXT_COLUMNS = (
    "study",
    "agent",
    "baseline",
    "env",
    "commit",
    "code_digest",
    "evaluation_key",
    "base",
    "setting",
    "setting_value",
)


class Tables(Mapping[str, pd.DataFrame]):
    """Reads each table when it is first asked for."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._loaded: dict[str, pd.DataFrame] = {}

    def __getitem__(self, name: str) -> pd.DataFrame:
        if name not in self._loaded:
            path = self.folder / f"{name}.csv"
            if not path.exists():
                raise DoubleqError(f"{path} is missing; delete its folder and run snakemake again")
            self._loaded[name] = pd.read_csv(
                path,
                dtype=dict.fromkeys(TEXT_COLUMNS, str),
                keep_default_na=False,
                na_values=[""],
            )
        return self._loaded[name]

    def __contains__(self, name: object) -> bool:
        return name in list(self)

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(path.stem for path in self.folder.glob("*.csv")))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def write(self, name: str, table: pd.DataFrame) -> None:
        write_text(self.folder / f"{name}.csv", table.to_csv(index=False, lineterminator="\n"))
