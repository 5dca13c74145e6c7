"""The process that talks to W&B. It reads its request from standard input, and writes why it failed."""

import os
import signal
import sys
import threading
from typing import NoReturn

from pydantic import TypeAdapter

from doubleq.records import RunFolder
from doubleq.tracking.process import JOB_SUCCEEDED, Follow, Upload, last_written

POLL_SECONDS = 0.5


def _give_up_in(seconds: float) -> None:
    """SIGALRM ends this process wherever it is stuck, and W&B's service then ends too."""
    signal.setitimer(signal.ITIMER_REAL, seconds)


def _follow(request: Follow) -> None:
    folder, ended, succeeded = RunFolder(request.folder), threading.Event(), threading.Event()

    def watch_job() -> None:
        if JOB_SUCCEEDED in sys.stdin.read():  # A job that is killed closes it too.
            succeeded.set()
        _give_up_in(request.patience)
        ended.set()

    threading.Thread(target=watch_job, daemon=True).start()
    while last_written(folder) == request.written_before and not ended.wait(POLL_SECONDS):
        pass
    if last_written(folder) == request.written_before and not succeeded.is_set():
        return  # The job was refused, so what the folder holds may be another run.

    from doubleq.tracking.client import Client
    from doubleq.tracking.mirror import mirror_of

    with mirror_of(folder, Client(request.tracking), request.tracking.studies) as mirror:
        while not ended.is_set():
            mirror.update()
            ended.wait(POLL_SECONDS)
        mirror.update()


def _upload(request: Upload) -> None:
    def end_with_parent() -> None:
        sys.stdin.read()
        os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()
    _give_up_in(request.patience)

    from doubleq.tracking.client import Client
    from doubleq.tracking.mirror import mirror_of, send_report

    client = Client(request.tracking, request.trust_receipts, lambda: _give_up_in(request.patience))
    for folder, studies in request.studies_of.items():
        with mirror_of(RunFolder(folder), client, studies) as mirror:
            mirror.update()
    if request.report:
        send_report(request.report, client)


def main() -> NoReturn:
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    # W&B's service inherits standard output, and would keep the parent waiting for its end.
    parent = os.dup(sys.stdout.fileno())
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    os.chdir("/")  # The client sends any config-defaults.yaml that it finds in the working directory.
    status = 1
    try:
        match TypeAdapter(Follow | Upload).validate_json(sys.stdin.readline()):
            case Follow() as follow:
                _follow(follow)
            case Upload() as upload:
                _upload(upload)
        status = 0
    except Exception as error:
        os.write(parent, " ".join((str(error) or repr(error)).split()).encode())
    finally:
        os._exit(status)  # The client's exit hooks would wait for the network.


if __name__ == "__main__":
    main()
