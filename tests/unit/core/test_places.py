import re

import pytest

from linkaudit.core.urls import places

HOST = "http://host:2003"


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("/", []),
        ("/12", ["/{0}"]),
        ("/shop/spade.html", ["/shop/{}.html"]),
        ("/thread-99-1-1.html", ["/thread-{0}-1-1.html", "/{}.html"]),
        ("/orders/00042/view/", ["/orders/{00000}/view/", "/orders/00042/{}/"]),
        ("/t/7/how-to-prune", ["/t/{0}/made-up-linkaudit-slug", "/t/7/{}"]),
        ("/file/5F3A9C0E71B2", ["/file/{XXXXXXXXXXXX}"]),
        ("/read?f=2&t=9&start=20&sort=up&utm_id=3", ["/read?f={0}&t=9&start=20", "/read?f=2&t={0}&start=20", "/{}"]),
        ("/?title=Spade", ["/?title={}"]),
        ("/?id=7&q=saws", []),
        ("/?q=node/7", ["/?q=node/{0}"]),
        ("/?day=2024-05-01", []),
        ("/calendar/2024/05/", []),
        ("/files/7/a.pdf", ["/files/7/{}"]),
    ],
)
def test_places_in_a_url(path, expected):
    assert list(places.places_in(HOST + path)) == [HOST + place for place in expected]


@pytest.mark.parametrize("value", ["7", "1234567890123456789", "5f3a9c0e71b2", "123e4567-e89b-42d3-a456-426614174000"])
def test_a_made_up_value_has_the_shape_of_the_real_one(value):
    (place,) = places.places_in(f"{HOST}/a/{value}")
    made_up = places.made_up_url(place).removeprefix(f"{HOST}/a/")
    assert made_up != value
    assert re.fullmatch(r"\d{10}" if value == "7" else re.sub(r"\w", r"[\\da-f]", value), made_up)
    assert not value.isdecimal() or int(made_up) < 2 ** (31 if value == "7" else 63)
