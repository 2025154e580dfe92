import pytest

from semisup_parsing.training.schedule import Progress, Schedule, Verdict


def test_reload_and_halve():
    schedule, progress = Schedule(learning_rate=8, patience=2, reloads=2), Progress()
    seen = []
    for score in ([1, 0], [1, 0], [1, 1], [0, 9], [0, 9], [2, 0], [0, 0], [0, 0]):
        assert not schedule.is_over(progress)
        seen.append((schedule.rate(progress), schedule.judge(progress, score)))
    improved, go_on, reload = Verdict
    assert seen == [
        *((8, improved), (8, go_on), (8, improved), (8, go_on), (8, reload)),
        *((4, improved), (4, go_on), (4, reload)),
    ]
    assert schedule.is_over(progress)


@pytest.mark.parametrize(("later_wins_ties", "best"), [(False, 1), (True, 3)])
def test_ties_in_accuracy(later_wins_ties, best):
    schedule, progress = Schedule(later_wins_ties=later_wins_ties), Progress()
    epochs = [(0.7, 1.0), (0.7, 2.0), (0.7, 3.0), (0.6, 0.5)]
    verdicts = [
        schedule.judge(progress, schedule.score({"accuracy": accuracy, "loss": loss}, epoch))
        for epoch, (accuracy, loss) in enumerate(epochs, start=1)
    ]
    assert verdicts == [Verdict.IMPROVED] * best + [Verdict.GO_ON] * (4 - best)
