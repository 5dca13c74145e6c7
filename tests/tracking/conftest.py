import logging
import os

import pytest
from tracking.mock_wandb import MockWandb


@pytest.fixture(autouse=True)
def server(monkeypatch, tmp_path):
    """The only W&B that these tests can reach, from an empty home."""
    mock = MockWandb()
    for name in [name for name in os.environ if name.startswith(("WANDB_", "XDG_", "NETRC"))]:
        monkeypatch.delenv(name)
    (tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("WANDB_BASE_URL", mock.url)
    monkeypatch.setenv("WANDB_ERROR_REPORTING", "false")
    monkeypatch.setenv("WANDB_API_KEY", "0" * 40)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield mock
    mock.close()


@pytest.fixture
def warnings(caplog, monkeypatch):
    """What a live mirror logs, whatever the command line's set-up has done to the loggers above."""
    logger = logging.getLogger("doubleq.tracking.live")
    monkeypatch.setattr(logger, "handlers", [caplog.handler])
    monkeypatch.setattr(logger, "propagate", False)
    return lambda: [record.getMessage() for record in caplog.records if record.name == logger.name]
