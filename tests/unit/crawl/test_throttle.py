from linkaudit.crawl.throttle import Delay, Throttle


def test_a_host_is_slowed_by_a_rate_limit_and_recovers_gradually():
    throttle = Throttle(Delay(), is_site=False)
    assert throttle.pause(now=0, retry_after=None)
    assert (throttle.slowed_to, throttle.delay.ends_at) == (1, 1)
    for _ in range(30):
        throttle.answered(sent_at=2)
    assert throttle.slowed_to == 4


def test_pauses_are_limited_in_length_and_number():
    assert not Throttle(Delay(), is_site=False).pause(0, retry_after=3600)
    throttle = Throttle(Delay(), is_site=False)
    assert [throttle.pause(now, retry_after=1) for now in range(4)] == [True, True, True, False]
