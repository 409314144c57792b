"""A request's files come out whole, wherever they wait and however the body is cut up."""

from contextlib import closing
from itertools import pairwise

import httpx
import numpy as np
import pytest

from bonemark_server.transport.forms import Form
from bonemark_server.transport.uploads import IN_MEMORY, Spool


@pytest.mark.parametrize("pieces", [1, 7, 20_000])
@pytest.mark.parametrize(
    "lengths", [[0, 90_000, 5], [IN_MEMORY // 2] * 4, [9, 2 * IN_MEMORY, 0, 9]], ids=str
)
def test_files_come_out_as_they_went_in(lengths, pieces):
    rng = np.random.default_rng(pieces)
    contents = [rng.bytes(length) for length in lengths]
    files = [("files", (str(number), content)) for number, content in enumerate(contents)]
    request = httpx.Request("POST", "/", files=files)
    body, boundary = request.read(), request.headers["content-type"].partition("=")[2]
    cuts = sorted({0, len(body), *rng.integers(len(body), size=pieces - 1).tolist()})

    with closing(Spool()) as spool:
        form = Form(spool, boundary, "files", len(lengths))
        for start, end in pairwise(cuts):
            spool.arrived = end
            form.feed(body[start:end])
        uploads = form.finish()

        assert [upload.name for upload in uploads] == [name for _, (name, _) in files]
        assert [upload.read() for upload in reversed(uploads)] == contents[::-1]
