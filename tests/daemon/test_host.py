import pytest

from taquin.daemon import host

VERSION_2 = "0::/a/b", {"a/memory.max": 1000, "a/b/memory.max": "max", "a/cpu.max": "max 100", "a/b/cpu.max": "150 100"}
VERSION_1 = (
    "5:cpuset:/\n4:cpu,cpuacct:/a/b\n3:memory:/a/b",
    {
        "cpu/a/cpu.cfs_quota_us": 150,
        "cpu/a/cpu.cfs_period_us": 100,
        "cpu/a/b/cpu.cfs_quota_us": -1,
        "cpu/a/b/cpu.cfs_period_us": 100,
        "memory/a/b/memory.limit_in_bytes": 1000,
    },
)
VERSION_1_IN_A_CONTAINER = (
    "4:cpuacct,cpu:/docker/1f\n3:memory:/docker/1f",
    {"cpu/cpu.cfs_quota_us": 75, "cpu/cpu.cfs_period_us": 50, "memory/memory.limit_in_bytes": 1000},
)


@pytest.mark.parametrize(("groups", "files"), [VERSION_2, VERSION_1, VERSION_1_IN_A_CONTAINER])
def test_the_limits_of_a_control_group_and_those_above_it_are_found(tmp_path, groups, files):
    for name, text in ("proc/self/cgroup", groups), *((f"sys/fs/cgroup/{name}", files[name]) for name in files):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    assert (host._cpu_quotas(tmp_path), host._memory_limits(tmp_path)) == ([1.5], [1000])


def test_without_control_groups_there_is_no_limit(tmp_path):
    assert host._cpu_quotas(tmp_path) == host._memory_limits(tmp_path) == []
