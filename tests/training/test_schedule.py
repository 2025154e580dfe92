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
