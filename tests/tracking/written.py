"""Records written without training, and the rows that W&B should show for them."""

import time

from doubleq.manifest import Tracking
from doubleq.records import RunFolder

ONLINE = Tracking(mode="online", project="trial", entity=None)
OFFLINE = ONLINE.model_copy(update={"mode": "offline"})

EVALUATION_HEADER = "step,episode,score,length,truncated,value_estimate,true_value,valued_states\n"
TRAINING_ROWS = [
    {"step": 8, "train/score": -1.5, "train/length": 4},
    {"step": 8, "train/score": 2, "train/length": 4},
    {"step": 8, "losses/loss": 0.5},
    {"step": 16, "losses/loss": 0.25},
    {"step": 20, "train/score": 3, "train/length": 6},
]
EVALUATION_ROWS = [
    {"step": 0, "evaluation/episodes": 1, "evaluation/score": 1, "evaluation/length": 5},
    {"step": 24, "evaluation/episodes": 3, "evaluation/score": 4, "evaluation/length": 6}
    | {"evaluation/value_estimate": 7, "evaluation/true_value": 2.5, "evaluation/value_bias": 4.5},
]


def write_run(path, **changes):
    folder = RunFolder(path)
    path.mkdir(parents=True, exist_ok=True)
    folder.episodes.write_text("step,score,length\n8,-1.5,4\n8,2.0,4\n20,3.0,6\n")
    folder.diagnostics.write_text("step,loss\n8,0.5\n16,0.25\n")
    names = {"agent": "dqn", "env": "ALE/Pong-v5", "seed": 0, "code_digest": "code", "commit": None}
    machine = {"versions": {}, "processor": "any", "device": "cpu", "precision": "fp32", "compiled": False}
    settings = {"discount": 0.9, "evaluation": {"episodes": 1}}
    folder.write_record(names | machine | {"settings": settings, "finished": True} | changes)
    return folder


def write_evaluation(folder, key):
    folder.evaluation(key).parent.mkdir(exist_ok=True)
    folder.evaluation(key).write_text(
        f"{EVALUATION_HEADER}0,0,1.0,5,False,nan,nan,0\n"
        "24,0,2.0,4,False,4.0,1.0,1\n24,1,4.0,6,True,8.0,3.0,3\n24,2,6.0,8,True,nan,nan,0\n"
    )


def eventually(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
