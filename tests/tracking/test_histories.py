import pandas as pd
import pytest
from tracking.written import EVALUATION_HEADER, EVALUATION_ROWS, TRAINING_ROWS, write_evaluation, write_run

from doubleq.analysis.collect import snapshot_means
from doubleq.errors import DoubleqError
from doubleq.tracking.histories import histories_of
from doubleq.training import storage


def test_training_rows_wait_for_a_checkpoint_and_come_once_in_one_order(tmp_path):
    folder = write_run(tmp_path, finished=False)
    episodes, losses = folder.episodes.read_text(), folder.diagnostics.read_text()
    (history,) = histories_of(folder)
    assert history.read() == ([], False)

    folder.episodes.write_text(episodes[:-3])  # Half of its last line.
    sizes = [episodes.index("20,"), losses.index("16,")]
    storage.save(folder.checkpoint, {"agent": {"steps": 8}, "log_sizes": sizes, "seconds": 3})
    assert history.read() == (TRAINING_ROWS[:3], False)

    folder.episodes.write_text(episodes[: sizes[0]])
    assert history.read() == ([], False)

    write_run(tmp_path)
    assert history.read() == (TRAINING_ROWS[3:], True)
    assert histories_of(folder)[0].read() == (TRAINING_ROWS, True)


def test_an_evaluation_is_read_as_it_grows_and_agrees_with_the_tables(tmp_path):
    folder = write_run(tmp_path)
    unfinished = folder.evaluation("key").with_suffix(".unfinished")
    unfinished.parent.mkdir()
    unfinished.write_text(f"{EVALUATION_HEADER}0,0,1.0,5,False,nan,nan,0\n")
    _, history = histories_of(folder)
    assert history.read() == (EVALUATION_ROWS[:1], False)

    unfinished.unlink()
    write_evaluation(folder, "key")
    assert history.read() == (EVALUATION_ROWS[1:], True)
    table = snapshot_means(pd.read_csv(folder.evaluation("key"))).iloc[1]
    for name in ("score", "value_estimate", "true_value"):
        assert EVALUATION_ROWS[1][f"evaluation/{name}"] == table[name]


def test_an_agent_with_no_critic_has_no_estimate_or_bias(tmp_path):
    folder = write_run(tmp_path)
    write_evaluation(folder, "key")
    folder.evaluation("key").write_text(f"{EVALUATION_HEADER}0,0,1.0,5,False,nan,2.0,5\n")
    assert histories_of(folder)[1].read()[0] == [EVALUATION_ROWS[0] | {"evaluation/true_value": 2}]


@pytest.mark.parametrize(
    ("changes", "same"),
    [
        ({"commit": "later", "seconds": 5}, True),
        ({"settings": {"discount": 0.9, "evaluation": {"episodes": 100}}}, True),
        ({"settings": {"discount": 0.5}}, False),
        ({"seed": 1}, False),
        ({"code_digest": "other"}, False),
        ({"processor": "other"}, False),
    ],
)
def test_runs_share_an_id_only_if_their_rows_are_the_same(tmp_path, changes, same):
    first, second = write_run(tmp_path / "a"), write_run(tmp_path / "b", **changes)
    assert (histories_of(first)[0].id == histories_of(second)[0].id) == same


@pytest.mark.parametrize("text", ["", "step,score\n8,1", "step,score\n8\n", "step,score\n8,x\n"])
def test_a_damaged_table_is_named(tmp_path, text):
    folder = write_run(tmp_path)
    folder.episodes.write_text(text)
    with pytest.raises(DoubleqError, match=r"episodes\.csv is damaged"):
        histories_of(folder)[0].read()
