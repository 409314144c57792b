from hypothesis import given, settings
from hypothesis import strategies as st

from bonemark.parallel import in_handfuls


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.integers(0, 2000), st.integers(1, 64), st.integers(1, 4))
def test_handfuls_keep_the_order_and_their_limit(count, most, threads):
    found = list(
        in_handfuls(lambda some: [(n, len(some)) for n in some], range(count), most, threads)
    )

    assert [number for number, _ in found] == list(range(count))
    assert all(size <= most for _, size in found)


def test_handfuls_start_with_one_item_and_grow_to_their_limit():
    sizes = list(in_handfuls(lambda some: [len(some)], range(1000), 16, 2))

    assert sizes[:2] == [1, 1]
    assert sizes[-2] == 16
