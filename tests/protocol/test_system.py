import pytest

from taquin.protocol import system


@pytest.mark.unix
@pytest.mark.parametrize(("soft", "hard", "expected"), [(256, None, 8192), (256, 300, 300), (9000, None, 9000)])
def test_the_limit_on_open_files_rises_as_far_as_macos_lets_it(monkeypatch, soft, hard, expected):
    import resource

    def set_limit(kind, limits):
        if limits[0] > 10_240:
            raise ValueError("current limit exceeds maximum limit")
        current[:] = limits

    current = [soft, hard or resource.RLIM_INFINITY]
    monkeypatch.setattr(resource, "getrlimit", lambda kind: tuple(current))
    monkeypatch.setattr(resource, "setrlimit", set_limit)
    system.allow_descriptors(2**16)
    assert current[0] == expected
