import os

import pytest

from linkaudit.core.files import replacing


def test_only_a_regular_file_is_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with pytest.raises(OSError, match="not a regular file"), replacing(pipe):
        pass
    assert [path.is_fifo() for path in tmp_path.iterdir()] == [True]
